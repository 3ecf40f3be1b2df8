import { HOUR } from "../base/time.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import { dropClosingReceipts } from "../closing-receipts/requests.js";
import { ForeignBodies } from "../inbox/events/drop-foreign-bodies.js";
import { dropBodiesBetween } from "../inbox/events/update-bodies-and-references.js";
import { finishJobs, type JobRef } from "../jobs/queue.js";
import type { Queue, RunOutcome } from "../jobs/worker.js";
import { dropCheckoutReceipts } from "../receipts/stored-receipts.js";
import { dropRefundReceipts } from "../refunds/erase.js";
import type { Tx } from "../store/tx.js";

export const RETENTION_JOB: JobRef = { queue: "retention", key: "bodies" };

const PAGE = 500;

export interface Retention {
  bodyRetention: number;
  /** 0 for not at all. */
  foreignRetention: number;
  receiptRetention: number;
}

/** Drops old bodies and receipts, which hold personal data. Event ids stay, so repeats are still known. */
export function retentionQueue({ database, sources }: Dependencies, keep: Retention): Queue {
  const foreign = new ForeignBodies(sources, keep.foreignRetention);
  return {
    name: RETENTION_JOB.queue,
    concurrency: 1,
    run: (lease) =>
      database.transact(async (tx): Promise<RunOutcome> => {
        const [from = 0, foreignFrom = 0] = lease.state?.split(",").map(Number) ?? [];
        const old = await olderThan(tx, keep.bodyRetention, from);
        await dropBodiesBetween(tx, from, old.to);
        const since = Math.max(foreignFrom, old.to);
        const ofOthers = await olderThan(tx, foreign.keepFor, since);
        await foreign.drop(tx, since, ofOthers.to);
        await dropCheckoutReceipts(tx, tx.now - keep.receiptRetention);
        await dropRefundReceipts(tx, tx.now - keep.receiptRetention);
        await dropClosingReceipts(tx, tx.now - keep.receiptRetention);
        const rest = Math.min(HOUR, keep.bodyRetention, keep.receiptRetention, foreign.keepFor || HOUR);
        const at = old.more || ofOthers.more ? tx.now : tx.now + rest;
        await finishJobs(tx, [{ lease, next: { kind: "again", at, state: `${old.to},${ofOthers.to}` } }]);
        return "succeeded";
      }),
  };
}

/** How far the next page of events after `from` is at least this old. */
async function olderThan({ db, now }: Tx, age: number, from: number): Promise<{ to: number; more: boolean }> {
  const page = await db
    .selectFrom("tillbook_events")
    .select(["seq", "at"])
    .where("seq", ">", from)
    .orderBy("seq")
    .limit(PAGE)
    .execute();
  const firstKept = page.findIndex(({ at }) => at > now - age);
  const old = firstKept === -1 ? page : page.slice(0, firstKept);
  return { to: old.at(-1)?.seq ?? from, more: old.length === PAGE };
}
