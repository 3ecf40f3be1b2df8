import * as z from "zod";
import type { Host } from "../../base/host.js";
import { idSchema } from "../../base/input.js";
import { HOUR, SECOND } from "../../base/time.js";
import type { Sighting, SweepList } from "../capabilities.js";
import { orUnclear, understood } from "../errors.js";
import { causeOf, type StripeApi } from "./api-client.js";
import type { StripeMarkers } from "./billing/ownership.js";
import { billingLists } from "./billing/sweep-lists.js";
import { MONEY_EVENT_TYPES, SWEPT_EVENT_TYPES } from "./event-types.js";
import { CHANGES_WITHIN, haveEventsExpired, type ListRequest, listPage } from "./list-page.js";
import { disputeOf, feeOf, intentOf, minorUnits, paymentOf, refundOf } from "./normalize.js";
import { type ObjectKind, objectKindOf } from "./object-kinds.js";
import { hintFrom } from "./parse-webhook.js";
import {
  balanceTransactionSchema,
  chargeSchema,
  disputeSchema,
  intentSchema,
  isMulticapture,
  methodSchema,
  paymentLinkSchema,
  refundSchema,
  secondsSchema,
} from "./schemas.js";
import { expand } from "./typed-expand.js";

const eventSchema = z.object({
  id: idSchema,
  type: z.string(),
  created: secondsSchema,
  data: z.object({ object: z.unknown() }),
});
const chargeFeeSchema = balanceTransactionSchema.extend({
  type: z.enum(["charge", "payment"]),
  source: paymentLinkSchema.extend({ payment_method_details: methodSchema }),
});
const capturedChargeSchema = z.object({
  type: chargeFeeSchema.shape.type,
  source: chargeSchema.extend({ status: z.literal("succeeded"), captured: z.literal(true) }),
});

export function sweepLists(api: StripeApi, markers: StripeMarkers, host: Host): SweepList[] {
  const list = (
    name: string,
    request: ListRequest,
    toEntries: (item: unknown) => Sighting[],
    changesWithin = 0,
  ): SweepList => ({
    name,
    always: name === "events",
    async page(window, cursor) {
      const { from } = window;
      const start = haveEventsExpired(host, window) ? Math.max(0, from - changesWithin) : from;
      const { items, next } = await listPage(api, request, { ...window, from: start }, cursor);
      // An object from before the window may predate the books, so it counts only if its payment is already booked.
      const sightings = items.flatMap((item) =>
        Number(item.created) < Math.floor(from / SECOND)
          ? toEntries(item).map((sighting) => ({ ...sighting, orderId: null }))
          : toEntries(item),
      );
      return { sightings, next };
    },
  });
  const objects = (objectKind: ObjectKind) => (item: unknown) => entriesOfObject(objectKind, item, markers);
  // Events tell of every change, even to an old payment, but Stripe keeps them for 30 days. Objects are kept for good.
  return [
    list(
      "events",
      (sdk, params) =>
        sdk.events.list({ ...params, types: [...SWEPT_EVENT_TYPES] }).catch((error: unknown) => {
          // Stripe does not say whether a key without Radar's permissions may ask for its events.
          if (!api.rest.refused(causeOf(error), 403)) throw error;
          return sdk.events.list({ ...params, types: [...MONEY_EVENT_TYPES] });
        }),
      (item) => entriesOfEvent(item, markers),
    ),
    list("payment_intents", (sdk, params) => sdk.paymentIntents.list(params), objects("payment_intent")),
    list(
      "sessions",
      (sdk, params) => sdk.checkout.sessions.list({ ...params, status: "complete" }),
      objects("session"),
    ),
    list("refunds", (sdk, params) => sdk.refunds.list(params), objects("refund"), CHANGES_WITHIN),
    list("disputes", (sdk, params) => sdk.disputes.list(params), objects("dispute"), CHANGES_WITHIN),
    // With asynchronous capture a fee can be an hour late.
    {
      ...list(
        "fees",
        (sdk, params) =>
          sdk.balanceTransactions.list({ ...params, ...expand(sdk.balanceTransactions.list, "data.source") }),
        (item) => [...entriesOfCharge(item, markers), ...entriesOfFee(item)],
      ),
      lag: 2 * HOUR,
    },
    ...billingLists(api, markers, host),
  ];
}

function entriesOfEvent(item: unknown, markers: StripeMarkers): Sighting[] {
  // A malformed event names no payment to read, and must not hold up the events after it.
  const { data: parsed } = eventSchema.safeParse(item);
  if (!parsed) return [];
  const { id, type, created, data } = parsed;
  const objectKind = objectKindOf(type);
  if (!objectKind) return [];
  // An endpoint need not subscribe to Radar's events, so their absence is no sign of lost webhooks.
  const event = objectKind === "review" || objectKind === "warning" ? undefined : { id, at: created * SECOND };
  return entriesOfObject(objectKind, data.object, markers).map((sighting) => ({ ...sighting, event }));
}

function entriesOfObject(objectKind: ObjectKind, object: unknown, markers: StripeMarkers): Sighting[] {
  const hint = hintFrom(objectKind, object, markers);
  if (hint.kind !== "hint") return [];
  const { reference, orderId, lead } = hint;
  return [{ reference, orderId, lead, shows: orUnclear(() => stateShownBy(objectKind, object, reference)) }];
}

function stateShownBy(objectKind: ObjectKind, object: unknown, paymentId: string): Sighting["shows"] {
  switch (objectKind) {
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
    case "review":
    case "warning":
      return { kind: "unclear" };
  }
}

/**
 * Lists the charge behind a balance transaction. No other list shows a charge without a PaymentIntent, or one whose
 * PaymentIntent was created long before it was paid.
 */
function entriesOfCharge(item: unknown, markers: StripeMarkers): Sighting[] {
  const charge = capturedChargeSchema.safeParse(item).data?.source;
  const hint = charge && hintFrom("charge", charge, markers);
  if (!charge || hint?.kind !== "hint") return [];
  // A hold that is captured in several parts has not succeeded yet, which only its PaymentIntent shows.
  if (charge.payment_intent && charge.amount_captured !== charge.amount) return [];
  const { reference } = hint;
  // A charge's metadata is a copy that later corrections do not reach, so it cannot say which order is meant now.
  const orderId = hint.orderId === null ? null : undefined;
  const intent = { ...intentOf(charge), id: reference };
  const shows = orUnclear(() => ({ kind: "payment", payment: paymentOf(intent, charge.created) }));
  return [{ reference, orderId, shows }];
}

function entriesOfFee(item: unknown): Sighting[] {
  const transaction = chargeFeeSchema.safeParse(item).data;
  const fee = feeOf([transaction]);
  if (!transaction || !fee) return [];
  const shows: Sighting["shows"] = isMulticapture(transaction.source) ? { kind: "unclear" } : { kind: "fee", fee };
  return [{ reference: transaction.source.payment_intent ?? transaction.source.id, orderId: null, shows }];
}
