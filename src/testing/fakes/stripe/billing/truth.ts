import { sumOf } from "../../../../money/money.js";
import type { Account } from "../account.js";
import { totalsOf } from "../payment-totals.js";
import type { Invoice, Subscription } from "./objects.js";

// What really happened, for a test to compare a shop's books with. Times are milliseconds since 1970.

export interface InvoiceTruth {
  id: string;
  subscription: string | null;
  /** The invoice that began its subscription. */
  first: boolean;
  status: Invoice["status"];
  currency: string;
  /** What it asked for when it was finalised; 0 for a draft. */
  asked: number;
  /** That, less credit notes before payment. */
  due: number;
  /** The PaymentIntents that paid it, each with this invoice's share. */
  payments: { id: string; amount: number }[];
  /** The sum of those shares. */
  collected: number;
  paidOutside: number;
  /** All that those payments have refunded, even if another invoice shares one of them. */
  refunded: number;
  paidAt: number | null;
}

export interface SubscriptionTruth {
  id: string;
  status: Subscription["status"];
  active: boolean;
  /** The end of the latest period that a payment, a trial, a full discount or credit has covered. */
  paidThrough: number | null;
  /** When it has ended, or is set to end in either form. */
  cancelAt: number | null;
  prices: string[];
  /** Oldest first. */
  invoices: InvoiceTruth[];
}

function milliseconds(seconds: number | null): number | null {
  return seconds === null ? null : seconds * 1000;
}

export function invoiceTruth(account: Account, invoice: Invoice): InvoiceTruth {
  const { billing } = account;
  const { asked, paidOutside } = billing.factsOf(invoice);
  const payments = billing.payments
    .all(invoice)
    .flatMap(({ payment: { payment_intent: id }, amount_paid: amount }) => (id && amount ? [{ id, amount }] : []));
  const notes = billing.creditNotes.all(invoice).filter(({ status }) => status === "issued");
  return {
    id: invoice.id,
    subscription: invoice.parent?.subscription_details.subscription ?? null,
    first: invoice.billing_reason === "subscription_create",
    status: invoice.status,
    currency: invoice.currency,
    asked,
    due: asked - sumOf(notes, (note) => note.pre_payment_amount),
    payments,
    collected: sumOf(payments, ({ amount }) => amount),
    paidOutside,
    refunded: sumOf(payments, ({ id }) => totalsOf(account, id).refunded),
    paidAt: milliseconds(invoice.status_transitions.paid_at),
  };
}

export function subscriptionTruth(account: Account, subscription: Subscription): SubscriptionTruth {
  const { id, status, cancel_at, ended_at, items } = subscription;
  const invoices = account.billing.invoices.all(id);
  const bought = invoices.flatMap((one) =>
    one.status === "paid" ? (account.billing.factsOf(one).buysUntil ?? []) : [],
  );
  return {
    id,
    status,
    active: status === "active" || status === "trialing",
    paidThrough: bought.length > 0 ? milliseconds(Math.max(...bought)) : null,
    cancelAt: milliseconds(ended_at ?? cancel_at),
    prices: [...new Set(items.data.map(({ price }) => price.id))].sort(),
    invoices: invoices.map((invoice) => invoiceTruth(account, invoice)),
  };
}
