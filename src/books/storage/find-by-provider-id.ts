import { scoped } from "../../base/collections.js";
import { prepared } from "../../store/prepared-query.js";
import type { Flag } from "../../store/schema.js";
import type { Tx } from "../../store/tx.js";
import type { Book } from "../model/book.js";
import { loadBooks } from "./load.js";

/** The order that each payment or refund is booked to, by `scoped(source, the provider's id)`. */
export type OrdersById = Map<
  string,
  { orderId: string; orderSeq: number; erasedAt?: number | null; movedByHand?: Flag }
>;

const paymentOwners = prepared((db, ids: string[]) =>
  db
    .selectFrom("tillbook_payments as p")
    .innerJoin("tillbook_orders as o", "o.seq", "p.order_seq")
    .select(["p.source", "p.id", "o.id as orderId", "o.seq as orderSeq", "o.erased_at as erasedAt"])
    .select("p.moved_by_hand as movedByHand")
    .where("p.id", "in", ids),
);

const refundOwners = prepared((db, ids: string[]) =>
  db
    .selectFrom("tillbook_refunds as r")
    .innerJoin("tillbook_orders as o", "o.seq", "r.order_seq")
    .select(["r.source", "r.provider_id as id", "o.id as orderId", "o.seq as orderSeq"])
    .where("r.provider_id", "in", ids),
);

const holdOwners = prepared((db, ids: string[]) =>
  db
    .selectFrom("tillbook_payments as p")
    .innerJoin("tillbook_orders as o", "o.seq", "p.order_seq")
    .select(["p.source", "p.hold_id as id", "o.id as orderId", "o.seq as orderSeq"])
    .select("p.moved_by_hand as movedByHand")
    .where("p.hold_id", "is not", null)
    .where("p.hold_id", "in", ids),
);

/** `holds` are those whose place a capture with another id has taken. */
const OWNERS = { payments: paymentOwners, refunds: refundOwners, holds: holdOwners };

export async function findOrdersOf(tx: Tx, of: keyof typeof OWNERS, providerIds: string[]): Promise<OrdersById> {
  const rows = await OWNERS[of](tx, providerIds);
  return new Map(rows.map((row) => [scoped(row.source, row.id ?? ""), row]));
}

const ordersOfPayments = prepared((db, ids: string[]) =>
  db
    .selectFrom("tillbook_orders")
    .selectAll()
    .where("seq", "in", db.selectFrom("tillbook_payments").select("order_seq").where("id", "in", ids)),
);

/** The books that hold these payments, without locking them, by `scoped(source, id)` of each of their payments. */
export async function readBooksOfPayments(tx: Tx, paymentIds: string[]): Promise<Map<string, Book>> {
  const stored = await loadBooks(tx, await ordersOfPayments(tx, paymentIds));
  return new Map(stored.flatMap(({ book }) => book.payments.map(({ source, id }) => [scoped(source, id), book])));
}
