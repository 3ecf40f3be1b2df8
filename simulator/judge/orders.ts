import { isCharged, isLive, isUnsent, type Rows, total } from "./rows.js";

/** An order's money in its own currency, and whether that covers it by the contract's definition. */
export function moneyOf(rows: Rows, order: Rows["orders"][number]) {
  const counts = (row: { order_seq: number; currency: string }): boolean =>
    row.order_seq === order.seq && row.currency === (order.currency ?? row.currency);
  const payments = rows.payments.filter(counts);
  const refunds = rows.refunds.filter((row) => counts(row) && (isLive(row) || isUnsent(row)));
  const paid = payments.reduce((sum, { captured }) => sum + captured, 0);
  const refunded = total(refunds, ({ status }) => status === "succeeded");
  const pending = total(refunds, ({ status }) => status !== "succeeded");
  const disputed = total(rows.disputes, (row) => counts(row) && isCharged(row));
  const lost = total(rows.disputes, (row) => counts(row) && row.status === "lost");
  const due = order.amount ?? Number.POSITIVE_INFINITY;
  const covered =
    paid - refunded - pending >= due ||
    payments.some(({ id, captured }) => captured >= due && total(refunds, (row) => row.payment_id === id) < captured);
  const mayShip = covered && disputed === 0 && order.paid_at_cancel === null;
  return { paid, refunded, pending, disputed, lost, mayShip };
}

export function paidNotices({ notices }: Rows, order: { seq: number }): Rows["notices"] {
  return notices.filter(({ type, order_seq }) => type === "order.paid" && order_seq === order.seq);
}
