import { scoped } from "../../base/collections.js";
import { type NewCase, SHARED_PAYMENT } from "../../cases/details.js";
import { sumOf } from "../../money/money.js";
import type { InvoiceState } from "../../providers/billing.js";
import { type Book, mayYetShip, type OrderTerms, type PaidInvoice } from "../model/book.js";
import { isCovered, totalsOf } from "../model/totals.js";
import { differencesOf } from "./merge-provider-state.js";

// An invoice brings no money. It is kept in its order's book so that a person hears of one that is paid without any.

export function paidInvoiceOf(source: string, invoice: InvoiceState, subscriptionId?: string): PaidInvoice {
  const { id, amount, currency, paidOutside, paidAt, createdAt } = invoice;
  const paymentIds = invoice.payments.flatMap((payment) => (payment.amount ? payment.id : []));
  return { source, id, subscriptionId, amount, currency, paymentIds, paidOutside, at: paidAt ?? createdAt };
}

/** Replaces what the book has of this invoice, even from another source of its account. Without `paid`, it is removed. */
export function withPaidInvoice(book: Book, id: string, paid?: PaidInvoice): Book {
  const old = book.paidInvoices?.find((one) => one.id === id);
  if (!paid && !old) return book;
  const others = book.paidInvoices?.filter((one) => one !== old) ?? [];
  return { ...book, paidInvoices: paid ? [...others, { ...paid, source: (old ?? paid).source }] : others };
}

export function withSubscription(terms: OrderTerms, subscriptionId: string | undefined): OrderTerms {
  return terms.subscriptionId || !subscriptionId ? terms : { ...terms, subscriptionId };
}

/** What this order's payments have paid towards other invoices. It is no excess, and must not be refunded as one. */
export function paidTowardsOthers({ payments }: Book): number {
  return sumOf(payments, (payment) => {
    const shared = differencesOf(payment).find(({ field }) => field === SHARED_PAYMENT);
    return shared ? payment.captured - Number(shared.seen) : 0;
  });
}

function paidInvoicesOfShortOrder(book: Book): readonly PaidInvoice[] {
  return book.paidInvoices && mayYetShip(book) && !isCovered(book, totalsOf(book)) ? book.paidInvoices : [];
}

function lacksPayment(book: Book, { paymentIds }: PaidInvoice): boolean {
  return paymentIds.some((id) => !book.payments.some((payment) => payment.id === id && payment.captured > 0));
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

/** Recorded money answers for one invoice only: the oldest that it can cover. */
function unrecordedInvoices({ payments, paidInvoices = [] }: Book): PaidInvoice[] {
  let recorded = sumOf(payments, ({ manual, captured }) => (manual ? captured : 0));
  const unrecorded: PaidInvoice[] = [];
  for (const invoice of paidInvoices.toSorted((a, b) => a.at - b.at || (a.id < b.id ? -1 : 1))) {
    if (invoice.paidOutside > recorded) unrecorded.push(invoice);
    else recorded -= invoice.paidOutside;
  }
  return unrecorded;
}

function howItWasPaid(book: Book, invoice: PaidInvoice): "outside" | "no_money" | "other_payment" | undefined {
  if (invoice.paidOutside > 0) return unrecordedInvoices(book).includes(invoice) ? "outside" : undefined;
  if (invoice.paymentIds.length === 0) return "no_money";
  return book.overdue && lacksPayment(book, invoice) ? "other_payment" : undefined;
}
