import type { Migration } from "../migration.js";

export const closingReceipts: Migration["statements"] = ({ types: { integer, text } }) => [
  `alter table tillbook_orders add column closing_receipts ${text}`,
  `create table tillbook_closing_requests (
    id ${text} not null primary key, order_id ${text} not null, fingerprint ${text} not null, receipt ${text},
    sends ${integer} not null, first_sent_at ${integer}, ended_at ${integer})`,
  "create index tillbook_closing_requests_kept on tillbook_closing_requests (ended_at) where receipt is not null",
];
