import * as z from "zod";
import { checked } from "../base/input.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import type { Book } from "../books/model/book.js";
import { findOrdersAndPlaceholders } from "../books/orders/search.js";
import { orderSchema, viewOrder } from "../books/orders/view.js";
import { findOrdersOf } from "../books/storage/find-by-provider-id.js";
import { loadBooks } from "../books/storage/load.js";
import { caseSchema, languageQuerySchema, selectCases, viewCase, type Wording } from "../cases/service.js";
import { eventSchema, selectEvents, viewEvent } from "../inbox/events/service.js";
import type { IdOwner } from "../providers/provider.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";
import { askProviders } from "./search-at-providers.js";
import { spellingsOf } from "./search-spellings.js";

const MAX_RESULTS = 50;

export const searchQuerySchema = languageQuerySchema.extend({
  q: z
    .string()
    .default("")
    .describe("Any id, or a part of a recent order. It is also tried without spaces, quotes and a leading #"),
});

export const searchResultSchema = z.object({
  orders: z.array(orderSchema).describe("The order with this very id first, then the newest"),
  more: z.boolean().describe(`More than ${MAX_RESULTS} orders fit`),
  unmatched: z.array(z.string()).describe("Ids of orders that money names and the shop has not created"),
  exact: z.array(z.string()).describe("Ids of the orders that the text names, as their own id or that of their money"),
  customers: z
    .array(z.string())
    .describe("Ids of the customers that the text names, as their own id or a subscription's"),
  unreachable: z.array(z.string()).describe("Sources that were asked about an id which the books lack, and failed"),
  events: z.array(eventSchema),
  cases: z.array(caseSchema),
});
export type SearchResult = z.infer<typeof searchResultSchema>;

type OrderRow = Row<"tillbook_orders">;

/** Finds whatever a pasted text leads to. A text that can be no id finds nothing. */
export async function searchFor(deps: Dependencies, pasted: string, wording: Wording = {}): Promise<SearchResult> {
  const { database, shop } = deps;
  const { q, lang } = checked(searchQuerySchema, { ...wording, q: pasted });
  const spellings = spellingsOf(q);
  const barest = spellings.at(-1);
  if (barest === undefined) return { ...resultOf([], shop), customers: [], events: [], cases: [] };

  const inBooks = await database.read(async (tx): Promise<SearchResult> => {
    const [rows, customers, events, cases] = await Promise.all([
      matchingOrders(tx, spellings),
      namedCustomers(tx, spellings),
      selectEvents(tx).where("v.id", "in", spellings).orderBy("v.source").execute(),
      selectCases(tx).where("c.id", "in", spellings).execute(),
    ]);
    const books = await booksOf(tx, rows.slice(0, MAX_RESULTS));
    const named = spellings.map((text) => books.filter((book) => idsIn(book).includes(text)));
    return {
      ...resultOf(books, shop),
      exact: named.find(({ length }) => length > 0)?.map(({ id }) => id) ?? [],
      customers,
      more: rows.length > MAX_RESULTS,
      events: events.map(viewEvent),
      cases: cases.map((row) => viewCase(row, lang)),
    };
  });
  if (!isEmpty(inBooks)) return inBooks;

  const { owners, unreachable } = await askProviders(deps, barest);
  if (owners.length === 0) return { ...inBooks, unreachable };
  const books = await database.read(async (tx) => booksOf(tx, await locatedOrders(tx, owners)));
  return { ...inBooks, ...resultOf(books, shop), exact: books.map(({ id }) => id), unreachable };
}

export function isEmpty({ orders, unmatched, customers, events, cases }: SearchResult): boolean {
  return [orders, unmatched, customers, events, cases].every(({ length }) => length === 0);
}

function resultOf(books: Book[], shop: string): Omit<SearchResult, "customers" | "events" | "cases"> {
  const orders = books.flatMap((book) => viewOrder(book, shop) ?? []);
  const unmatched = books.filter(({ terms }) => !terms).map(({ id }) => id);
  return { orders, unmatched, exact: [], more: false, unreachable: [] };
}

async function booksOf(tx: Tx, rows: OrderRow[]): Promise<Book[]> {
  return (await loadBooks(tx, rows)).map(({ book }) => book);
}

/** The texts that name this order, and not only fit it. */
function idsIn({ id, payments, refunds, disputes }: Book): (string | null | undefined)[] {
  return [
    id,
    ...payments.flatMap((payment) => [payment.id, payment.holdId, payment.manual?.reference]),
    ...refunds.flatMap((refund) => [refund.id, refund.providerId]),
    ...disputes.map((dispute) => dispute.id),
  ];
}

async function matchingOrders(tx: Tx, spellings: string[]): Promise<OrderRow[]> {
  const { db } = tx;
  const ofItems = db
    .selectFrom("tillbook_disputes")
    .select("order_seq")
    .where("id", "in", spellings)
    .unionAll(db.selectFrom("tillbook_payments").select("order_seq").where("reference", "in", spellings))
    .unionAll(db.selectFrom("tillbook_payments").select("order_seq").where("hold_id", "in", spellings));
  const found = await Promise.all([
    db
      .selectFrom("tillbook_orders")
      .selectAll()
      .where("seq", "in", ofItems)
      .orderBy("seq", "desc")
      .limit(MAX_RESULTS + 1)
      .execute(),
    ...spellings.map((text) => findOrdersAndPlaceholders(tx, text, MAX_RESULTS + 1)),
  ]);
  const rank = ({ id }: OrderRow): number => (spellings.includes(id) ? spellings.indexOf(id) : spellings.length);
  return [...new Map(found.flat().map((row) => [row.seq, row])).values()].sort((a, b) => rank(a) - rank(b));
}

/** A subscriber on a trial has no order yet. */
async function namedCustomers({ db }: Tx, spellings: string[]): Promise<string[]> {
  const subscribers = db
    .selectFrom("tillbook_subscriptions")
    .select("customer")
    .where((eb) => eb.or([eb("id", "in", spellings), eb("customer", "in", spellings)]));
  // One customer can have any number of orders, and one is enough.
  const buyers = spellings.map((text) =>
    db.selectFrom("tillbook_orders").select("customer").where("customer", "=", text).limit(1),
  );
  const rows = await Promise.all([subscribers, ...buyers].map((query) => query.execute()));
  return [...new Set(rows.flat().flatMap(({ customer }) => customer ?? []))];
}

/** Staff may have moved a payment, so the order that the provider names counts only if the books lack the payment. */
async function locatedOrders(tx: Tx, owners: IdOwner[]): Promise<OrderRow[]> {
  const holders = await findOrdersOf(
    tx,
    "payments",
    owners.flatMap(({ paymentId }) => paymentId ?? []),
  );
  const ids = (holders.size > 0 ? [...holders.values()] : owners).flatMap(({ orderId }) => orderId ?? []);
  if (ids.length === 0) return [];
  const rows = await tx.db.selectFrom("tillbook_orders").selectAll().where("id", "in", ids).execute();
  return rows.filter(({ amount, touched }) => amount !== null || touched);
}
