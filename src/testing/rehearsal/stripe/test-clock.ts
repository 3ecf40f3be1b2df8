import type Stripe from "stripe";
import * as z from "zod";
import type { Host } from "../../../base/host.js";
import { DAY, SECOND } from "../../../base/time.js";
import { isRefusal } from "../../../providers/errors.js";
import { CUSTOMER_KEY, SHOP_KEY } from "../../../providers/ownership.js";
import type { StripeApi } from "../../../providers/stripe/api-client.js";
import { permissionIn } from "../../../providers/stripe/api-keys.js";
import { UnsupportedScenario } from "../../conformance/test-account.js";
import type { SubscriptionRecord, TestClock } from "../test-clock.js";
import type { EventDeliveries } from "./event-deliveries.js";

const NAME = "tillbook rehearse";
const CARD = "pm_card_visa";
/** A renewal is a draft for an hour, or for up to 72 if one of the account's endpoints fails on `invoice.created`. */
const COLLECTED_WITHIN = 4 * DAY;
const EVENT_TYPES = ["invoice.finalized", "invoice.paid"];

const madeSchema = z.object({ id: z.string(), created: z.int() });
const clockSchema = madeSchema.extend({ status: z.string() });
const subscriptionSchema = z.object({
  status: z.string(),
  items: z.object({ data: z.tuple([z.object({ current_period_end: z.int() })]) }),
});
const invoiceSchema = z.object({
  id: z.string(),
  amount_paid: z.int(),
  payments: z.object({ data: z.array(z.object({ payment: z.object({ payment_intent: z.string().optional() }) })) }),
});

type Made = z.infer<typeof madeSchema>;

export class StripeTestClock implements TestClock {
  /** Every write has a key that starts with this, so that a repeat makes nothing new. */
  private readonly key: string;
  private readonly startsAt: number;
  /** Set from before each is asked for, so that one whose reply was lost is removed too. */
  private readonly made = new Map<"clock" | "product", Made | undefined>();

  constructor(
    private readonly api: StripeApi,
    host: Host,
    private readonly events: EventDeliveries,
  ) {
    this.key = host.uuid();
    this.startsAt = Math.floor(host.now() / SECOND);
  }

  async subscribe({ shop, customer, amount, currency }: Parameters<TestClock["subscribe"]>[0]): Promise<string> {
    // The till must be able to read what is about to be marked as its own.
    await this.call(z.object({}), (sdk) => sdk.invoices.list({ limit: 1 }));
    const clock = await this.make("clock");
    const product = await this.make("product");
    const card = { payment_method: CARD, invoice_settings: { default_payment_method: CARD } };
    const buyer = await this.call(madeSchema, (sdk) =>
      sdk.customers.create({ name: NAME, test_clock: clock.id, ...card }, this.once("customer")),
    );
    const recurring = { interval: "month" } as const;
    const price_data = { currency: currency.toLowerCase(), product: product.id, recurring, unit_amount: amount };
    const metadata = { [SHOP_KEY]: shop, [CUSTOMER_KEY]: customer };
    const { id } = await this.call(madeSchema, (sdk) =>
      sdk.subscriptions.create({ customer: buyer.id, items: [{ price_data }], metadata }, this.once("subscription")),
    );
    return id;
  }

  async read(subscription: string): Promise<SubscriptionRecord> {
    const { status, items } = await this.call(subscriptionSchema, (sdk) => sdk.subscriptions.retrieve(subscription));
    const { data } = await this.call(z.object({ data: z.array(invoiceSchema) }), (sdk) =>
      sdk.invoices.list({ subscription, expand: ["data.payments"] }),
    );
    const invoices = data.reverse().map(({ id, amount_paid: paid, payments }) => ({
      id,
      paid,
      paymentId: payments.data[0]?.payment.payment_intent ?? null,
    }));
    return { status, periodEnd: items.data[0].current_period_end * SECOND, invoices };
  }

  async advancePast(periodEnd: number): Promise<void> {
    const { id } = await this.make("clock");
    const frozen_time = (periodEnd + COLLECTED_WITHIN) / SECOND;
    await this.call(clockSchema, (sdk) =>
      sdk.testHelpers.testClocks.advance(id, { frozen_time }, this.once("advance")),
    );
  }

  async isAdvancing(): Promise<boolean> {
    const { id } = await this.make("clock");
    const { status } = await this.call(clockSchema, (sdk) => sdk.testHelpers.testClocks.retrieve(id));
    if (status === "internal_failure") throw new UnsupportedScenario("Stripe's test clock broke down. Rehearse again.");
    return status !== "ready";
  }

  async deliveries(invoiceId: string): Promise<Request[]> {
    return this.events.about(invoiceId, EVENT_TYPES, (await this.make("clock")).created);
  }

  /** The clock takes its customer and subscription with it. A product that has had a price can only be archived. */
  async remove(): Promise<void> {
    if (this.made.has("product")) {
      const { id } = await this.make("product");
      await this.call(madeSchema, (sdk) => sdk.products.update(id, { active: false }));
      this.made.delete("product");
    }
    if (this.made.has("clock")) {
      const { id } = await this.make("clock");
      await this.api.find(z.object({ id: z.string() }), id, (sdk) => sdk.testHelpers.testClocks.del(id));
      this.made.delete("clock");
    }
  }

  private async make(what: "clock" | "product"): Promise<Made> {
    const known = this.made.get(what);
    if (known) return known;
    this.made.set(what, undefined);
    try {
      const made = await this.call(madeSchema, (sdk) =>
        what === "clock"
          ? sdk.testHelpers.testClocks.create({ frozen_time: this.startsAt, name: NAME }, this.once(what))
          : sdk.products.create({ name: NAME }, this.once(what)),
      );
      this.made.set(what, made);
      return made;
    } catch (error) {
      if (isRefusal(error) || error instanceof UnsupportedScenario) this.made.delete(what);
      throw error;
    }
  }

  private once(what: string): Stripe.RequestOptions {
    return { idempotencyKey: `${this.key}-${what}` };
  }

  /** A shop without subscriptions needs none of these permissions, so the lack of one is no failure. */
  private async call<Schema extends z.ZodType>(
    schema: Schema,
    request: (sdk: Stripe) => Promise<unknown>,
  ): Promise<z.output<Schema>> {
    try {
      return await this.api.call(schema, request);
    } catch (error) {
      if (!this.api.rest.refused(error, 403)) throw error;
      const lacking = permissionIn(error.message) ?? "a permission";
      throw new UnsupportedScenario(
        `The key lacks ${lacking}. A renewal needs to write Test Clocks, Customers, Products and Subscriptions, and to read Invoices.`,
      );
    }
  }
}
