import type { Generated } from "kysely";

export interface BillingTables {
  tillbook_subscriptions: {
    seq: Generated<number>;
    source: string;
    id: string;
    /** What it is read under, with its invoices. */
    reference: string;
    /** Null after an erasure. */
    customer: string | null;
    status: string;
    active: 0 | 1;
    ended: 0 | 1;
    /** It has raised `subscription.started`. */
    started: 0 | 1;
    paid_through: number | null;
    cancel_at: number | null;
    /** JSON: the ids of its prices. */
    prices: string;
    first_seen_at: number;
  };
  tillbook_invoices: {
    id: string;
    source: string;
    reference: string;
    /** Null for an invoice that asks for nothing, and names no order. */
    order_id: string | null;
    status: string;
    amount: number;
    covers_until: number | null;
    /** JSON: the totals of the checkout that made it. */
    checkout: string | null;
    /** Of its state as last read, so that only a change opens its order. */
    digest: string;
    created_at: number;
  };
  tillbook_invoice_payments: { payment_id: string; source: string; invoice_id: string; amount: number | null };
}
