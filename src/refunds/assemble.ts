import type { Dependencies } from "../books/feature-dependencies.js";
import { MANUAL } from "../books/model/book.js";
import { owedBySource } from "../cases/stalled-queues.js";
import type { Rereads } from "../reconcile/reread-job.js";
import { ApprovalChecks } from "./approval-checks.js";
import { refundQueue } from "./job-and-request-rows.js";
import { type PauseInput, type PauseResult, PauseService } from "./pause-service.js";
import type { PauseStatus } from "./pause-state.js";
import { RefundPreviews } from "./previews-and-lookups.js";
import { manualSource, type RefundSource } from "./refund-sources.js";
import { RefundSender } from "./sender.js";
import { RefundService } from "./service.js";

export interface RefundMethods {
  readonly refunds: Pick<RefundService, "create" | "get" | "list" | "approve" | "cancel" | "abandon"> &
    Pick<
      RefundPreviews,
      "payments" | "returning" | "returningLine" | "items" | "preview" | "withKey" | "abandonableAt" | "approvals"
    > &
    Pick<ApprovalChecks, "mayApprove" | "approvers">;
  /** Stops the sending of refunds on every node. Requests are still accepted, and stay `queued`. */
  pause(input?: PauseInput, by?: string): Promise<PauseResult>;
  resume(input?: PauseInput, by?: string): Promise<PauseResult>;
  /** Whether refunds are paused, and why. It reads one row. */
  pauseStatus(): Promise<PauseStatus>;
}

export const OWED_REFUNDS = owedBySource(refundQueue, "refunds");

export function assembleRefunds(
  deps: Dependencies,
  rereadsOf: ReadonlyMap<string, Rereads>,
  settings: { refundExpiry: number; apiKey: string | undefined },
): RefundMethods {
  const { database, worker, books, names, track } = deps;
  const sources = new Map<string, RefundSource>();
  for (const [name, { refunds: refunder, receipts, closingReceipts }] of deps.sources) {
    const rereads = rereadsOf.get(name);
    if (!refunder || !rereads) continue;
    sources.set(name, { refunder, receipts, closingReceipts, rereads });
  }
  if (!sources.has(MANUAL))
    sources.set(
      MANUAL,
      manualSource(() => database.host.now()),
    );
  for (const [name, { refunder, rereads }] of sources)
    worker.add(new RefundSender(deps, name, refunder, rereads, sources, settings.apiKey));
  const refunds = new RefundService(deps, sources, settings.refundExpiry);
  const previews = new RefundPreviews(database, sources, books.rules.deriveId);
  const checks = new ApprovalChecks(database, settings.apiKey);
  const pausing = new PauseService(deps);
  return {
    refunds: {
      create: track((input, ...rest) => refunds.create(names.within(input), ...rest)),
      get: (id) => refunds.get(id),
      list: (query) => refunds.list(query),
      approve: track(refunds.approve.bind(refunds)),
      cancel: track(refunds.cancel.bind(refunds)),
      abandon: track(refunds.abandon.bind(refunds)),
      payments: (orderId) => previews.payments(orderId),
      returning: (...args) => previews.returning(...args),
      returningLine: (...args) => previews.returningLine(...args),
      items: (refund) => previews.items(refund),
      preview: (input, by) => previews.preview(names.within(input), by),
      withKey: (key) => previews.withKey(key),
      abandonableAt: (refund) => previews.abandonableAt(refund),
      approvals: (query) => previews.approvals(query),
      mayApprove: (id, by) => checks.mayApprove(id, by),
      approvers: (id) => checks.approvers(id),
    },
    pause: track(pausing.pause.bind(pausing)),
    resume: track(pausing.resume.bind(pausing)),
    pauseStatus: () => pausing.status(),
  };
}
