import type { Account } from "../account.js";
import type { Events } from "../events.js";
import type { Payments } from "../payments.js";
import type { Refunds } from "../refunds.js";
import { CreditNotes } from "./credit-notes.js";
import { Customers } from "./customers.js";
import { InvoicePayments } from "./invoice-payments.js";
import { InvoiceSteps } from "./invoice-steps.js";
import { Invoices } from "./invoices.js";
import { Prices } from "./prices.js";
import { SessionBilling } from "./sessions.js";
import { SubscriptionInvoices } from "./subscription-invoices.js";
import { SubscriptionStatus } from "./subscription-status.js";
import { Subscriptions } from "./subscriptions.js";
import { TestClocks } from "./test-clocks.js";

export interface Billing {
  customers: Customers;
  prices: Prices;
  invoices: Invoices;
  creditNotes: CreditNotes;
  subscriptions: Subscriptions;
  sessions: SessionBilling;
  clocks: TestClocks;
}

export function assembleBilling(account: Account, events: Events, payments: Payments, refunds: Refunds): Billing {
  const customers = new Customers(account, events);
  const prices = new Prices(account);
  const steps = new InvoiceSteps(account, events, customers);
  const links = new InvoicePayments(account, events, customers, payments, steps);
  const invoices = new Invoices(account, events, customers, payments, steps, links);
  const creditNotes = new CreditNotes(account, events, customers, refunds, steps, links);
  const status = new SubscriptionStatus(account, events, steps);
  const bills = new SubscriptionInvoices(events, steps, invoices);
  const subscriptions = new Subscriptions(account, events, customers, prices, invoices, status, bills);
  const sessions = new SessionBilling(account, customers, prices, payments, invoices, subscriptions);
  const clocks = new TestClocks(account, events, invoices, subscriptions);
  return { customers, prices, invoices, creditNotes, subscriptions, sessions, clocks };
}
