import { HOUR } from "../base/time.js";
import { dropReceipts } from "../books/receipts.js";
import { type JobRef, settleJobs } from "../outbox/jobs.js";
import type { Queue, RunOutcome } from "../outbox/worker.js";
import type { Database } from "../store/database.js";

export const RETENTION_JOB: JobRef = { queue: "retention", key: "bodies" };

const PAGE = 500;

/** Drops what holds personal data, raw bodies and receipts, once it is old. Event ids stay, so repeats are still known. */
export function retentionQueue(database: Database, keepFor: number, keepReceiptsFor: number): Queue {
  return {
    name: RETENTION_JOB.queue,
    concurrency: 1,
    run: (lease) =>
      database.transact(async (tx): Promise<RunOutcome> => {
        const from = Number(lease.state ?? 0);
        const page = await tx.db
          .selectFrom("tillbook_events")
          .select(["seq", "at"])
          .where("seq", ">", from)
          .orderBy("seq")
          .limit(PAGE)
          .execute();
        const firstKept = page.findIndex(({ at }) => at > tx.now - keepFor);
        const old = firstKept === -1 ? page : page.slice(0, firstKept);
        const to = old.at(-1)?.seq ?? from;
        await tx.db
          .updateTable("tillbook_events")
          .set({ body: null })
          .where("seq", ">", from)
          .where("seq", "<=", to)
          .execute();
        await dropReceipts(tx, tx.now - keepReceiptsFor);
        const at = old.length === PAGE ? tx.now : tx.now + Math.min(HOUR, keepFor, keepReceiptsFor);
        await settleJobs(tx, [{ lease, next: { kind: "again", at, state: String(to) } }]);
        return "succeeded";
      }),
  };
}
