import { type Refusal, refuse } from "../base/errors.js";
import { formatMoney } from "../money/money.js";
import { type Book, type Terms, unbackedRefunds } from "./book.js";
import { dueOf, totalsOf } from "./totals.js";

type Changed<Code extends string> = { ok: true; book: Book } | Refusal<Code>;

export const noSuchOrder = (): Refusal<"not_found"> => refuse("not_found", "There is no such order.");

export function createOrder(book: Book, terms: Terms): Changed<"order_conflict"> {
  const stored = book.terms;
  if (!stored) return { ok: true, book: { ...book, terms, overdue: false } };
  const sameAmount = terms.amount === stored.amount || terms.amount === dueOf(book);
  return sameAmount && terms.currency === stored.currency
    ? { ok: true, book }
    : refuse("order_conflict", `This order already exists, for ${formatMoney(stored)}.`);
}

export function repriceOrder(book: Book, amount: number): Changed<"not_found" | "order_conflict"> {
  const { terms } = book;
  if (!terms) return noSuchOrder();
  if (book.paidNoticed) return refuse("order_conflict", "The order has been paid, so its amount cannot change.");
  // Once money has come, the shop's word replaces the checkout's: that is how it settles a total that is missing.
  const amountFrom = totalsOf(book).paid > 0 ? null : terms.amountFrom;
  return { ok: true, book: { ...book, terms: { ...terms, amount, amountFrom } } };
}

/** Makes an order history. Once `order.paid` has been noticed it is too late, and nothing changes. */
export function markFulfilled(book: Book): Changed<never> {
  const { terms } = book;
  return { ok: true, book: terms && !book.paidNoticed ? { ...book, terms: { ...terms, fulfilled: true } } : book };
}

export function cancelOrder(book: Book): Changed<"not_found"> {
  if (!book.terms) return noSuchOrder();
  return { ok: true, book: book.paidAtCancel === null ? { ...book, paidAtCancel: totalsOf(book).paid } : book };
}

/** Whether money is waiting for its order to be created, for its checkout's total, or for the payment that it refunds. */
export function isWaiting(book: Book): boolean {
  const hasMoney = book.payments.some((payment) => payment.captured + payment.held > 0);
  return (hasMoney && dueOf(book) === null) || unbackedRefunds(book).length > 0;
}

export function markOverdue(book: Book): Changed<never> {
  return { ok: true, book: isWaiting(book) ? { ...book, overdue: true } : book };
}
