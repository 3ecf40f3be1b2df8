import type { Migration } from "./migration.js";

export const books: Migration = {
  name: "books",
  oldestCode: 1,
  statements: ({ types: { serial, integer, text, bytes }, neverReused, clustered, uncompressed, appendOnly }) => [
    `create table tillbook_meta (name ${text} primary key, value ${text} not null)`,
    `create table tillbook_handlers (notice_type ${text} primary key)`,

    `create table tillbook_orders (
      seq ${serial}, id ${text} not null unique, amount ${integer}, currency ${text}, status ${text},
      customer ${text}, description ${text}, amount_from ${text}, fulfilled ${integer} not null default 0,
      paid_noticed ${integer} not null default 0, overdue ${integer} not null default 0, paid_at_cancel ${integer},
      touched ${integer} not null default 0, created_at ${integer})`,
    "create index tillbook_orders_status on tillbook_orders (status, seq) where status is not null",
    "create index tillbook_orders_customer on tillbook_orders (customer, seq) where customer is not null",

    `create table tillbook_payments (
      order_seq ${integer} not null, source ${text} not null, id ${text} not null, position ${integer} not null,
      status ${text} not null, amount ${integer} not null, currency ${text} not null, held ${integer} not null,
      captured ${integer} not null, checkout_total ${integer}, fee ${integer}, fee_currency ${text},
      at ${integer} not null, primary key (order_seq, source, id)) ${clustered}`,
    "create unique index tillbook_payments_id on tillbook_payments (id, source)",

    `create table tillbook_refunds (
      seq ${serial}, id ${text} not null unique, order_seq ${integer} not null, source ${text} not null,
      payment_id ${text} not null, provider_id ${text}, status ${text} not null, amount ${integer} not null,
      currency ${text} not null, reason ${text}, code ${text}, fee ${integer}, fee_currency ${text},
      replaced ${integer} not null, at ${integer} not null, failed_at ${integer})`,
    "create index tillbook_refunds_order on tillbook_refunds (order_seq)",
    "create index tillbook_refunds_status on tillbook_refunds (status, seq)",
    "create unique index tillbook_refunds_provider on tillbook_refunds (provider_id, source)",

    `create table tillbook_disputes (
      order_seq ${integer} not null, source ${text} not null, id ${text} not null, payment_id ${text} not null,
      status ${text} not null, amount ${integer} not null, currency ${text} not null, reason ${text}, fee ${integer},
      fee_currency ${text}, at ${integer} not null, primary key (order_seq, source, id)) ${clustered}`,

    `create table tillbook_transfers (
      seq ${serial}, order_seq ${integer} not null, kind ${text} not null, source ${text} not null,
      reference ${text} not null, debit ${text} not null, credit ${text} not null,
      amount ${integer} not null check (amount > 0), currency ${text} not null, at ${integer} not null)`,
    "create index tillbook_transfers_order on tillbook_transfers (order_seq)",
    ...appendOnly("tillbook_transfers"),

    `create table tillbook_events (
      seq ${serial} ${neverReused},
      source ${text} not null, id ${text} not null, type ${text} not null, verdict ${text} not null,
      order_seq ${integer}, awaits ${text}, at ${integer} not null, body ${bytes}) ${uncompressed}`,
    "create unique index tillbook_events_id on tillbook_events (id, source)",
    "create index tillbook_events_order on tillbook_events (order_seq) where order_seq is not null",

    `create table tillbook_journal (
      seq ${serial}, at ${integer} not null, source ${text} not null, status ${integer} not null,
      verdict ${text} not null, event_id ${text} not null, rejected ${integer} not null)`,
    "create index tillbook_journal_rejected on tillbook_journal (seq) where rejected = 1",

    `create table tillbook_notices (
      seq ${serial}, id ${text} not null, order_seq ${integer} not null, type ${text} not null,
      at ${integer} not null, data ${text} not null)`,
    "create index tillbook_notices_order on tillbook_notices (order_seq, id)",

    `create table tillbook_effects (
      seq ${serial}, notice_id ${text} not null, channel ${text} not null, order_seq ${integer} not null,
      state ${text} not null, attempts ${integer} not null, error ${text}, failing_since ${integer},
      at ${integer} not null, unique (notice_id, channel))`,
    "create index tillbook_effects_order on tillbook_effects (order_seq, channel, seq)",
    "create index tillbook_effects_open on tillbook_effects (state, seq) where state <> 'accepted'",

    `create table tillbook_jobs (
      queue ${text} not null, key ${text} not null, run_at ${integer} not null, lease ${text},
      marks ${integer} not null default 0, attempts ${integer} not null default 0, failing_since ${integer},
      error ${text}, state ${text}, primary key (queue, key)) ${clustered}`,
    "create index tillbook_jobs_due on tillbook_jobs (queue, run_at)",

    `create table tillbook_sweeps (
      source ${text} primary key, state ${text} not null, requested ${integer} not null, since ${integer})`,

    `create table tillbook_cases (
      seq ${serial}, id ${text} not null unique, kind ${text} not null, subject ${text} not null,
      state ${text} not null, order_seq ${integer} not null, detail ${text} not null, opened_at ${integer} not null,
      resolved_at ${integer}, resolved_by ${text}, note ${text})`,
    "create unique index tillbook_cases_open on tillbook_cases (kind, subject) where state = 'open'",
    "create index tillbook_cases_state on tillbook_cases (state, seq)",
    "create index tillbook_cases_order on tillbook_cases (order_seq)",
  ],
};
