import type { JobRef } from "../outbox/jobs.js";

export function rereadQueue(source: string): string {
  return `reread.${source}`;
}

/** All re-reads of one payment are one job. */
export function rereadOf(source: string, reference: string): JobRef {
  return { queue: rereadQueue(source), key: reference };
}
