import { finishJobs } from "../jobs/queue.js";
import type { Queue } from "../jobs/worker.js";
import type { Database } from "../store/database-transactions.js";
import { nextReminderAt } from "./rules/reminders.js";
import { type Books, REMINDER_QUEUE } from "./unit-of-work.js";

/** Raises `dispute.due` and `payment.expiring` for one order, and waits for its next reminder. */
export function reminderQueue(database: Database, books: Books): Queue {
  return {
    name: REMINDER_QUEUE,
    concurrency: 4,
    run: (lease) =>
      database.transact(async (tx) => {
        const open = await books.open(tx, [lease.key], false);
        const at = open.find(lease.key) && nextReminderAt(open.apply(lease.key, { kind: "remind" }).book, tx.now);
        await open.save();
        await finishJobs(tx, [{ lease, next: at === undefined ? { kind: "done" } : { kind: "again", at } }]);
        return "succeeded" as const;
      }),
  };
}
