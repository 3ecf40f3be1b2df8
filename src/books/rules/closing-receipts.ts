import { invariant, type Refusal, refuse } from "../../base/errors.js";
import type { CaseDetails, NewCase } from "../../cases/details.js";
import { formatMoney, sumOf } from "../../money/money.js";
import { type Book, type Payment, replaceOrAppend } from "../model/book.js";
import { type ClosingReceipt, isReplaceable, needsPerson } from "../model/closing-receipt.js";
import { paymentTotals, totalsOf } from "../model/totals.js";

export function findClosingReceipt(book: Book, id: string): ClosingReceipt | undefined {
  return book.closingReceipts?.find((receipt) => receipt.id === id);
}

/** The payments whose money a closing receipt can set off, oldest first. */
export function prepaymentsOf({ payments, terms }: Book): Payment[] {
  return payments.filter(({ captured, currency }) => captured > 0 && currency === terms?.currency);
}

/** One whose outcome is unknown counts, since it may have been issued. */
function closedBy(receipts: readonly ClosingReceipt[] = []): number {
  return sumOf(receipts, ({ status, amount }) => (status === "failed" ? 0 : amount));
}

/** What bears on an order's closing receipts, and is not in its book. */
export interface ClosingContext {
  /** The orders that its payments have been in, each with the money of those payments. */
  formerOrders: readonly { book: Book; moved: number }[];
  /** The money of its refunds that was for goods already handed over. */
  returned: number;
}

/**
 * What was paid, less the prepayment that has gone back or is going back, and less what is set off already. It is
 * negative when money that was set off has gone, other than for returned goods.
 */
export function leftToClose(book: Book, { formerOrders = [], returned = 0 }: Partial<ClosingContext> = {}): number {
  // What a former order has set off, and no longer has, is here.
  const closedBeforeMove = sumOf(formerOrders, (former) =>
    Math.min(former.moved, Math.max(0, -leftToClose(former.book))),
  );
  return totalsOf(book).refundable - Math.max(0, closedBy(book.closingReceipts) - returned) - closedBeforeMove;
}

/** The first of the source's payments that covers the receipt by itself, or else its last. */
function paymentToFileUnder(book: Book, { source, amount }: Pick<ClosingReceipt, "source" | "amount">): Payment {
  const payments = prepaymentsOf(book).filter((payment) => payment.source === source);
  const leftOf = (payment: Payment): number =>
    paymentTotals(book, payment).refundable -
    closedBy(book.closingReceipts?.filter((one) => one.source === source && one.paymentId === payment.id));
  const chosen = payments.find((payment) => leftOf(payment) >= amount) ?? payments.at(-1);
  invariant(chosen, "a closing receipt's source has a payment");
  return chosen;
}

export interface ClosingToReserve extends Pick<ClosingReceipt, "id" | "source" | "amount" | "currency"> {
  replaces?: string;
  context: ClosingContext;
}

export type ClosingRefusal = Refusal<"exceeds_prepaid" | "order_conflict">;

/** Sets the money aside for a new receipt, so that no other can set it off too. */
export function reserveClosingReceipt(
  before: Book,
  { replaces, context, ...asked }: ClosingToReserve,
  now: number,
): { ok: true; book: Book } | ClosingRefusal {
  let book = before;
  if (replaces !== undefined) {
    const old = findClosingReceipt(book, replaces);
    if (!old || !isReplaceable(old)) return refuse("order_conflict", whyNotReplaceable(old));
    const code = old.code ?? "abandoned";
    book = changeClosingReceipt(book, { id: old.id, status: "failed", code, replacedBy: asked.id });
  }
  const left = leftToClose(book, context);
  if (asked.amount > left) {
    const rest = formatMoney({ ...asked, amount: Math.max(0, left) });
    const detail = `The receipt sets off ${formatMoney(asked)}, and only ${rest} is prepaid and neither refunded nor closed.`;
    return refuse("exceeds_prepaid", detail);
  }
  // A failed one whose money this one takes has been made up for, even if the request did not say so.
  const earlier = (book.closingReceipts ?? []).map((old) =>
    old.status === "failed" && needsPerson(old) && old.amount > left - asked.amount
      ? { ...old, replacedBy: asked.id }
      : old,
  );
  const paymentId = paymentToFileUnder(book, asked).id;
  const receipt: ClosingReceipt = { ...asked, paymentId, providerId: null, status: "queued", at: now };
  return { ok: true, book: { ...book, closingReceipts: [...earlier, receipt] } };
}

export function whyNotReplaceable(receipt: ClosingReceipt | undefined): string {
  if (!receipt) return "The order has no closing receipt with the id in `replaces`.";
  if (receipt.replacedBy) return `Receipt ${receipt.id} has been replaced by ${receipt.replacedBy} already.`;
  return `Receipt ${receipt.id} is ${receipt.status}, so another in its place could set the same money off twice.`;
}

export type ClosingChange = Pick<ClosingReceipt, "id" | "status"> &
  Partial<Pick<ClosingReceipt, "providerId" | "code" | "error" | "stuck" | "adopted" | "replacedBy">>;

/** A receipt stays stuck only while each change says so. */
export function changeClosingReceipt(book: Book, change: ClosingChange): Book {
  const old = findClosingReceipt(book, change.id);
  invariant(old && book.closingReceipts, "only a stored closing receipt changes");
  const next = { ...old, stuck: undefined, ...change };
  if (JSON.stringify(next) === JSON.stringify(old)) return book;
  return { ...book, closingReceipts: replaceOrAppend(book.closingReceipts, old, next) };
}

/** These cases open however old the order's money is, since tillbook has just found the problem. */
export function closingReceiptCases({ closingReceipts = [] }: Book): (NewCase & { at: number })[] {
  return closingReceipts.filter(needsPerson).map(({ id, source, paymentId, amount, currency, status, code, error }) => {
    const about = { money: { amount, currency }, source, paymentId, refundId: null };
    const why = error === undefined ? { closing: { id, status, code } } : { closing: { id, status }, error };
    const details: CaseDetails = { kind: "receipt_failed", ...about, ...why };
    return { subject: id, details, at: Number.POSITIVE_INFINITY, cause: [id, status] };
  });
}
