import { type Expression, sql } from "kysely";
import * as z from "zod";
import { flagSchema, idSchema } from "../../base/input.js";
import { pageQuerySchema } from "../../base/pagination.js";
import { selectPageRows } from "../../store/paging.js";
import type { Row } from "../../store/schema.js";
import type { Tx } from "../../store/tx.js";
import { ORDER_STATUSES } from "../model/order-status.js";

/** No index helps with part of a text, so only this many of the newest orders are searched that way. */
const RECENT_ORDERS = 10_000;
/** A short prefix can fit any number of ids. This many of them count. */
const MAX_PREFIX_MATCHES = 2000;
/** Enough for the Russian alphabet, and within the depth that a Durable Object allows an expression. */
const MAX_FOLDED_LETTERS = 40;

/** Keeps the planner off the index of statuses, which is far wider than any search. */
const UNINDEXED_STATUS = sql<string>`status || ''`;

export const orderQuerySchema = pageQuerySchema.extend({
  status: z.enum(ORDER_STATUSES).optional(),
  customer: idSchema.optional().describe("Only the orders of the customer with this very id"),
  partPayments: flagSchema.optional().describe("Only the orders that are paid in agreed parts, or only the others"),
  q: z
    .string()
    .trim()
    .pipe(z.union([z.literal(""), idSchema]))
    .optional()
    .describe(
      "The id of an order, customer, payment, refund, event or case, or the start of an order's id. " +
        `In the newest ${RECENT_ORDERS} orders, also any part of the id, customer or description.`,
    ),
});
export type OrderQuery = z.input<typeof orderQuerySchema>;

/** One page of orders, newest first. */
export function findOrders(tx: Tx, query: z.output<typeof orderQuerySchema>): Promise<Row<"tillbook_orders">[]> {
  let orders = tx.db.selectFrom("tillbook_orders as o").selectAll().where("o.amount", "is not", null);
  const { q, customer, status, partPayments } = query;
  if (q) orders = orders.where("o.seq", "in", matchingSeqs(tx, q, { ...query, limit: query.limit + 1 }));
  if (customer) orders = orders.where("o.customer", "=", customer);
  if (status) orders = orders.where(q || customer ? UNINDEXED_STATUS : sql<string>`o.status`, "=", status);
  if (partPayments !== undefined) orders = orders.where("o.part_payments", "=", partPayments ? 1 : 0);
  return selectPageRows(orders, "o.seq", "desc", query);
}

/** Also finds the rows that only hold money for an order not yet created. An exact match of the id comes first. */
export function findOrdersAndPlaceholders(tx: Tx, text: string, limit: number): Promise<Row<"tillbook_orders">[]> {
  return tx.db
    .selectFrom("tillbook_orders")
    .selectAll()
    .where("seq", "in", matchingSeqs(tx, text, { limit }))
    .where((eb) => eb.or([eb("amount", "is not", null), eb("touched", "=", 1)]))
    .orderBy(sql`id = ${text}`, "desc")
    .orderBy("seq", "desc")
    .limit(limit)
    .execute();
}

/** Whether `words` contains the text in any case. SQL's `lower` knows only ASCII, so other letters are replaced. */
function wordsContain({ dialect }: Tx, letters: string[]): Expression<boolean> {
  const folded = [...new Set(letters)]
    .filter(
      (letter) => letter > "\x7f" && letter.toUpperCase() !== letter && letter.toUpperCase().toLowerCase() === letter,
    )
    .slice(0, MAX_FOLDED_LETTERS)
    .reduce(
      (words, letter) => sql`replace(${words}, ${sql.lit(letter.toUpperCase())}, ${sql.lit(letter)})`,
      sql`words`,
    );
  // Not `like`, which needs escaping, and which a Durable Object allows only 50 bytes.
  return sql`${sql.raw(dialect.name === "postgres" ? "strpos" : "instr")}(${folded}, ${letters.join("")}) > 0`;
}

function matchingSeqs(tx: Tx, text: string, { limit, after, status, partPayments }: z.output<typeof orderQuerySchema>) {
  const { db } = tx;
  const orders = db.selectFrom("tillbook_orders").select("seq");
  const byPrefix = orders.where("id", ">=", text).where("id", "<", `${text}\u{10FFFF}`).orderBy("id", "desc");
  // One customer can have any number of orders, and a page needs only the next few.
  let ofCustomer = orders.where("customer", "=", text).orderBy("seq", "desc").limit(limit);
  if (after) ofCustomer = ofCustomer.where("seq", "<", Number(after));
  if (status) ofCustomer = ofCustomer.where(UNINDEXED_STATUS, "=", status);
  if (partPayments !== undefined) ofCustomer = ofCustomer.where("part_payments", "=", partPayments ? 1 : 0);
  const recent = db
    .selectFrom("tillbook_orders")
    .select([
      "seq",
      sql<string>`lower(id || ' ' || coalesce(customer, '') || ' ' || coalesce(description, ''))`.as("words"),
    ])
    .orderBy("seq", "desc")
    .limit(RECENT_ORDERS);
  // A letter whose two cases do not pair one to one is matched as it was typed.
  const letters = [...text].map((letter) =>
    letter.toLowerCase().toUpperCase() === letter ? letter.toLowerCase() : letter,
  );
  // The first three letters rule out most rows, and need far fewer replacements.
  const containsText = sql<boolean>`${wordsContain(tx, letters.slice(0, 3))} and ${wordsContain(tx, letters)}`;
  const byOwnFields = orders
    .where("id", "=", text)
    .unionAll(db.selectFrom(ofCustomer.as("bought")).select("seq"))
    .unionAll(db.selectFrom(byPrefix.limit(MAX_PREFIX_MATCHES).as("prefixed")).select("seq"))
    .unionAll(db.selectFrom(recent.as("recent")).select("seq").where(containsText))
    .unionAll(db.selectFrom("tillbook_cases").select("order_seq as seq").where("id", "=", text));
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
    .unionAll(db.selectFrom("tillbook_events").select(sql<number>`order_seq`.as("seq")).where("id", "=", text))
    .unionAll(
      db
        .selectFrom("tillbook_events as v")
        .innerJoin("tillbook_payments as p", (join) =>
          join.onRef("p.id", "=", "v.reference").onRef("p.source", "=", "v.source"),
        )
        .select("p.order_seq as seq")
        .where("v.id", "=", text),
    );
}
