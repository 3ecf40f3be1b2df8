import { type Clock, HOUR, START } from "./clock.js";
import type { Counts, CoveragePoint } from "./coverage-points.js";

/** What a history can break: one of the sixteen invariants, progress, an erasure, or the product's own audit. */
export type Rule = Invariant | "progress" | "erasure" | "audit" | "exception";
type Invariant = 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10 | 11 | 12 | 13 | 14 | 15 | 16;

export interface Violation {
  rule: Rule;
  detail: string;
}

/** The record of one seed: its trace, its counts, and the first thing that went wrong. */
export class History {
  readonly counts: Counts = {};
  violation: Violation | undefined;
  private readonly lines: { at: number; who: string; text: string }[] = [];

  constructor(private readonly clock: Clock) {}

  note(who: string, text: string): void {
    if (!this.violation) this.lines.push({ at: this.clock.now, who, text });
  }

  count(point: CoveragePoint): void {
    this.counts[point] = (this.counts[point] ?? 0) + 1;
  }

  record(who: string, point: CoveragePoint, detail = ""): void {
    this.count(point);
    this.note(who, detail ? `${point}: ${detail}` : point);
  }

  /** Not thrown, because the product would catch it. */
  fail(rule: Rule, detail: string): void {
    this.note("CHECKER", detail);
    this.violation ??= { rule, detail };
  }

  trace(): string {
    return this.lines.map(({ at, who, text }) => `${elapsed(at - START)}  ${who.padEnd(8)} ${text}`).join("\n");
  }
}

function elapsed(ms: number): string {
  return String(Math.floor(ms / HOUR)).padStart(2, "0") + new Date(ms).toISOString().slice(13, 23);
}
