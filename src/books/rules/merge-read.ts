import { invariant } from "../../base/errors.js";
import { type Difference, SHARED_PAYMENT } from "../../cases/details.js";
import type { Money } from "../../money/money.js";
import { provenUntil, type WholePayment } from "../../providers/capabilities.js";
import type { DisputeState, PaymentState, RefundState } from "../../providers/payment-states.js";
import { NOT_A_REFUND } from "../../providers/payment-states.js";
import { type Book, findPayment, replaceOrAppend } from "../model/book.js";
import { isEndedHold, withHoldRenamed } from "./capture-of-hold.js";
import type { MergeContext, Merged, Mismatch } from "./merge-provider-state.js";
import { amendPayment, mergePayment, mergeRefund, mismatch, withDifferences } from "./merge-provider-state.js";
import { type MovedPayment, placeUnbooked, refusingUnsent, withMovedPayment } from "./move-payment.js";

export interface ReadFact
  extends Pick<
    WholePayment,
    "orderId" | "rivalOrderId" | "disowned" | "payment" | "refunds" | "disputes" | "completeness"
  > {
  source: string;
  /** Nothing is known to have happened since the read began, so it should show every refund that the books have. */
  current: boolean;
  /** Set if the read moves the payment here: what its former order had stored. */
  moved?: MovedPayment;
  /** A person books it here, and the books have not seen it before. */
  byHand?: boolean;
  /** How much of it has gone to this order's invoices, if it has paid any. */
  invoiced?: number;
}

/**
 * Books a read: a payment's whole state, which replaces what is stored. A part that contradicts the books is left out
 * and recorded as a mismatch. A refund that the read lacks is never deleted.
 */
export function mergeRead(
  before: Book,
  fact: ReadFact,
  context: MergeContext,
): { ok: true; book: Book; difference?: Difference; afterMove?: Book } | Mismatch {
  const { source, payment, moved } = fact;
  if (!moved && isEndedHold(before, source, payment)) return { ok: true, book: before };
  const afterMove = moved && withMovedPayment(before, moved);
  const start = moved && afterMove ? refusingUnsent(afterMove, moved, context.now) : before;
  const merged = mergePayment(withHoldRenamed(start, source, payment), source, payment);
  if (!merged.ok && !moved) return merged;
  const { book, differences } = merged.ok
    ? mergeRefundsAndDisputes(fact.byHand ? placeUnbooked(merged.book, source, payment) : merged.book, fact, context)
    : { book: start, differences: [merged.difference] };
  const [difference] = differences;
  return { ok: true, book: withDifferences(book, source, payment.id, differences), difference, afterMove };
}

function mergeRefundsAndDisputes(
  before: Book,
  { source, orderId, rivalOrderId, disowned, payment, refunds, disputes, current, completeness, invoiced }: ReadFact,
  context: MergeContext,
): { book: Book; differences: Difference[] } {
  let book = before;
  const differences: Difference[] = [];
  const take = (part: Merged): void => {
    if (part.ok) book = part.book;
    else differences.push(part.difference);
  };
  const heedsLabel = !findPayment(book, source, payment.id)?.movedByHand;
  if (heedsLabel && (disowned || orderId !== book.id)) take(mismatch("the order", book.id, disowned ? null : orderId));

  const listed = new Set(refunds.map(({ id }) => id));
  for (const refund of refunds) {
    if (refund.paymentId !== payment.id) {
      take(mismatch(`the payment of refund ${refund.id}`, payment.id, refund.paymentId));
      continue;
    }
    const duplicate = duplicateOf(book, source, refund, listed);
    if (duplicate) take(mismatch(`a second refund for ${refund.requestId}`, duplicate, refund.id));
    take(mergeRefund(book, source, duplicate ? { ...refund, requestId: null } : refund, context));
  }
  for (const dispute of disputes) take(mergeDispute(book, source, payment, dispute));

  const missing = book.refunds.find(
    ({ source: from, paymentId, providerId, code, at }) =>
      from === source &&
      paymentId === payment.id &&
      providerId !== null &&
      code !== NOT_A_REFUND &&
      !listed.has(providerId) &&
      at < provenUntil(completeness),
  );
  if (missing && current) take(mismatch("a refund", missing.providerId, null));

  const stored = findPayment(book, source, payment.id);
  invariant(stored, "a read books its payment first");
  // A correction of the payment's metadata leaves its checkout with the first order.
  if (heedsLabel && rivalOrderId && rivalOrderId !== book.id && rivalOrderId !== stored.movedFrom) {
    take(mismatch("the checkout's order", orderId, rivalOrderId));
  }
  // The rest has paid another invoice, so it must not count towards this order.
  if (heedsLabel && invoiced !== undefined && invoiced < payment.captured) {
    take(mismatch(SHARED_PAYMENT, payment.captured, invoiced, payment.currency));
  }
  const blockers = {
    underReview: payment.underReview,
    unlistedReturns: completeness?.kind === "partial",
    mismatch: current && differences.length === 0 ? undefined : stored.mismatch,
  };
  return { book: amendPayment(book, stored, blockers), differences };
}

/** The id of another refund at the provider for the same request. Both moved money, so both are booked. */
function duplicateOf(book: Book, source: string, refund: RefundState, listed: ReadonlySet<string>): string | undefined {
  const first = book.refunds.find(({ id }) => id === refund.requestId);
  if (!first?.providerId || (first.providerId === refund.id && first.source === source)) return undefined;
  const isElsewhere = first.paymentId !== refund.paymentId || first.source !== source;
  return isElsewhere || listed.has(first.providerId) ? first.providerId : undefined;
}

function mergeDispute(book: Book, source: string, payment: PaymentState, seen: DisputeState): Merged {
  if (seen.currency !== payment.currency)
    return mismatch(`the currency of dispute ${seen.id}`, payment.currency, seen.currency);
  const stored = book.disputes.find((dispute) => dispute.id === seen.id && dispute.source === source);
  const remindedAtHours = stored?.dueBy === seen.dueBy ? stored?.remindedAtHours : undefined;
  const next = { ...seen, source, paymentId: payment.id, fee: seen.fee ?? stored?.fee ?? null, remindedAtHours };
  return { ok: true, book: { ...book, disputes: replaceOrAppend(book.disputes, stored, next) } };
}

/** Fills in a fee that is not known. A known one is changed only by a whole read. */
export function fillFee(
  book: Book,
  { source, paymentId, fee }: { source: string; paymentId: string; fee: Money },
): Book {
  const payment = findPayment(book, source, paymentId);
  if (!payment || payment.fee || payment.captured === 0) return book;
  return amendPayment(book, payment, { fee });
}
