import { getLogger } from "@logtape/logtape";
import { usesBilling } from "../billing/stored-invoices.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import { closeCases, raiseCase } from "../cases/open-and-close.js";
import { ATTEMPTS_BEFORE_CASE, enqueueJob, finishJobs, type JobRef, type Lease } from "../jobs/queue.js";
import type { Queue, RunOutcome } from "../jobs/worker.js";
import type { SweepList, SweepPage } from "../providers/capabilities.js";
import type { Source } from "../providers/provider.js";
import type { Tx } from "../store/tx.js";
import { comparePage } from "./compare-sweep-page.js";
import { reportReachable, reportUnreachable } from "./outage-cases.js";
import {
  beginRun,
  CLOCK_TOLERANCE,
  correctedRow,
  type ListedUntil,
  type ListState,
  listError,
  listedState,
  lockSweep,
  nextSweepAt,
  overdueWindow,
  type Schedule,
  type SweepRow,
  type SweepRun,
  type SweepState,
  saveSweep,
} from "./sweep-state.js";

const log = getLogger(["tillbook", "reconcile"]);

export function sweepJobOf(source: string): JobRef {
  return { queue: `sweep.${source}`, key: source };
}

/** The page that a run of the job is to take. */
interface Step {
  lease: Lease;
  run: SweepRun;
  list: SweepList;
  position: ListState;
}

/** Sweeps one source. Each run of its one job takes one page, so a sweep is resumable and never runs twice at once. */
export class SweepJob implements Queue {
  readonly name: string;
  readonly concurrency = 1;

  constructor(
    private readonly deps: Dependencies,
    private readonly source: string,
    private readonly lists: readonly SweepList[],
    private readonly schedule: Schedule,
    private readonly clock: Source["clock"],
    private readonly onProviderTime: (providerNow: number) => Promise<void>,
  ) {
    this.name = sweepJobOf(source).queue;
  }

  async run(lease: Lease): Promise<RunOutcome> {
    const { database } = this.deps;
    const step = await database.transact((tx) => this.resumeOrBegin(tx, lease));
    if (!step) return "succeeded";
    const { position, run } = step;
    const { to, unconfirmed, billing } = run;
    const asked = { at: database.host.now(), monotonic: database.host.monotonic() };
    const window = { from: Math.min(position.from, to ?? asked.at), to, unconfirmed, billing };
    let page: SweepPage;
    try {
      page = await step.list.page(window, run.cursor);
    } catch (thrown) {
      await database.transact((tx) => this.fail(tx, step, this.deps.explain(thrown)));
      return "failed";
    }
    const providerNow = this.clock?.now() ?? null;
    if (providerNow !== null) await this.onProviderTime(providerNow);
    const reach = run.cursor === null ? this.listedUntil(run, asked) : run.reach;
    const taken = { ...step, run: { ...run, reach } };
    await database.transact((tx) => this.takePage(tx, taken, page), { lockWait: "yielding" });
    return "succeeded";
  }

  clockWentBack(backByMs: number): Promise<void> {
    return this.deps.database.transact((tx) => this.plan(tx, backByMs));
  }

  /** Has the job run when the next sweep is due: at once, if a stored time shows that the clock was wrong. */
  async plan(tx: Tx, backByMs = 0): Promise<void> {
    const stored = await lockSweep(tx, this.source);
    let row = correctedRow(stored, this.schedule, tx.now, backByMs) ?? stored;
    // Only the provider can tell whether the clock was fast at installation, or is slow now.
    if (this.schedule.installedAt > tx.now + CLOCK_TOLERANCE) row = { ...row, requested: 1 };
    if (row !== stored) await saveSweep(tx, row);
    const at = row.requested ? tx.now : nextSweepAt(row.state, this.schedule);
    enqueueJob(tx, sweepJobOf(this.source), at);
  }

  /** A list holds nothing later than the provider's own time when it was asked for, however fast our clock is. */
  private listedUntil({ to }: SweepRun, asked: { at: number; monotonic: number }): ListedUntil {
    const ours = Math.min(to ?? asked.at, asked.at);
    const providerNow = this.clock?.now() ?? null;
    if (providerNow === null) return { to: ours, proven: false };
    const theirs = Math.floor(providerNow - (this.deps.database.host.monotonic() - asked.monotonic));
    return { to: Math.min(ours, theirs), proven: true };
  }

  private async resumeOrBegin(tx: Tx, lease: Lease): Promise<Step | null> {
    const stored = await lockSweep(tx, this.source);
    let row = correctedRow(stored, this.schedule, tx.now) ?? stored;
    if (!row.state.run && (row.requested || tx.now >= nextSweepAt(row.state, this.schedule))) {
      const billing = await usesBilling(tx, this.source);
      const state = beginRun(row, this.lists, billing, this.schedule, tx.now, this.clock?.now() ?? null);
      row = { ...row, state, requested: 0, since: null };
      await saveSweep(tx, row);
    }
    const { run, lists } = row.state;
    const list = this.lists.find(({ name }) => name === run?.lists[0]);
    const position = list && lists[list.name];
    if (run && list && position) return { lease, run, list, position };
    await this.advance(tx, lease, row, run && { ...run, lists: run.lists.slice(1), cursor: null });
    return null;
  }

  private async takePage(tx: Tx, { lease, run, list, position }: Step, page: SweepPage): Promise<void> {
    const row = await lockSweep(tx, this.source);
    // A correction of the clock discarded the run while this page was being fetched.
    if (!row.state.run) return this.advance(tx, lease, row, undefined);
    const receivingSince = Math.max(this.schedule.installedAt, row.state.restoredAt ?? 0);
    const times = { receivingSince, overdue: overdueWindow(row.state, this.schedule, tx.now) };
    const tally = await comparePage(tx, this.deps, this.source, times, page.sightings);
    if (page.next === null) row.state.lists[list.name] = listedState(list, position, run, this.schedule, page);
    await this.advance(tx, lease, row, {
      ...run,
      lists: page.next === null ? run.lists.slice(1) : run.lists,
      cursor: page.next,
      seen: run.seen + page.sightings.length,
      marked: run.marked + tally.enqueued,
      missed: run.missed + tally.missed,
    });
  }

  /** Retries the page. A list that keeps failing is left, with its checkpoint unmoved, for a later sweep. */
  private async fail(tx: Tx, { lease, run, list, position }: Step, error: string): Promise<void> {
    log.warn("Cannot list {list} of {source}: {error}", { list: list.name, source: this.source, error });
    if (lease.attempts < ATTEMPTS_BEFORE_CASE && position.error === undefined) {
      await finishJobs(tx, [{ lease, next: { kind: "retry", error } }]);
      return;
    }
    const row = await lockSweep(tx, this.source);
    if (!row.state.run) return this.advance(tx, lease, row, undefined);
    row.state.lists[list.name] = { ...position, triedAt: run.startedAt, error };
    await this.advance(tx, lease, row, { ...run, lists: run.lists.slice(1), cursor: null });
    await reportUnreachable(tx, this.deps.outbox, this.source, "sweep", error);
  }

  /** Stores how far the run has come, and says when the job is to run next. */
  private async advance(tx: Tx, lease: Lease, row: SweepRow, run: SweepRun | undefined): Promise<void> {
    const { outbox, worker } = this.deps;
    let state: SweepState = { ...row.state, run };
    if (run?.lists.length === 0) {
      const finished = { ...state, run: undefined, last: { ...run, finishedAt: tx.now } };
      state = await this.checkMissedWebhooks(tx, finished, run);
      if (listError(state) === undefined) await reportReachable(tx, outbox, this.source, "sweep");
    }
    await saveSweep(tx, { ...row, state });
    if (state.run || row.requested) worker.enqueue(tx, lease);
    await finishJobs(tx, [{ lease, next: { kind: "again", at: nextSweepAt(state, this.schedule) } }]);
  }

  private async checkMissedWebhooks(tx: Tx, state: SweepState, { missed }: SweepRun): Promise<SweepState> {
    const { source } = this;
    const events = tx.db.selectFrom("tillbook_events").select("seq").orderBy("seq", "desc").limit(1);
    if (missed > 0) {
      await raiseCase(tx, this.deps.outbox, {
        subject: source,
        details: { kind: "missed_webhooks", source, count: missed },
      });
      return { ...state, missingAfter: (await events.executeTakeFirst())?.seq ?? 0, missingAt: tx.now };
    }
    // A quiet spell proves nothing: the case closes only once a webhook has come again.
    const { missingAfter, missingAt = 0, ...recovered } = state;
    if (missingAfter === undefined) return state;
    const signed = await events.where("seq", ">", missingAfter).where("source", "=", source).executeTakeFirst();
    if (!signed && (await lastConfirmedAt(tx, source)) <= missingAt) return state;
    await closeCases(tx, [{ kind: "missed_webhooks", subject: source }]);
    return recovered;
  }
}

/** When the source's last accepted delivery came, if that is an unsigned one that the provider has confirmed. */
async function lastConfirmedAt({ db }: Tx, source: string): Promise<number> {
  const line = await db
    .selectFrom("tillbook_journal")
    .select(["at", "order_seq"])
    .where("source", "=", source)
    .where("rejected", "=", 0)
    .orderBy("seq", "desc")
    .limit(1)
    .executeTakeFirst();
  return line && line.order_seq !== null ? line.at : 0;
}
