import type { Mode } from "../base/input.js";
import type { Money } from "../money/money.js";
import type { PaymentState } from "./payment-states.js";

// Invoices and subscriptions, for a provider that has them. An invoice moves no money: it only says which order its
// payments are for.

/** In rising rank. A draft is not reported. */
export const INVOICE_STATUSES = ["open", "uncollectible", "void", "paid"] as const;
export type InvoiceStatus = (typeof INVOICE_STATUSES)[number];

export type CheckoutTotals = Pick<PaymentState, "checkoutTotal" | "checkoutSubtotal" | "checkoutAt">;

export interface InvoicePayment {
  /** The id under which `read` gives the payment. */
  id: string;
  /** The part of the payment that has gone to this invoice. Null until it has. */
  amount: number | null;
}

/** `amount` is the money that is asked for, after the customer's credit and any credit note before payment. */
export interface InvoiceState extends Money {
  id: string;
  status: InvoiceStatus;
  /** The order that it pays. With null, a subscription's invoice becomes an order under its own id. */
  orderId: string | null;
  /** It pays another shop's order, so none here. It still counts towards the time that its subscription is paid for. */
  ofOtherShop?: boolean;
  description: string | null;
  /** The payments that have been tried. Each is read under its own id whenever the invoice changes. */
  payments: InvoicePayment[];
  /** How often payment has been tried, so that a second decline counts as a change. */
  attempts: number;
  /** What was declared paid outside the provider. */
  paidOutside: number;
  /** The end of the latest period that it has paid for. Null if it is unpaid, or is for nothing without good cause. */
  coversUntil: number | null;
  /** Of the checkout that made it, for an order that takes its amount from there. */
  checkout?: CheckoutTotals;
  createdAt: number;
  paidAt: number | null;
}

export interface SubscriptionState {
  id: string;
  /** The shop's id of the customer, from the markers. Null if the books have erased it. */
  customer: string | null;
  /** In the provider's own words. */
  status: string;
  active: boolean;
  /** It can never be active again. */
  ended: boolean;
  /** When it ends or has ended, if that is settled. */
  cancelAt: number | null;
  /** The provider's ids of its prices, sorted. */
  prices: string[];
}

/** One stand-alone invoice, or a subscription with its invoices. Each is always read under one and the same reference. */
export interface Billing {
  kind: "billing";
  mode: Mode | null;
  /** Left out unless the subscription is this shop's. Every invoice then names its order. */
  subscription?: SubscriptionState;
  /** Oldest first. All that were made from `BillingContext.invoicesFrom` on, and any earlier ones. */
  invoices: InvoiceState[];
  /** An invoice was left out, since it is not yet known which order it pays. The read is repeated. */
  pending?: { readAgainIn: number };
}

/** What the books hold under the reference that is being read. */
export interface BillingContext {
  /** Set once the subscription is this shop's, which it stays if its markers are removed. Null after an erasure. */
  customer?: string | null;
  /** No invoice that was made before this time is still unsettled, or missing from the books. */
  invoicesFrom: number;
  storedInvoices: ReadonlySet<string>;
  /** By the invoice's id, the orders that stored invoices name. It has no invoice that is an order of its own. */
  namedOrders: ReadonlyMap<string, string>;
}

/** An invoice that the payment being read is attached to. */
export interface InvoiceLink extends Pick<InvoicePayment, "amount">, Pick<InvoiceState, "checkout"> {
  invoiceId: string;
  orderId: string;
}

/** What an event reports. It is never booked, but it calls for no read if the books already show it. */
export type Announcement =
  | { kind: "payment_succeeded" }
  /** With no `status`, it always calls for a read. If the books have the invoice, its stored reference is read. */
  | { kind: "invoice"; id: string; status?: InvoiceStatus }
  | { kind: "subscription"; subscription: Pick<SubscriptionState, "status" | "cancelAt" | "prices"> };
