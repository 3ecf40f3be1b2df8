import type { Migration } from "./migration.js";

export const providers: Migration = {
  name: "providers",
  // Older code has no words for the cases of receipts.
  oldestCode: 4,
  statements: (dialect) => [...leads(dialect), ...receipts(dialect)],
};

const leads: Migration["statements"] = ({ types: { text }, clustered }) => [
  `create table tillbook_leads (
    payment_id ${text} not null, source ${text} not null, lead ${text} not null,
    primary key (payment_id, source, lead)) ${clustered}`,
];

const receipts: Migration["statements"] = ({ types: { text } }) => [
  `alter table tillbook_payments add column receipt ${text}`,
  `alter table tillbook_refunds add column receipt ${text}`,
];
