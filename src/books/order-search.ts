import { sql } from "kysely";
import * as z from "zod";
import { idSchema } from "../base/input.js";
import { pageQuerySchema } from "../base/page.js";
import { pageOf } from "../store/paging.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";
import { ORDER_STATUSES } from "./totals.js";

/** No index helps with part of a text, so only this many of the newest orders are searched that way. */
const RECENT_ORDERS = 10_000;
/** A short prefix can fit any number of ids. This many of them count. */
const MAX_PREFIX_MATCHES = 2000;

export const orderQuerySchema = pageQuerySchema.extend({
  status: z.enum(ORDER_STATUSES).optional(),
  q: z
    .string()
    .trim()
    .pipe(z.union([z.literal(""), idSchema]))
    .optional()
    .describe(
      "The id of an order, customer, payment, refund or event, or the start of an order's id. " +
        `In the newest ${RECENT_ORDERS} orders, also any part of the id, customer or description.`,
    ),
});
export type OrderQuery = z.input<typeof orderQuerySchema>;

/** One page of orders, newest first. */
export function findOrders(tx: Tx, query: z.output<typeof orderQuerySchema>): Promise<Row<"tillbook_orders">[]> {
  let orders = tx.db.selectFrom("tillbook_orders as o").selectAll().where("o.amount", "is not", null);
  if (query.status) orders = orders.where("o.status", "=", query.status);
  if (query.q) orders = orders.where("o.seq", "in", matching(tx, query.q));
  return pageOf(orders, "o.seq", "desc", query);
}

function matching({ db }: Tx, text: string) {
  const orders = db.selectFrom("tillbook_orders").select("seq");
  const byPrefix = orders.where("id", ">=", text).where("id", "<", `${text}\u{10FFFF}`).orderBy("id", "desc");
  const recent = db
    .selectFrom("tillbook_orders")
    .select([
      "seq",
      sql<string>`lower(id || ' ' || coalesce(customer, '') || ' ' || coalesce(description, ''))`.as("words"),
    ])
    .orderBy("seq", "desc")
    .limit(RECENT_ORDERS);
  // `replace`, because `like` needs escaping and a Durable Object allows it only 50 bytes.
  const holdsText = sql<boolean>`replace(words, ${text.replace(/[A-Z]/g, (letter) => letter.toLowerCase())}, '') <> words`;
  const byOwnFields = orders
    .where((eb) => eb.or([eb("id", "=", text), eb("customer", "=", text)]))
    .unionAll(db.selectFrom(byPrefix.limit(MAX_PREFIX_MATCHES).as("prefixed")).select("seq"))
    .unionAll(db.selectFrom(recent.as("recent")).select("seq").where(holdsText));
  // In two steps, because a Durable Object allows a union only five terms.
  return db
    .selectFrom(byOwnFields.as("own"))
    .select("seq")
    .unionAll(db.selectFrom("tillbook_payments").select("order_seq as seq").where("id", "=", text))
    .unionAll(
      db
        .selectFrom("tillbook_refunds")
        .select("order_seq as seq")
        .where((eb) => eb.or([eb("id", "=", text), eb("provider_id", "=", text)])),
    )
    .unionAll(db.selectFrom("tillbook_events").select(sql<number>`order_seq`.as("seq")).where("id", "=", text));
}
