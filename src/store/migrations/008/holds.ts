import type { Migration } from "../migration.js";

export const holds: Migration["statements"] = ({ types: { integer, text } }) => [
  `alter table tillbook_payments add column hold ${text}`,
  `alter table tillbook_payments add column held_until ${integer}`,
  `create table tillbook_hold_requests (
    id ${text} primary key, source ${text} not null, payment_id ${text} not null, receipt ${text},
    receipt_digest ${text}, requested_by ${text} not null, accepted_in ${text}, sends ${integer} not null,
    first_sent_at ${integer}, last_sent_at ${integer})`,
];
