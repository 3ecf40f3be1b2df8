import { PROFILES, type ProviderName } from "../providers/index.js";
import { HAPPENINGS, type Happening } from "../world/happenings.js";
import type { Violation } from "../world/history.js";
import type { Outcome } from "./protocol.js";

function countOf(outcomes: Outcome[], happening: Happening): number {
  return outcomes.reduce((sum, { counts }) => sum + (counts[happening] ?? 0), 0);
}

/** A column for each provider. */
export function describeCounts(played: ReadonlyMap<ProviderName, Outcome[]>): string {
  const row = (cell: (provider: ProviderName, outcomes: Outcome[]) => string | number, title: string): string =>
    `${[...played].map(([provider, outcomes]) => String(cell(provider, outcomes)).padStart(14)).join("")}  ${title}`;
  const lines = Object.entries(HAPPENINGS).flatMap(([group, names]) => [
    group,
    ...names.map((name) =>
      row((provider, outcomes) => countOf(outcomes, name) || (PROFILES[provider].lacks.includes(name) ? "-" : 0), name),
    ),
  ]);
  return [row((provider) => provider, "").trimEnd(), ...lines].join("\n");
}

export function neverHappened(provider: ProviderName, outcomes: Outcome[]): Happening[] {
  return Object.values(HAPPENINGS)
    .flat()
    .filter((happening) => countOf(outcomes, happening) === 0 && !PROFILES[provider].lacks.includes(happening));
}

export function describeViolation({ rule, detail }: Violation): string {
  return `${typeof rule === "number" ? `invariant ${rule}` : rule}: ${detail}`;
}
