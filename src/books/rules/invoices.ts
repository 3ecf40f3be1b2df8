import { scoped } from "../../base/collections.js";
import type { NewCase } from "../../cases/details.js";
import { sumOf } from "../../money/money.js";
import type { InvoiceState } from "../../providers/billing.js";
import { type Book, findPayment, mayYetShip, type OrderTerms, type PaidInvoice } from "../model/book.js";
import { isCovered, totalsOf } from "../model/totals.js";

// An invoice brings no money. It is kept in its order's book so that a person hears of one that is paid without any.

export function paidInvoiceOf(source: string, invoice: InvoiceState, subscriptionId?: string): PaidInvoice {
  const { id, amount, currency, paidOutside, paidAt, createdAt } = invoice;
  const paymentIds = invoice.payments.flatMap((payment) => (payment.amount ? payment.id : []));
  return { source, id, subscriptionId, amount, currency, paymentIds, paidOutside, at: paidAt ?? createdAt };
}

/** Replaces what the book has of this invoice. Without `paid`, it is removed. */
export function withPaidInvoice(book: Book, source: string, id: string, paid?: PaidInvoice): Book {
  const others = book.paidInvoices?.filter((one) => one.id !== id || one.source !== source) ?? [];
  if (!paid && others.length === (book.paidInvoices?.length ?? 0)) return book;
  return { ...book, paidInvoices: paid ? [...others, paid] : others };
}

export function withSubscription(terms: OrderTerms, subscriptionId: string | undefined): OrderTerms {
  return terms.subscriptionId || !subscriptionId ? terms : { ...terms, subscriptionId };
}

function paidInvoicesOfShortOrder(book: Book): readonly PaidInvoice[] {
  return book.paidInvoices && mayYetShip(book) && !isCovered(book, totalsOf(book)) ? book.paidInvoices : [];
}

function lacksPayment(book: Book, { source, paymentIds }: PaidInvoice): boolean {
  return paymentIds.some((id) => !findPayment(book, source, id)?.captured);
}

/** An invoice is read before its payments are, so a missing one is a case only after a wait. */
export function awaitsInvoicePayment(book: Book): boolean {
  return paidInvoicesOfShortOrder(book).some((invoice) => lacksPayment(book, invoice));
}

export function unpaidInvoiceCases(book: Book): (NewCase & { at: number })[] {
  return paidInvoicesOfShortOrder(book).flatMap((invoice) => {
    const code = howItWasPaid(book, invoice);
    if (!code) return [];
    const { source, id: invoiceId, currency, at } = invoice;
    const money = { amount: invoice.amount || (book.terms?.amount ?? 0), currency };
    const details = { kind: "invoice_unpaid", money, source, invoiceId, code } as const;
    return { subject: `${scoped(source, invoiceId)} for ${book.id}`, details, at, cause: [source, invoiceId] };
  });
}

function howItWasPaid(book: Book, invoice: PaidInvoice): "outside" | "no_money" | "other_payment" | undefined {
  const recorded = sumOf(book.payments, ({ manual, captured }) => (manual ? captured : 0));
  if (invoice.paidOutside > 0) return invoice.paidOutside > recorded ? "outside" : undefined;
  if (invoice.paymentIds.length === 0) return "no_money";
  return book.overdue && lacksPayment(book, invoice) ? "other_payment" : undefined;
}
