import { scoped } from "../base/collections.js";
import { type Announcement, INVOICE_STATUSES, type InvoiceStatus } from "../providers/billing.js";
import { prepared } from "../store/prepared-query.js";
import type { Tx } from "../store/tx.js";
import { subscriptionsUnder } from "./stored-invoices.js";

const invoicesById = prepared((db, ids: string[]) =>
  db.selectFrom("tillbook_invoices").select(["source", "id", "reference", "status"]).where("id", "in", ids),
);

const referencesInUse = prepared((db, references: string[]) =>
  db.selectFrom("tillbook_invoices").select(["source", "reference"]).distinct().where("reference", "in", references),
);

// The fee counts, so that an event is still the occasion to fetch one that an early read lacked.
const completePayments = prepared((db, ids: string[]) =>
  db
    .selectFrom("tillbook_invoice_payments as i")
    .innerJoin("tillbook_payments as p", (join) =>
      join.onRef("p.id", "=", "i.payment_id").onRef("p.source", "=", "i.source"),
    )
    .select(["p.source", "p.id"])
    .where("i.payment_id", "in", ids)
    .where("p.status", "=", "succeeded")
    .where("p.fee", "is not", null),
);

/** What an event or a list's entry says, as far as it may concern an invoice or a subscription. */
export interface Report {
  reference: string;
  announces?: Announcement;
}

export interface Comparison {
  /** The reference to read. */
  reference: string;
  /** The books follow it, whether or not it has markers. */
  isKnown: boolean;
  /** The books already show what is reported. */
  isBooked: boolean;
}

export type CompareReport = (source: string, report: Report) => Comparison;

const rankOf = (status: string): number => INVOICE_STATUSES.indexOf(status as InvoiceStatus);

/** Loads what it takes to compare these reports with the books. With none, it makes no query. */
export async function loadKnownBilling(tx: Tx, reports: readonly Report[]): Promise<CompareReport> {
  const isOfPayment = ({ announces }: Report): boolean => announces?.kind === "payment_succeeded";
  const references = reports.flatMap((report) => (isOfPayment(report) ? [] : report.reference));
  const [subscriptionRows, referenceRows, invoiceRows, paymentRows] = await Promise.all([
    subscriptionsUnder(tx, references),
    referencesInUse(tx, references),
    invoicesById(
      tx,
      reports.flatMap(({ announces }) => (announces?.kind === "invoice" ? announces.id : [])),
    ),
    completePayments(
      tx,
      reports.filter(isOfPayment).map(({ reference }) => reference),
    ),
  ]);
  const subscriptions = new Map(subscriptionRows.map((row) => [row.reference, row]));
  const invoices = new Map(invoiceRows.map((row) => [scoped(row.source, row.id), row]));
  const inUse = new Set(referenceRows.map((row) => scoped(row.source, row.reference)));
  const payments = new Set(paymentRows.map((row) => scoped(row.source, row.id)));

  return (source, { reference, announces }) => {
    const key = scoped(source, reference);
    const stored = subscriptions.get(reference);
    const isKnown = stored !== undefined || inUse.has(key);
    switch (announces?.kind) {
      case "payment_succeeded":
        return { reference, isKnown, isBooked: payments.has(key) };
      case "invoice": {
        const invoice = invoices.get(scoped(source, announces.id));
        if (!invoice) break;
        const isBooked = announces.status !== undefined && rankOf(invoice.status) >= rankOf(announces.status);
        return { reference: invoice.reference, isKnown: true, isBooked };
      }
      case "subscription": {
        const { status, cancelAt, prices } = announces.subscription;
        const isBooked =
          stored?.status === status && stored.cancel_at === cancelAt && stored.prices === JSON.stringify(prices);
        return { reference, isKnown, isBooked };
      }
    }
    return { reference, isKnown, isBooked: false };
  };
}
