import type { Migration } from "../migration.js";

export const clocks: Migration["statements"] = ({ types: { integer } }) => [
  `alter table tillbook_jobs add column planned_at ${integer}`,
  `alter table tillbook_jobs add column yields ${integer} not null default 0`,
  "drop index tillbook_jobs_due",
  "create index tillbook_jobs_due on tillbook_jobs (queue, yields, run_at)",

  `alter table tillbook_refund_requests add column provider_first_sent_at ${integer}`,
  `alter table tillbook_refund_requests add column provider_last_sent_at ${integer}`,
];
