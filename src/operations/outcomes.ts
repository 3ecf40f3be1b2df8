import type { Explain } from "../base/errors.js";
import type { Declined } from "../providers/capabilities.js";
import type { ReadOutcome } from "../reconcile/apply-reads.js";

/** A call without an answer: it may have been carried out (`unknown`), or certainly was not (`unsent`). */
export type Unanswered = { kind: "unknown"; error: string } | { kind: "unsent"; error: string };

/**
 * What the result of one call proves about its whole operation. That a later try was refused or turned away says
 * nothing about the first, so the outcome stays unknown.
 * @param sends how many calls have been cleared, this one included
 */
export function weighAnswer<Made extends { kind: "made" }>(
  answer: Made | Declined | Unanswered,
  sends: number,
  explain: Explain,
): Made | Declined | Unanswered {
  if (answer.kind === "made" || sends <= 1) return answer;
  return { kind: "unknown", error: answer.kind === "declined" ? explain(answer.message) : answer.error };
}

type BookedRead = Extract<ReadOutcome, { kind: "booked" | "mismatch" }>;

/** Whether the books have taken in the read, or a person has accepted how they differ from it. */
export function isBooked(read: ReadOutcome | undefined): read is BookedRead {
  return read?.kind === "booked" || (read?.kind === "mismatch" && read.caseResolved === true);
}

export function whyUnread(read: ReadOutcome | undefined): string {
  return `the payment could not be read: ${read?.kind === "failed" ? read.error : read?.kind}`;
}
