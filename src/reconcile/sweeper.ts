import { getLogger } from "@logtape/logtape";
import { closeCases, raiseCase } from "../cases/cases.js";
import { ATTEMPTS_BEFORE_CASE, backoff, type JobRef, type Lease, type Next, settleJobs } from "../outbox/jobs.js";
import type { Queue, RunOutcome } from "../outbox/worker.js";
import type { SweepList, SweepPage } from "../providers/abilities.js";
import type { Tx } from "../store/tx.js";
import { comparePage } from "./compare.js";
import type { Parts } from "./parts.js";
import { reportReachable, reportUnreachable } from "./reachability.js";
import {
  finishRun,
  lockSweep,
  nextSweepAt,
  planRun,
  type Schedule,
  type SweepRun,
  type SweepState,
  saveSweep,
  windowOf,
} from "./sweep-state.js";

const log = getLogger(["tillbook", "reconcile"]);

/** A cursor can expire. A list that keeps failing is begun again, rather than asked for the same page for ever. */
const ATTEMPTS_BEFORE_RESTART = 12;

export function sweepOf(source: string): JobRef {
  return { queue: `sweep.${source}`, key: source };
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
    const run = await database.transact((tx) => this.resumeOrBegin(tx, lease));
    if (!run) return "succeeded";
    const index = this.listFrom(run, run.list);
    const list = this.lists[index];
    const window = list && windowOf(run, list.always);
    let page: SweepPage;
    try {
      page = list && window ? await list.page(window, run.cursor) : { sightings: [], next: null };
    } catch (thrown) {
      await database.transact((tx) => this.fail(tx, lease, this.parts.explain(thrown)));
      return "failed";
    }
    await database.transact((tx) => this.takePage(tx, lease, { ...run, list: index }, page));
    return "succeeded";
  }

  private async resumeOrBegin(tx: Tx, lease: Lease): Promise<SweepRun | null> {
    const row = await lockSweep(tx, this.source);
    if (row.state.run) return row.state.run;
    const dueAt = nextSweepAt(row.state, this.schedule);
    if (!row.requested && tx.now < dueAt) {
      await settleJobs(tx, [{ lease, next: { kind: "again", at: dueAt } }]);
      return null;
    }
    const run = planRun(row, this.schedule, tx.now);
    await saveSweep(tx, { ...row, state: { ...row.state, run }, requested: 0, since: null });
    return run;
  }

  /** The first list, from this one on, that the run reads. Past the end when there is none. */
  private listFrom(run: SweepRun, first: number): number {
    const index = this.lists.findIndex(({ always }, position) => position >= first && windowOf(run, always));
    return index === -1 ? this.lists.length : index;
  }

  private async takePage(tx: Tx, lease: Lease, before: SweepRun, page: SweepPage): Promise<void> {
    const { parts, source, schedule } = this;
    const row = await lockSweep(tx, source);
    const { marked, missed } = await comparePage(tx, parts, source, schedule.installedAt, page.sightings);
    const run = {
      ...before,
      list: page.next === null ? this.listFrom(before, before.list + 1) : before.list,
      cursor: page.next,
      seen: before.seen + page.sightings.length,
      marked: before.marked + marked,
      missed: before.missed + missed,
    };
    const finished = run.list >= this.lists.length;
    const state = finished
      ? await this.judgeWebhooks(tx, finishRun(row.state, run, tx.now), run)
      : { ...row.state, run };
    await saveSweep(tx, { ...row, state });
    if (finished) await reportReachable(tx, parts.outbox, source, "sweep");
    if (!finished || row.requested) parts.outbox.worker.mark(tx, lease);
    await settleJobs(tx, [{ lease, next: { kind: "again", at: nextSweepAt(state, schedule) } }]);
  }

  private async judgeWebhooks(tx: Tx, state: SweepState, { missed }: SweepRun): Promise<SweepState> {
    const { source } = this;
    const events = tx.db.selectFrom("tillbook_events").select("seq").orderBy("seq", "desc").limit(1);
    if (missed > 0) {
      await raiseCase(tx, this.parts.outbox, {
        subject: source,
        trouble: { kind: "missed_webhooks", source, count: missed },
      });
      return { ...state, missingAfter: (await events.executeTakeFirst())?.seq ?? 0 };
    }
    // A quiet spell proves nothing: the case closes only once a webhook has come again.
    const { missingAfter, ...recovered } = state;
    if (missingAfter === undefined) return state;
    if (!(await events.where("seq", ">", missingAfter).where("source", "=", source).executeTakeFirst())) return state;
    await closeCases(tx, [{ kind: "missed_webhooks", subject: source }]);
    return recovered;
  }

  private async fail(tx: Tx, lease: Lease, error: string): Promise<void> {
    log.warn("The sweep of {source} has to wait: {error}", { source: this.source, error });
    if (lease.attempts === ATTEMPTS_BEFORE_RESTART) {
      const row = await lockSweep(tx, this.source);
      const { run } = row.state;
      if (run) await saveSweep(tx, { ...row, state: { ...row.state, run: { ...run, cursor: null } } });
    }
    const next: Next = { kind: "retry", error, at: tx.now + Math.min(backoff(lease.attempts), this.schedule.every) };
    await settleJobs(tx, [{ lease, next }]);
    if (lease.attempts >= ATTEMPTS_BEFORE_CASE)
      await reportUnreachable(tx, this.parts.outbox, this.source, "sweep", error);
  }
}
