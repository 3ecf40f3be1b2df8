import type { Migration } from "../migration.js";

export const shipping: Migration["statements"] = ({ types: { integer, text }, clustered }) => [
  `create table tillbook_pages (
    order_seq ${integer} not null, id ${text} not null, source ${text} not null, provider_id ${text}, url ${text},
    fingerprint ${text} not null, amount ${integer} not null, state ${text} not null, outdated ${integer} not null,
    expires_at ${integer}, at ${integer} not null, primary key (order_seq, id)) ${clustered}`,

  `alter table tillbook_orders add column repriced_at ${integer}`,
  `alter table tillbook_orders add column capture_failure ${text}`,
  `alter table tillbook_refunds add column replaces ${text}`,
  `alter table tillbook_refund_requests add column sent_markers ${text}`,
  `alter table tillbook_jobs add column adverse_mark ${integer}`,

  ...["checkout_outdated", "awaits_buyer", "under_review", "unlisted_returns"].map(
    (flag) => `alter table tillbook_payments add column ${flag} ${integer} not null default 0`,
  ),
  `alter table tillbook_payments add column checkout_subtotal ${integer}`,
  `alter table tillbook_payments add column fraud_warning ${text}`,
  `alter table tillbook_payments add column mismatch ${text}`,
  `alter table tillbook_payments add column moved_from ${text}`,
  `update tillbook_payments set mismatch = (select detail from tillbook_cases as c
      where c.kind = 'provider_mismatch' and c.state = 'open'
        and c.subject = tillbook_payments.source || ':' || tillbook_payments.id)
    where order_seq in (select order_seq from tillbook_cases where kind = 'provider_mismatch' and state = 'open')`,
  // Only a read tells whether a pending payment waits for its buyer, and only a read ends a mismatch.
  `insert into tillbook_jobs (queue, key, run_at, marks)
    select 'review.' || p.source, p.id, 0, 1 from tillbook_payments as p join tillbook_orders as o on o.seq = p.order_seq
    where (p.status = 'pending' or p.mismatch is not null) and o.paid_noticed = 0 and o.fulfilled = 0
      and o.paid_at_cancel is null and p.source in (select source from tillbook_sweeps)
    on conflict (queue, key) do update set run_at = 0`,
];
