import { MINUTE } from "../base/time.js";
import type { SweepWindow } from "../providers/abilities.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";

/** Covers a difference between the two clocks, and a list that lags. */
const OVERLAP = 10 * MINUTE;
/** A scheduled sweep leaves the newest events to their webhooks, which are probably on their way. */
const GRACE = 2 * MINUTE;
/** One scheduled sweep in this many goes through every list. */
const THOROUGH_EVERY = 8;

/** A sweep under way: all that it needs to resume. */
export interface SweepRun {
  startedAt: number;
  to: number | null;
  /** Where the lists that every sweep reads begin. */
  from: number;
  /** Where the other lists begin; null when this sweep leaves them out. */
  thoroughFrom: number | null;
  list: number;
  cursor: string | null;
  seen: number;
  marked: number;
  missed: number;
}

export interface SweepState {
  checkpoint: number;
  thoroughCheckpoint: number;
  run?: SweepRun;
  last?: SweepRun & { finishedAt: number };
  /** The newest event's row when webhooks were last found missing. One after it shows that they are back. */
  missingAfter?: number;
}

export interface Schedule {
  installedAt: number;
  every: number;
}

export type SweepRow = Omit<Row<"tillbook_sweeps">, "state"> & { state: SweepState };

export async function lockSweep(tx: Tx, source: string): Promise<SweepRow> {
  const row = await tx.db
    .selectFrom("tillbook_sweeps")
    .selectAll()
    .where("source", "=", source)
    .forUpdate()
    .executeTakeFirstOrThrow();
  return { ...row, state: JSON.parse(row.state) as SweepState };
}

export async function saveSweep(tx: Tx, { source, state, requested, since }: SweepRow): Promise<void> {
  await tx.db
    .updateTable("tillbook_sweeps")
    .set({ state: JSON.stringify(state), requested, since })
    .where("source", "=", source)
    .execute();
}

export function nextSweepAt(state: SweepState, { installedAt, every }: Schedule): number {
  return (state.last?.finishedAt ?? installedAt) + every;
}

export function planRun(
  { state, requested, since }: SweepRow,
  { installedAt, every }: Schedule,
  now: number,
): SweepRun {
  // `since` can only reach further back: a later one must not leave a gap behind the checkpoint.
  const start = (checkpoint: number): number => Math.min(Math.max(checkpoint - OVERLAP, installedAt), since ?? now);
  const thorough = requested || now - state.thoroughCheckpoint >= THOROUGH_EVERY * every;
  return {
    startedAt: now,
    to: requested ? null : now - Math.min(GRACE, every / 2),
    from: start(state.checkpoint),
    thoroughFrom: thorough ? start(state.thoroughCheckpoint) : null,
    list: 0,
    cursor: null,
    seen: 0,
    marked: 0,
    missed: 0,
  };
}

/** The window in which a run reads a list; null when it leaves the list out. */
export function windowOf(run: SweepRun, always: boolean): SweepWindow | null {
  const from = always ? run.from : run.thoroughFrom;
  return from === null ? null : { from, to: run.to };
}

export function finishRun({ run: _, ...state }: SweepState, run: SweepRun, now: number): SweepState {
  const checkpoint = run.to ?? run.startedAt;
  const thoroughCheckpoint = run.thoroughFrom === null ? state.thoroughCheckpoint : checkpoint;
  return { ...state, checkpoint, thoroughCheckpoint, last: { ...run, finishedAt: now } };
}
