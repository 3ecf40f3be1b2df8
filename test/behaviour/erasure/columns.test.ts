import { expect, test } from "vitest";
import { textColumns } from "../../support/personal-data.js";
import { openShop } from "../../support/shop.js";

/** What `src/erasure` or `decide` removes. */
const ERASED: Record<string, string> = {
  actions: "note",
  cases: "detail note",
  closing_requests: "fingerprint receipt",
  effects: "error",
  events: "body",
  hold_requests: "receipt receipt_digest",
  jobs: "error",
  notices: "data",
  orders: "customer description capture_failure closing_receipts",
  pages: "url fingerprint",
  payments: "reference hold",
  reads: "error",
  receipts: "receipt basket",
  refund_requests: "idempotency_key fingerprint receipt",
  refunds: "reason code",
  subscriptions: "customer",
};

/** Ids of orders and of the providers' objects, words from a fixed list, and what is about the shop or its staff. */
const HARMLESS: Record<string, string> = {
  actions: "actor action subject order_id former_role former_refund_limit person changes",
  batch_parts: "order_id refund_id source payment_id currency",
  captures: "source reference",
  cases: "id kind subject state resolved_by",
  closing_requests: "id order_id",
  disputes: "source id payment_id status currency reason fee_currency url",
  effects: "notice_id channel state",
  events: "source id type verdict awaits reference",
  handlers: "notice_type",
  hold_requests: "id source payment_id requested_by accepted_in",
  imports: "id actor undone_by",
  invoice_payments: "payment_id source invoice_id",
  invoices: "id source reference order_id status checkout digest",
  jobs: "queue key lease state",
  journal: "source verdict event_id",
  leads: "payment_id source lead",
  meta: "name value",
  migrations: "name",
  notices: "id type",
  orders: "id currency status amount_from points_rate told acceptance subscription_id paid_invoices",
  pages: "id source provider_id state",
  payments: "source id status currency fraud_warning mismatch moved_from receipt fee_currency method hold_id page_id",
  principals: "id kind name email role refund_limit key_hash password_hash seed_hash totp_secret recovery_hashes",
  reads: "source payment_id outcome",
  receipts: "order_id source currency",
  refund_batches: "name actor",
  refund_requests:
    "refund_id order_id requested_by approved_by sent_markers held_as lookalikes accepted_in canceled_by",
  refunds: "id source payment_id provider_id status currency fee_currency replaces receipt",
  sign_in_failures: "subject",
  sign_ins: "id user_id method token_hash agent offered_secret",
  subscriptions: "source id reference status prices",
  sweeps: "source state",
  transfers: "kind source reference debit credit currency",
  turnover: "source kind currency",
};

test("every column of text is either erased, or declared here to hold nothing of a customer's", async () => {
  const declared = [...Object.entries(ERASED), ...Object.entries(HARMLESS)].flatMap(([table, columns]) =>
    columns.split(" ").map((column) => `tillbook_${table}.${column}`),
  );

  const stored = (await textColumns(await openShop())).map(({ table, column }) => `${table}.${column}`);

  expect(stored.sort()).toEqual(declared.sort());
});
