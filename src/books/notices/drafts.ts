import type { Cause } from "../../base/derived-id.js";
import { rfc3339, rfc3339OrNull } from "../../base/time.js";
import { sumOf } from "../../money/money.js";
import type { NoticeData, NoticeType } from "../../outbox/notice.js";
import type { Book, Dispute, Payment, Refund, RefundStatus } from "../model/book.js";
import { fellThrough, hasSucceeded, isReturned, lastMovementAt } from "../model/book.js";
import { dueOf, isWhollyRefunded, keptOf, paymentTotals, type Totals, totalsOf } from "../model/totals.js";
import { disputeCause, paymentCause, refundCause, wholeRefundCause } from "./causes-for-ids.js";

/** A change of points. `type` and `cause` are those of the notice that its cause raises, if it raises one. */
export interface Adjustment {
  type: NoticeType;
  cause: Cause;
  points: number;
}

export interface NoticeDraft {
  type: NoticeType;
  /** Its id is derived from this, its order and its type. Null if nothing tells it apart from an earlier notice. */
  cause: Cause | null;
  data: NoticeData;
  adjustment?: Adjustment;
  /** When the change that it reports happened. */
  at: number;
}

const REFUND_NOTICES: Partial<Record<RefundStatus, NoticeType>> = {
  awaiting_approval: "refund.awaiting_approval",
  refused: "refund.refused",
  succeeded: "refund.succeeded",
  failed: "refund.failed",
  canceled: "refund.canceled",
};

const isChargeback = (dispute: Dispute | undefined): boolean =>
  dispute !== undefined && !dispute.status.startsWith("inquiry");

/** Counts a returned refund as succeeded, as the shop was last told. Otherwise a notice would be raised twice. */
function totalsAsNotified(book: Book, totals: Totals = totalsOf(book)): Totals {
  if (!book.refunds.some(isReturned)) return totals;
  const refunds = book.refunds.map(
    (refund): Refund => (isReturned(refund) ? { ...refund, status: "succeeded" } : refund),
  );
  return totalsOf({ ...book, refunds });
}

/** The notices for the change from one state of a book to the next, in the order that things happened. */
export function noticesBetween(before: Book, after: Book, totals: Totals, now: number): NoticeDraft[] {
  const drafts: NoticeDraft[] = [];
  const addOrderNotice = (type: NoticeType, cause: Cause, amount: number | null, ids?: Partial<NoticeData>): void => {
    const data = { amount, currency: after.terms?.currency ?? null, customer: after.terms?.customer ?? null, ...ids };
    drafts.push({ type, cause, data, at: lastMovementAt(after) });
  };

  // Payments and refunds keep their positions from one state to the next.
  for (const [position, payment] of after.payments.entries()) {
    const { source, id, status, amount, captured, currency, at } = payment;
    const old = before.payments[position]?.status;
    const data = { amount, currency, source, paymentId: id };
    if ((status === "authorized" || status === "failed") && old !== status) {
      drafts.push({ type: `payment.${status}`, cause: paymentCause(payment), data, at });
    } else if (
      status === "canceled" &&
      captured === 0 &&
      (old === "authorized" || old === "pending" || old === "succeeded")
    ) {
      // Only a payment that a person has recorded can be cancelled after it has succeeded.
      drafts.push({ type: "payment.canceled", cause: paymentCause(payment), data, at: now });
    }
    const { hold, held, heldUntil } = payment;
    if (hold?.warned && heldUntil !== undefined && !before.payments[position]?.hold?.warned) {
      const expiring = { ...data, amount: held, heldUntil: rfc3339(heldUntil) };
      drafts.push({ type: "payment.expiring", cause: [source, id], data: expiring, at: now });
    }
  }
  const parts = after.payments.filter((one, position) => one.partNoticed && !before.payments[position]?.partNoticed);
  for (const [index, { source, id, captured }] of parts.entries()) {
    // Parts that are announced together are told as if they had come one by one.
    const later = sumOf(parts.slice(index + 1), (part) => keptOf(paymentTotals(after, part)));
    const owed = (dueOf(after) ?? 0) - keptOf(totals) + later;
    addOrderNotice("order.part_paid", [source, id], captured, { source, paymentId: id, owed });
  }
  if (after.paidNoticed && !before.paidNoticed) {
    const payment = after.payments.findLast(
      ({ captured, currency }) => captured > 0 && currency === after.terms?.currency,
    );
    const ids = payment && { source: payment.source, paymentId: payment.id };
    const waived = after.acceptance?.waived;
    addOrderNotice("order.paid", [], dueOf(after), waived ? { ...ids, waived } : ids);
  }
  for (const [position, refund] of after.refunds.entries()) {
    const { id, source, paymentId, providerId, status, amount, currency, code } = refund;
    const old = before.refunds[position];
    const at = old ? now : (refund.failedAt ?? refund.at);
    const type = fellThrough(refund) ? "refund.failed" : REFUND_NOTICES[status];
    if (type && (status === "succeeded" ? !hasSucceeded(old) : old?.status !== status)) {
      // Only the first wait for approval has a derived id. Each later wait is a new notice.
      const cause = status === "awaiting_approval" && old ? null : refundCause(refund);
      const data = { amount, currency, source, paymentId, refundId: id, providerId, status, code };
      drafts.push({ type, cause, data, at });
    }
  }
  const notified = totalsAsNotified(after, totals);
  if (isWhollyRefunded(notified) && !isWhollyRefunded(totalsAsNotified(before)))
    addOrderNotice("order.refunded", wholeRefundCause(after), notified.refunded);
  for (const dispute of after.disputes) {
    const old = before.disputes.find(({ id, source }) => id === dispute.id && source === dispute.source);
    drafts.push(...disputeNotices(old, dispute, now));
  }
  return drafts;
}

function disputeNotices(old: Dispute | undefined, dispute: Dispute, now: number): NoticeDraft[] {
  const { id, source, paymentId, status, amount, currency, reason, dueBy, url = null, remindedAtHours } = dispute;
  const deadline = { reason, dueBy: rfc3339OrNull(dueBy ?? null), url };
  const data = { amount, currency, source, paymentId, disputeId: id, status, ...deadline };
  const drafts: NoticeDraft[] = [];
  // A chargeback that is withdrawn without a decision has closed too.
  if (old?.status !== status && (isChargeback(dispute) || old?.status === "open")) {
    const at = old ? now : dispute.at;
    const opening = old?.status === "inquiry" ? { ...data, escalated: true } : data;
    if (status === "open" || !isChargeback(old))
      drafts.push({ type: "dispute.opened", cause: disputeCause(dispute, "open"), data: opening, at });
    if (status !== "open") drafts.push({ type: "dispute.closed", cause: disputeCause(dispute, status), data, at });
  }
  // It is dated by its deadline, so that a past order's dispute is reminded of only if there was still time to answer.
  const isReminded = remindedAtHours !== old?.remindedAtHours || dueBy !== old?.dueBy;
  if (isReminded && dueBy !== undefined && remindedAtHours !== undefined)
    drafts.push({ type: "dispute.due", cause: [source, id, dueBy, remindedAtHours], data, at: dueBy });
  return drafts;
}

/** For the order that a person has taken a payment from. */
export function movedNotice(book: Book, payment: Payment, movedTo: string, now: number): NoticeDraft {
  const { source, id: paymentId, amount, currency } = payment;
  const data = { amount, currency, customer: book.terms?.customer ?? null, source, paymentId, movedTo };
  return { type: "payment.moved", cause: [source, paymentId, movedTo], data, at: now };
}
