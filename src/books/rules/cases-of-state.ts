import { groupBy, scoped } from "../../base/collections.js";
import { type CaseDetails, type Difference, type NewCase, UNLISTED_RETURNS } from "../../cases/details.js";
import { formatMoney } from "../../money/money.js";
import {
  awaitingReceipts,
  type Book,
  type Dispute,
  fellThrough,
  findPayment,
  hasShipped,
  isPlacedByHand,
  isReturned,
  lastMovementAt,
  type OrderTerms,
  orphanRefunds,
  type Refund,
} from "../model/book.js";
import { dueOf, isCovered, keptOf, paymentTotals, totalsIn } from "../model/totals.js";
import { disputeCause, moneyCause, refundCause } from "../notices/causes-for-ids.js";
import { paymentsAwaitingRefundList } from "./change-order.js";
import { closingReceiptCases } from "./closing-receipts.js";
import { failedHoldCaptures } from "./hold-cases.js";
import { paidTowardsOthers, unpaidInvoiceCases } from "./invoices.js";

export interface DatedCase extends NewCase {
  /** When its cause happened. */
  at: number;
}

/** Every case that the state of a book calls for. `decide` closes a case that is no longer on this list. */
export function casesOfState(book: Book): DatedCase[] {
  if (book.payments.length + book.refunds.length === 0)
    return [...failedCaptures(book), ...unpaidInvoiceCases(book), ...closingReceiptCases(book)];
  // A refund or a decline today must not open a case about how a fulfilled order was paid long ago.
  const at = book.terms?.fulfilled
    ? book.payments.reduce((latest, { at, captured }) => (captured > 0 ? Math.max(latest, at) : latest), 0)
    : lastMovementAt(book);
  const ofOrder = book.terms ? amountCases(book, book.terms) : unmatchedCases(book);
  const newCases = ofOrder.map((details) => {
    const due = "due" in details ? details.due?.amount : undefined;
    return {
      subject: book.id,
      details,
      at: book.payments.some(isPlacedByHand) ? ALWAYS_RECENT : at,
      cause: [due ?? "", ...moneyCause(book)],
    };
  });
  const ofItems = [
    refundAndDisputeCases,
    paymentCases,
    failedCaptures,
    failedReceipts,
    closingReceiptCases,
    refundMismatches,
    unpaidInvoiceCases,
  ];
  return [...newCases, ...ofItems.flatMap((casesOf) => casesOf(book))];
}

/** A case's facts, less those that must not open it again after a person has resolved it, such as their own answer. */
export function problemOf(details: CaseDetails): string {
  return JSON.stringify(details.kind === "dispute" ? { ...details, dueBy: 0, answered: 0, url: 0 } : details);
}

/** The date of a problem that tillbook has just found, or a person has just made. Its case opens however old the money is. */
const ALWAYS_RECENT = Number.POSITIVE_INFINITY;

function failedCaptures(book: Book): DatedCase[] {
  const { id, captureFailure } = book;
  const ofHolds = failedHoldCaptures(book).map((newCase) => ({ ...newCase, at: ALWAYS_RECENT }));
  if (!captureFailure) return ofHolds;
  return [...ofHolds, { subject: id, details: { kind: "capture_failed", ...captureFailure }, at: ALWAYS_RECENT }];
}

function paymentCases(book: Book): DatedCase[] {
  const newCases: DatedCase[] = [];
  for (const payment of book.payments) {
    const { source, id: paymentId, amount, currency, mismatch, underReview, fraudWarning: reason, at } = payment;
    if (!mismatch && !underReview && reason === undefined) continue;
    const subject = scoped(source, paymentId);
    if (mismatch) {
      const details: CaseDetails = { kind: "provider_mismatch", source, paymentId, difference: mismatch.difference };
      newCases.push({ subject, details, at: ALWAYS_RECENT });
    }
    if (keptOf(paymentTotals(book, payment)) + payment.held <= 0) continue;
    const about = { money: { amount, currency }, source, paymentId };
    const cause = [subject, ...moneyCause(book)];
    if (underReview && !book.acceptance?.reviews.includes(subject))
      newCases.push({ subject, details: { kind: "fraud_review", ...about }, at, cause });
    if (reason !== undefined)
      newCases.push({ subject, details: { kind: "fraud_warning", ...about, reason }, at, cause });
  }
  for (const { source, id: paymentId, at } of book.overdue ? paymentsAwaitingRefundList(book) : []) {
    const details: CaseDetails = { kind: "provider_mismatch", source, paymentId, difference: UNLISTED_RETURNS };
    newCases.push({ subject: `returns of ${scoped(source, paymentId)}`, details, at });
  }
  return newCases;
}

function unmatchedCases(book: Book): CaseDetails[] {
  if (!book.overdue) return [];
  for (const payment of book.payments) {
    const amount = keptOf(paymentTotals(book, payment)) + payment.held;
    if (amount <= 0) continue;
    const money = { amount, currency: payment.currency };
    return [{ kind: "unmatched_payment", money, source: payment.source, paymentId: payment.id }];
  }
  return [];
}

/** The amount or the currency that was paid does not match the order. */
function amountCases(book: Book, { amount, currency, partPayments }: OrderTerms): CaseDetails[] {
  const found: CaseDetails[] = [];
  const totals = totalsIn(book, currency);
  const money = { amount: keptOf(totals), currency };
  const dueAmount = dueOf(book);
  const due = { amount: dueAmount ?? amount, currency };
  const shipped = hasShipped(book);
  const own = { amount: money.amount - paidTowardsOthers(book), currency };

  if (book.paidAtCancel !== null && money.amount > 0 && (!shipped || totals.paid > book.paidAtCancel)) {
    found.push({ kind: "paid_after_cancel", money });
  } else if (dueAmount === null) {
    if (book.overdue && money.amount > 0) found.push({ kind: "underpaid", money, due: null });
  } else if (own.amount > dueAmount) {
    found.push({ kind: "overpaid", money: own, due });
  } else if (!shipped && book.paidAtCancel === null && money.amount < dueAmount && !isCovered(book, totals)) {
    // A checkout that a coupon made free is complete for the customer, though nothing was paid.
    const free = book.payments.some(({ status, checkoutTotal }) => status === "succeeded" && checkoutTotal === 0);
    const isRestHeld = money.amount + totals.authorized >= dueAmount;
    if ((money.amount > 0 || free) && !partPayments && !isRestHeld) found.push({ kind: "underpaid", money, due });
  }

  // A disputed order never raises `order.paid`, so nobody would notice the other money that came for it.
  const lost = book.disputes.find(({ status }) => status === "lost");
  if (lost && !shipped && found.length === 0 && money.amount > 0) {
    const { source, id: disputeId, reason, url } = lost;
    found.push({ kind: "dispute", money, source, disputeId, status: "withheld", reason, url });
  }

  const stray = [...new Set(book.payments.map((payment) => payment.currency))]
    .filter((other) => other !== currency)
    .map((other) => ({ amount: keptOf(totalsIn(book, other)), currency: other }))
    .find((kept) => kept.amount > 0);
  if (stray) found.push({ kind: "currency_mismatch", money: stray, due });
  return found;
}

export function disputeCase(dispute: Dispute): DatedCase {
  const { id, source, status, amount, currency, reason, dueBy, url, at } = dispute;
  const about = { money: { amount, currency }, source, disputeId: id, status, reason };
  const details: CaseDetails = { kind: "dispute", ...about, dueBy, answered: dispute.answered || undefined, url };
  const cause = disputeCause(dispute, status === "inquiry" ? status : "open");
  return { subject: scoped(source, id), details, at, cause };
}

function refundAndDisputeCases(book: Book): DatedCase[] {
  const newCases: DatedCase[] = [];
  for (const refund of book.refunds) {
    if (!fellThrough(refund) || refund.replaced) continue;
    const { id, source, amount, currency, code, at } = refund;
    const details: CaseDetails = { kind: "refund_failed", money: { amount, currency }, source, refundId: id, code };
    newCases.push({ subject: id, details, at: refund.failedAt ?? at, cause: refundCause(refund) });
  }
  for (const { id, source, amount, currency } of book.refunds.filter(isReturned)) {
    const details: CaseDetails = { kind: "refund_returned", money: { amount, currency }, source, refundId: id };
    newCases.push({ subject: id, details, at: ALWAYS_RECENT });
  }
  const undecided = book.disputes.filter(({ status }) => status === "inquiry" || status === "open");
  return [...newCases, ...undecided.map(disputeCase)];
}

function failedReceipts(book: Book): DatedCase[] {
  return awaitingReceipts(book).flatMap((item): DatedCase[] => {
    if (item.receipt !== "failed") return [];
    const { id, source, amount, currency, at } = item;
    const ids = "paymentId" in item ? { paymentId: item.paymentId, refundId: id } : { paymentId: id, refundId: null };
    const details: CaseDetails = { kind: "receipt_failed", money: { amount, currency }, source, ...ids };
    const cause = "paymentId" in item ? refundCause(item) : [source, id];
    return [{ subject: scoped(source, id), details, at, cause }];
  });
}

/** Refunds can come before their payment, so they cannot always be compared with it on arrival. */
function refundMismatches(book: Book): DatedCase[] {
  const orphans = orphanRefunds(book);
  return [...groupBy(book.refunds, ({ source, paymentId }) => scoped(source, paymentId))].flatMap(([key, refunds]) => {
    const [{ source, paymentId, at }] = refunds as [Refund];
    const payment = findPayment(book, source, paymentId);
    const stray = orphans.find((refund) => refund.source === source && refund.paymentId === paymentId);
    const refunded = payment ? paymentTotals(book, payment).refunded : 0;
    let difference: Difference | undefined;
    if (!payment?.captured) {
      if (stray && book.overdue)
        difference = { field: "a refund", stored: "no such payment", seen: formatMoney(stray) };
    } else if (stray) {
      difference = { field: "the currency of a refund", stored: payment.currency, seen: stray.currency };
    } else if (refunded > payment.captured) {
      difference = { field: "the sum refunded", stored: payment.captured, seen: refunded, currency: payment.currency };
    }
    if (!difference) return [];
    return { subject: `refunds of ${key}`, details: { kind: "provider_mismatch", source, paymentId, difference }, at };
  });
}
