import { BILLING_EVENT_TYPES } from "./billing/event-types.js";

/** Without one of these, a change to money waits for the sweep. */
export const MONEY_EVENT_TYPES = [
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

/** `radar.early_fraud_warning.updated` is understood too, but tells nothing that tillbook needs. */
const RADAR_EVENT_TYPES = ["review.opened", "review.closed", "radar.early_fraud_warning.created"] as const;

/** What every shop's webhook endpoint should subscribe to. */
export const PAYMENT_EVENT_TYPES = [...MONEY_EVENT_TYPES, ...RADAR_EVENT_TYPES] as const;

/** The same for a shop with invoices or subscriptions. */
export const EVENT_TYPES = [...PAYMENT_EVENT_TYPES, ...BILLING_EVENT_TYPES] as const;

/**
 * Stripe filters by at most 20 types, and a second list would double the reads of a quiet sweep. The Session's async
 * events are left out, since `checkout.session.completed` and the PaymentIntent's events say the same.
 */
export const SWEPT_EVENT_TYPES: readonly string[] = PAYMENT_EVENT_TYPES.filter(
  (type) => !type.startsWith("checkout.session.async_"),
);
