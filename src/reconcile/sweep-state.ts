import { HOUR, MINUTE, SECOND } from "../base/time.js";
import type { SweepList } from "../providers/abilities.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";

/** Covers a difference between the two clocks. */
const OVERLAP = 10 * MINUTE;
/** A scheduled sweep leaves the newest events to their webhooks, which are probably on their way. */
const GRACE = 2 * MINUTE;
/** One scheduled sweep in this many goes through every list. */
const THOROUGH_EVERY = 8;

/** Between two early sweeps. */
const EARLY_GAP = 15 * SECOND;
/** One request for early sweeps stands for all that a process would make in this time. */
export const EARLY_SPAN = 5 * SECOND;

/** A sweep under way: all that it needs to resume. */
export interface SweepRun {
  startedAt: number;
  from: number;
  to: number | null;
  /** The lists that are left, by name. `cursor` is the first one's. */
  lists: string[];
  cursor: string | null;
  seen: number;
  marked: number;
  missed: number;
}

/** Each list has its own checkpoint, so that one that keeps failing holds up no other. */
export interface ListState {
  /** Where its next listing begins. */
  from: number;
  triedAt: number;
  /** Why it was last given up. */
  error?: string;
}

export interface SweepState {
  lists: Record<string, ListState>;
  run?: SweepRun;
  last?: SweepRun & { finishedAt: number };
  /** The newest event's row when webhooks were last found missing. One after it shows that they are back. */
  missingAfter?: number;
  /** When that was, for a source that stores no events. */
  missingAt?: number;
  /** Webhooks may be turned away or held up until this time, so sweeps come early until one has begun after it. */
  crowdedUntil?: number;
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
  const { last, crowdedUntil = 0 } = state;
  const scheduled =
    (last?.finishedAt ?? installedAt) + (listError(state) === undefined ? every : Math.min(every, HOUR));
  if (!isEarly(state)) return scheduled;
  return Math.min(scheduled, Math.max((last?.finishedAt ?? 0) + EARLY_GAP, crowdedUntil - EARLY_SPAN));
}

function isEarly({ last, crowdedUntil = 0 }: SweepState): boolean {
  return crowdedUntil > (last?.startedAt ?? 0);
}

function graceOf({ every }: Schedule): number {
  return Math.min(GRACE, every / 2);
}

/** When a payment must have been made for its webhook to be overdue by now, with no crowd to excuse that. */
export function overdueWindow(
  { crowdedUntil = 0 }: SweepState,
  schedule: Schedule,
  now: number,
): { from: number; to: number } {
  return { from: Math.max(schedule.installedAt, crowdedUntil + GRACE), to: now - graceOf(schedule) };
}

export function listError(state: SweepState): string | undefined {
  return Object.values(state.lists).find(({ error }) => error !== undefined)?.error;
}

export function beginRun(row: SweepRow, lists: readonly SweepList[], schedule: Schedule, now: number): SweepState {
  const { installedAt, every } = schedule;
  const states: SweepState["lists"] = {};
  const due: string[] = [];
  for (const { name, always } of lists) {
    const state = row.state.lists[name] ?? { from: installedAt, triedAt: installedAt };
    // `since` can only reach further back: a later one must not leave a gap behind the checkpoint.
    states[name] = { ...state, from: Math.min(state.from, row.since ?? now) };
    if (always || row.requested || state.error !== undefined || now - state.triedAt >= THOROUGH_EVERY * every)
      due.push(name);
  }
  const from = Math.min(now, ...due.map((name) => states[name]?.from ?? now));
  const to = row.requested || isEarly(row.state) ? null : now - graceOf(schedule);
  const run = { startedAt: now, from, to, lists: due, cursor: null, seen: 0, marked: 0, missed: 0 };
  return { ...row.state, lists: states, run };
}

/** The state of a list that a run has read to its end. */
export function listedState(list: SweepList, run: SweepRun, { installedAt }: Schedule): ListState {
  const checkpoint = run.to ?? run.startedAt;
  return { from: Math.max(checkpoint - OVERLAP - (list.lag ?? 0), installedAt), triedAt: run.startedAt };
}
