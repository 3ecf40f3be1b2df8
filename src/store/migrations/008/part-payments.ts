import type { Migration } from "../migration.js";

export const partPayments: Migration["statements"] = ({ types: { integer, text } }) => [
  `alter table tillbook_orders add column part_payments ${integer} not null default 0`,
  `alter table tillbook_payments add column part_noticed ${integer} not null default 0`,
  `alter table tillbook_payments add column page_id ${text}`,
  `alter table tillbook_pages add column paid_before ${integer}`,
];
