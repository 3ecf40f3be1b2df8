import { scoped } from "../base/collections.js";
import { DAY, HOUR, MINUTE } from "../base/time.js";
import { awaitingReceipts, type Book, belongsTo, findPayment, mayYetShip } from "../books/model/book.js";
import { blocksShipping } from "../books/model/order-status.js";
import { readBooksOfPayments } from "../books/storage/find-by-provider-id.js";
import { batchQueue } from "../jobs/batch-queue.js";
import type { Queue, Worker } from "../jobs/worker.js";
import type { Database } from "../store/database-transactions.js";
import type { Tx } from "../store/tx.js";
import { enqueueReread } from "./reread-queues.js";

// What stays pending is read again now and then, in case the provider never says how it ended.

const POLL_FOR = 120 * DAY;
/** Between two reads of a payment whose order is in review. */
const LONGEST_GAP_IN_REVIEW = 2 * HOUR;

/** Whether a read may end a doubt that keeps its order from shipping. No event tells that metadata was put right. */
function holdsUpOrder(book: Book | undefined, source: string, paymentId: string): boolean {
  const payment = book && findPayment(book, source, paymentId);
  return book !== undefined && payment !== undefined && mayYetShip(book) && blocksShipping(book, payment);
}

/** Stored jobs have this name. */
export function pollQueueName(source: string): string {
  return `review.${source}`;
}

/** When the newest thing about the payment that is still open began; undefined when all is settled. */
function pendingSince(book: Book | undefined, source: string, paymentId: string): number | undefined {
  const payment = book && findPayment(book, source, paymentId);
  if (!book || !payment) return undefined;
  const { status, underReview, unlistedReturns } = payment;
  const isOpen =
    status === "pending" ||
    status === "authorized" ||
    underReview ||
    unlistedReturns ||
    holdsUpOrder(book, source, paymentId);
  const pending = [
    ...(isOpen ? [payment] : []),
    ...book.refunds.filter((refund) => belongsTo(payment, refund) && refund.status === "pending"),
    ...awaitingReceipts(book).filter((item) => ("paymentId" in item ? belongsTo(payment, item) : item === payment)),
    ...book.disputes.filter((dispute) => belongsTo(payment, dispute) && ["inquiry", "open"].includes(dispute.status)),
  ];
  return pending.length > 0 ? Math.max(...pending.map(({ at }) => at)) : undefined;
}

/** After `first`, and then whenever it has grown twice as old: about a dozen reads in all. */
export function schedulePoll(
  tx: Tx,
  worker: Worker,
  source: string,
  paymentId: string,
  book: Book | undefined,
  first: number = HOUR,
): void {
  const since = pendingSince(book, source, paymentId);
  if (since === undefined || tx.now - since > POLL_FOR) return;
  // No event need tell that a hold has lapsed. It is read just after that time, and its age then starts again.
  const lapsesAt = (book && findPayment(book, source, paymentId)?.heldUntil) ?? Number.POSITIVE_INFINITY;
  const hasLapsed = lapsesAt <= tx.now;
  const age = tx.now - (hasLapsed ? lapsesAt : since);
  // A buyer is waiting for this one.
  const wait = holdsUpOrder(book, source, paymentId)
    ? Math.min(Math.max(MINUTE, age), LONGEST_GAP_IN_REVIEW)
    : Math.max(first, age);
  const at = hasLapsed ? tx.now + wait : Math.min(tx.now + wait, lapsesAt + MINUTE);
  worker.enqueue(tx, { queue: pollQueueName(source), key: paymentId }, at);
}

export function pollQueue(database: Database, worker: Worker, source: string): Queue {
  return batchQueue(database, pollQueueName(source), async (tx, paymentIds) => {
    const books = await readBooksOfPayments(tx, paymentIds);
    for (const id of paymentIds) {
      if (pendingSince(books.get(scoped(source, id)), source, id) !== undefined) enqueueReread(tx, worker, source, id);
    }
  });
}
