import { type Finding, failed, finding, type Report, reportOf } from "../findings.js";

const MAX_FINDINGS = 100;

const RESTORE = "Compare it with a backup and with the provider. If nobody edited the database, report a bug.";

/** Every check, with what to do when it fails. */
const ADVICE = {
  append_only: "Put the trigger back as the first migration makes it, and find out who removed it.",
  value: RESTORE,
  unknown: RESTORE,
  orphan: RESTORE,
  ledger: RESTORE,
  turnover: `Balances and the statement's totals are wrong; its rows do not depend on this. ${RESTORE}`,
  order_state: RESTORE,
  order_paid: `See whether the order has been fulfilled, and how often. ${RESTORE}`,
  points: RESTORE,
  billing: RESTORE,
  correction: `No provider can vouch for it. ${RESTORE}`,
  refund_balance: `Refund nothing more of this payment for now. ${RESTORE}`,
  refund_request: RESTORE,
  hold: RESTORE,
  closing_receipt: `Send no other closing receipt for this order for now. ${RESTORE}`,
  job: `Nothing will move it on. ${RESTORE}`,
  effect_case: "Retry or acknowledge the effect.",
  event: `Run \`tillbook reconcile --since\` with a time before it. ${RESTORE}`,
} as const;

/** A row that breaks an invariant. */
export interface Violation {
  check: keyof typeof ADVICE;
  /** Starts by naming the row. */
  summary: string;
}

/** Keeps the first violations and only counts the rest, so that a badly damaged database cannot use up the memory. */
export class ViolationLog {
  private readonly kept: Finding[] = [];
  private omitted = 0;

  add(violations: Iterable<Violation>): void {
    for (const { check, summary } of violations) {
      if (this.kept.length < MAX_FINDINGS) this.kept.push(finding(check, failed(summary, ADVICE[check])));
      else this.omitted += 1;
    }
  }

  report(): Report {
    const more = failed(`Findings not shown: ${this.omitted}.`, "Mend those above, and audit again.");
    return reportOf(this.omitted > 0 ? [...this.kept, finding("more", more)] : this.kept);
  }
}
