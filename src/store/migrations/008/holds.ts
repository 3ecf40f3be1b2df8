import type { Migration } from "../migration.js";

export const holds: Migration["statements"] = ({ types: { integer, text } }) => [
  `alter table tillbook_payments add column hold ${text}`,
  `alter table tillbook_payments add column held_until ${integer}`,
];
