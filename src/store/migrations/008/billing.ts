import type { Migration } from "../migration.js";

export const billing: Migration["statements"] = ({ types: { serial, integer, text }, clustered }) => [
  `alter table tillbook_orders add column subscription_id ${text}`,
  `alter table tillbook_orders add column paid_invoices ${text}`,
  `create table tillbook_subscriptions (
    seq ${serial}, source ${text} not null, id ${text} not null, reference ${text} not null, customer ${text},
    status ${text} not null, active ${integer} not null, ended ${integer} not null, started ${integer} not null,
    paid_through ${integer}, cancel_at ${integer}, prices ${text} not null, first_seen_at ${integer} not null,
    unique (reference))`,
  "create index tillbook_subscriptions_by_id on tillbook_subscriptions (id)",
  "create index tillbook_subscriptions_by_customer on tillbook_subscriptions (customer, seq)",
  `create table tillbook_invoices (
    id ${text} not null, source ${text} not null, reference ${text} not null, order_id ${text},
    status ${text} not null, amount ${integer} not null, covers_until ${integer}, checkout ${text}, digest ${text} not null,
    created_at ${integer} not null, primary key (id, source)) ${clustered}`,
  "create index tillbook_invoices_by_reference on tillbook_invoices (reference)",
  "create index tillbook_invoices_by_order on tillbook_invoices (order_id)",
  `create table tillbook_invoice_payments (
    payment_id ${text} not null, source ${text} not null, invoice_id ${text} not null, amount ${integer},
    primary key (payment_id, source, invoice_id)) ${clustered}`,
  "create index tillbook_invoice_payments_by_invoice on tillbook_invoice_payments (invoice_id)",
];
