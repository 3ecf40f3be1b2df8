import { findJobs, type JobRef } from "../outbox/jobs.js";
import type { Worker } from "../outbox/worker.js";
import type { Tx } from "../store/tx.js";

export function rereadQueue(source: string): string {
  return `reread.${source}`;
}

const SENDERS = ["usual", "strangers"] as const;
export type Senders = (typeof SENDERS)[number];

/** Where the references wait that only unsigned deliveries have named. */
export function unconfirmedQueue(source: string, senders: Senders): string {
  return `unconfirmed.${source}.${senders}`;
}

export function unconfirmedQueues(source: string): string[] {
  return SENDERS.map((senders) => unconfirmedQueue(source, senders));
}

/** Makes all of a source's waiting reads due now. */
export async function hurryReads(tx: Tx, worker: Worker, source: string): Promise<void> {
  for (const queue of [rereadQueue(source), ...unconfirmedQueues(source)]) await worker.hurry(tx, queue);
}

/** All re-reads of one payment are one job. */
export function rereadOf(source: string, reference: string): JobRef {
  return { queue: rereadQueue(source), key: reference };
}

/** A payment's events come in a cluster, and one read after it serves them all. */
export const GATHER_MS = 300;

export function markReread(tx: Tx, worker: Worker, source: string, reference: string): void {
  worker.mark(tx, rereadOf(source, reference), worker.later(tx, GATHER_MS));
}

/** Whether something has happened to the payment that no read has brought in yet. */
export async function hasUnreadNews(tx: Tx, source: string, paymentId: string): Promise<boolean> {
  return (await findJobs(tx, [rereadQueue(source)], [paymentId])).some(({ marks }) => marks > 0);
}
