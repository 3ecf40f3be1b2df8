import { exponentOf, sumOf } from "../money/money.js";
import type { Book } from "./book.js";
import type { NoticeDraft } from "./notices.js";
import { dueOf, totalsOf } from "./totals.js";

/** Points for each major unit, by currency, as decimal text. */
export type PointsRates = Readonly<Record<string, string>>;

export const POINTS_RATE = /^\d{1,9}(\.\d{1,9})?$/;

/** What an order's adjustments sum to: floor(rate × the major units that it keeps, up to its amount). */
export function pointsOf(book: Book): number {
  if (book.pointsRate === null || !book.terms) return 0;
  const { currency } = book.terms;
  const { paid, refunded } = totalsOf(book);
  const lost = sumOf(book.disputes, (dispute) =>
    dispute.status === "lost" && dispute.currency === currency ? dispute.amount : 0,
  );
  const kept = Math.max(0, Math.min(paid - refunded - lost, dueOf(book) ?? 0));
  const [whole, fraction = ""] = book.pointsRate.split(".");
  const scale = 10n ** BigInt(fraction.length + (exponentOf(currency) ?? 0));
  return Math.min(Number((BigInt(kept) * BigInt(whole + fraction)) / scale), Number.MAX_SAFE_INTEGER);
}

const CARRIERS = new Set(["order.paid", "refund.succeeded", "refund.failed", "dispute.closed"]);

/** Puts a change of points on the notice of its cause. One that has no such notice gets its own. */
export function withPoints(drafts: NoticeDraft[], before: Book, after: Book, now: number): NoticeDraft[] {
  const points = pointsOf(after) - pointsOf(before);
  if (points === 0) return drafts;
  const adjustment = { points, customer: after.terms?.customer };
  const carrier = drafts.find(({ type }) => CARRIERS.has(type));
  if (!carrier)
    return [...drafts, { type: "points.adjusted", data: { amount: null, currency: null, ...adjustment }, at: now }];
  return drafts.map((draft) => (draft === carrier ? { ...draft, data: { ...draft.data, ...adjustment } } : draft));
}
