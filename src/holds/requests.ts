import { sql } from "kysely";
import type { Book } from "../books/model/book.js";
import type { JobRef } from "../jobs/queue.js";
import { ERASED } from "../store/erased.js";
import { INCARNATION } from "../store/incarnation.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";

type StoredRequest = Row<"tillbook_hold_requests">;
export type HoldRequestRow = StoredRequest & { incarnation: string | null };

/** In place of an incarnation, which on SQLite cannot tell a restored copy. */
const FROM_BACKUP = "backup";

export function holdQueue(source: string): string {
  return `hold.${source}`;
}

export function holdJobOf(source: string, id: string): JobRef {
  return { queue: holdQueue(source), key: id };
}

const changing = ({ db }: Tx) => db.updateTable("tillbook_hold_requests");

export function readRequest({ db, dialect }: Tx, id: string): Promise<HoldRequestRow | undefined> {
  const incarnation = INCARNATION[dialect.name].as("incarnation");
  return db
    .selectFrom("tillbook_hold_requests")
    .selectAll()
    .select(incarnation)
    .where("id", "=", id)
    .executeTakeFirst();
}

export async function addRequest(
  tx: Tx,
  request: Pick<StoredRequest, "id" | "source" | "payment_id" | "receipt" | "receipt_digest" | "requested_by">,
): Promise<void> {
  await tx.db
    .insertInto("tillbook_hold_requests")
    .values({ ...request, sends: 0 })
    .execute();
  // The incarnation is read from a stored row.
  await changing(tx).set({ accepted_in: INCARNATION[tx.dialect.name] }).where("id", "=", request.id).execute();
}

export async function countSend(tx: Tx, id: string, providerNow: number): Promise<void> {
  const times = { first_sent_at: sql<number>`coalesce(first_sent_at, ${providerNow})`, last_sent_at: providerNow };
  await changing(tx)
    .set({ sends: sql`sends + 1`, ...times })
    .where("id", "=", id)
    .execute();
}

export async function forgetSends(tx: Tx, id: string): Promise<void> {
  await changing(tx).set({ sends: 0, first_sent_at: null, last_sent_at: null }).where("id", "=", id).execute();
}

export async function dropReceipt(tx: Tx, id: string): Promise<void> {
  await changing(tx).set({ receipt: null }).where("id", "=", id).execute();
}

/** Books that were restored may have forgotten that its order was cancelled, or that the provider refused it. */
export function isRestored({ accepted_in, incarnation }: HoldRequestRow): boolean {
  return accepted_in !== incarnation;
}

/** For the first start on a backup. An operation that has not ended has a job. */
export async function markHoldRequestsRestored(tx: Tx): Promise<void> {
  const waiting = tx.db.selectFrom("tillbook_jobs").select("key").where("queue", "like", holdQueue("%"));
  await changing(tx).set({ accepted_in: FROM_BACKUP }).where("id", "in", waiting).execute();
}

/** A digest would confirm a guess at the receipt. Answers with how many rows it changes. */
export async function eraseHoldRequests(tx: Tx, books: readonly Book[]): Promise<number> {
  const ids = books
    .flatMap(({ payments }) => payments.flatMap(({ hold }) => hold?.operations ?? []))
    .map(({ id }) => id);
  if (ids.length === 0) return 0;
  const erased = await changing(tx)
    .set({ receipt: null, receipt_digest: ERASED })
    .where("id", "in", ids)
    .where("receipt_digest", "<>", ERASED)
    .returning("id")
    .execute();
  return erased.length;
}
