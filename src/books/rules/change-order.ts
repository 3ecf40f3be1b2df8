import { type Refusal, refuse } from "../../base/errors.js";
import { formatMoney } from "../../money/money.js";
import { type Book, type OrderTerms, orphanRefunds, type Payment } from "../model/book.js";
import { blocksShipping, shippingOf } from "../model/order-status.js";
import { dueOf, totalsOf } from "../model/totals.js";
import { awaitsInvoicePayment, withSubscription } from "./invoices.js";

type Changed<Code extends string> = { ok: true; book: Book } | Refusal<Code>;

export const noSuchOrder = (): Refusal<"not_found"> => refuse("not_found", "There is no such order.");

export function createOrder(book: Book, terms: OrderTerms): Changed<"order_conflict"> {
  const stored = book.terms;
  if (!stored) {
    const subscriptionId = book.paidInvoices?.[0]?.subscriptionId;
    return { ok: true, book: { ...book, terms: withSubscription(terms, subscriptionId), overdue: false } };
  }
  const sameAmount = terms.amount === stored.amount || terms.amount === dueOf(book);
  if (!sameAmount || terms.currency !== stored.currency) {
    return refuse("order_conflict", `This order already exists, for ${formatMoney(stored)}.`);
  }
  if (!terms.fulfilled || stored.fulfilled) return { ok: true, book };
  return book.paidNoticed
    ? refuse("order_conflict", "This order already exists and has raised order.paid, so it cannot become history.")
    : { ok: true, book: { ...book, terms: { ...stored, fulfilled: true } } };
}

/** The row stays, without terms, so that a payment that comes meanwhile still has a row to lock. */
export function removeOrder(book: Book): Book {
  return { ...book, terms: null, acceptance: undefined };
}

export function unfulfilOrder(book: Book): Book {
  return { ...book, terms: book.terms && { ...book.terms, fulfilled: false }, acceptance: undefined };
}

export function repriceOrder(book: Book, amount: number, now: number): Changed<"not_found" | "order_conflict"> {
  const { terms } = book;
  if (!terms) return noSuchOrder();
  if (book.paidNoticed) return refuse("order_conflict", "The order has been paid, so its amount cannot change.");
  // Once money has come, the shop's amount replaces the checkout's. That is how a shop supplies a missing total.
  const amountFrom = totalsOf(book).paid > 0 ? null : terms.amountFrom;
  // A repeated request must not outdate the page that was made after the first one.
  if (amount === terms.amount && amountFrom === terms.amountFrom) return { ok: true, book };
  const repriced: Book = {
    ...book,
    terms: { ...terms, amount, amountFrom, repricedAt: now },
    payments: book.payments.map((payment) =>
      payment.checkoutOutdated ? payment : { ...payment, checkoutOutdated: true },
    ),
    pages: book.pages.map((page) => (page.outdated ? page : { ...page, outdated: true })),
  };
  return { ok: true, book: repriced };
}

export function cancelOrder(book: Book): Changed<"not_found"> {
  if (!book.terms) return noSuchOrder();
  return { ok: true, book: book.paidAtCancel === null ? { ...book, paidAtCancel: totalsOf(book).paid } : book };
}

/** The payments that keep the order from shipping until a read has listed their refunds. */
export function paymentsAwaitingRefundList(book: Book): Payment[] {
  const unlisted = book.payments.filter((payment) => payment.unlistedReturns && blocksShipping(book, payment));
  return unlisted.length > 0 && shippingOf(book) === "in_review" ? unlisted : [];
}

/** Whether money waits for its order, its checkout's total, the payment that it refunds, or a list of its refunds, or a paid invoice for its payment. */
export function isWaiting(book: Book): boolean {
  const hasMoney = book.payments.some((payment) => payment.captured + payment.held > 0);
  if (awaitsInvoicePayment(book)) return true;
  return (hasMoney && dueOf(book) === null) || orphanRefunds(book).length + paymentsAwaitingRefundList(book).length > 0;
}

export function markOverdue(book: Book): Book {
  return isWaiting(book) ? { ...book, overdue: true } : book;
}
