import { getLogger } from "@logtape/logtape";
import { closeCases, raiseCase } from "../cases/cases.js";
import { ATTEMPTS_BEFORE_CASE, type JobRef, type Lease, settleJobs } from "../outbox/jobs.js";
import type { Queue, RunOutcome } from "../outbox/worker.js";
import type { SweepList, SweepPage } from "../providers/abilities.js";
import type { Tx } from "../store/tx.js";
import { comparePage } from "./compare.js";
import type { Parts } from "./parts.js";
import { reportReachable, reportUnreachable } from "./reachability.js";
import {
  beginRun,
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

export function sweepOf(source: string): JobRef {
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
export class Sweeper implements Queue {
  readonly name: string;
  readonly concurrency = 1;

  constructor(
    private readonly parts: Parts,
    private readonly source: string,
    private readonly lists: readonly SweepList[],
    private readonly schedule: Schedule,
  ) {
    this.name = sweepOf(source).queue;
  }

  async run(lease: Lease): Promise<RunOutcome> {
    const { database } = this.parts;
    const step = await database.transact((tx) => this.resumeOrBegin(tx, lease));
    if (!step) return "succeeded";
    let page: SweepPage;
    try {
      page = await step.list.page({ from: step.position.from, to: step.run.to }, step.run.cursor);
    } catch (thrown) {
      await database.transact((tx) => this.fail(tx, step, this.parts.explain(thrown)));
      return "failed";
    }
    await database.transact((tx) => this.takePage(tx, step, page));
    return "succeeded";
  }

  private async resumeOrBegin(tx: Tx, lease: Lease): Promise<Step | null> {
    let row = await lockSweep(tx, this.source);
    if (!row.state.run && (row.requested || tx.now >= nextSweepAt(row.state, this.schedule))) {
      row = { ...row, state: beginRun(row, this.lists, this.schedule, tx.now), requested: 0, since: null };
      await saveSweep(tx, row);
    }
    const { run, lists } = row.state;
    const list = this.lists.find(({ name }) => name === run?.lists[0]);
    const position = list && lists[list.name];
    if (run && list && position) return { lease, run, list, position };
    await this.advance(tx, lease, row, run && { ...run, lists: run.lists.slice(1), cursor: null });
    return null;
  }

  private async takePage(tx: Tx, { lease, run, list }: Step, page: SweepPage): Promise<void> {
    const row = await lockSweep(tx, this.source);
    const times = { installedAt: this.schedule.installedAt, overdue: overdueWindow(row.state, this.schedule, tx.now) };
    const tally = await comparePage(tx, this.parts, this.source, times, page.sightings);
    if (page.next === null) row.state.lists[list.name] = listedState(list, run, this.schedule);
    await this.advance(tx, lease, row, {
      ...run,
      lists: page.next === null ? run.lists.slice(1) : run.lists,
      cursor: page.next,
      seen: run.seen + page.sightings.length,
      marked: run.marked + tally.marked,
      missed: run.missed + tally.missed,
    });
  }

  /** Retries the page. A list that keeps failing is left, with its checkpoint unmoved, for a later sweep. */
  private async fail(tx: Tx, { lease, run, list, position }: Step, error: string): Promise<void> {
    log.warn("Cannot list {list} of {source}: {error}", { list: list.name, source: this.source, error });
    if (lease.attempts < ATTEMPTS_BEFORE_CASE && position.error === undefined) {
      await settleJobs(tx, [{ lease, next: { kind: "retry", error } }]);
      return;
    }
    const row = await lockSweep(tx, this.source);
    row.state.lists[list.name] = { ...position, triedAt: run.startedAt, error };
    await this.advance(tx, lease, row, { ...run, lists: run.lists.slice(1), cursor: null });
    await reportUnreachable(tx, this.parts.outbox, this.source, "sweep", error);
  }

  /** Stores how far the run has come, and says when the job is to run next. */
  private async advance(tx: Tx, lease: Lease, row: SweepRow, run: SweepRun | undefined): Promise<void> {
    const { outbox } = this.parts;
    let state: SweepState = { ...row.state, run };
    if (run?.lists.length === 0) {
      state = await this.judgeWebhooks(tx, { ...state, run: undefined, last: { ...run, finishedAt: tx.now } }, run);
      if (listError(state) === undefined) await reportReachable(tx, outbox, this.source, "sweep");
    }
    await saveSweep(tx, { ...row, state });
    if (state.run || row.requested) outbox.worker.mark(tx, lease);
    await settleJobs(tx, [{ lease, next: { kind: "again", at: nextSweepAt(state, this.schedule) } }]);
  }

  private async judgeWebhooks(tx: Tx, state: SweepState, { missed }: SweepRun): Promise<SweepState> {
    const { source } = this;
    const events = tx.db.selectFrom("tillbook_events").select("seq").orderBy("seq", "desc").limit(1);
    if (missed > 0) {
      await raiseCase(tx, this.parts.outbox, {
        subject: source,
        trouble: { kind: "missed_webhooks", source, count: missed },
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
