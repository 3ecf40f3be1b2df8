import { createApi } from "./api/app.js";
import { systemHost } from "./base/host.js";
import type { TillbookOptions } from "./options.js";
import { openTill, type Till } from "./tillbook.js";

export type { Action } from "./access/actions.js";
export type { Member } from "./access/directory.js";
export type { Role } from "./access/rights.js";
export type { SignIn } from "./access/sign-ins.js";
export { InvalidRequest, type Refusal, SettingsError, StoreUnavailable } from "./base/errors.js";
export type { Host } from "./base/host.js";
export type { Mode } from "./base/input.js";
export type { Page } from "./base/page.js";
export type { Balance, LedgerEntry } from "./books/ledger.js";
export type { ImportReport } from "./books/order-import.js";
export type { Order } from "./books/order-view.js";
export type { ImportedOrder, NewOrder } from "./books/orders.js";
export type { Case } from "./cases/desk.js";
export type { EffectView as Effect } from "./effects/effect-view.js";
export { type Handlers, inTransaction, type Transaction } from "./effects/handlers.js";
export type { StoredEvent } from "./inbox/events.js";
export type { JournalLine } from "./inbox/journal.js";
export type { Verdict } from "./inbox/verdict.js";
export type { Money } from "./money/money.js";
export type { TillbookOptions } from "./options.js";
export type { Notice, NoticeType } from "./outbox/notice.js";
export type { SweepStatus } from "./reconcile/sweeps.js";
export type { NewRefund } from "./refunds/desk.js";
export type { RefundView as Refund } from "./refunds/view.js";
export type { Attention } from "./reports/attention.js";
export type { Finding, Report } from "./reports/findings.js";
export type { Overview, SourceHealth } from "./reports/overview.js";
export type { SearchResult } from "./reports/search.js";
export type { StatementRow } from "./reports/statement/rows.js";
export type { StatementDay, StatementTotal } from "./reports/statement/totals.js";
export type { TimelineEntry } from "./reports/timeline/entry.js";
export type { UnmatchedOrder } from "./reports/timeline/timeline.js";
export type { Store } from "./store/store.js";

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
  const opened = await openTill(options);
  return {
    ...opened.till,
    basePath: opened.settings.basePath,
    fetch: createApi(opened, options.host?.now ?? systemHost.now),
  };
}
