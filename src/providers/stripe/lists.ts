import type Stripe from "stripe";
import * as z from "zod";
import { idSchema } from "../../base/input.js";
import { HOUR, SECOND } from "../../base/time.js";
import { type Sighting, type SweepList, understood } from "../abilities.js";
import type { Markers } from "../markers.js";
import { orUnclear } from "../sightings.js";
import { cursorAfter, listSchema, PAGE_SIZE, type StripeApi } from "./api.js";
import { hintFrom } from "./events.js";
import {
  attachedSchema,
  balanceTransactionSchema,
  chargeSchema,
  disputeSchema,
  intentSchema,
  refundSchema,
  secondsSchema,
} from "./objects.js";
import { type Family, familyOf } from "./references.js";
import { disputeOf, feeOf, minorUnits, paymentOf, refundOf } from "./states.js";

/** What the webhook endpoint must subscribe to, and what the sweep lists. Stripe filters by at most 20 types. */
export const EVENT_TYPES = [
  "payment_intent.succeeded",
  "payment_intent.canceled",
  "payment_intent.processing",
  "payment_intent.requires_action",
  "payment_intent.payment_failed",
  "payment_intent.amount_capturable_updated",
  "checkout.session.completed",
  "checkout.session.async_payment_succeeded",
  "checkout.session.async_payment_failed",
  "refund.created",
  "refund.updated",
  "refund.failed",
  "charge.refunded",
  "charge.refund.updated",
  "charge.dispute.created",
  "charge.dispute.updated",
  "charge.dispute.closed",
  "charge.dispute.funds_withdrawn",
  "charge.dispute.funds_reinstated",
] as const;

const eventSchema = z.object({
  id: idSchema,
  type: z.string(),
  created: secondsSchema,
  data: z.object({ object: z.unknown() }),
});
const chargeFeeSchema = balanceTransactionSchema.extend({
  type: z.enum(["charge", "payment"]),
  source: attachedSchema,
});

type Params = Stripe.PaginationParams & { created: Stripe.RangeQueryParam };

export function sweepLists(api: StripeApi, markers: Markers): SweepList[] {
  const list = (
    name: string,
    request: (sdk: Stripe, params: Params) => Promise<unknown>,
    sight: (item: unknown) => Sighting[],
  ): SweepList => ({
    name,
    always: name === "events",
    async page({ from, to }, cursor) {
      const created = { gte: Math.floor(from / SECOND), lte: to === null ? undefined : Math.floor(to / SECOND) };
      const params = { created, limit: PAGE_SIZE, starting_after: cursor ?? undefined };
      const page = await api.call(listSchema, (sdk) => request(sdk, params));
      return { sightings: page.data.flatMap(sight), next: cursorAfter(page, cursor) };
    },
  });
  const objects = (family: Family) => (item: unknown) => sightObject(family, item, markers);
  // Events tell of every change, even to an old payment, but Stripe keeps them for 30 days. Objects are kept for good.
  return [
    list(
      "events",
      (sdk, params) => sdk.events.list({ ...params, types: [...EVENT_TYPES] }),
      (item) => sightEvent(item, markers),
    ),
    list("payment_intents", (sdk, params) => sdk.paymentIntents.list(params), objects("payment_intent")),
    list(
      "sessions",
      (sdk, params) => sdk.checkout.sessions.list({ ...params, status: "complete" }),
      objects("session"),
    ),
    list("refunds", (sdk, params) => sdk.refunds.list(params), objects("refund")),
    list("disputes", (sdk, params) => sdk.disputes.list(params), objects("dispute")),
    // With asynchronous capture a fee can be an hour late.
    {
      ...list("fees", (sdk, params) => sdk.balanceTransactions.list({ ...params, expand: ["data.source"] }), sightFee),
      lag: 2 * HOUR,
    },
  ];
}

function sightEvent(item: unknown, markers: Markers): Sighting[] {
  // One odd event names no payment to read, and must not hold up those behind it.
  const { data: parsed } = eventSchema.safeParse(item);
  if (!parsed) return [];
  const { id, type, created, data } = parsed;
  const family = familyOf(type);
  const event = { id, at: created * SECOND };
  return family ? sightObject(family, data.object, markers).map((sighting) => ({ ...sighting, event })) : [];
}

function sightObject(family: Family, object: unknown, markers: Markers): Sighting[] {
  const hint = hintFrom(family, object, markers);
  if (hint.kind !== "hint") return [];
  const { reference, orderId } = hint;
  return [{ reference, orderId, shows: orUnclear(() => shownBy(family, object, reference)) }];
}

function shownBy(family: Family, object: unknown, paymentId: string): Sighting["shows"] {
  switch (family) {
    case "payment_intent": {
      const intent = understood(intentSchema, object);
      return { kind: "payment", payment: paymentOf(intent, intent.created) };
    }
    case "refund":
      return { kind: "refund", refund: refundOf(understood(refundSchema, object), paymentId) };
    case "dispute":
      return { kind: "dispute", dispute: disputeOf(understood(disputeSchema, object)) };
    case "charge": {
      const charge = understood(chargeSchema, object);
      return { kind: "refundTotal", amount: minorUnits(charge.amount_refunded, charge.currency, "amount_refunded") };
    }
    case "session":
      return { kind: "checkout" };
  }
}

function sightFee(item: unknown): Sighting[] {
  const transaction = chargeFeeSchema.safeParse(item).data;
  const fee = feeOf([transaction]);
  if (!transaction || !fee) return [];
  return [
    {
      reference: transaction.source.payment_intent ?? transaction.source.id,
      orderId: null,
      shows: { kind: "fee", fee },
    },
  ];
}
