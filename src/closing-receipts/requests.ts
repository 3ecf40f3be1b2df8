import type { JobRef } from "../jobs/queue.js";
import { inserting } from "../store/bulk-writes.js";
import { countChanged, ERASED } from "../store/erased.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";

// The stored requests for closing receipts, and their jobs. A request is changed only under its order's lock.

export type ClosingRequest = Row<"tillbook_closing_requests">;

export function closingQueue(source: string): string {
  return `close.${source}`;
}

export function closingJobOf({ source, id }: { source: string; id: string }): JobRef {
  return { queue: closingQueue(source), key: id };
}

// No `on conflict`: if another order took the key meanwhile, this transaction must fail and be run again.
const adding = inserting("tillbook_closing_requests", ["id", "order_id", "fingerprint", "receipt", "sends"]);

export function addRequest(tx: Tx, row: Pick<ClosingRequest, "id" | "order_id" | "fingerprint" | "receipt">): void {
  tx.write(adding, { ...row, sends: 0 });
}

export function findRequest({ db }: Tx, id: string): Promise<ClosingRequest | undefined> {
  return db.selectFrom("tillbook_closing_requests").selectAll().where("id", "=", id).executeTakeFirst();
}

export async function updateRequest({ db }: Tx, id: string, changes: Partial<ClosingRequest>): Promise<void> {
  await db.updateTable("tillbook_closing_requests").set(changes).where("id", "=", id).execute();
}

/** A fingerprint would confirm a guess at the customer's address, so it goes too. Answers with how many it changes. */
export async function eraseClosingRequests({ db }: Tx, ids: string[]): Promise<number> {
  if (ids.length === 0) return 0;
  const erasing = db.updateTable("tillbook_closing_requests").set({ receipt: null, fingerprint: ERASED });
  return countChanged(erasing.where("id", "in", ids).where("fingerprint", "<>", ERASED));
}

/** Drops the receipts of the requests that had ended by a time. */
export async function dropClosingReceipts({ db }: Tx, upTo: number): Promise<void> {
  await db
    .updateTable("tillbook_closing_requests")
    .set({ receipt: null })
    .where("receipt", "is not", null)
    .where("ended_at", "<=", upTo)
    .execute();
}
