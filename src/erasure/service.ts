import * as z from "zod";
import { recordAction } from "../access/action-log.js";
import { LIBRARY } from "../access/rights.js";
import { InvalidRequest, type Refusal, refuse } from "../base/errors.js";
import { yieldToEventLoop } from "../base/host.js";
import { checked, idSchema, textSchema } from "../base/input.js";
import { loadBooks, type StoredBook } from "../books/storage/load.js";
import type { Books } from "../books/unit-of-work.js";
import type { Database } from "../store/database-transactions.js";
import type { Tx } from "../store/tx.js";
import { findUnfinished } from "./find-blockers.js";
import { mentionsAnyOf } from "./match-ids-in-text.js";
import { eraseNotes, eraseRows } from "./scrub-order-rows.js";
import { countSubscriptions, eraseFormerSubscriber, eraseSubscriptions } from "./subscriptions.js";
import { eraseOrderlessCases, eraseOrderlessNotes } from "./unlinked-cases-and-notes.js";
import { eraseUnlinkedBodies } from "./unlinked-event-bodies.js";

/** So that no webhook waits long for one of these commits. */
const ORDERS_AT_ONCE = 100;

export const erasureInputSchema = z.strictObject({
  note: textSchema
    .trim()
    .min(1, "must not be empty")
    .nullish()
    .describe("Such as a ticket's number. It is kept, so it must not name the customer"),
  dryRun: z.boolean().optional().describe("Only counts the orders, or refuses as the erasure would"),
  compact: z
    .boolean()
    .optional()
    .describe("Whether to rewrite SQLite's file, which holds up all writes meanwhile. Left out, only a small one is"),
});
export type ErasureInput = z.input<typeof erasureInputSchema>;

export const erasureSchema = z.object({
  orders: z.int().describe("How many were erased. 0 for a customer who is unknown, or has been erased before"),
  subscriptions: z.int().describe("How many have lost their customer. The provider goes on charging for them"),
  filesClean: z.boolean().describe("False while the database's files may hold old copies of the erased rows"),
});
export type Erasure = z.infer<typeof erasureSchema>;
export type ErasureResult = { ok: true; erasure: Erasure } | Refusal<"erasure_conflict">;

const customerSchema = z.object({ customer: idSchema });

const conflict = (what: string): Refusal<"erasure_conflict"> =>
  refuse("erasure_conflict", `${what} Erase the customer once that has ended.`);

/** Removes a customer's personal data, and keeps the money. The id goes into no record, error or log. */
export class ErasureService {
  constructor(
    private readonly database: Database,
    private readonly books: Books,
  ) {}

  /** One that was cut short can be repeated, and then erases the orders that are left. */
  async erase(customer: string, input: ErasureInput = {}, by: string = LIBRARY.id): Promise<ErasureResult> {
    checked(customerSchema, { customer });
    const { note = null, dryRun, compact } = checked(erasureInputSchema, input);
    if (note && mentionsAnyOf([customer])(note))
      throw new InvalidRequest("note: must not name the customer, since it is kept");
    const { database } = this;
    database.requireOwnConnection();

    let found = await this.findOrders(customer);
    if (typeof found === "string") return conflict(found);
    const subscriptions = await (dryRun
      ? database.read((tx) => countSubscriptions(tx, customer))
      : database.transact((tx) => eraseSubscriptions(tx, customer)));
    if (typeof subscriptions === "string") return conflict(subscriptions);
    if (dryRun) return { ok: true, erasure: { orders: found.batches.flat().length, subscriptions, filesClean: false } };
    // A renewal may have become an order meanwhile. From now on none has the customer.
    if (subscriptions > 0) found = await this.findOrders(customer);
    if (typeof found === "string") return conflict(found);
    const { batches, paymentIds } = found;

    // First what is found through the orders, since a repeat no longer finds those that have been erased.
    await eraseUnlinkedBodies(database, mentionsAnyOf([customer, ...batches.flat(), ...paymentIds]));
    await eraseOrderlessCases(database, customer);
    await eraseOrderlessNotes(database, customer);
    await eraseFormerSubscriber(database, customer);
    let orders = 0;
    for (const ids of batches) {
      const erased = await database.transact((tx) => this.eraseAll(tx, customer, ids, by, note), {
        lockWait: "yielding",
      });
      if (typeof erased === "string") return conflict(erased);
      orders += erased;
      await yieldToEventLoop(database.host);
    }
    return {
      ok: true,
      erasure: { orders, subscriptions, filesClean: (await database.store.purge?.(compact)) ?? false },
    };
  }

  /** The ids of the customer's orders and payments, or what of them is unfinished. */
  private async findOrders(customer: string): Promise<{ batches: string[][]; paymentIds: string[] } | string> {
    const { database } = this;
    const batches: string[][] = [];
    const paymentIds: string[] = [];
    for (let after = 0; ; await yieldToEventLoop(database.host)) {
      const { stored, unfinished } = await database.read((tx) => readOrdersOf(tx, customer, after));
      const last = stored.at(-1);
      if (unfinished || !last) return unfinished ?? { batches, paymentIds };
      batches.push(stored.map(({ book }) => book.id));
      paymentIds.push(...stored.flatMap(({ book }) => book.payments.map(({ id }) => id)));
      after = last.seq;
    }
  }

  /** Answers with how many it erased, or with what has begun since they were looked at. */
  private async eraseAll(
    tx: Tx,
    customer: string,
    ids: string[],
    by: string,
    note: string | null,
  ): Promise<number | string> {
    const open = await this.books.open(tx, ids, false);
    const stored = ids.flatMap((id) => open.find(id) ?? []).filter(({ book }) => book.terms?.customer === customer);
    const unfinished = await findUnfinished(tx, stored);
    if (unfinished) return unfinished;
    await eraseNotes(tx, stored);
    for (const { book } of stored) {
      open.apply(book.id, { kind: "erase" });
      recordAction(tx, by, "customers.erase", book.id, book.id, note);
    }
    await open.save();
    await eraseRows(tx, stored, this.books.rules.deriveId);
    return stored.length;
  }
}

async function readOrdersOf(
  tx: Tx,
  customer: string,
  after: number,
): Promise<{ stored: StoredBook[]; unfinished?: string }> {
  const rows = await tx.db
    .selectFrom("tillbook_orders")
    .selectAll()
    .where("customer", "=", customer)
    .where("seq", ">", after)
    .orderBy("seq")
    .limit(ORDERS_AT_ONCE)
    .execute();
  const stored = await loadBooks(tx, rows);
  return { stored, unfinished: await findUnfinished(tx, stored) };
}
