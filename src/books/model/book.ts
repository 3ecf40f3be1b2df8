import { scoped } from "../../base/collections.js";
import type { Difference } from "../../cases/details.js";
import type { Money } from "../../money/money.js";
import type { DisputeState, PaymentState, ReceiptStatus } from "../../providers/payment-states.js";
import { NOT_A_REFUND } from "../../providers/payment-states.js";
import type { ClosingReceipt } from "./closing-receipt.js";
import type { HoldRecord } from "./hold.js";

/** The order as the shop created it. */
export interface OrderTerms extends Money {
  customer: string | null;
  description: string | null;
  amountFrom: "checkout" | null;
  /** The shop fulfilled it before tillbook knew of it, so it raises no `order.paid`. */
  fulfilled: boolean;
  /** It is paid in agreed parts, so being short is no case. */
  partPayments?: boolean;
  /** The subscription whose invoice it is, or that it has started. */
  subscriptionId?: string;
  createdAt: number;
  repricedAt?: number;
  /** When its customer's personal data was removed. None is kept for it from then on. */
  erasedAt?: number;
}

/** The source of the payments that a person has recorded. */
export const MANUAL = "manual";
export const MANUAL_METHODS = ["cash", "bank_transfer", "other"] as const;

export interface ManualEntry {
  method: (typeof MANUAL_METHODS)[number];
  reference: string | null;
}

export interface Payment extends Omit<PaymentState, "checkoutAt" | "capturedFrom"> {
  source: string;
  /** The id of the hold that this capture has ended, where the two differ. */
  holdId?: string;
  /** Its checkout must not set the price: it is older than the last reprice, or was refunded and paid for again. */
  checkoutOutdated?: boolean;
  /** It may have refunds or disputes that the books lack: a read could not list them, or a read is still due. */
  unlistedReturns?: boolean;
  /** How the provider's state contradicts the books. The case shows `difference`. */
  mismatch?: { difference: Difference; others?: Difference[] };
  /** The order that it was first booked to, if it has moved. */
  movedFrom?: string;
  /** A person has put it in this order, so the order that the provider names no longer counts. */
  movedByHand?: boolean;
  /** Set if it was made outside any provider. The source does not tell: a shop may have named one of its own so. */
  manual?: ManualEntry;
  /** It has raised `order.part_paid` in this order. */
  partNoticed?: boolean;
  hold?: HoldRecord;
}

/** An invoice that names the order, and that the provider counts as paid. */
export interface PaidInvoice extends Money {
  source: string;
  id: string;
  /** The subscription that it belongs to, if that is this shop's. */
  subscriptionId?: string;
  paymentIds: string[];
  /** What was declared paid outside the provider. */
  paidOutside: number;
  at: number;
}

/** An `ended` page was paid or expired. A `withdrawing` one must not be paid, but the provider does not know yet. */
export const PAGE_STATES = ["open", "ended", "withdrawing", "withdrawn"] as const;

/** A payment page that tillbook has made. */
export interface PaymentPage {
  id: string;
  source: string;
  providerId: string | null;
  /** Kept only while it is open. */
  url: string | null;
  /** A digest of the checkout request that the page was made for. */
  fingerprint: string;
  amount: number;
  state: (typeof PAGE_STATES)[number];
  /** The order has been repriced since. */
  outdated: boolean;
  /** Set if it is for a part: what the order had been paid when it was made. */
  paidBefore?: number;
  expiresAt: number | null;
  at: number;
}

/** The provider refused to take the money of a checkout that the buyer had approved. */
export interface CaptureFailure {
  money: Money;
  source: string;
  reference: string;
  error: string;
  /** The buyer's card or account was declined, so other sales are not affected. */
  buyersFault?: boolean;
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

export interface Refund extends Money {
  id: string;
  source: string;
  paymentId: string;
  providerId: string | null;
  status: RefundStatus;
  reason: string | null;
  code: string | null;
  fee: Money | null;
  /** It failed, and a later refund has paid the customer instead. */
  replaced: boolean;
  /** The id of the failed refund that this one was requested to replace. */
  replaces?: string;
  /** Its request was never sent from here, because the provider already had a refund under that idempotency key. */
  adopted?: boolean;
  /** Its request named the payment, so a refund of another does not satisfy it. Cleared once the provider has it. */
  namesPayment?: boolean;
  at: number;
  /** When the provider failed or cancelled it. */
  failedAt: number | null;
  /** Undefined if it has no fiscal receipt, or the provider does not say. */
  receipt?: ReceiptStatus;
}

export interface Dispute extends DisputeState {
  source: string;
  paymentId: string;
  /** The last reminder of its present deadline, as the hours before it at which that reminder falls due. */
  remindedAtHours?: number;
}

/** A person has accepted the order as paid. */
export interface Acceptance {
  waived: number;
  /** What each payment, as `scoped(source, id)`, had captured by then. */
  paid: Record<string, number>;
  /** The payments, as `scoped(source, id)`, whose fraud review they overrode. */
  reviews: string[];
}

/** Everything known about one order's money. It is never changed in place. */
export interface Book {
  readonly id: string;
  /** Null if a payment has named the order and the shop has not created it yet. */
  readonly terms: OrderTerms | null;
  /** `order.paid` has been raised. */
  readonly paidNoticed: boolean;
  /** Its money has waited too long for something. See `isWaiting`. */
  readonly overdue: boolean;
  /** What had been paid when the shop cancelled the order; null unless it did. */
  readonly paidAtCancel: number | null;
  /** Loyalty points for each major unit, fixed when it was paid in full. Null if it earns none. */
  readonly pointsRate: string | null;
  readonly payments: readonly Payment[];
  readonly refunds: readonly Refund[];
  readonly disputes: readonly Dispute[];
  readonly pages: readonly PaymentPage[];
  readonly captureFailure: CaptureFailure | null;
  readonly acceptance?: Acceptance;
  readonly paidInvoices?: readonly PaidInvoice[];
  readonly closingReceipts?: readonly ClosingReceipt[];
  /** The ends of the derived ids that its notices have used. Only `assignNoticeIds` reads them. */
  readonly usedIdSuffixes?: string;
}

export function findPayment(book: Book, source: string, id: string): Payment | undefined {
  return book.payments.find((payment) => payment.id === id && payment.source === source);
}

/** A person has recorded it or put it in its order, and its money is there or held. */
export function isPlacedByHand({ manual, movedByHand, captured, held }: Payment): boolean {
  return Boolean(manual || movedByHand) && captured + held > 0;
}

export function belongsTo(payment: Payment, item: Refund | Dispute): boolean {
  return item.paymentId === payment.id && item.source === payment.source;
}

/** The shop has been told to ship the order, or shipped it before tillbook knew of it. */
export function hasShipped({ paidNoticed, terms }: Book): boolean {
  return paidNoticed || terms?.fulfilled === true;
}

/** The shop has been told that the order is paid, wholly or in part, and may have acted on that. */
export function wasToldOfMoney(book: Book): boolean {
  return hasShipped(book) || book.payments.some(({ partNoticed }) => partNoticed);
}

/** Whether `order.paid` may yet be raised, also for an order that the shop has not created. */
export function mayYetShip(book: Book): boolean {
  return !hasShipped(book) && book.paidAtCancel === null;
}

/** Whether it may still bring money without any further step of the buyer's. */
export function isInProgress({ status, awaitsBuyer }: Pick<Payment, "status" | "awaitsBuyer">): boolean {
  return status === "authorized" || (status === "pending" && !awaitsBuyer);
}

/** The refunds whose payment is booked. One that came earlier waits, so that it cannot take another payment's money. */
export function countedRefunds(book: Book): readonly Refund[] {
  if (book.refunds.length === 0) return book.refunds;
  const captured = book.payments.filter((payment) => payment.captured > 0);
  const currencies = new Map(captured.map(({ source, id, currency }) => [scoped(source, id), currency]));
  return book.refunds.filter(
    ({ source, paymentId, currency }) => currencies.get(scoped(source, paymentId)) === currency,
  );
}

/** Refunds that have succeeded, though the books have not seen their payment succeed. */
export function orphanRefunds(book: Book): Refund[] {
  const counted = new Set(countedRefunds(book));
  return book.refunds.filter((refund) => refund.status === "succeeded" && !counted.has(refund));
}

/** The provider had the refund, or was asked for it, and the customer did not get the money. */
export function fellThrough(refund: Refund | undefined): boolean {
  return (
    refund?.status === "failed" ||
    (refund?.status === "canceled" && refund.providerId !== null && refund.code !== NOT_A_REFUND)
  );
}

/** The `code` of a refund that is `pending` again after it had succeeded, as when the customer's bank sends it back. */
export const RETURNED = "returned";

export function isReturned(refund: Pick<Refund, "status" | "code"> | undefined): boolean {
  return refund?.status === "pending" && refund.code === RETURNED;
}

/** It has succeeded once, and has not failed since. */
export function hasSucceeded(refund: Refund | undefined): boolean {
  return refund?.status === "succeeded" || isReturned(refund);
}

export function lastMovementAt(book: Book): number {
  return [...book.payments, ...book.refunds].reduce((latest, { at }) => Math.max(latest, at), 0);
}

/** The payments and refunds that have moved money and still lack their fiscal receipt. */
export function awaitingReceipts(book: Book): (Payment | Refund)[] {
  const awaits = ({ receipt }: Payment | Refund): boolean => receipt === "pending" || receipt === "failed";
  return [
    ...book.payments.filter((payment) => awaits(payment) && payment.captured > 0),
    ...book.refunds.filter((refund) => awaits(refund) && refund.status === "succeeded"),
  ];
}

export function replaceOrAppend<Item>(list: readonly Item[], old: Item | undefined, next: Item): Item[] {
  return old === undefined ? [...list, next] : list.map((item) => (item === old ? next : item));
}

/** The `code` of a refund that awaits approval because it was still unsent in the backup that was restored. */
export const RESTORED = "restored";
