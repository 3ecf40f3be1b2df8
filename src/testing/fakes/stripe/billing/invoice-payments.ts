import { sumOf } from "../../../../money/money.js";
import { type Account, DAY } from "../account.js";
import { Refusal, requireAmount } from "../errors.js";
import type { Events } from "../events.js";
import type { PaymentIntent } from "../objects.js";
import type { Payments } from "../payments.js";
import type { Customers } from "./customers.js";
import type { InvoiceSteps } from "./invoice-steps.js";
import type { Invoice, InvoicePayment } from "./objects.js";

const RETRY_AFTER = 3 * DAY;

/** Ties payments to invoices, and credits an invoice when an intent of its own succeeds, by whatever control. */
export class InvoicePayments {
  constructor(
    private readonly account: Account,
    private readonly events: Events,
    private readonly customers: Customers,
    private readonly payments: Payments,
    private readonly steps: InvoiceSteps,
  ) {
    events.listeners.push((type, object) => {
      if (object.object !== "payment_intent") return;
      for (const payment of account.billing.payments.all(object)) {
        if (payment.status !== "open") continue;
        if (type === "payment_intent.succeeded") this.collect(payment);
        if (type === "payment_intent.processing" && payment.is_default) {
          steps.update(account.billing.invoices.get(payment.invoice), { attempted: true });
        }
        if (type === "payment_intent.canceled") this.#cancel(payment);
        if (type === "payment_intent.payment_failed") this.#failed(payment, "invoice.payment_failed");
        if (type === "payment_intent.requires_action") this.#failed(payment, "invoice.payment_action_required");
      }
    });
  }

  /** The intent gets nothing of the invoice's or the subscription's metadata. */
  addDefault(invoice: Invoice, paidBy?: PaymentIntent): InvoicePayment {
    const { amount_due: amount, currency, customer, billing_reason: reason } = invoice;
    const ofSubscription = reason === "subscription_create" ? "Subscription creation" : "Subscription update";
    const description = invoice.parent ? ofSubscription : "Payment for Invoice";
    const link = ({ id }: PaymentIntent): InvoicePayment =>
      this.#add(invoice, amount, { type: "payment_intent", payment_intent: id }, true);
    if (paidBy) return link(paidBy);
    this.payments.create({ amount, currency, customer, description, capture_method: "automatic" }, link);
    return this.account.billing.defaultPaymentOf(invoice) as InvoicePayment;
  }

  attach(invoice: Invoice, intent: PaymentIntent, amount?: number): InvoicePayment {
    if (intent.currency !== invoice.currency) throw new Refusal("The payment's currency must be the invoice's.");
    if (intent.status === "canceled") throw new Refusal("A canceled PaymentIntent cannot be attached.");
    const others = this.account.billing.payments.all(intent).filter(({ status }) => status !== "canceled");
    if (others.some((other) => other.invoice === invoice.id)) throw new Refusal("This payment is already attached.");
    const free = intent.amount - sumOf(others, (other) => other.amount_requested);
    const requested = amount ?? Math.min(free, invoice.amount_remaining);
    requireAmount(requested);
    const payment = this.#add(invoice, requested, { type: "payment_intent", payment_intent: intent.id });
    this.collect(payment);
    return payment;
  }

  /** Credits the invoice if the payment's intent has succeeded, with no more than the intent has left. */
  collect(payment: InvoicePayment): void {
    const intent = this.payments.get(payment.payment.payment_intent ?? "");
    if (intent.status !== "succeeded") return;
    const spent = sumOf(this.account.billing.payments.all(intent), ({ amount_paid }) => amount_paid ?? 0);
    this.#credit(payment, Math.min(payment.amount_requested, intent.amount_received - spent));
  }

  recordOutside(invoice: Invoice, amount: number): void {
    const record = { type: "payment_record", payment_record: this.account.id("pr") } as const;
    this.#credit(this.#add(invoice, amount, record), amount);
  }

  /** Keeps the default payment at what remains, and cancels it when nothing does. One under way is left alone. */
  follow(invoice: Invoice, remaining: number): void {
    const payment = this.account.billing.defaultPaymentOf(invoice);
    if (payment?.status !== "open") return;
    const intent = this.payments.get(payment.payment.payment_intent ?? "");
    if (intent.status === "processing") return;
    if (remaining === 0)
      this.payments.cancel(intent, { reason: invoice.status === "void" ? "void_invoice" : "duplicate" });
    else intent.amount = payment.amount_requested = remaining;
  }

  requireNoneUnderWay(invoice: Invoice): void {
    const { intents, billing } = this.account;
    const underWay = ({ payment }: InvoicePayment): boolean =>
      intents.find(payment.payment_intent ?? "")?.status === "processing";
    if (billing.payments.all(invoice).some(underWay)) throw new Refusal(`Invoice ${invoice.id} has a pending payment.`);
  }

  #add(invoice: Invoice, amount: number, payment: InvoicePayment["payment"], is_default = false): InvoicePayment {
    const added: InvoicePayment = {
      ...this.account.stamp("invoice_payment", "inpay"),
      amount_paid: null,
      amount_requested: amount,
      currency: invoice.currency,
      invoice: invoice.id,
      is_default,
      livemode: invoice.livemode,
      payment,
      status: "open",
      status_transitions: { canceled_at: null, paid_at: null },
    };
    return this.account.billing.payments.add(added, invoice.id, payment.payment_intent ?? payment.payment_record ?? "");
  }

  #credit(payment: InvoicePayment, amount: number): void {
    const { billing } = this.account;
    const invoice = billing.invoices.get(payment.invoice);
    payment.status = "paid";
    payment.amount_paid = amount;
    payment.status_transitions = { canceled_at: null, paid_at: billing.timeOf(invoice.customer) };
    const outside = payment.payment.type === "payment_record" ? amount : 0;
    const excess = Math.max(0, amount - invoice.amount_remaining);
    billing.factsOf(invoice).paidOutside += outside;
    const changes = {
      amount_overpaid: invoice.amount_overpaid + excess,
      amount_paid: invoice.amount_paid + amount,
      amount_remaining: invoice.amount_remaining - amount + excess,
      ...(payment.is_default && { attempt_count: invoice.attempt_count + 1, attempted: true }),
    };
    const settles = changes.amount_remaining === 0 && invoice.status !== "paid";
    this.follow(invoice, changes.amount_remaining);
    if (settles) this.steps.end(invoice, "paid", changes);
    else this.steps.update(invoice, changes);
    if (settles && outside === 0) this.events.emit("invoice.payment_succeeded", invoice);
    this.events.emit("invoice_payment.paid", payment);
    if (excess > 0) this.events.emit("invoice.overpaid", invoice);
    this.customers.credit(invoice.customer, excess);
  }

  /** Cancels what is still open on an invoice that has been voided. */
  cancelAll(invoice: Invoice): void {
    this.follow(invoice, 0);
    for (const payment of this.account.billing.payments.all(invoice)) {
      if (payment.status === "open") this.#cancel(payment);
    }
  }

  #cancel(payment: InvoicePayment): void {
    payment.status = "canceled";
    payment.status_transitions = { canceled_at: this.account.seconds(), paid_at: null };
  }

  #failed(payment: InvoicePayment, type: "invoice.payment_failed" | "invoice.payment_action_required"): void {
    const { billing } = this.account;
    const invoice = billing.invoices.get(payment.invoice);
    if (!payment.is_default) return;
    // Something else may have paid the invoice while a debit was under way.
    this.follow(invoice, invoice.amount_remaining);
    if (invoice.status === "paid") return;
    const retries = invoice.auto_advance && invoice.billing_reason !== "subscription_create";
    const next_payment_attempt = retries ? billing.timeOf(invoice.customer) + RETRY_AFTER : null;
    this.steps.update(invoice, { attempt_count: invoice.attempt_count + 1, attempted: true, next_payment_attempt });
    this.events.emit(type, invoice);
  }
}
