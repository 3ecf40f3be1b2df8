import * as z from "zod";
import type { Host } from "../../../base/host.js";
import type { StripeApi } from "../../../providers/stripe/api-client.js";
import { stripeSignature } from "../../../providers/stripe/webhook-signature.js";

const eventSchema = z.looseObject({
  id: z.string(),
  type: z.string(),
  data: z.looseObject({ object: z.looseObject({ id: z.string().optional(), payment_intent: z.unknown().optional() }) }),
});

/** The account's listed events, as webhooks. They are signed here, with a secret that only this rehearsal's till knows. */
export class EventDeliveries {
  /** By the event's id: its type, and the id that it was asked for under. */
  private readonly delivered = new Map<string, { about: string; type: string }>();

  constructor(
    private readonly api: StripeApi,
    private readonly host: Host,
    private readonly webhookSecret: string,
  ) {}

  /** Those about one object or payment that were not yet handed out. `since` is by Stripe's clock, in seconds. */
  async about(id: string, types: readonly string[], since: number | undefined): Promise<Request[]> {
    const filter = { types: [...types], created: { gte: since } };
    const events = await this.api.all(eventSchema, (sdk, page) => sdk.events.list({ ...page, ...filter }));
    return events.flatMap((event) => {
      const { object } = event.data;
      if (![object.id, object.payment_intent].includes(id) || this.delivered.has(event.id)) return [];
      this.delivered.set(event.id, { about: id, type: event.type });
      const body = JSON.stringify(event);
      const signature = stripeSignature(this.webhookSecret, body, this.host.now());
      const headers = { "content-type": "application/json", "stripe-signature": signature };
      return new Request("http://127.0.0.1/", { method: "POST", headers, body });
    });
  }

  hasDelivered(id: string, type: string): boolean {
    return [...this.delivered.values()].some((one) => one.about === id && one.type === type);
  }
}
