import { createIdDeriver } from "./base/derived-id.js";
import type { Explain } from "./base/errors.js";
import { SECOND } from "./base/time.js";
import type { Dependencies } from "./books/feature-dependencies.js";
import { Books } from "./books/unit-of-work.js";
import { captureHook, followCapture } from "./checkout/capture-approved-payments.js";
import { addEffects, effectQueue } from "./effects/routing.js";
import { dropForeignBodies, followAlias } from "./inbox/events/update-bodies-and-references.js";
import { CallTracker } from "./jobs/call-tracker.js";
import { isQueueOf } from "./jobs/queue.js";
import { type Background, Worker } from "./jobs/worker.js";
import type { Settings } from "./options.js";
import { Outbox } from "./outbox/outbox.js";
import { SharedSettings } from "./outbox/shared-settings.js";
import type { Source } from "./providers/provider.js";
import type { ReadHooks } from "./reconcile/apply-reads.js";
import { rereadHooks } from "./reconcile/reread-queues.js";
import type { Schedule } from "./reconcile/sweep-state.js";
import { REQUEST_ROWS } from "./refunds/job-and-request-rows.js";
import type { Started } from "./start-up.js";
import type { Database } from "./store/database-transactions.js";

// The parts that every feature shares, and the ways in which lower features call back into higher ones.

export interface JobMethods {
  /** Runs the jobs that are due, starting none after `limitMs`. `nextAt` is when more are due. */
  runJobs(options?: { limitMs?: number }): Promise<{ nextAt: number | null }>;
  /** Waits for the work under way, then closes the store. */
  close(): Promise<void>;
}

export async function assembleCore(
  database: Database,
  settings: Settings,
  { installedAt, origin, names }: Started,
  explain: Explain,
  background: Background,
): Promise<{ deps: Dependencies; schedule: Schedule; jobs: JobMethods }> {
  const { mode, shop, sources } = settings;
  const shared = new SharedSettings(settings);
  const worker = new Worker(database, background, explain, async (tx, leases) => {
    // What reads a provider must know every name of the shop, also one given since this process started.
    if (leases.some(({ queue }) => !isQueueOf(queue, effectQueue))) await shared.read(tx);
  });
  const outbox = new Outbox(worker, shared, addEffects);
  await database.read((tx) => shared.read(tx));
  // Sweeps correct `installedAt`, should a fast clock have written it.
  const schedule = { installedAt, every: settings.sweepEvery };
  const rules = {
    get installedAt() {
      return schedule.installedAt;
    },
    pointsRates: shared.pointsRates,
    providers: shared.providers,
    deriveId: createIdDeriver(origin),
  };
  const books = new Books(outbox, rules, rereadHooks(worker, sources), REQUEST_ROWS);
  const calls = new CallTracker(worker);
  const jobs: JobMethods = {
    async runJobs({ limitMs = 50 * SECOND } = {}) {
      const nextAt = await worker.runDue(limitMs);
      return { nextAt: Number.isFinite(nextAt) ? nextAt : null };
    },
    async close() {
      await calls.close();
      await worker.stop();
      await database.store.close();
    },
  };
  const track = calls.track.bind(calls);
  return { deps: { database, worker, outbox, books, explain, mode, shop, sources, names, track }, schedule, jobs };
}

export function readHooks(
  deps: Dependencies,
  { foreignRetention }: Settings,
): (name: string, source: Source) => ReadHooks {
  return (name, source) => ({
    onApproved: captureHook(deps, name, source),
    async onAlias(tx, alias, paymentId) {
      await followAlias(tx, name, alias, paymentId);
      if (source.capture) await followCapture(tx, name, alias, paymentId);
    },
    // With a retention time, the bodies of other shops' events are left to it.
    onForeign: async (tx, references) => foreignRetention > 0 || dropForeignBodies(tx, name, references),
    onErased: (tx, references) => dropForeignBodies(tx, name, references),
  });
}
