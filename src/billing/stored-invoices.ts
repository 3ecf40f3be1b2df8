import { groupBy } from "../base/collections.js";
import type { BillingContext, CheckoutTotals, InvoiceLink } from "../providers/billing.js";
import type { ReadContext } from "../providers/capabilities.js";
import { prepared } from "../store/prepared-query.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";

export type InvoiceRow = Row<"tillbook_invoices">;

export const invoicesUnder = prepared((db, references: string[]) =>
  db.selectFrom("tillbook_invoices").selectAll().where("reference", "in", references),
);

/** A subscription has one row, however many sources of its account read it. Its invoices have a row for each source. */
export const subscriptionsUnder = prepared((db, references: string[]) =>
  db.selectFrom("tillbook_subscriptions").selectAll().where("reference", "in", references),
);

const linksOfPayments = prepared((db, source: string, paymentIds: string[]) =>
  db
    .selectFrom("tillbook_invoice_payments as p")
    .innerJoin("tillbook_invoices as i", (join) =>
      join.onRef("i.id", "=", "p.invoice_id").onRef("i.source", "=", "p.source"),
    )
    .select(["p.payment_id", "p.amount", "i.id", "i.order_id", "i.checkout"])
    .where("p.payment_id", "in", paymentIds)
    .where("p.source", "=", source)
    .orderBy("i.created_at")
    .orderBy("i.id"),
);

/** What the reads of these references are told of invoices and subscriptions. */
export async function readBillingContexts(
  tx: Tx,
  source: string,
  references: string[],
): Promise<(reference: string) => Pick<ReadContext, "billing" | "invoices">> {
  const [links, invoices, subscriptions] = await Promise.all([
    linksOfPayments(tx, source, references),
    invoicesUnder(tx, references),
    subscriptionsUnder(tx, references),
  ]);
  const invoicesOf = groupBy(
    invoices.filter((row) => row.source === source),
    (row) => row.reference,
  );
  return (reference) => {
    const subscription = subscriptions.find((row) => row.reference === reference);
    const stored = invoicesOf.get(reference);
    if (subscription || stored) return { billing: { customer: subscription?.customer, ...contextOf(stored ?? []) } };
    const attached = links.flatMap(
      ({ payment_id, id: invoiceId, order_id: orderId, amount, checkout }): InvoiceLink[] =>
        payment_id === reference && orderId !== null
          ? [
              {
                invoiceId,
                orderId,
                amount,
                checkout: checkout === null ? undefined : (JSON.parse(checkout) as CheckoutTotals),
              },
            ]
          : [],
    );
    return attached.length > 0 ? { invoices: attached } : {};
  };
}

function contextOf(invoices: readonly InvoiceRow[]): Omit<BillingContext, "customer"> {
  const newest = invoices.reduce((latest, { created_at }) => Math.max(latest, created_at), 0);
  const unsettled = invoices.filter(({ status }) => status !== "paid" && status !== "void");
  return {
    invoicesFrom: unsettled.reduce((earliest, { created_at }) => Math.min(earliest, created_at), newest),
    storedInvoices: new Set(invoices.map(({ id }) => id)),
    namedOrders: new Map(
      invoices.flatMap(({ id, order_id }) => (order_id === null || order_id === id ? [] : [[id, order_id]])),
    ),
  };
}

/** Whether the books hold an invoice or a subscription of this source. */
export async function usesBilling({ db }: Tx, source: string): Promise<boolean> {
  const found = (["tillbook_invoices", "tillbook_subscriptions"] as const).map((table) =>
    db.selectFrom(table).select("id").where("source", "=", source).limit(1).executeTakeFirst(),
  );
  return (await Promise.all(found)).some(Boolean);
}
