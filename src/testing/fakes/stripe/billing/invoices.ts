import type { Account } from "../account.js";
import { Refusal, requireAmount } from "../errors.js";
import type { Events } from "../events.js";
import type { Metadata, PaymentIntent, Ref } from "../objects.js";
import type { Attempt, Payments } from "../payments.js";
import type { Customers } from "./customers.js";
import type { InvoicePayments } from "./invoice-payments.js";
import type { InvoiceSteps } from "./invoice-steps.js";
import type { Invoice, InvoicePayment } from "./objects.js";
import { type InvoiceTruth, invoiceTruth } from "./truth.js";

export interface InvoiceOptions {
  /** One line, or several. */
  amount: number | number[];
  /** `usd` unless given. */
  currency?: string;
  /** A new one unless given. */
  customer?: Ref;
  metadata?: Metadata;
}

/** Invoices, of a subscription or standing alone. */
export class Invoices {
  constructor(
    private readonly account: Account,
    private readonly events: Events,
    private readonly customers: Customers,
    private readonly payments: Payments,
    private readonly steps: InvoiceSteps,
    private readonly links: InvoicePayments,
  ) {}

  get(invoice: Ref): Invoice {
    return this.account.billing.invoices.get(invoice);
  }

  /** Oldest first: all of them, or those of one subscription or customer. */
  all(owner?: Ref): readonly Invoice[] {
    return this.account.billing.invoices.all(owner);
  }

  truth(invoice: Ref): InvoiceTruth {
    return invoiceTruth(this.account, this.get(invoice));
  }

  /** The PaymentIntent that Stripe made for it, to refund, dispute, `succeed` or `fail`. */
  intentOf(invoice: Ref): PaymentIntent {
    const intent = this.account.billing.defaultPaymentOf(invoice)?.payment.payment_intent;
    if (!intent) throw new Refusal(`Invoice ${this.get(invoice).id} has no payment of its own.`);
    return this.payments.get(intent);
  }

  /** A draft that belongs to no subscription. */
  create({ amount, currency = "usd", customer = this.customers.create(), metadata }: InvoiceOptions): Invoice {
    const now = this.account.billing.timeOf(customer);
    const period = { start: now, end: now };
    const billables = [amount].flat().map((one) => ({ kind: "item" as const, amount: one, period }));
    const terms = { customer, currency: currency.toLowerCase(), billables, metadata };
    const invoice = this.steps.draft({ ...terms, reason: "manual" });
    this.events.emit("invoice.created", invoice);
    return invoice;
  }

  /** Opens a draft. With nothing due it is paid at once. `paidBy` is a payment that Checkout has already taken for it. */
  finalize(ref: Ref, paidBy?: PaymentIntent): Invoice {
    const invoice = this.steps.expect(ref, "draft");
    const opened = this.steps.open(invoice, paidBy === undefined);
    const payment = invoice.amount_due > 0 ? this.links.addDefault(invoice, paidBy) : undefined;
    opened.announce();
    if (payment) this.links.collect(payment);
    else {
      this.steps.end(invoice, "paid", { attempted: true });
      this.events.emit("invoice.payment_succeeded", invoice);
    }
    return invoice;
  }

  /** Tries to collect what remains, for the first time or again. A draft is finalised first. */
  pay(ref: Ref, attempt: Attempt = {}): Invoice {
    const invoice = this.steps.expect(ref, "draft", "open", "uncollectible");
    if (invoice.status === "draft") this.finalize(invoice);
    if (invoice.status !== "paid") this.payments.confirm(this.intentOf(invoice), attempt);
    return invoice;
  }

  /**
   * Puts a payment towards an open invoice, now or when it succeeds. Unless given, `amount` is as much as the invoice
   * lacks and other invoices have left of the payment.
   */
  attach(invoice: Ref, payment: Ref, amount?: number): InvoicePayment {
    return this.links.attach(this.steps.expect(invoice, "open"), this.payments.get(payment), amount);
  }

  /**
   * Staff say that what remains, or `amount` of it, was paid outside Stripe. That shows as a payment record. With
   * `recorded: false` the invoice is only marked paid, with no payment and no change in `amount_paid`.
   */
  payOutOfBand(ref: Ref, options: { amount?: number } | { recorded: false } = {}): Invoice {
    const invoice = this.steps.expect(ref, "open", "uncollectible");
    this.links.requireNoneUnderWay(invoice);
    if ("recorded" in options) {
      this.account.billing.factsOf(invoice).paidOutside += invoice.amount_remaining;
      this.links.follow(invoice, 0);
      this.steps.end(invoice, "paid", { amount_remaining: 0 });
      return invoice;
    }
    const { amount = invoice.amount_remaining } = options;
    requireAmount(amount);
    this.links.recordOutside(invoice, amount);
    return invoice;
  }

  /** Final. The customer gets back the balance that the invoice used. */
  void(ref: Ref): Invoice {
    const invoice = this.steps.expect(ref, "open", "uncollectible");
    this.links.requireNoneUnderWay(invoice);
    if (invoice.amount_paid > 0) throw new Refusal("An invoice with payments cannot be voided.");
    this.steps.end(invoice, "void");
    this.links.cancelAll(invoice);
    this.customers.credit(invoice.customer, (invoice.ending_balance ?? 0) - invoice.starting_balance);
    return invoice;
  }

  /** It can still be paid or voided. */
  markUncollectible(ref: Ref): Invoice {
    const invoice = this.steps.expect(ref, "open");
    this.steps.end(invoice, "uncollectible");
    return invoice;
  }
}
