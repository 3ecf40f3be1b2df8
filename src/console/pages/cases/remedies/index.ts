import type { CaseKind } from "../../../../cases/details.js";
import { retryReceipt } from "./closing-receipts.js";
import { acknowledge, answerDispute, readJournal, replay, retry, sweep } from "./connections.js";
import { accept, cancel, create, move, record, reprice, sync } from "./corrections.js";
import { captureAgain } from "./holds.js";
import { abandon, refundAgain, refundAll, refundExcess, refundPayment, refundUndisputed } from "./refunds.js";
import type { Remedy } from "./remedy.js";
import { resolve } from "./resolve.js";

/** Each kind's remedies, the likeliest first. */
export const REMEDIES: Record<CaseKind, readonly [Remedy, ...Remedy[]]> = {
  underpaid: [accept, record, reprice, refundAll, move, sync],
  overpaid: [refundExcess, move],
  currency_mismatch: [refundAll, move],
  paid_after_cancel: [refundAll, move],
  unmatched_payment: [move, create],
  invoice_unpaid: [record, accept, create, cancel],
  wrong_mode: [readJournal],
  bad_signature: [readJournal, sweep],
  refund_unknown: [sync, abandon],
  refund_failed: [refundAgain, answerDispute],
  refund_returned: [sync],
  receipt_failed: [retryReceipt, sync],
  provider_mismatch: [sync, accept, move],
  fraud_review: [sync, accept, refundPayment],
  fraud_warning: [refundPayment],
  capture_failed: [captureAgain, record, cancel],
  dispute: [answerDispute, refundUndisputed, sync],
  effect_failed: [retry, acknowledge],
  event_failed: [replay, sync, sweep, readJournal],
  missed_webhooks: [sweep, readJournal],
  source_unreachable: [sweep],
};

/** Those that can settle many cases of the kind at once. */
export function remediesTogether(kind: CaseKind): Remedy[] {
  return [...REMEDIES[kind].filter(({ together }) => together), resolve];
}
