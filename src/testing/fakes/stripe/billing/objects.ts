import type Stripe from "stripe";
import type { Kept } from "../sdk-type-helpers.js";

// Billing's objects as the current API version shows them. A nested value is replaced and never edited, so that the old
// one can serve as an event's `previous_attributes`.

type Metadata = Record<string, string>;
type Common = "id" | "object" | "created" | "livemode";
type Embedded<Item> = { object: "list"; data: Item[]; has_more: boolean; url: string };
type Discounted = { amount: number; discount: string }[];

export type Customer = Kept<
  Stripe.Customer,
  Common | "balance" | "email",
  { metadata: Metadata; test_clock: string | null }
>;

export type Product = Kept<Stripe.Product, Common | "active" | "name", { metadata: Metadata }>;

export type Interval = "day" | "week" | "month" | "year";

export type Price = Kept<
  Stripe.Price,
  Common | "active" | "currency" | "lookup_key" | "type",
  {
    metadata: Metadata;
    product: string;
    recurring: { interval: Interval; interval_count: number; usage_type: "licensed" };
    unit_amount: number;
  }
>;

export type SubscriptionItem = Kept<
  Stripe.SubscriptionItem,
  "id" | "object" | "created" | "current_period_end" | "current_period_start" | "subscription",
  { metadata: Metadata; quantity: number }
> & { price: Price };

export type Subscription = Kept<
  Stripe.Subscription,
  | Common
  | "billing_cycle_anchor"
  | "cancel_at"
  | "cancel_at_period_end"
  | "canceled_at"
  | "collection_method"
  | "currency"
  | "ended_at"
  | "pause_collection"
  | "start_date"
  | "status"
  | "trial_end"
  | "trial_start",
  {
    cancellation_details: { reason: "cancellation_requested" | "payment_failed" | null };
    customer: string;
    discounts: string[];
    latest_invoice: string | null;
    metadata: Metadata;
    test_clock: string | null;
  }
> & { items: Embedded<SubscriptionItem> };

type LineSource = { proration: boolean; subscription: string | null };

export type InvoiceLine = Kept<
  Stripe.InvoiceLineItem,
  | "id"
  | "object"
  | "amount"
  | "currency"
  | "description"
  | "discountable"
  | "livemode"
  | "period"
  | "quantity"
  | "subtotal",
  {
    discount_amounts: Discounted;
    invoice: string;
    metadata: Metadata;
    parent: {
      type: "invoice_item_details" | "subscription_item_details";
      invoice_item_details: (LineSource & { invoice_item: string }) | null;
      subscription_item_details: (LineSource & { invoice_item: string | null; subscription_item: string }) | null;
    };
    pricing: { type: "price_details"; price_details: { price: string; product: string } } | null;
  }
>;

export type Invoice = Kept<
  Stripe.Invoice,
  | Common
  | "amount_due"
  | "amount_overpaid"
  | "amount_paid"
  | "amount_remaining"
  | "attempt_count"
  | "attempted"
  | "auto_advance"
  | "billing_reason"
  | "collection_method"
  | "currency"
  | "customer_email"
  | "ending_balance"
  | "next_payment_attempt"
  | "number"
  | "period_end"
  | "period_start"
  | "post_payment_credit_notes_amount"
  | "pre_payment_credit_notes_amount"
  | "starting_balance"
  | "status_transitions"
  | "subtotal"
  | "total",
  {
    customer: string;
    discounts: string[];
    metadata: Metadata;
    parent: {
      type: "subscription_details";
      quote_details: null;
      subscription_details: { metadata: Metadata; subscription: string };
    } | null;
    status: "draft" | "open" | "paid" | "uncollectible" | "void";
    test_clock: string | null;
    total_discount_amounts: Discounted;
  }
> & { lines: Embedded<InvoiceLine> };

export type InvoicePayment = Kept<
  Stripe.InvoicePayment,
  Common | "amount_paid" | "amount_requested" | "currency" | "is_default" | "status_transitions",
  {
    invoice: string;
    payment: { type: "payment_intent" | "payment_record"; payment_intent?: string; payment_record?: string };
  }
> & { status: "open" | "paid" | "canceled" };

export type CreditNote = Kept<
  Stripe.CreditNote,
  | Common
  | "amount"
  | "currency"
  | "out_of_band_amount"
  | "post_payment_amount"
  | "pre_payment_amount"
  | "status"
  | "total"
  | "type"
  | "voided_at",
  {
    customer: string;
    customer_balance_transaction: string | null;
    invoice: string;
    metadata: Metadata;
    refunds: { amount_refunded: number; refund: string; type: "refund" }[];
  }
>;

export type TestClock = Kept<
  Stripe.TestHelpers.TestClock,
  Common | "deletes_after" | "frozen_time" | "name",
  { status: "advancing" | "ready" }
>;

export type BillingObject =
  Customer | Product | Price | Subscription | Invoice | InvoicePayment | CreditNote | TestClock;
