import type { BillingKind } from "./references.js";

/** What the endpoint of a shop with invoices or subscriptions should subscribe to. The sweep lists the same. */
export const BILLING_EVENT_TYPES = [
  "invoice.finalized",
  "invoice.paid",
  "invoice.payment_failed",
  "invoice.payment_action_required",
  "invoice.voided",
  "invoice.marked_uncollectible",
  "invoice.overpaid",
  "invoice.updated",
  "invoice_payment.paid",
  "credit_note.created",
  "credit_note.voided",
  "customer.subscription.created",
  "customer.subscription.updated",
  "customer.subscription.deleted",
  "customer.subscription.paused",
  "customer.subscription.resumed",
] as const;

const KIND_BY_TYPE = new Map<string, BillingKind>(
  // An older integration's endpoint may have this in place of `invoice.paid`.
  [...BILLING_EVENT_TYPES, "invoice.payment_succeeded"].map((type) => [type, type.split(".").at(-2) as BillingKind]),
);

/** Undefined for the other events of Billing too, such as `invoice.created`. They tell nothing that these do not. */
export function billingKindOf(type: string): BillingKind | undefined {
  return KIND_BY_TYPE.get(type);
}
