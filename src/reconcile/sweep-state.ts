import { DAY, HOUR, MINUTE, SECOND } from "../base/time.js";
import type { SweepList, SweepPage, SweepWindow } from "../providers/capabilities.js";
import { prepared } from "../store/prepared-query.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";

/** Covers a difference between the two clocks. */
const OVERLAP = 10 * MINUTE;
/** A scheduled sweep leaves the newest events to their webhooks, which are probably on their way. */
const GRACE = 2 * MINUTE;
/** One scheduled sweep in this many goes through every list. */
const THOROUGH_EVERY = 8;

/** A stored time this far ahead was written by a clock that was wrong. Less is covered by the overlap. */
export const CLOCK_TOLERANCE = MINUTE;
/** Nothing tells for how long a clock was fast, so a checkpoint that it may have dated goes back this far. */
const REWIND = 7 * DAY;

/** Between two early sweeps. It doubles while they follow one another, since anybody can cause them. */
const EARLY_GAP = { least: 15 * SECOND, most: 2 * MINUTE } as const;
/** One request for early sweeps stands for all that a process would make in this time. */
export const EARLY_SPAN = 5 * SECOND;

/** A sweep under way: all that it needs to resume. */
export interface SweepRun extends SweepWindow {
  startedAt: number;
  /** The lists that are left, by name. `cursor` is the first one's. */
  lists: string[];
  cursor: string | null;
  /** How far the first list is sure to reach, from its first page on. */
  reach?: ListedUntil;
  seen: number;
  /** How many re-reads it has enqueued. */
  marked: number;
  missed: number;
}

export interface ListedUntil {
  to: number;
  /** The provider's clock has shown that `to` had come. */
  proven: boolean;
}

/** Each list has its own checkpoint, so that one that keeps failing holds up no other. */
export interface ListState {
  /** Where its next listing begins. */
  from: number;
  /** As in `ListedUntil`. */
  proven?: boolean;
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
  /** How many sweeps in a row have come early. */
  earlyRuns?: number;
  /** When the books were last restored. They have forgotten webhooks before that, which is not to have missed them. */
  restoredAt?: number;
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

const stateOf = prepared((db, source: string) =>
  db.selectFrom("tillbook_sweeps").select("state").where("source", "=", source),
);

export async function readCheckpoints(tx: Tx, source: string): Promise<Record<string, number>> {
  const [row] = await stateOf(tx, source);
  const lists = row ? (JSON.parse(row.state) as SweepState).lists : {};
  return Object.fromEntries(Object.entries(lists).map(([name, { from }]) => [name, from]));
}

export async function saveSweep(tx: Tx, { source, state, requested, since }: SweepRow): Promise<void> {
  await tx.db
    .updateTable("tillbook_sweeps")
    .set({ state: JSON.stringify(state), requested, since })
    .where("source", "=", source)
    .execute();
}

export function nextSweepAt(state: SweepState, schedule: Schedule): number {
  const { last, crowdedUntil = 0, earlyRuns = 0 } = state;
  const scheduled = scheduledAt(state, schedule);
  if (!isEarly(state)) return scheduled;
  const gap = Math.min(EARLY_GAP.most, EARLY_GAP.least * 2 ** Math.max(0, earlyRuns - 1));
  return Math.min(scheduled, Math.max((last?.finishedAt ?? 0) + gap, crowdedUntil - EARLY_SPAN));
}

function scheduledAt(state: SweepState, { installedAt, every }: Schedule): number {
  return (state.last?.finishedAt ?? installedAt) + (listError(state) === undefined ? every : Math.min(every, HOUR));
}

function isEarly({ last, crowdedUntil = 0 }: SweepState): boolean {
  return crowdedUntil > (last?.startedAt ?? 0);
}

function graceOf({ every }: Schedule): number {
  return Math.min(GRACE, every / 2);
}

/** When a payment must have been made for its webhook to be overdue by now, and not to have been turned away. */
export function overdueWindow(
  { crowdedUntil = 0, restoredAt = 0 }: SweepState,
  schedule: Schedule,
  now: number,
): { from: number; to: number } {
  return { from: Math.max(schedule.installedAt, restoredAt, crowdedUntil + GRACE), to: now - graceOf(schedule) };
}

export function listError(state: SweepState): string | undefined {
  return Object.values(state.lists).find(({ error }) => error !== undefined)?.error;
}

/** @param providerNow where our clock is behind the provider's, the sweep still reaches the provider's present */
export function beginRun(
  row: SweepRow,
  lists: readonly SweepList[],
  billing: boolean,
  schedule: Schedule,
  now: number,
  providerNow: number | null,
): SweepState {
  const { installedAt, every } = schedule;
  const { last, earlyRuns: before = 0 } = row.state;
  const states: SweepState["lists"] = {};
  const due: string[] = [];
  // A list that an upgrade has added starts where the others stand. The shop has dealt with what came before by itself.
  const checkpoints = Object.values(row.state.lists).map(({ from }) => from);
  const start = checkpoints.length > 0 ? Math.min(...checkpoints) : installedAt;
  for (const { name, always } of lists) {
    const state = row.state.lists[name] ?? { from: start, proven: true, triedAt: installedAt };
    // `since` can only reach further back: a later one must not leave a gap behind the checkpoint.
    states[name] = { ...state, from: Math.min(state.from, row.since ?? state.from) };
    const isAlways = always === "with_billing" ? billing : always;
    if (isAlways || row.requested || state.error !== undefined || now - state.triedAt >= THOROUGH_EVERY * every)
      due.push(name);
  }
  const from = Math.min(now, ...due.map((name) => states[name]?.from ?? now));
  const to = row.requested || isEarly(row.state) ? null : Math.max(now, providerNow ?? now) - graceOf(schedule);
  const unconfirmed = !row.requested && now < scheduledAt(row.state, schedule);
  const inARow = now - (last?.finishedAt ?? 0) < 2 * EARLY_GAP.most ? before : 0;
  const run = { startedAt: now, from, to, lists: due, cursor: null, unconfirmed, seen: 0, marked: 0, missed: 0 };
  return { ...row.state, lists: states, run: { ...run, billing }, earlyRuns: unconfirmed ? inARow + 1 : 0 };
}

/** The state of a list that a run has read to its end. Its checkpoint never passes what the list has reached. */
export function listedState(
  list: SweepList,
  { from }: ListState,
  run: SweepRun,
  schedule: Schedule,
  { wholeUntil = Infinity }: SweepPage,
): ListState {
  const { to, proven } = run.reach ?? { to: run.to ?? run.startedAt, proven: false };
  const usual = Math.max(to - OVERLAP - (list.lag ?? 0), schedule.installedAt);
  const checkpoint = Math.min(usual, Math.max(from, wholeUntil - OVERLAP));
  // A clock that is far behind must not make the next sweep list all that again.
  return { from: proven ? Math.max(from, checkpoint) : checkpoint, proven, triedAt: run.startedAt };
}

/**
 * The row with none of its times in the future, and with a sweep asked for; undefined if it needs no change.
 * @param backByMs how far the clock was seen to go back. It reveals a fast clock even once the stored times have passed
 */
export function correctedRow(
  row: SweepRow,
  { installedAt }: Schedule,
  now: number,
  backByMs = 0,
): SweepRow | undefined {
  const { lists, run, last, crowdedUntil, missingAt, restoredAt } = row.state;
  const latest = Math.max(run?.startedAt ?? 0, last?.startedAt ?? 0, last?.finishedAt ?? 0, crowdedUntil ?? 0);
  const unproven = Object.values(lists).some(({ proven }) => !proven);
  if (latest <= now + CLOCK_TOLERANCE && !(unproven && backByMs > CLOCK_TOLERANCE)) return undefined;
  const past = (time: number): number => Math.min(time, now);
  const corrected = Object.entries(lists).map(([name, list]): [string, ListState] => {
    const rewound = Math.min(list.from, Math.max(installedAt, past(list.from) - REWIND));
    return [name, { ...list, from: list.proven ? list.from : rewound, triedAt: past(list.triedAt) }];
  });
  const state: SweepState = {
    ...row.state,
    lists: Object.fromEntries(corrected),
    run: undefined,
    last: last && { ...last, startedAt: past(last.startedAt), finishedAt: past(last.finishedAt) },
    crowdedUntil: crowdedUntil && past(crowdedUntil),
    missingAt: missingAt && past(missingAt),
    restoredAt: restoredAt && past(restoredAt),
  };
  return { ...row, state, requested: 1 };
}
