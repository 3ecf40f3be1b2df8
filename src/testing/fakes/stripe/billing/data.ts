import { Collection } from "../collection.js";
import { idOf, type Ref } from "../objects.js";
import type {
  CreditNote,
  Customer,
  Invoice,
  InvoiceLine,
  InvoicePayment,
  Price,
  Product,
  Subscription,
  TestClock,
} from "./objects.js";

/** What is known of an invoice beyond its object. */
export interface InvoiceFacts {
  /** All of them. The object holds only the first page. */
  lines: InvoiceLine[];
  /** The end of the time that paying it buys; null when it buys none. */
  buysUntil: number | null;
  /** What it asked for when it was finalised. */
  asked: number;
  paidOutside: number;
}

/** What Billing adds to an account. */
export class BillingData {
  /** Filed under the test clock. */
  readonly customers = new Collection<Customer>("customer", "/v1/customers");
  readonly products = new Collection<Product>("product", "/v1/products");
  readonly prices = new Collection<Price>("price", "/v1/prices");
  /** Filed under the customer and the test clock. */
  readonly subscriptions = new Collection<Subscription>("subscription", "/v1/subscriptions");
  /** Filed under the customer and the subscription. */
  readonly invoices = new Collection<Invoice>("invoice", "/v1/invoices");
  /** Filed under the invoice, and the intent or payment record. */
  readonly payments = new Collection<InvoicePayment>("invoice_payment", "/v1/invoice_payments");
  /** Filed under the invoice and the customer. */
  readonly creditNotes = new Collection<CreditNote>("credit_note", "/v1/credit_notes");
  readonly clocks = new Collection<TestClock>("test_helpers.test_clock", "/v1/test_helpers/test_clocks");
  readonly linkable = [
    this.invoices,
    this.subscriptions,
    this.payments,
    this.customers,
    this.creditNotes,
    this.prices,
    this.products,
    this.clocks,
  ];
  /** By the invoice's id. */
  readonly facts = new Map<string, InvoiceFacts>();

  constructor(private readonly seconds: () => number) {}

  factsOf(invoice: Ref): InvoiceFacts {
    return this.facts.get(this.invoices.get(invoice).id) as InvoiceFacts;
  }

  /** In seconds. A customer on a test clock lives by it. */
  timeOf(customer: Ref): number {
    const clock = this.customers.find(customer)?.test_clock;
    return (clock ? this.clocks.find(clock)?.frozen_time : undefined) ?? this.seconds();
  }

  /** The payment that Stripe made for an invoice when it was finalised. */
  defaultPaymentOf(invoice: Ref): InvoicePayment | undefined {
    return this.payments.all(idOf(invoice)).find((payment) => payment.is_default);
  }
}
