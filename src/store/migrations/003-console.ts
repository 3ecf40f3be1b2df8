import type { Migration } from "./migration.js";

export const consoleTables: Migration = {
  name: "console",
  // Older code would post transfers without adding them to the turnover.
  oldestCode: 3,
  statements: (dialect) => [...signIns(dialect), ...turnover(dialect), ...timeline(dialect)],
};

const signIns: Migration["statements"] = ({ types: { serial, integer, text } }) => [
  `alter table tillbook_principals add column password_hash ${text}`,
  `create table tillbook_sign_ins (
    seq ${serial}, id ${text} not null unique, user_id ${text} not null, method ${text} not null,
    token_hash ${text} not null unique, agent ${text}, created_at ${integer} not null,
    expires_at ${integer} not null, revoked_at ${integer})`,
  "create index tillbook_sign_ins_user on tillbook_sign_ins (user_id, seq)",
  `create table tillbook_sign_in_failures (
    subject ${text} primary key, failures ${integer} not null, until ${integer} not null)`,
  "create index tillbook_sign_in_failures_until on tillbook_sign_in_failures (until)",
  "create index tillbook_actions_actor on tillbook_actions (actor, seq)",
];

const turnover: Migration["statements"] = ({ types: { integer, text }, clustered, writerId }) => {
  const half = (flow: string, part: string): string =>
    `case when debit ${flow === "in" ? "=" : "<>"} 'provider:' || source then amount ${part} else 0 end`;
  const halves = ["in", "out"].flatMap((flow) => [">> 32", "& 4294967295"].map((part) => half(flow, part)));
  const unknownFees = (kind: string, table: string, counts: string): string =>
    `select at / 900000, source, '${kind}', currency, 0, 0, 0, 0, 1 from ${table} as item where fee is null and ${counts}`;
  return [
    `create table tillbook_turnover (
      slot ${integer} not null, source ${text} not null, kind ${text} not null, currency ${text} not null,
      writer ${integer} not null default (${writerId}), in_high ${integer} not null, in_low ${integer} not null,
      out_high ${integer} not null, out_low ${integer} not null, unknown_fees ${integer} not null,
      primary key (slot, source, kind, currency, writer)) ${clustered}`,
    `insert into tillbook_turnover (slot, source, kind, currency, in_high, in_low, out_high, out_low, unknown_fees)
      with flows (slot, source, kind, currency, a, b, c, d, e) as (
        select at / 900000, source, kind, currency, ${halves.join(", ")}, 0 from tillbook_transfers
        union all ${unknownFees("payment", "tillbook_payments", "captured > 0")}
        union all ${unknownFees("dispute", "tillbook_disputes", "status in ('open', 'won', 'lost')")}
        union all ${unknownFees(
          "refund",
          "tillbook_refunds",
          `status = 'succeeded' and exists (select 1 from tillbook_payments as p
            where p.order_seq = item.order_seq and p.source = item.source and p.id = item.payment_id
              and p.currency = item.currency and p.captured > 0)`,
        )})
      select slot, source, kind, currency, sum(a), sum(b), sum(c), sum(d), sum(e) from flows group by 1, 2, 3, 4`,
    `insert into tillbook_turnover (slot, source, kind, currency, in_high, in_low, out_high, out_low, unknown_fees)
      select ${2 ** 40} - slot / 96, source, kind, currency,
        sum(in_high), sum(in_low), sum(out_high), sum(out_low), sum(unknown_fees)
      from tillbook_turnover group by 1, 2, 3, 4`,
    "create index tillbook_transfers_at on tillbook_transfers (at, order_seq, seq)",
  ];
};

const timeline: Migration["statements"] = ({ types: { serial, integer, text } }) => [
  `create table tillbook_reads (
    seq ${serial}, order_seq ${integer} not null, source ${text} not null, payment_id ${text} not null,
    outcome ${text} not null, error ${text}, at ${integer} not null)`,
  "create index tillbook_reads_order on tillbook_reads (order_seq)",

  `alter table tillbook_events add column reference ${text}`,
  "create index tillbook_events_reference on tillbook_events (reference) where reference is not null",

  `alter table tillbook_journal add column stored_event ${integer} not null default 0`,
  "create index tillbook_journal_event on tillbook_journal (event_id, seq) where stored_event = 0",
  "create index tillbook_journal_at on tillbook_journal (at) where stored_event = 1",
  "create index tillbook_journal_source on tillbook_journal (source, seq)",
  "create index tillbook_journal_verdict on tillbook_journal (verdict, seq) where verdict <> 'applied'",

  "create index tillbook_cases_kind on tillbook_cases (kind, seq)",
  "create index tillbook_cases_kind_state on tillbook_cases (kind, state, seq)",
];
