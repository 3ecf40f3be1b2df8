import { acceptanceOf, isCharged, isLive, isManual, isUnsent, type Rows, total } from "./table-rows.js";

/** By the books. With `amountFrom` nothing is due before a checkout, and only one for the whole price sets another. */
export function dueOf(rows: Rows, { seq, amount, amount_from, currency }: Rows["orders"][number]): number {
  const { payments } = rows;
  if (amount === null || amount_from === null) return amount ?? Number.POSITIVE_INFINITY;
  const checkouts = payments.filter(
    (one) => one.order_seq === seq && one.currency === currency && one.checkout_total !== null,
  );
  const paid = checkouts.filter(({ status }) => status === "succeeded");
  const counted =
    paid.length > 0 ? paid : checkouts.filter(({ status }) => status === "pending" || status === "authorized");
  if (counted.length === 0) {
    // Money that people have put there brings no checkout to wait for.
    const own = payments.filter((one) => one.order_seq === seq && one.currency === currency);
    const isPlaced = (one: Rows["payments"][number]): boolean => isManual(one) || one.moved_by_hand === 1;
    const isAllPlaced = own.every((one) => one.captured === 0 || isPlaced(one));
    return isAllPlaced && own.some((one) => isPlaced(one) && one.captured + one.held > 0)
      ? amount
      : Number.POSITIVE_INFINITY;
  }
  const whole = counted
    .sort((a, b) => a.position - b.position)
    .find((one) => !one.checkout_outdated && (one.checkout_subtotal ?? 0) >= amount);
  const total = whole?.checkout_total ?? amount;
  // A coupon whose payment may yet fail does not lower what other money must cover.
  const early = paid.length === 0 && payments.some((one) => one !== whole && one.order_seq === seq && one.captured > 0);
  return early && paidNotices(rows, { seq }).length === 0 ? Math.max(total, amount) : total;
}

/** An order's money in its own currency, and whether that covers it by the contract's definition. */
export function moneyOf(rows: Rows, order: Rows["orders"][number]) {
  const counts = (row: { order_seq: number; currency: string }): boolean =>
    row.order_seq === order.seq && row.currency === (order.currency ?? row.currency);
  const payments = rows.payments.filter(counts);
  const refunds = rows.refunds.filter((row) => counts(row) && (isLive(row) || isUnsent(row)));
  const paid = payments.reduce((sum, { captured }) => sum + captured, 0);
  const held = payments.reduce((sum, payment) => sum + payment.held, 0);
  const refunded = total(refunds, ({ status }) => status === "succeeded");
  const pending = total(refunds, ({ status }) => status !== "succeeded");
  const disputed = total(rows.disputes, (row) => counts(row) && isCharged(row));
  const lost = total(rows.disputes, (row) => counts(row) && row.status === "lost");
  const due = dueOf(rows, order);
  const covered =
    paid - refunded - pending >= due ||
    payments.some(({ id, captured }) => captured >= due && total(refunds, (row) => row.payment_id === id) < captured);
  const mayShip = covered && disputed === 0 && order.paid_at_cancel === null;
  // Money that has come since an acceptance and stayed takes the place of what was waived.
  const { waived: given = 0, paid: then = {} } = acceptanceOf(order) ?? {};
  const stayed = payments.filter(
    ({ id, captured }) => total(refunds, (row) => row.payment_id === id && row.status === "succeeded") < captured,
  );
  const since = stayed.reduce((sum, { source, id, captured }) => sum + captured - (then[`${source}:${id}`] ?? 0), 0);
  const holds = Object.entries(then).every(([key, was]) =>
    payments.some(({ source, id, captured }) => key === `${source}:${id}` && captured >= was),
  );
  const waived = holds ? Math.max(0, given - since) : 0;
  return { waived, paid, held, refunded, pending, disputed, lost, mayShip };
}

/**
 * Whether the order could ship after some fact of one commit. A fact books one payment together with its refunds and
 * disputes, so only what changed for another payment can have come later.
 */
export function couldShipDuring(before: Rows, after: Rows, order: Rows["orders"][number]): boolean {
  const { mayShip, waived, paid, refunded, pending, disputed } = moneyOf(after, order);
  if (mayShip) return true;
  if (waived > 0)
    return paid - refunded - pending + waived >= dueOf(after, order) && disputed === 0 && order.paid_at_cancel === null;
  let moments = [before];
  for (const { id, order_seq } of after.payments) {
    if (order_seq !== order.seq) continue;
    const changed = JSON.stringify(rowsOf(before, id)) !== JSON.stringify(rowsOf(after, id));
    if (changed) moments = moments.flatMap((moment) => [moment, withPayment(moment, after, id)]);
  }
  return moments.some((moment) => moment !== before && moneyOf(moment, order).mayShip);
}

function rowsOf({ payments, refunds, disputes }: Rows, paymentId: string) {
  return {
    payments: payments.filter(({ id }) => id === paymentId),
    refunds: refunds.filter(({ payment_id }) => payment_id === paymentId),
    disputes: disputes.filter(({ payment_id }) => payment_id === paymentId),
  };
}

/** The rows, with one payment and its refunds and disputes as `newer` has them. */
function withPayment(rows: Rows, newer: Rows, paymentId: string): Rows {
  const { payments, refunds, disputes } = rowsOf(newer, paymentId);
  return {
    ...rows,
    payments: rows.payments.filter(({ id }) => id !== paymentId).concat(payments),
    refunds: rows.refunds.filter(({ payment_id }) => payment_id !== paymentId).concat(refunds),
    disputes: rows.disputes.filter(({ payment_id }) => payment_id !== paymentId).concat(disputes),
  };
}

export function paidNotices({ notices }: Rows, order: { seq: number }): Rows["notices"] {
  return notices.filter(({ type, order_seq }) => type === "order.paid" && order_seq === order.seq);
}
