import type { CaseRef, Concern, Difference } from "../cases/trouble.js";
import type { Money } from "../money/money.js";
import type { RefundState, Snapshot } from "../providers/facts.js";
import { type Book, fellThrough, replacing, type Terms } from "./book.js";
import { type NoticeDraft, noticesBetween } from "./notices.js";
import { cancelOrder, createOrder, isWaiting, markFulfilled, markOverdue, repriceOrder } from "./order-facts.js";
import { type PointsRates, withPoints } from "./points.js";
import { type MergeContext, mergeAnswer, mergeSnapshot } from "./provider-facts.js";
import { fillFee, mergeRead, type ReadFact } from "./read-facts.js";
import {
  moveRefund,
  type RefundMove,
  type RefundWish,
  requestRefund,
  withoutUnpayableRefunds,
} from "./refund-facts.js";
import { isCovered, totalsOf } from "./totals.js";
import { type Transfer, transfersBetween } from "./transfers.js";
import { troublesOf } from "./troubles.js";
import { doubtsEndedBetween, turnsBetween } from "./turns.js";

export interface DecisionContext extends MergeContext {
  installedAt: number;
  pointsRates: PointsRates;
  /** By the source's name: its provider, where that gives no two accounts one payment id. */
  providers?: ReadonlyMap<string, string>;
}

/** Each kind of fact, and how it changes a book or why it is refused. */
const RULES = {
  create: (book: Book, fact: { terms: Terms }) => createOrder(book, fact.terms),
  reprice: (book: Book, fact: { amount: number }) => repriceOrder(book, fact.amount),
  cancel: (book: Book, _fact: object) => cancelOrder(book),
  fulfilled: (book: Book, _fact: object) => markFulfilled(book),
  overdue: (book: Book, _fact: object) => markOverdue(book),
  snapshot: (book: Book, fact: { source: string; snapshot: Snapshot }, context: DecisionContext) =>
    mergeSnapshot(book, fact.source, fact.snapshot, context),
  read: (book: Book, fact: ReadFact, context: DecisionContext) => mergeRead(book, fact, context),
  fee: (book: Book, fact: { source: string; paymentId: string; fee: Money }) => fillFee(book, fact),
  requestRefund: (book: Book, fact: RefundWish, { now }: DecisionContext) => requestRefund(book, fact, now),
  moveRefund: (book: Book, fact: RefundMove, { now }: DecisionContext) => moveRefund(book, fact, now),
  refundAnswer: (book: Book, fact: { id: string; source: string; refund: RefundState }, context: DecisionContext) =>
    mergeAnswer(book, fact, context),
};

export type FactKind = keyof typeof RULES;
export type Fact<Kind extends FactKind> = { kind: Kind } & Parameters<(typeof RULES)[Kind]>[1];
export type RefusalOf<Kind extends FactKind> = Exclude<ReturnType<(typeof RULES)[Kind]>, { ok: true }>;

export interface Decision {
  ok: true;
  book: Book;
  transfers: Transfer[];
  notices: NoticeDraft[];
  /** Cases to open or bring up to date, and cases whose cause is gone. */
  raised: Concern[];
  settled: CaseRef[];
  /** A part of the fact that contradicted the books, and was left out. */
  difference?: Difference;
}

type Rule = (
  book: Book,
  fact: object,
  context: DecisionContext,
) => { ok: true; book: Book; difference?: Difference } | { ok: false };

/** The rules of the money, all in one place. Pure: it says what should happen, and the caller stores it. */
export function decide<Kind extends FactKind>(
  before: Book,
  fact: { kind: Kind } & Fact<Kind>,
  context: DecisionContext,
): Decision | RefusalOf<Kind> {
  const changed = (RULES[fact.kind] as Rule)(before, fact, context);
  if (!changed.ok) return changed as RefusalOf<Kind>;
  if (changed.book === before) return { ok: true, book: before, transfers: [], notices: [], raised: [], settled: [] };

  let book = withReplacedRefunds(before, withoutUnpayableRefunds(changed.book, context.now));
  const totals = totalsOf(book);
  const mayFulfil = book.terms?.fulfilled === false && book.paidAtCancel === null && totals.disputed === 0;
  if (!book.paidNoticed && mayFulfil && isCovered(book, totals)) {
    const rate = book.terms?.customer ? context.pointsRates[book.terms.currency] : undefined;
    book = { ...book, paidNoticed: true, pointsRate: rate ?? null };
  }

  if (book.overdue && !isWaiting(book)) book = { ...book, overdue: false };

  // What happened before installation to a fulfilled or unknown order is nobody's work today.
  const isNews = ({ at }: { at: number }): boolean => at >= context.installedAt || book.terms?.fulfilled === false;
  const old = troublesOf(before).filter(({ at }) => at >= context.installedAt || before.terms?.fulfilled === false);
  const present = [...troublesOf(book), ...turnsBetween(before, book, context.now)];
  const sameCase = (a: Concern, b: Concern): boolean => a.trouble.kind === b.trouble.kind && a.subject === b.subject;
  const unchanged = (a: Concern, b: Concern): boolean =>
    sameCase(a, b) && JSON.stringify(a.trouble) === JSON.stringify(b.trouble);
  return {
    ok: true,
    book,
    difference: changed.difference,
    transfers: transfersBetween(before, book, context.now),
    notices: withPoints(noticesBetween(before, book, totals, context.now).filter(isNews), before, book, context.now),
    raised: present.filter((concern) => isNews(concern) && !old.some((other) => unchanged(concern, other))),
    settled: old
      .filter((concern) => !present.some((other) => isNews(other) && sameCase(concern, other)))
      .map(({ trouble, subject }) => ({ kind: trouble.kind, subject }))
      .concat(doubtsEndedBetween(before, book)),
  };
}

/** A refund that succeeds makes up for one, no larger, that had failed before it was made. */
function withReplacedRefunds(before: Book, after: Book): Book {
  let { refunds } = after;
  for (const [position, fresh] of after.refunds.entries()) {
    if (fresh.status !== "succeeded" || before.refunds[position]?.status === "succeeded") continue;
    const failed = refunds.find(
      (refund, index) =>
        !refund.replaced &&
        refund.paymentId === fresh.paymentId &&
        refund.source === fresh.source &&
        refund.amount <= fresh.amount &&
        index < position &&
        (fellThrough(before.refunds[index]) || (refund.failedAt !== null && refund.failedAt < fresh.at)),
    );
    if (failed) refunds = replacing(refunds, failed, { ...failed, replaced: true });
  }
  return refunds === after.refunds ? after : { ...after, refunds };
}
