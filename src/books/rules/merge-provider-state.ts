import type { Difference } from "../../cases/details.js";
import { sumOf } from "../../money/money.js";
import type { PaymentState, ReceiptStatus, RefundState, Snapshot } from "../../providers/payment-states.js";
import { PAYMENT_STATUSES, PROVIDER_REFUND_STATUSES } from "../../providers/payment-states.js";
import type { Book, Payment, Refund } from "../model/book.js";
import { findPayment, hasSucceeded, RETURNED, replaceOrAppend } from "../model/book.js";
import { asEarlierUse, CLOCK_SLACK, isDerivedFromKey, isEarlierUse, wasNeverSent } from "./adopt-refund.js";
import { withPaidPage } from "./payment-pages.js";

/** The provider's state contradicts the books, so they stay as they are. */
export interface Mismatch {
  ok: false;
  code: "mismatch";
  difference: Difference;
}

export interface MergeContext {
  now: number;
  newRefundId(source: string, seen: RefundState): string;
}

export type Merged = { ok: true; book: Book } | Mismatch;

/** `currency` is for numbers that are amounts. */
export function mismatch(
  field: string,
  stored: Difference["stored"],
  seen: Difference["seen"],
  currency?: string,
): Mismatch {
  return { ok: false, code: "mismatch", difference: { field, stored, seen, ...(currency && { currency }) } };
}

const rankIn = (ranks: readonly string[], status: string): number => ranks.indexOf(status);

/** Books what one event reports. Events come in any order, so a status counts only if it outranks the stored one. */
export function mergeSnapshot(book: Book, source: string, snapshot: Snapshot, context: MergeContext): Merged {
  if (snapshot.kind === "payment") {
    const { payment } = snapshot;
    const stored = findPayment(book, source, payment.id);
    const rankChange = rankIn(PAYMENT_STATUSES, payment.status) - rankIn(PAYMENT_STATUSES, stored?.status ?? "");
    // A second success is still compared, and may bring the fee.
    if (rankChange <= 0 && payment.status !== "succeeded") return { ok: true, book };
    return feeMismatch(stored, payment) ?? mergePayment(book, source, payment);
  }
  const { refund } = snapshot;
  const stored = findRefund(book, source, refund);
  const outranked =
    rankIn(PROVIDER_REFUND_STATUSES, refund.status) < rankIn(PROVIDER_REFUND_STATUSES, stored?.status ?? "");
  if (outranked && !(stored && wasNeverSent(stored))) return { ok: true, book };
  return feeMismatch(stored, refund) ?? mergeRefund(book, source, refund, context);
}

/** Two events with one status cannot be ordered, so the second may add a missing fee but not change one. */
function feeMismatch(stored: Payment | Refund | undefined, seen: PaymentState | RefundState): Mismatch | undefined {
  if (stored?.status !== seen.status || !stored.fee || !seen.fee || stored.fee.amount === seen.fee.amount)
    return undefined;
  return mismatch("the fee", stored.fee.amount, seen.fee.amount, stored.fee.currency);
}

/** A finished receipt does not become pending again, so a failed one keeps its case until it succeeds. */
function laterReceipt(stored: ReceiptStatus | undefined, seen: ReceiptStatus | undefined): ReceiptStatus | undefined {
  return seen === "pending" ? (stored ?? seen) : (seen ?? stored);
}

function isMadeBeforeReprice({ terms, pages }: Book, seen: PaymentState): boolean {
  if (terms?.repricedAt === undefined) return false;
  const page = pages.find(({ id }) => id === seen.pageId);
  if (page) return page.outdated;
  if (seen.checkoutAt === undefined || seen.checkoutAt > terms.repricedAt) return false;
  // If the two times are this close, only the amount tells which price the checkout was made for.
  const isForNewPrice = seen.checkoutSubtotal === terms.amount || seen.checkoutTotal === terms.amount;
  return seen.checkoutAt < terms.repricedAt - CLOCK_SLACK || !isForNewPrice;
}

/** Never clears what blocks shipping, such as a review or a mismatch. Only `mergeRead` does. */
export function mergePayment(book: Book, source: string, seen: PaymentState): Merged {
  const stored = findPayment(book, source, seen.id);
  if (stored && (stored.captured > 0 || stored.status === "succeeded")) {
    const settled = stored.status === "succeeded";
    if (seen.currency !== stored.currency) return mismatch("the currency", stored.currency, seen.currency);
    if (settled && seen.status !== "succeeded") return mismatch("the status", stored.status, seen.status);
    if (settled ? seen.captured !== stored.captured : seen.captured < stored.captured) {
      return mismatch("the amount", stored.captured, seen.captured, seen.currency);
    }
  }
  // A completed checkout never changes, so it is compared with the order only once.
  const isNewCheckout = seen.checkoutTotal !== null && (stored?.checkoutTotal ?? null) === null;
  // Field by field, since adding to a spread is slow on Node 20.
  const next: Payment = {
    source,
    id: seen.id,
    status: seen.status,
    amount: seen.amount,
    currency: seen.currency,
    held: seen.held,
    captured: seen.captured,
    fee: seen.captured > 0 ? (seen.fee ?? stored?.fee ?? null) : null,
    checkoutTotal: stored?.checkoutTotal ?? seen.checkoutTotal,
    checkoutSubtotal: isNewCheckout ? (seen.checkoutSubtotal ?? seen.checkoutTotal ?? 0) : stored?.checkoutSubtotal,
    checkoutOutdated: stored?.checkoutOutdated || (isNewCheckout && isMadeBeforeReprice(book, seen)),
    awaitsBuyer: seen.status === "pending" && seen.awaitsBuyer,
    attempt: seen.attempt,
    underReview: seen.underReview || stored?.underReview,
    fraudWarning: stored?.fraudWarning ?? seen.fraudWarning,
    unlistedReturns: stored?.unlistedReturns,
    mismatch: stored?.mismatch,
    movedFrom: stored?.movedFrom,
    movedByHand: stored?.movedByHand,
    pageId: stored?.pageId ?? seen.pageId,
    partNoticed: stored?.partNoticed,
    heldUntil: seen.held > 0 ? (seen.heldUntil ?? stored?.heldUntil) : undefined,
    hold: stored?.hold,
    holdId: seen.capturedFrom?.endsHold ? seen.capturedFrom.holdId : stored?.holdId,
    receipt: laterReceipt(stored?.receipt, seen.receipt),
    at: stored && (stored.captured > 0 || seen.captured === 0) ? stored.at : seen.at,
  };
  const payments = replaceOrAppend(book.payments, stored, next);
  if (!isCountable(payments, seen.currency))
    return mismatch("an amount that takes the order past 2^53", null, seen.amount, seen.currency);
  return { ok: true, book: withPaidPage({ ...book, payments }, seen) };
}

/** Whether their sum in this currency is still exact as a number. */
export function isCountable(payments: readonly Payment[], currency: string): boolean {
  return Number.isSafeInteger(sumOf(payments, (one) => (one.currency === currency ? one.captured + one.held : 0)));
}

export function amendPayment(book: Book, payment: Payment, changes: Partial<Payment>): Book {
  return { ...book, payments: replaceOrAppend(book.payments, payment, { ...payment, ...changes }) };
}

export function differencesOf({ mismatch }: Payment): Difference[] {
  return mismatch ? [mismatch.difference, ...(mismatch.others ?? [])] : [];
}

/** Records how the provider contradicts a payment. Only a new difference changes its case, or opens it again. */
export function withDifferences(book: Book, source: string, paymentId: string, seen: readonly Difference[]): Book {
  const payment = findPayment(book, source, paymentId);
  if (!payment) return book;
  const known = differencesOf(payment);
  const keyOf = (one: Difference): string => JSON.stringify([one.field, one.stored, one.seen]);
  const keys = new Set(known.map(keyOf));
  const [difference, ...more] = seen.filter((one) => !keys.has(keyOf(one)));
  return difference ? amendPayment(book, payment, { mismatch: { difference, others: [...more, ...known] } }) : book;
}

function findRefund(book: Book, source: string, seen: RefundState): Refund | undefined {
  return (
    book.refunds.find((refund) => refund.providerId === seen.id && refund.source === source) ??
    book.refunds.find(
      (refund) => refund.id === seen.requestId && (refund.source === source || isEarlierUse(refund, seen)),
    )
  );
}

export function mergeRefund(book: Book, source: string, seen: RefundState, context: MergeContext): Merged {
  const payment = findPayment(book, source, seen.paymentId);
  const found = findRefund(book, source, seen);
  const stored = found && isEarlierUse(found, seen) ? asEarlierUse(found, source, seen) : found;
  // After a restore, the books may first see a payment after its move, with a refund that was sent before the move.
  const mayPredateRestore = isDerivedFromKey(seen.requestId ?? "") && found?.providerId !== null;
  const skipsOrderCheck =
    mayPredateRestore ||
    payment?.movedByHand ||
    (payment?.movedFrom !== undefined && (stored !== undefined || payment.movedFrom === seen.orderId));
  const compared: [string, string | number | null | undefined, string | number | null][] = [
    ["the payment", stored?.paymentId, seen.paymentId],
    ["the currency", stored?.currency ?? (payment?.captured ? payment.currency : null), seen.currency],
    ["the amount", stored?.amount, seen.amount],
    // A refund's metadata names the order that its payment had when the refund was sent.
    ["the order", book.id, skipsOrderCheck ? book.id : (seen.orderId ?? book.id)],
    ["the provider's id", stored?.providerId, seen.id],
  ];
  for (const [field, ours, theirs] of compared) {
    if (ours == null || ours === theirs) continue;
    return mismatch(
      `${field} of refund ${seen.id}`,
      ours,
      theirs,
      typeof ours === "number" ? seen.currency : undefined,
    );
  }
  const failed = seen.status === "failed" || seen.status === "canceled";
  const next: Refund = {
    id: stored?.id ?? context.newRefundId(source, seen),
    source,
    paymentId: seen.paymentId,
    providerId: seen.id,
    status: seen.status,
    amount: seen.amount,
    currency: seen.currency,
    reason: stored?.reason ?? null,
    code: seen.status === "pending" && hasSucceeded(stored) ? RETURNED : seen.code,
    fee: seen.fee ?? stored?.fee ?? null,
    replaced: stored?.replaced ?? false,
    replaces: stored?.replaces,
    adopted: stored?.adopted,
    at: stored?.providerId ? stored.at : seen.at,
    failedAt: failed
      ? (stored?.failedAt ?? seen.failedAt ?? (stored && stored === found ? context.now : seen.at))
      : null,
    receipt: laterReceipt(stored?.receipt, seen.receipt),
  };
  const refunds = replaceOrAppend(book.refunds, found, next);
  if (!Number.isSafeInteger(sumOf(refunds, ({ amount }) => amount))) {
    return mismatch("a refund that takes the order past 2^53", null, seen.amount, seen.currency);
  }
  return { ok: true, book: { ...book, refunds } };
}

/** Books the provider's response to a refund request, which must be about that very request. */
export function mergeRefundResponse(
  book: Book,
  { id, source, refund }: { id: string; source: string; refund: RefundState },
  context: MergeContext,
): Merged {
  if ((refund.requestId ?? id) !== id) return mismatch(`the request of refund ${refund.id}`, id, refund.requestId);
  const other = book.refunds.find((one) => one.providerId === refund.id && one.source === source);
  if (other) return mismatch(`the request of refund ${refund.id}`, other.id, id);
  return mergeRefund(book, source, { ...refund, requestId: id }, context);
}
