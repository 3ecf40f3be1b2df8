import type { Migration } from "../migration.js";

export const closingReceipts: Migration["statements"] = ({ types: { text } }) => [
  `alter table tillbook_orders add column closing_receipts ${text}`,
];
