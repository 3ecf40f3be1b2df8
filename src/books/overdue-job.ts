import { batchQueue } from "../jobs/batch-queue.js";
import type { Queue } from "../jobs/worker.js";
import type { Database } from "../store/database-transactions.js";
import { type Books, OVERDUE_QUEUE } from "./unit-of-work.js";

/** Opens a case for money that has waited too long, such as a payment whose order was never created. */
export function overdueQueue(database: Database, books: Books): Queue {
  return batchQueue(database, OVERDUE_QUEUE, async (tx, orderIds) => {
    const open = await books.open(tx, orderIds, false);
    for (const id of orderIds) if (open.find(id)) open.apply(id, { kind: "overdue" });
    await open.save();
  });
}
