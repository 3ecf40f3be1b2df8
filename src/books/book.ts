import type { Money } from "../money/money.js";
import type { DisputeState, PaymentState, PaymentStatus } from "../providers/facts.js";

/** What the shop asked for. */
export interface Terms {
  amount: number;
  currency: string;
  customer: string | null;
  description: string | null;
  amountFrom: "checkout" | null;
  /** History: it was dealt with before tillbook knew of it. */
  fulfilled: boolean;
  createdAt: number;
}

export interface Payment extends Omit<PaymentState, "status"> {
  source: string;
  /** `unseen` stands in for a payment whose refund came first, and keeps it tied to this order. */
  status: PaymentStatus | "unseen";
}

export const REFUND_STATUSES = [
  "awaiting_approval",
  "queued",
  "refused",
  "unknown",
  "pending",
  "succeeded",
  "failed",
  "canceled",
] as const;
export type RefundStatus = (typeof REFUND_STATUSES)[number];

export interface Refund {
  id: string;
  source: string;
  paymentId: string;
  providerId: string | null;
  status: RefundStatus;
  amount: number;
  currency: string;
  reason: string | null;
  code: string | null;
  fee: Money | null;
  /** It failed, and a later refund has made up for it. */
  replaced: boolean;
  at: number;
}

export interface Dispute extends DisputeState {
  source: string;
  paymentId: string;
}

/** Everything known about one order's money. It is never changed in place. */
export interface Book {
  readonly id: string;
  /** Null while only a payment has named the order. */
  readonly terms: Terms | null;
  readonly paidNoticed: boolean;
  /** Its money has waited too long for the order, or for the checkout's total. */
  readonly overdue: boolean;
  /** What had been paid when the shop cancelled the order; null unless it did. */
  readonly paidAtCancel: number | null;
  readonly payments: readonly Payment[];
  readonly refunds: readonly Refund[];
  readonly disputes: readonly Dispute[];
}

export function findPayment(book: Book, source: string, id: string): Payment | undefined {
  return book.payments.find((payment) => payment.id === id && payment.source === source);
}

export function belongsTo(payment: Payment, item: Refund | Dispute): boolean {
  return item.paymentId === payment.id && item.source === payment.source;
}

/** The list with `next` in the place of `old`, or at its end. */
export function replacing<Item>(list: readonly Item[], old: Item | undefined, next: Item): Item[] {
  return old === undefined ? [...list, next] : list.map((item) => (item === old ? next : item));
}
