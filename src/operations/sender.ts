import { getLogger } from "@logtape/logtape";
import type { Dependencies } from "../books/feature-dependencies.js";
import type { CaseDetails } from "../cases/details.js";
import { closeCases, raiseCase } from "../cases/open-and-close.js";
import type { Lease, NextRun } from "../jobs/queue.js";
import { ATTEMPTS_BEFORE_CASE, fence, finishJobs, LEASE_MS, LeaseLost } from "../jobs/queue.js";
import type { Queue, RunOutcome } from "../jobs/worker.js";
import { TurnedAway } from "../providers/errors.js";
import type { Tx } from "../store/tx.js";
import { stepCommits, type Transact } from "./commit-strategy.js";
import type { Unanswered } from "./outcomes.js";

const log = getLogger(["tillbook", "operations"]);

/** A worker that has stalled this long since its last check may have lost its lease, and must not send. */
const PERMIT_LASTS = LEASE_MS / 2;

const MAX_READS_IN_A_RUN = 5;

/** The call that may now be made. Its operation is stored as `unknown` in the same commit. */
export interface Cleared<Call, Answer> {
  call: Call;
  /** Sends once, with no retries of its own. */
  send(call: Call): Promise<Answer>;
}

/** The end of a check: a call to make, the end of the run, or "stale" to read and check again. */
export type Checked<Call, Answer> = Cleared<Call, Answer> | RunOutcome | "stale";

/** The committed permission to make one call. */
interface Permit<Call, Answer> extends Cleared<Call, Answer> {
  at: number;
  monotonicAt: number;
}

const caseSubject = ({ key }: Lease): string => `sending of ${key}`;

/**
 * Takes operations, which are stored requests that change something at a provider, from stored to answered: read, check
 * and commit `unknown`, send, record. Each has one job, under its id, whose lease is its lock. Every run starts from
 * what is stored, so a crash after any step only repeats that run, and a lost reply is followed by a read.
 */
export abstract class OperationSender<Reads, Call, Answer> implements Queue {
  readonly concurrency = 8;
  private readonly transact: Transact;

  constructor(
    protected readonly deps: Dependencies,
    readonly name: string,
  ) {
    this.transact = stepCommits(deps.database);
  }

  /** Asks the provider what has happened meanwhile. No transaction is open. */
  protected abstract read(id: string): Promise<Reads>;

  /** Locks the operation, and either stores it as `unknown` and clears its call, or ends the run. */
  protected abstract check(tx: Tx, lease: Lease, reads: Reads, mayReadAgain: boolean): Promise<Checked<Call, Answer>>;

  /** Stores what came of the call, and ends the run. */
  protected abstract record(tx: Tx, lease: Lease, call: Call, answer: Answer | Unanswered): Promise<RunOutcome>;

  /** The `event_failed` case of an operation that is stuck. It must not open the books, since they may be the cause. */
  protected abstract describeFault(
    tx: Tx,
    id: string,
    error: string,
  ): Promise<{ details: CaseDetails; orderSeq: number | undefined }>;

  async run(lease: Lease): Promise<RunOutcome> {
    try {
      return await this.advance(lease);
    } catch (thrown) {
      if (thrown instanceof LeaseLost || lease.attempts < ATTEMPTS_BEFORE_CASE) throw thrown;
      return this.transact((tx) => this.reportFault(tx, lease, this.deps.explain(thrown)));
    }
  }

  private async advance(lease: Lease): Promise<RunOutcome> {
    const { database } = this.deps;
    let permit: Permit<Call, Answer> | RunOutcome | "stale" = "stale";
    for (let count = 1; permit === "stale"; count++) {
      const reads = await this.read(lease.key);
      // In a commit of its own: one that shared it could change the order between this check and the call.
      permit = await database.transact((tx) => this.permit(tx, lease, reads, count < MAX_READS_IN_A_RUN));
    }
    if (typeof permit === "string") return permit;
    const { call } = permit;
    const answer = await this.send(permit);
    return this.transact((tx) => this.record(tx, lease, call, answer));
  }

  private async permit(
    tx: Tx,
    lease: Lease,
    reads: Reads,
    mayReadAgain: boolean,
  ): Promise<Permit<Call, Answer> | RunOutcome | "stale"> {
    const monotonicAt = this.deps.database.host.monotonic();
    const checked = await this.check(tx, lease, reads, mayReadAgain);
    if (typeof checked === "string") return checked;
    await fence(tx, [lease]);
    return { ...checked, at: tx.now, monotonicAt };
  }

  private async send({ send, call, at, monotonicAt }: Permit<Call, Answer>): Promise<Answer | Unanswered> {
    const { host } = this.deps.database;
    // The wall clock may have stepped back, and the monotonic one stands still while a machine is suspended.
    const waited = Math.max(host.now() - at, host.monotonic() - monotonicAt);
    if (waited > PERMIT_LASTS) return { kind: "unsent", error: "the worker stalled" };
    return send(call).catch(
      (error: unknown): Unanswered => ({
        kind: error instanceof TurnedAway ? "unsent" : "unknown",
        error: this.deps.explain(error),
      }),
    );
  }

  /** Tries again at `at`, or after the usual backoff. Once retries have not helped, a person is told. */
  protected retry(tx: Tx, lease: Lease, error: string, at?: number): Promise<RunOutcome> {
    return lease.attempts >= ATTEMPTS_BEFORE_CASE
      ? this.reportFault(tx, lease, error, at)
      : this.finish(tx, lease, { kind: "retry", error, at });
  }

  private async reportFault(tx: Tx, lease: Lease, error: string, at?: number): Promise<RunOutcome> {
    log.warn("Operation {id} cannot go on: {error}", { id: lease.key, error });
    await finishJobs(tx, [{ lease, next: { kind: "retry", error, at } }]);
    const { details, orderSeq } = await this.describeFault(tx, lease.key, error);
    await raiseCase(tx, this.deps.outbox, { subject: caseSubject(lease), details }, orderSeq);
    return "failed";
  }

  /** Ends the run, and closes the case of an operation that was stuck. */
  protected async finish(tx: Tx, lease: Lease, next: NextRun): Promise<RunOutcome> {
    await finishJobs(tx, [{ lease, next }]);
    if (lease.attempts > ATTEMPTS_BEFORE_CASE)
      await closeCases(tx, [{ kind: "event_failed", subject: caseSubject(lease) }]);
    return next.kind === "retry" ? "failed" : "succeeded";
  }
}
