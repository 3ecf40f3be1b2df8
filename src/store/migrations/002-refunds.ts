import type { Migration } from "./migration.js";

export const refunds: Migration = {
  name: "refunds",
  // Older code would not take points back, nor refuse an unsent refund that no longer fits.
  oldestCode: 2,
  statements: ({ types: { serial, integer, text } }) => [
    `create table tillbook_principals (
      seq ${serial}, id ${text} not null unique, kind ${text} not null, name ${text} not null, email ${text},
      role ${text} not null, refund_limit ${text}, key_hash ${text} not null unique, created_at ${integer} not null,
      revoked_at ${integer})`,
    "create unique index tillbook_principals_email on tillbook_principals (email) where revoked_at is null",

    `create table tillbook_actions (
      seq ${serial}, at ${integer} not null, actor ${text} not null, action ${text} not null,
      subject ${text} not null, order_id ${text})`,
    "create index tillbook_actions_order on tillbook_actions (order_id, seq) where order_id is not null",

    `create table tillbook_refund_requests (
      refund_id ${text} primary key, order_id ${text} not null, idempotency_key ${text} not null unique,
      fingerprint ${text} not null, receipt ${text}, requested_by ${text} not null, approved_by ${text},
      requested_at ${integer} not null, expires_at ${integer} not null, first_sent_at ${integer},
      last_sent_at ${integer}, sends ${integer} not null)`,

    `alter table tillbook_orders add column points_rate ${text}`,
    `alter table tillbook_effects add column accepted_at ${integer}`,
    "update tillbook_effects set accepted_at = at where state = 'accepted'",
  ],
};
