import { HAPPENINGS, type Happening } from "../world/happenings.js";
import type { Violation } from "../world/history.js";
import type { Outcome } from "./protocol.js";

function countOf(outcomes: Outcome[], happening: Happening): number {
  return outcomes.reduce((sum, { counts }) => sum + (counts[happening] ?? 0), 0);
}

export function describeCounts(outcomes: Outcome[]): string {
  const lines = Object.entries(HAPPENINGS).flatMap(([group, names]) => [
    group,
    ...names.map((name) => `${String(countOf(outcomes, name)).padStart(10)}  ${name}`),
  ]);
  return lines.join("\n");
}

export function neverHappened(outcomes: Outcome[]): Happening[] {
  return Object.values(HAPPENINGS)
    .flat()
    .filter((happening) => countOf(outcomes, happening) === 0);
}

export function describeViolation({ rule, detail }: Violation): string {
  return `${typeof rule === "number" ? `invariant ${rule}` : rule}: ${detail}`;
}
