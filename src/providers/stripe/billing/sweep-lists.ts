import * as z from "zod";
import type { Host } from "../../../base/host.js";
import { idSchema } from "../../../base/input.js";
import { SECOND } from "../../../base/time.js";
import type { Sighting, SweepList, SweepWindow } from "../../capabilities.js";
import { orUnclear, understood } from "../../errors.js";
import type { StripeApi } from "../api-client.js";
import { CHANGES_WITHIN, haveEventsExpired, type ListRequest, listPage } from "../list-page.js";
import { secondsSchema } from "../schemas.js";
import { BILLING_EVENT_TYPES, billingKindOf } from "./event-types.js";
import { billingHint, eventDataSchema } from "./hints.js";
import { subscriptionOf } from "./normalize.js";
import type { StripeMarkers } from "./ownership.js";
import type { BillingKind } from "./references.js";
import { invoiceHeadSchema, subscriptionSchema } from "./schemas.js";

const eventSchema = z.object({ id: idSchema, type: z.string(), created: secondsSchema, data: eventDataSchema });

export function billingLists(api: StripeApi, markers: StripeMarkers, host: Host): SweepList[] {
  const page = async (
    request: ListRequest,
    toEntries: (item: unknown) => Sighting[],
    window: SweepWindow,
    cursor: string | null,
    start: number = window.from,
  ) => {
    try {
      const { items, next } = await listPage(api, request, { ...window, from: start }, cursor);
      return { sightings: items.flatMap(toEntries), next };
    } catch (error) {
      if (window.billing || !api.rest.refused(error, 403)) throw error;
      // A shop that marks nothing needs no permission. The checkpoint stays, in case the key is given it later.
      return { sightings: [], next: null, wholeUntil: window.from };
    }
  };
  /** Events tell all that these do, so they are listed only if events have expired, or a person has asked for a sweep. */
  const objects = (kind: BillingKind, request: ListRequest, changesWithin: number): SweepList => ({
    name: `${kind}s`,
    always: false,
    async page(window, cursor) {
      const expired = haveEventsExpired(host, window);
      if (!expired && window.to !== null) return { sightings: [], next: null };
      const start = expired ? Math.max(0, window.from - changesWithin) : window.from;
      const toEntries = (object: unknown): Sighting[] =>
        wasSettledBefore(object, window.from) ? [] : entriesOf(kind, null, { object }, markers);
      return page(request, toEntries, window, cursor, start);
    },
  });
  const events: ListRequest = (sdk, params) => sdk.events.list({ ...params, types: [...BILLING_EVENT_TYPES] });
  return [
    {
      name: "billing_events",
      always: "with_billing",
      page: (window, cursor) => page(events, (item) => entriesOfEvent(item, markers), window, cursor),
    },
    objects("subscription", (sdk, params) => sdk.subscriptions.list({ ...params, status: "all" }), Infinity),
    objects("invoice", (sdk, params) => sdk.invoices.list(params), CHANGES_WITHIN),
  ];
}

/** Such an invoice may predate the books, and its money must not be booked as new. */
function wasSettledBefore(object: unknown, time: number): boolean {
  const { paid_at, voided_at } = invoiceHeadSchema.safeParse(object).data?.status_transitions ?? {};
  return (paid_at ?? voided_at ?? Infinity) < Math.floor(time / SECOND);
}

function entriesOfEvent(item: unknown, markers: StripeMarkers): Sighting[] {
  const event = eventSchema.safeParse(item).data;
  const kind = event && billingKindOf(event.type);
  if (!event || !kind) return [];
  const { id, type, created, data } = event;
  return entriesOf(kind, type, data, markers).map((entry) => ({ ...entry, event: { id, at: created * SECOND } }));
}

function entriesOf(
  kind: BillingKind,
  type: string | null,
  data: z.infer<typeof eventDataSchema>,
  markers: StripeMarkers,
): Sighting[] {
  const hint = billingHint(kind, type, data, markers);
  if (hint.kind !== "hint") return [];
  const { reference, announces, lead } = hint;
  const orderId = hint.orderId === null ? null : undefined;
  if (announces?.kind === "invoice") return [{ reference, orderId, lead, shows: announces }];
  // A new customer marker shows in nothing that is compared.
  if (data.previous_attributes?.metadata) return [{ reference, orderId, shows: { kind: "unclear" } }];
  const shows = orUnclear(() => ({
    kind: "subscription",
    subscription: subscriptionOf(understood(subscriptionSchema, data.object)),
  }));
  return [{ reference, orderId, shows }];
}
