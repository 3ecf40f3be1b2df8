import { inserting } from "../store/bulk.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";

export const READ_OUTCOMES = ["booked", "mismatch", "missing", "failed", "uncaptured", "moved"] as const;
export type RecordedOutcome = (typeof READ_OUTCOMES)[number];

const adding = inserting("tillbook_reads", ["order_seq", "source", "payment_id", "outcome", "error", "at"]);

/** Keeps a read for its order's timeline. */
export function recordRead(
  tx: Tx,
  read: Omit<Row<"tillbook_reads">, "seq" | "at"> & { outcome: RecordedOutcome },
): void {
  tx.write(adding, { ...read, at: tx.now });
}

/** Events that named a checkout now name its payment, through which their order finds them. */
export async function followAlias({ db }: Tx, source: string, alias: string, paymentId: string): Promise<void> {
  await db
    .updateTable("tillbook_events")
    .set({ reference: paymentId })
    .where("reference", "=", alias)
    .where("source", "=", source)
    .execute();
}
