import type { CaseDetails, CaseRef, Difference, NewCase } from "../cases/details.js";
import type { Money } from "../money/money.js";
import type { Snapshot } from "../providers/payment-states.js";
import { type Transfer, transfersBetween, transfersOfMove } from "./ledger/transfers.js";
import { owedBy } from "./model/amount-owed.js";
import { type Book, type CaptureFailure, mayYetShip, type OrderTerms, type Refund } from "./model/book.js";
import { shippingOf } from "./model/order-status.js";
import { totalsOf } from "./model/totals.js";
import { movedNotice, type NoticeDraft, noticesBetween } from "./notices/drafts.js";
import { endedUnshipped, type PointsRates, rateFor, withPoints } from "./notices/loyalty-points.js";
import { acceptOrder } from "./rules/accept-order.js";
import { adoptRefund } from "./rules/adopt-refund.js";
import { shrinkHold } from "./rules/capture-of-hold.js";
import { casesOfState, problemOf } from "./rules/cases-of-state.js";
import { casesOfTransition, resolvedUnknownRefunds } from "./rules/cases-of-transition.js";
import {
  cancelOrder,
  createOrder,
  isWaiting,
  markOverdue,
  removeOrder,
  repriceOrder,
  unfulfilOrder,
} from "./rules/change-order.js";
import {
  type ClosingChange,
  type ClosingToReserve,
  changeClosingReceipt,
  reserveClosingReceipt,
} from "./rules/closing-receipts.js";
import { eraseOrder, isErased, withoutPersonalData } from "./rules/erase-order.js";
import type { PendingReads } from "./rules/flag-payments-before-shipping.js";
import { withoutRefundedCheckouts, withUnreadPayments } from "./rules/flag-payments-before-shipping.js";
import { dropInvoice, followInvoice, type InvoiceFact } from "./rules/follow-invoice.js";
import {
  type HoldTransition,
  setHoldOperationStatus,
  startHoldOperation,
  withSettledHolds,
} from "./rules/hold-operations.js";
import { recordPayment, voidPayment } from "./rules/manual-payments.js";
import type { MergeContext } from "./rules/merge-provider-state.js";
import { mergeRefundResponse, mergeSnapshot, withDifferences } from "./rules/merge-provider-state.js";
import { fillFee, mergeRead } from "./rules/merge-read.js";
import { keepPayment, type MovedPayment, type Placement, receivePayment, takePayment } from "./rules/move-payment.js";
import { allowParts, withNoticedParts } from "./rules/part-payments.js";
import { addPage, closePage, type NewPage, withdrawPages, withoutStalePages } from "./rules/payment-pages.js";
import { withDueReminders } from "./rules/reminders.js";
import { withReplacedRefunds } from "./rules/replace-refund.js";
import { type RefundToReserve, reserveRefund } from "./rules/reserve-refund.js";
import { type RefundTransition, setRefundStatus, withoutUnpayableRefunds } from "./rules/unsent-refunds.js";

export interface DecisionContext extends MergeContext, PendingReads {
  installedAt: number;
  pointsRates: PointsRates;
  /** The provider of each source, by the source's name. Only providers whose payment ids are unique across accounts. */
  providers?: ReadonlyMap<string, string>;
}

const changeTo = (book: Book): { ok: true; book: Book } => ({ ok: true, book });

/** Each kind of fact, and how it changes a book or why it is refused. */
const RULES = {
  create: (book: Book, fact: { terms: OrderTerms }) => createOrder(book, fact.terms),
  reprice: (book: Book, fact: { amount: number }, { now }: DecisionContext) => repriceOrder(book, fact.amount, now),
  allowParts: (book: Book, _fact: object) => changeTo(allowParts(book)),
  cancel: (book: Book, _fact: object) => cancelOrder(book),
  remove: (book: Book, _fact: object) => changeTo(removeOrder(book)),
  unfulfil: (book: Book, _fact: object) => changeTo(unfulfilOrder(book)),
  erase: (book: Book, _fact: object, { now }: DecisionContext) => changeTo(eraseOrder(book, now)),
  overdue: (book: Book, _fact: object) => changeTo(markOverdue(book)),
  snapshot: (book: Book, fact: { source: string; snapshot: Snapshot }, context: DecisionContext) =>
    mergeSnapshot(book, fact.source, fact.snapshot, context),
  read: mergeRead,
  shrinkHold,
  mismatch: (book: Book, fact: { source: string; paymentId: string; difference: Difference }) =>
    changeTo(withDifferences(book, fact.source, fact.paymentId, [fact.difference])),
  movePaymentOut: (
    book: Book,
    fact: { source: string; paymentId: string; byHandTo?: string },
    { now }: DecisionContext,
  ) => {
    const { rest, moved } = takePayment(book, fact.source, fact.paymentId);
    const notice = fact.byHandTo === undefined ? undefined : movedNotice(book, moved.payment, fact.byHandTo, now);
    return { ok: true, book: rest, afterMove: rest, notice } as const;
  },
  movePaymentIn: (book: Book, fact: { moved: MovedPayment; willBeRead: boolean }, { now }: DecisionContext) =>
    receivePayment(book, fact, now),
  keepPayment: (book: Book, fact: Placement) => changeTo(keepPayment(book, fact)),
  recordPayment,
  voidPayment,
  accept: acceptOrder,
  invoice: (book: Book, fact: InvoiceFact, { now }: DecisionContext) => changeTo(followInvoice(book, fact, now)),
  dropInvoice: (book: Book, fact: { source: string; id: string }) => changeTo(dropInvoice(book, fact)),
  remind: (book: Book, _fact: object, { now }: DecisionContext) => changeTo(withDueReminders(book, now)),
  withdrawPages: (book: Book, fact: { ids: string[] }) => changeTo(withdrawPages(book, fact.ids)),
  addPage: (book: Book, fact: NewPage) => changeTo(addPage(book, fact)),
  closePage: (book: Book, fact: { id: string }) => changeTo(closePage(book, fact.id)),
  captureFailed: (book: Book, fact: { failure: CaptureFailure }) => changeTo({ ...book, captureFailure: fact.failure }),
  startHoldOperation,
  setHoldOperationStatus: (book: Book, fact: HoldTransition) => changeTo(setHoldOperationStatus(book, fact)),
  fee: (book: Book, fact: { source: string; paymentId: string; fee: Money }) => changeTo(fillFee(book, fact)),
  requestRefund: (book: Book, fact: RefundToReserve, { now }: DecisionContext) => reserveRefund(book, fact, now),
  adoptRefund: (book: Book, fact: Pick<Refund, "id" | "reason" | "replaces">) => changeTo(adoptRefund(book, fact)),
  setRefundStatus: (book: Book, fact: RefundTransition, { now }: DecisionContext) =>
    changeTo(setRefundStatus(book, fact, now)),
  refundAnswer: mergeRefundResponse,
  requestClosingReceipt: (book: Book, fact: { asked: ClosingToReserve }, { now }: DecisionContext) =>
    reserveClosingReceipt(book, fact.asked, now),
  changeClosingReceipt: (book: Book, fact: { change: ClosingChange }) =>
    changeTo(changeClosingReceipt(book, fact.change)),
};

export type FactKind = keyof typeof RULES;
export type Fact<Kind extends FactKind> = { kind: Kind } & Parameters<(typeof RULES)[Kind]>[1];
export type RefusalOf<Kind extends FactKind> = Exclude<ReturnType<(typeof RULES)[Kind]>, { ok: true }>;

export interface Decision {
  ok: true;
  book: Book;
  transfers: Transfer[];
  notices: NoticeDraft[];
  /** Cases to open or bring up to date; cases to bring up to date only if still open; cases whose cause is gone. */
  raised: NewCase[];
  updated: NewCase[];
  settled: CaseRef[];
  /** A part of the fact that contradicted the books, and was left out. */
  difference?: Difference;
}

type Rule = (book: Book, fact: object, context: DecisionContext) => Change | { ok: false };

interface Change {
  ok: true;
  book: Book;
  difference?: Difference;
  /** If a payment has moved in or out: the old book with that move alone. The move itself raises no notice or case. */
  afterMove?: Book;
  /** A notice that the new state alone does not show. */
  notice?: NoticeDraft;
}

/**
 * Applies one fact to one order's book. Every money rule runs from here. It is pure: it returns the new book with its
 * transfers, notices and cases, and the caller stores them.
 */
export function decide<Kind extends FactKind>(
  before: Book,
  fact: { kind: Kind } & Fact<Kind>,
  context: DecisionContext,
): Decision | RefusalOf<Kind> {
  const changed = (RULES[fact.kind] as Rule)(before, fact, context);
  if (!changed.ok) return changed as RefusalOf<Kind>;
  const { difference, afterMove = before, notice } = changed;
  if (changed.book === before) {
    return { ok: true, book: before, difference, transfers: [], notices: [], raised: [], updated: [], settled: [] };
  }

  const { now } = context;
  let book = withReplacedRefunds(afterMove, withoutUnpayableRefunds(changed.book, now));
  book = withSettledHolds(book, now);
  if (mayYetShip(book)) book = withoutRefundedCheckouts(withUnreadPayments(before, book, context));
  const totals = totalsOf(book);
  if (shippingOf(book, totals) === "due") {
    book = { ...book, paidNoticed: true, pointsRate: rateFor(book, context.pointsRates) };
  } else if (book.pointsRate === null && endedUnshipped(book, totals) && !endedUnshipped(before)) {
    book = { ...book, pointsRate: rateFor(book, context.pointsRates) };
  }

  // Money that has been moved away or voided must not hide what comes after the cancellation.
  if (book.paidAtCancel !== null && totals.paid < book.paidAtCancel) book = { ...book, paidAtCancel: totals.paid };
  book = withNoticedParts(before, book);
  book = withoutStalePages(book);
  book = withDueReminders(book, now);
  if (isErased(book)) book = withoutPersonalData(book);
  if (book.captureFailure && owedBy(book) === null) book = { ...book, captureFailure: null };
  if (book.overdue && !isWaiting(book)) book = { ...book, overdue: false };

  // Nobody needs to act on what happened to a fulfilled or unknown order before tillbook was installed.
  // What happens now always counts, even if the clock has been set back to before the installation.
  const isRecent = (at: number): boolean => at >= context.installedAt || at === now;
  const isNews = ({ at }: { at: number }): boolean => isRecent(at) || book.terms?.fulfilled === false;
  // Erasure changes a case's text, and that alone must not open the case again.
  const previous = casesOfState(isErased(book) ? withoutPersonalData(before) : before).filter(
    ({ at }) => isRecent(at) || before.terms?.fulfilled === false,
  );
  const current = [...casesOfState(book), ...casesOfTransition(afterMove, book, now)];
  const sameCase = (a: NewCase, b: NewCase): boolean => a.details.kind === b.details.kind && a.subject === b.subject;
  const wasAlready = (textOf: (details: CaseDetails) => string) => (newCase: NewCase) =>
    previous.some((other) => sameCase(newCase, other) && textOf(newCase.details) === textOf(other.details));
  const differing = current.filter((newCase) => isNews(newCase) && !wasAlready(JSON.stringify)(newCase));
  const isSameProblem = wasAlready(problemOf);
  const drafts = noticesBetween(afterMove, book, totals, now).filter(isNews);
  return {
    ok: true,
    book,
    difference,
    transfers: [...transfersOfMove(before, afterMove), ...transfersBetween(afterMove, book, now)],
    notices: withPoints(notice ? [notice, ...drafts] : drafts, before, book, now),
    raised: differing.filter((newCase) => !isSameProblem(newCase)),
    updated: differing.filter(isSameProblem),
    settled: previous
      .filter((newCase) => !current.some((other) => isNews(other) && sameCase(newCase, other)))
      .map(({ details, subject }) => ({ kind: details.kind, subject }))
      .concat(resolvedUnknownRefunds(afterMove, book)),
  };
}
