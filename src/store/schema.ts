import type { Generated, Selectable } from "kysely";
import type { AccessTables } from "./tables/access.js";
import type { BillingTables } from "./tables/billing.js";
import type { ClosingReceiptTables } from "./tables/closing-receipts.js";
import type { HoldTables } from "./tables/holds.js";
import type { RefundBatchTables } from "./tables/refund-batches.js";
import type { RefundTables } from "./tables/refunds.js";

// Times are milliseconds since 1970, amounts are minor units, and flags are 0 or 1.
// Rows point at their order by `order_seq`, which grows with time whatever ids the shop uses.

/** The `order_seq` of a notice, effect or case that concerns no order. */
export const NO_ORDER = 0;

/** Stands for `order_seq` in a subscription's notices and effects, which gives each subscription a queue of its own. */
export function subscriptionKey(seq: number): number {
  return -seq;
}

export type Flag = 0 | 1;

/** What payments, refunds and disputes have in common. */
export interface MoneyColumns {
  order_seq: number;
  source: string;
  id: string;
  status: string;
  amount: number;
  currency: string;
  fee: number | null;
  fee_currency: string | null;
  at: number;
}

export interface Schema
  extends AccessTables,
    BillingTables,
    ClosingReceiptTables,
    HoldTables,
    RefundBatchTables,
    RefundTables {
  tillbook_migrations: { version: number; name: string; oldest_code: number; applied_at: number };
  tillbook_meta: { name: string; value: string };
  tillbook_handlers: { notice_type: string };

  /** `amount`, `currency` and `status` are null until the shop creates the order. */
  tillbook_orders: {
    seq: Generated<number>;
    id: string;
    amount: number | null;
    currency: string | null;
    status: string | null;
    customer: string | null;
    description: string | null;
    amount_from: string | null;
    fulfilled: Generated<Flag>;
    paid_noticed: Generated<Flag>;
    overdue: Generated<Flag>;
    paid_at_cancel: number | null;
    /** Whether it has any payment, refund or page, so that a first payment need not look. */
    touched: Generated<Flag>;
    /** The rate that held when it was paid. */
    points_rate: string | null;
    created_at: number | null;
    repriced_at: number | null;
    /** JSON: the provider's last refusal to capture for it. */
    capture_failure: string | null;
    told: string | null;
    /** When its customer's personal data was removed. */
    erased_at: number | null;
    /** JSON: what was waived and overridden when a person accepted it as paid. */
    acceptance: string | null;
    part_payments: Generated<Flag>;
    subscription_id: string | null;
    /** JSON: the invoices that name it, and that the provider counts as paid. */
    paid_invoices: string | null;
    /** JSON: the states of its closing receipts. */
    closing_receipts: string | null;
  };
  tillbook_imports: {
    seq: Generated<number>;
    id: string;
    at: number;
    actor: string;
    /** How many orders it created and marked fulfilled, and how many of each an undo has taken back. */
    created: number;
    marked: number;
    removed: number;
    unmarked: number;
    undone_at: number | null;
    undone_by: string | null;
  };
  /** What an import did to an order. The row goes when that is undone. */
  tillbook_imported_orders: {
    import_seq: number;
    order_seq: number;
    /** The order was there, and the import marked it fulfilled. Otherwise it created the order. */
    marked: Flag;
    /** As the import left it. */
    fulfilled: Flag;
    /** Somebody else has since asked for the same. */
    confirmed: Flag;
    /** The import only listed an order that another had created. The other flags then say nothing. */
    repeated: Flag;
  };
  tillbook_pages: {
    order_seq: number;
    id: string;
    source: string;
    provider_id: string | null;
    /** Null once it is no longer open. */
    url: string | null;
    fingerprint: string;
    amount: number;
    state: string;
    outdated: Flag;
    /** For a page for a part: what the order had been paid when it was made. */
    paid_before: number | null;
    expires_at: number | null;
    at: number;
  };
  tillbook_payments: MoneyColumns & {
    position: number;
    held: number;
    captured: number;
    checkout_total: number | null;
    /** Null beside a total that schema 4 stored. */
    checkout_subtotal: number | null;
    checkout_outdated: Generated<Flag>;
    awaits_buyer: Generated<Flag>;
    under_review: Generated<Flag>;
    unlisted_returns: Generated<Flag>;
    fraud_warning: string | null;
    /** JSON: how the provider contradicts the books. */
    mismatch: string | null;
    moved_from: string | null;
    moved_by_hand: Generated<Flag>;
    page_id: string | null;
    part_noticed: Generated<Flag>;
    held_until: number | null;
    /** JSON: what tillbook has done about its hold. */
    hold: string | null;
    /** The id of the hold that this capture has ended, where the two differ. */
    hold_id: string | null;
    /** Null unless it was made outside any provider. */
    method: string | null;
    reference: string | null;
    receipt: string | null;
  };
  tillbook_refunds: MoneyColumns & {
    seq: Generated<number>;
    payment_id: string;
    provider_id: string | null;
    reason: string | null;
    code: string | null;
    replaced: Flag;
    replaces: string | null;
    adopted: Generated<Flag>;
    names_payment: Generated<Flag>;
    failed_at: number | null;
    receipt: string | null;
  };
  tillbook_disputes: MoneyColumns & {
    payment_id: string;
    reason: string | null;
    due_by: number | null;
    answered: Generated<Flag>;
    url: string | null;
    reminded_at_hours: number | null;
  };
  tillbook_transfers: {
    seq: Generated<number>;
    order_seq: number;
    kind: string;
    source: string;
    reference: string;
    debit: string;
    credit: string;
    amount: number;
    currency: string;
    at: number;
  };

  /** The ledger summed by quarter-hour and by day, so that no total has to read it. Sums are split at bit 32. */
  tillbook_turnover: {
    slot: number;
    source: string;
    kind: string;
    currency: string;
    /** Each open transaction adds to rows of its own, so that none waits for another. */
    writer: Generated<number>;
    in_high: number;
    in_low: number;
    out_high: number;
    out_low: number;
    unknown_fees: number;
  };
  tillbook_reads: {
    seq: Generated<number>;
    order_seq: number;
    source: string;
    payment_id: string;
    outcome: string;
    error: string | null;
    at: number;
  };
  /** What a provider's adapter has asked to be told again at each read of a payment. */
  tillbook_leads: { payment_id: string; source: string; lead: string };
  /** The last checkout that was cleared for capture for an order; once it is captured, its payment. */
  tillbook_captures: { order_seq: number; source: string; reference: string };

  /** The receipt of a checkout, as JSON. `basket` is a digest of its items, or the page's id for a part payment. */
  tillbook_receipts: {
    order_id: string;
    source: string;
    basket: string;
    amount: number;
    currency: string;
    /** Null once it has been dropped. */
    receipt: string | null;
    at: number;
  };

  tillbook_events: {
    seq: Generated<number>;
    source: string;
    id: string;
    type: string;
    verdict: string;
    order_seq: number | null;
    /** The last notice of this event that a handler must take before the event is done. */
    awaits: string | null;
    at: number;
    body: Uint8Array | null;
    /** The payment that it had read, where its order was not known yet. */
    reference: string | null;
  };
  tillbook_journal: {
    seq: Generated<number>;
    at: number;
    source: string;
    status: number;
    verdict: string;
    event_id: string;
    /** In the bounded space: rejected, or unsigned and not confirmed. */
    rejected: Flag;
    /** Set once the provider has confirmed an unsigned delivery, which has no event to lead to its order. */
    order_seq: number | null;
    /** This delivery stored its event, and has the same `at`. It is found by that, which spares an index on random ids. */
    stored_event: Generated<Flag>;
  };

  tillbook_notices: {
    seq: Generated<number>;
    id: string;
    order_seq: number;
    type: string;
    at: number;
    data: string;
    /** Random, so that a cursor can tell it from the same notice raised again after a restore. Null before schema 6. */
    nonce: number | null;
  };
  tillbook_effects: {
    seq: Generated<number>;
    notice_id: string;
    channel: string;
    order_seq: number;
    state: string;
    attempts: number;
    error: string | null;
    failing_since: number | null;
    accepted_at: number | null;
    at: number;
  };
  tillbook_jobs: {
    queue: string;
    key: string;
    /** When the job is due; while it is leased, when the lease lapses. */
    run_at: number;
    lease: string | null;
    /** How often the job was asked for. A rise during a run means that it must run again. */
    marks: number;
    /** Of a re-read: the last enqueue, as `marks` counts them, that told of a refund, a dispute or a review. */
    adverse_mark: number | null;
    attempts: number;
    failing_since: number | null;
    error: string | null;
    /** When `run_at` was written. One in the future shows that the clock has been set back since. */
    planned_at: number | null;
    /** 1 for a job that lets the others of its queue go first; else 0. */
    yields: Generated<number>;
    /** What a long job needs to resume. */
    state: string | null;
  };
  tillbook_sweeps: {
    source: string;
    /** JSON: the checkpoints, and the sweep under way. */
    state: string;
    /** Somebody has asked for a sweep that has not begun, reaching back to `since` if that is set. */
    requested: Flag;
    since: number | null;
  };
  tillbook_cases: {
    seq: Generated<number>;
    id: string;
    kind: string;
    subject: string;
    state: string;
    order_seq: number;
    detail: string;
    opened_at: number;
    resolved_at: number | null;
    resolved_by: string | null;
    note: string | null;
  };
}

export type Row<Table extends keyof Schema> = Selectable<Schema[Table]>;
