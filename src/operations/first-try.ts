import { withTimeLimit } from "../base/host.js";
import { SECOND } from "../base/time.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import { isBackingOff, type JobRef } from "../jobs/queue.js";
import { waitForJob } from "../jobs/wait-for-job.js";
import type { Tx } from "../store/tx.js";

const ANSWER_WAIT_MS = 10 * SECOND;

/**
 * Runs a stored operation's job, or waits for whoever runs it, until its first try has ended or ten seconds have passed.
 * Answers with what `look` then shows. The job is stored, so whatever goes wrong here only ends the waiting.
 * @param stored what `look` showed when the operation was stored
 */
export async function afterFirstTry<View>(
  { database, worker }: Pick<Dependencies, "database" | "worker">,
  job: JobRef,
  stored: View,
  look: (tx: Tx) => Promise<View | null>,
  isUnderWay: (view: View) => boolean,
): Promise<View> {
  if (!isUnderWay(stored) || !worker.serves(job.queue)) return stored;
  const answered = await withTimeLimit(database.host, ANSWER_WAIT_MS, "still under way", (signal) =>
    waitForJob(database.host, worker, job, {
      when: "due",
      async resultAfter(outcome) {
        const [latest, waitsForRetry] = await database.read((tx) => Promise.all([look(tx), isBackingOff(tx, job)]));
        const hasEnded = outcome === "failed" || waitsForRetry || latest === null || !isUnderWay(latest);
        return hasEnded || signal.aborted ? latest : undefined;
      },
    }),
  ).catch(() => null);
  return answered ?? (await database.read(look).catch(() => null)) ?? stored;
}
