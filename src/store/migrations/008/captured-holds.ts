import type { Migration } from "../migration.js";

export const capturedHolds: Migration["statements"] = ({ types: { text } }) => [
  `alter table tillbook_payments add column hold_id ${text}`,
  "create index tillbook_payments_hold on tillbook_payments (hold_id) where hold_id is not null",
];
