import type { Money } from "../../money/money.js";

/** `unknown` has been sent without an answer. `pending` is at the provider, whose cash register has yet to issue it. */
export const CLOSING_STATUSES = ["queued", "unknown", "pending", "succeeded", "failed"] as const;
export type ClosingStatus = (typeof CLOSING_STATUSES)[number];

/**
 * The state of a receipt that sets a prepayment off. An order's are stored as JSON in its row. It is about the order's
 * goods, so it stays there when a payment moves.
 */
export interface ClosingReceipt extends Money {
  id: string;
  source: string;
  /** The payment that it is filed under. It may set off the order's other payments too. */
  paymentId: string;
  providerId: string | null;
  status: ClosingStatus;
  /** Why it failed. */
  code?: string;
  /** The provider's own words for that, which may quote the receipt. */
  error?: string;
  /** It is `unknown` or `pending`, and waiting has not helped, so a person must look. */
  stuck?: boolean;
  /** It was never sent from here, because the provider already had one with the same goods and money. */
  adopted?: boolean;
  /** The later receipt that stands in for this failed one. */
  replacedBy?: string;
  at: number;
}

/** A person should look at it, and may have another sent in its place. */
export function needsPerson({ status, stuck, replacedBy }: ClosingReceipt): boolean {
  return status === "failed" ? replacedBy === undefined : stuck === true;
}

/** One that the provider is still registering cannot be replaced, since both could then be issued. */
export function isReplaceable(receipt: ClosingReceipt): boolean {
  return needsPerson(receipt) && receipt.status !== "pending";
}

/** Its job still has something to send or to find out. */
export function isUnfinished({ status, stuck }: ClosingReceipt): boolean {
  return status === "queued" || status === "pending" || (status === "unknown" && !stuck);
}
