import type { InvoiceState } from "../../providers/billing.js";
import { type Book, mayYetShip, type OrderTerms } from "../model/book.js";
import { cancelOrder, repriceOrder } from "./change-order.js";
import { paidInvoiceOf, withPaidInvoice, withSubscription } from "./invoices.js";

export interface InvoiceFact {
  source: string;
  invoice: InvoiceState;
  subscriptionId?: string;
  /** Set if the invoice is an order of its own: the terms that it is created with. */
  terms?: OrderTerms;
  /** Its amount differs from that of the last read. Otherwise a price that a person has set stands. */
  isRepriced: boolean;
}

function canceled(book: Book): Book {
  const result = mayYetShip(book) || book.terms?.fulfilled ? cancelOrder(book) : undefined;
  return result?.ok ? result.book : book;
}

/** An order that the shop has made keeps its own terms, whatever becomes of an invoice for it. */
export function followInvoice(before: Book, fact: InvoiceFact, now: number): Book {
  const { source, invoice, subscriptionId } = fact;
  const paid = invoice.status === "paid" ? paidInvoiceOf(source, invoice, subscriptionId) : undefined;
  let book = withPaidInvoice(before, invoice.id, paid);
  const terms = book.terms ? withSubscription(book.terms, subscriptionId) : fact.terms;
  if (terms && terms !== book.terms) book = { ...book, terms, overdue: book.overdue && book.terms !== null };
  if (!fact.terms) return book;
  // A credit note for all of it leaves nothing to pay.
  if (invoice.status === "void" || invoice.amount === 0) return canceled(book);
  const repriced = fact.isRepriced ? repriceOrder(book, invoice.amount, now) : undefined;
  return repriced?.ok ? repriced.book : book;
}

/** The invoice names another order now. If it was an order of its own, nobody will pay that one. */
export function dropInvoice(book: Book, { id }: { id: string }): Book {
  const rest = withPaidInvoice(book, id);
  return book.id === id ? canceled(rest) : rest;
}
