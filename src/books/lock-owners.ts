import { scoped } from "../base/collections.js";
import type { Tx } from "../store/tx.js";
import { findOrdersOf, type OrdersById } from "./storage/find-by-provider-id.js";
import type { OpenBooks } from "./unit-of-work.js";

export interface Owners {
  payments: OrdersById;
  refunds: OrdersById;
  /** Of the holds whose place a capture has taken. */
  holds?: OrdersById;
}

/** The order of a payment, or of the capture that has taken the place of the hold with this id. */
export function ownerOf({ payments, holds }: Owners, source: string, id: string) {
  return payments.get(scoped(source, id)) ?? holds?.get(scoped(source, id));
}

/**
 * Opens the books that hold these payments. A person may move one while its book is not locked yet, so the owners are
 * then looked up again. This is rare enough to lock out of order, where a deadlock only runs the transaction again.
 */
export async function lockOwners(
  tx: Tx,
  open: OpenBooks,
  wanted: readonly { source: string; id: string }[],
  found: Owners,
  ids: { payments: string[]; refunds: string[]; holds?: string[] },
): Promise<Owners> {
  const orderIds = wanted.flatMap(({ source, id }) => ownerOf(found, source, id)?.orderId ?? []);
  if (orderIds.every((orderId) => open.find(orderId))) return found;
  await open.include(orderIds, false);
  const [payments, refunds, holds] = await Promise.all([
    findOrdersOf(tx, "payments", ids.payments),
    findOrdersOf(tx, "refunds", ids.refunds),
    findOrdersOf(tx, "holds", ids.holds ?? []),
  ]);
  return lockOwners(tx, open, wanted, { payments, refunds, holds }, ids);
}
