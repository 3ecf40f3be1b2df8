import { createApi } from "./api/app.js";
import { completeHost } from "./base/host.js";
import { openTill } from "./open-till.js";
import type { TillbookOptions } from "./options.js";
import type { Till } from "./till-interface.js";

export type { Action, ActionQuery, ActionValues } from "./access/action-log.js";
export type { CreateMemberResult, Member, NewKey, NewUser, RevokeResult } from "./access/members.js";
export { onBehalfOf } from "./access/on-behalf.js";
export type { Role } from "./access/rights.js";
export type { SignIn, SignInQuery } from "./access/sign-ins.js";
export type { UserChange, UserResult } from "./access/users.js";
export { InvalidRequest, type Refusal, SettingsError, StoreUnavailable } from "./base/errors.js";
export type { Host } from "./base/host.js";
export type { Mode } from "./base/input.js";
export type { Page, PageQuery } from "./base/pagination.js";
export type { Subscription } from "./billing/subscription-view.js";
export type { Balance, LedgerEntry, LedgerQuery } from "./books/ledger/service.js";
export type { PastImport } from "./books/order-import/history.js";
export type { ImportReport } from "./books/order-import/plan.js";
export type { ImportedOrder, ImportOptions, ImportResult } from "./books/order-import/service.js";
export type { KeptOrder, UndoOptions, UndoReport, UndoResult } from "./books/order-import/undo.js";
export type { ClosingReceiptView as ClosingReceipt } from "./books/orders/closing-receipt-view.js";
export type { OrderQuery } from "./books/orders/search.js";
export type { CreateOrderResult, NewOrder, OrderChange, OrderResult } from "./books/orders/service.js";
export type { Order } from "./books/orders/view.js";
export type { CorrectionRefusal } from "./books/rules/correction-refusals.js";
export type { Identity, IdentityResult } from "./books-identity/service.js";
export type {
  BulkResolution,
  BulkResolved,
  Case,
  CaseQuery,
  Resolution,
  ResolveResult,
  Wording,
} from "./cases/service.js";
export type { CaseTally } from "./cases/tally.js";
export type { CheckoutInput, CheckoutResult, SyncInput } from "./checkout/service.js";
export type { ClosingReceiptResult, NewClosingReceipt } from "./closing-receipts/service.js";
export type { CorrectedOrder } from "./corrections/assemble.js";
export type {
  Confirmation,
  Consequence,
  Correction,
  ManualPayment,
  Noted,
  PaymentMove,
} from "./corrections/schemas.js";
export type { CorrectionResult, PreviewResult } from "./corrections/service.js";
export type { EffectView as Effect } from "./effects/effect-view.js";
export {
  type Handlers,
  inTransaction,
  type PlainHandler,
  type Transaction,
  type TransactionalHandler,
} from "./effects/handlers.js";
export type { EffectQuery, EffectResult, MissedInput, MissedResult } from "./effects/service.js";
export type { Erasure, ErasureInput, ErasureResult } from "./erasure/service.js";
export type { CaptureInput, HoldResult, ReleaseInput } from "./holds/service.js";
export type { EventQuery, ReplayResult, StoredEvent, WholeEvent } from "./inbox/events/service.js";
export type { Incoming, Via } from "./inbox/http/request.js";
export type { Answer } from "./inbox/http/response.js";
export type { JournalLine, JournalQuery } from "./inbox/journal/read.js";
export type { Verdict } from "./inbox/verdict.js";
export type { Money } from "./money/money.js";
export { openIdentity } from "./open-till.js";
export type { RestoreQuery, RestoreResult } from "./ops/backup/restore-upload.js";
export type { Backup } from "./ops/backup/stream-backup.js";
export type { Finding, Report } from "./ops/findings.js";
export type { Readiness } from "./ops/readiness.js";
export type { Duration, TillbookOptions } from "./options.js";
export type { NoticePage, NoticeQuery } from "./outbox/feed.js";
export type { Notice, NoticeData, NoticeType } from "./outbox/notice.js";
export type { ReceiptLine } from "./providers/capabilities.js";
export type { Actor } from "./read-models/actors.js";
export type { Attention } from "./read-models/attention-counts.js";
export type { Overview, SourceHealth } from "./read-models/overview.js";
export type { PauseReview, RestoreReview } from "./read-models/pause-review.js";
export type { SearchResult } from "./read-models/search.js";
export type { TimelineEntry } from "./read-models/timeline/entry-schema.js";
export type { TimelineQuery, UnmatchedOrder } from "./read-models/timeline/timeline.js";
export type { UndecidedDispute } from "./read-models/undecided-disputes.js";
export type { ReadQuery, WaitingRead } from "./read-models/waiting-reads.js";
export type { ReconcileInput, SweepStatus } from "./reconcile/sweep-service.js";
export type { Decision as RefundBatchDecision } from "./refund-batches/decisions.js";
export type { RefundBatch } from "./refund-batches/progress.js";
export type { ListRow, RowResult } from "./refund-batches/rows.js";
export type { ApprovalCheck } from "./refunds/approval-checks.js";
export type { ApprovalGround } from "./refunds/approval-rules.js";
export type { PauseInput, PauseResult } from "./refunds/pause-service.js";
export type { Pause, PauseStatus } from "./refunds/pause-state.js";
export type { Approval, RefundablePayment, RefundPreview, Returning } from "./refunds/previews-and-lookups.js";
export type { RefundQuery, RefundView as Refund } from "./refunds/refund-view.js";
export type { CreateRefundResult, NewRefund, RefundResult } from "./refunds/service.js";
export type {
  CsvQuery as StatementCsvQuery,
  DaysQuery as StatementDaysQuery,
  PeriodQuery as StatementPeriod,
  RowsQuery as StatementQuery,
  TotalsQuery as StatementTotalsQuery,
} from "./statement/query-schemas.js";
export type { StatementRow } from "./statement/row-view.js";
export type { StatementDay, StatementTotal } from "./statement/totals.js";
export type { Store } from "./store/store.js";
export type { SubscriptionQuery, SubscriptionResult, SubscriptionSyncInput } from "./subscriptions/service.js";
export type { Language } from "./text/locale.js";

export interface Tillbook extends Till {
  /** The path under which `fetch` answers; empty for the root. */
  readonly basePath: string;
  /**
   * Serves the webhooks and the whole API.
   * @param peer the socket's address as text, by which senders are told apart. Anything else is ignored.
   */
  fetch(request: Request, peer?: unknown): Promise<Response>;
}

/** Checks the options, migrates the store and starts the background work. Bad options throw `SettingsError`. */
export async function createTillbook(options: TillbookOptions): Promise<Tillbook> {
  const host = completeHost(options.host);
  const opened = await openTill({ ...options, host });
  return {
    ...opened.till,
    basePath: opened.settings.basePath,
    fetch: createApi(opened, host),
  };
}
