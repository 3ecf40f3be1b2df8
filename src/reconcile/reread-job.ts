import { getLogger } from "@logtape/logtape";
import { SECOND } from "../base/time.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import { Unreachable } from "../http/outbound.js";
import { LEASE_MS, type Lease } from "../jobs/queue.js";
import { waitForJob } from "../jobs/wait-for-job.js";
import type { Queue, RunOutcome } from "../jobs/worker.js";
import type { ReadContext } from "../providers/capabilities.js";
import { Unreadable } from "../providers/errors.js";
import type { Source } from "../providers/provider.js";
import { GroupCommit } from "../store/group-commit.js";
import { applyReads, type FinishedRead, type Reader, type ReadFailure, type ReadOutcome } from "./apply-reads.js";
import { readContexts } from "./load-read-context.js";
import { rereadJobOf, rereadQueue } from "./reread-queues.js";

const log = getLogger(["tillbook", "reconcile"]);

/** Long enough for a dead worker's lease to lapse. */
const READ_WAIT_MS = LEASE_MS + 5 * SECOND;
/** A reference can lead to a checkout, and that to its payment. */
export const MAX_ALIASES = 2;
const READS_AT_ONCE = 8;

/** Somebody who waits for a read that begins after they asked. */
interface Waiter {
  reference: string;
  unconfirmed: boolean;
  refunding?: boolean;
  outcome?: ReadOutcome;
}

/** Every read of a source's payments goes through here. Only a lease's holder writes, so reads are applied in order. */
export class Rereads implements Queue {
  readonly name: string;
  private answeredAt = Number.NEGATIVE_INFINITY;
  private unconfirmedRuns = 0;
  private readonly waiters = new Set<Waiter>();
  private readonly contexts: GroupCommit<string, ReadContext>;
  private readonly commits: GroupCommit<FinishedRead, ReadOutcome>;

  constructor(
    private readonly deps: Dependencies,
    private readonly reader: Reader,
    private readonly clock?: Source["clock"],
  ) {
    this.name = rereadQueue(reader.name);
    this.contexts = new GroupCommit(deps.database, (tx, keys) => readContexts(tx, reader.name, keys), "read");
    this.commits = new GroupCommit(deps.database, (tx, reads) => applyReads(tx, deps, reader, reads));
  }

  /** Unconfirmed reads are paced slowly, so they must not use up the slots of the others. */
  get concurrency(): number {
    return READS_AT_ONCE + this.unconfirmedRuns;
  }

  /** The time by the provider's clock, as the latest call showed it; ours, where none did. */
  providerNow(): number {
    return this.clock?.now() ?? this.deps.database.host.now();
  }

  async run(lease: Lease): Promise<RunOutcome> {
    const waiters = [...this.waiters].filter(({ reference }) => reference === lease.key);
    const unconfirmed = lease.enqueues === 0 && waiters.length > 0 && waiters.every((waiter) => waiter.unconfirmed);
    this.unconfirmedRuns += Number(unconfirmed);
    try {
      const context = { ...(await this.contexts.submit(lease.key)), unconfirmed };
      if (waiters.some(({ refunding }) => refunding)) context.refunding = true;
      const outcome = await this.commits.submit(await this.read(lease, context));
      for (const waiter of waiters) waiter.outcome = outcome;
      return outcome.kind === "failed" ? "failed" : "succeeded";
    } finally {
      this.unconfirmedRuns -= Number(unconfirmed);
    }
  }

  /**
   * Reads and books the payment that the reference leads to, with a read that begins after this call.
   * @param unconfirmed only an unsigned delivery has named it
   */
  async readNow(reference: string, unconfirmed = false): Promise<ReadOutcome> {
    let outcome = await this.readOne({ reference, unconfirmed });
    for (let aliases = 0; outcome.kind === "alias" && aliases < MAX_ALIASES; aliases++) {
      outcome = await this.readOne({ reference: outcome.paymentId, unconfirmed });
    }
    if (outcome.kind !== "billing") return outcome;
    const payments = await Promise.all(outcome.paymentIds.map((id) => this.readOne({ reference: id, unconfirmed })));
    return payments.find(({ kind }) => kind === "failed") ?? outcome;
  }

  /** Reads a booked payment as thoroughly as before a refund, whether or not one of its own is waiting. */
  readBeforeRefund(paymentId: string): Promise<ReadOutcome> {
    return this.readOne({ reference: paymentId, unconfirmed: false, refunding: true });
  }

  private async read(lease: Lease, context: ReadContext): Promise<FinishedRead> {
    const failure = (thrown: unknown): ReadFailure => this.failure(lease, context, thrown);
    const reading = await this.reader.read(lease.key, context).catch(failure);
    if (reading.kind !== "failed") this.answeredAt = this.deps.database.host.monotonic();
    if (reading.kind === "billing" && (reading.mode ?? this.reader.mode) !== this.reader.mode)
      return { lease, context, reading: failure(new Unreadable(`it belongs to ${reading.mode} mode`)) };
    if (reading.kind !== "approved") return { lease, context, reading };
    return { context, ...(await this.reader.onApproved(lease, reading, failure)) };
  }

  private failure({ key, failingSince }: Lease, { unconfirmed }: ReadContext, thrown: unknown): ReadFailure {
    const error = this.deps.explain(thrown);
    log.warn("Cannot read {reference} from {source}: {error}", { reference: key, source: this.reader.name, error });
    // An answer confirms that the object exists, but an adapter's own error over a forged id confirms nothing.
    const answered = unconfirmed ? thrown instanceof Unreadable : !(thrown instanceof Unreachable);
    const { host } = this.deps.database;
    const othersSucceed = failingSince !== null && host.monotonic() - this.answeredAt < host.now() - failingSince - 1;
    return { kind: "failed", error, fault: answered ? "answer" : othersSucceed ? "payment" : "provider" };
  }

  private async readOne(waiter: Waiter): Promise<ReadOutcome> {
    const { database, worker } = this.deps;
    const deadline = database.host.monotonic() + READ_WAIT_MS;
    this.waiters.add(waiter);
    try {
      await waitForJob(database.host, worker, rereadJobOf(this.reader.name, waiter.reference), {
        when: "always",
        resultAfter: async () => waiter.outcome,
        isOver: () => waiter.outcome !== undefined || database.host.monotonic() >= deadline,
      });
      return waiter.outcome ?? { kind: "failed", error: "an earlier read of this payment has not ended" };
    } finally {
      this.waiters.delete(waiter);
    }
  }
}
