import type { Migration } from "./migration.js";

export const providers: Migration = {
  name: "providers",
  // Older code has no words for the cases of receipts.
  oldestCode: 4,
  statements: (dialect) => [...leads(dialect), ...captures(dialect), ...unsigned(dialect), ...receipts(dialect)],
};

const leads: Migration["statements"] = ({ types: { text }, clustered }) => [
  `create table tillbook_leads (
    payment_id ${text} not null, source ${text} not null, lead ${text} not null,
    primary key (payment_id, source, lead)) ${clustered}`,
];

const captures: Migration["statements"] = ({ types: { integer, text } }) => [
  `create table tillbook_captures (
    order_seq ${integer} primary key, source ${text} not null, reference ${text} not null)`,
  "create index tillbook_captures_reference on tillbook_captures (reference)",
];

const unsigned: Migration["statements"] = ({ types: { integer } }) => [
  `alter table tillbook_journal add column order_seq ${integer}`,
  "create index tillbook_journal_order on tillbook_journal (order_seq) where order_seq is not null",
];

const receipts: Migration["statements"] = ({ types: { text, integer } }) => [
  `create table tillbook_receipts (
    order_id ${text} not null, source ${text} not null, basket ${text} not null, amount ${integer} not null,
    currency ${text} not null, receipt ${text}, at ${integer} not null, primary key (order_id, source, basket))`,
  "create index tillbook_receipts_kept on tillbook_receipts (at) where receipt is not null",
  "create index tillbook_refund_requests_receipt on tillbook_refund_requests (requested_at) where receipt is not null",
  `alter table tillbook_payments add column receipt ${text}`,
  `alter table tillbook_refunds add column receipt ${text}`,
];
