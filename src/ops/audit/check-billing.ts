import { groupBy } from "../../base/collections.js";
import { paidThroughOf } from "../../billing/apply-billing.js";
import { invoicesUnder } from "../../billing/stored-invoices.js";
import { subscriptionKey } from "../../store/schema.js";
import type { Tx } from "../../store/tx.js";
import { type KeyRange, within } from "./table-scan.js";
import type { Violation } from "./violations.js";

export async function checkSubscriptions(tx: Tx, page: KeyRange): Promise<Violation[]> {
  const { db } = tx;
  const subscriptions = await db.selectFrom("tillbook_subscriptions").selectAll().where(within("seq", page)).execute();
  if (subscriptions.length === 0) return [];
  const [invoices, starts] = await Promise.all([
    invoicesUnder(
      tx,
      subscriptions.map(({ reference }) => reference),
    ),
    db
      .selectFrom("tillbook_notices")
      .select("order_seq")
      .where(
        "order_seq",
        "in",
        subscriptions.map(({ seq }) => subscriptionKey(seq)),
      )
      .where("type", "=", "subscription.started")
      .execute(),
  ]);
  const invoicesOf = groupBy(invoices, ({ reference }) => reference);
  const startsOf = groupBy(starts, ({ order_seq }) => order_seq);
  return subscriptions.flatMap(({ seq, id, reference, paid_through, started, active }) => {
    const problems: string[] = [];
    const times = startsOf.get(subscriptionKey(seq))?.length ?? 0;
    if (paid_through !== paidThroughOf(invoicesOf.get(reference) ?? []))
      problems.push("is not paid through the date that its invoices give");
    if (times !== Math.max(started, active)) problems.push(`has raised subscription.started ${times} times`);
    return problems.map((what) => ({ check: "billing", summary: `Subscription ${id} ${what}.` }) as const);
  });
}

export async function checkInvoices({ db }: Tx, page: KeyRange<string>): Promise<Violation[]> {
  const invoices = await db
    .selectFrom("tillbook_invoices as i")
    .leftJoin("tillbook_orders as o", "o.id", "i.order_id")
    .select(["i.id", "i.order_id"])
    .where(within("i.id", page))
    .where("i.order_id", "is not", null)
    .where("o.seq", "is", null)
    .execute();
  return invoices.map(({ id, order_id }) => ({
    check: "billing",
    summary: `Invoice ${id} pays order ${order_id}, which is not stored.`,
  }));
}
