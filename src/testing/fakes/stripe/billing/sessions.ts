import { sumOf } from "../../../../money/money.js";
import type { Account } from "../account.js";
import type { Metadata, PaymentIntent, Session } from "../objects.js";
import type { Attempt, Payments } from "../payments.js";
import type { Customers } from "./customers.js";
import type { Invoices } from "./invoices.js";
import { discountOn, fullPrice } from "./lines.js";
import type { Subscription } from "./objects.js";
import type { Prices } from "./prices.js";
import type { SubscriptionOptions, Subscriptions } from "./subscriptions.js";

/** Its `metadata` is Checkout's `subscription_data.metadata`. The Session's own never reaches the subscription. */
export type SessionSubscription = Omit<SubscriptionOptions, "customer">;

interface Signup {
  terms: SessionSubscription;
  customer?: string;
  paidBy?: PaymentIntent;
  subscription?: Subscription;
}

/** What Billing does for Checkout: a Session's subscription, or its invoice after the payment. */
export class SessionBilling {
  /** By the Session's id. A Session shows none of this until it is complete. */
  readonly #signups = new Map<string, Signup>();
  /** The metadata of the invoices that Sessions have yet to make, by the Session's id. */
  readonly #invoicesToMake = new Map<string, Metadata>();

  constructor(
    private readonly account: Account,
    private readonly customers: Customers,
    private readonly prices: Prices,
    private readonly payments: Payments,
    private readonly invoices: Invoices,
    private readonly subscriptions: Subscriptions,
  ) {}

  /** Gives what the page asks for today. */
  offer(session: string, given: SessionSubscription): { amount: number; discount: number; currency: string } {
    const price = this.prices.get(given.price);
    const addOns = (given.addOns ?? []).map((item) => ({ ...item, price: this.prices.get(item.price) }));
    this.#signups.set(session, { terms: { ...given, price, addOns } });
    const items = given.trialDays ? [] : [{ price, quantity: given.quantity }, ...addOns];
    const amounts = items.map((item) => fullPrice({ price: item.price, quantity: item.quantity ?? 1 }));
    const discount = sumOf(amounts, (amount) => discountOn(amount, given.percentOff));
    return { amount: sumOf(amounts, (amount) => amount), discount, currency: price.currency };
  }

  /** Takes the money while there is no subscription or invoice for it yet. */
  payFirst(session: Session, attempt: Attempt): void {
    const signup = this.#signup(session);
    const { amount_total: amount, currency } = session;
    if (amount === 0 || signup.subscription) return;
    const terms = { amount, currency, customer: signup.customer, description: "Subscription creation" };
    signup.paidBy = this.payments.confirm(signup.paidBy ?? this.payments.create(terms), attempt);
  }

  /** Makes the subscription, or tries its first invoice again. Says whether the customer is through. */
  subscribe(session: Session, attempt: Attempt): boolean {
    const signup = this.#signup(session);
    const { terms, customer, paidBy } = signup;
    signup.subscription ??= this.subscriptions.create({ ...terms, customer, leave: "open" }, paidBy);
    const invoice = this.invoices.all(signup.subscription)[0];
    if (invoice?.status !== "open" || this.invoices.intentOf(invoice).status === "processing") return true;
    this.invoices.pay(invoice, attempt);
    return !attempt.decline && !attempt.challenge;
  }

  /** Writes on the Session what it has made. */
  show(session: Session): void {
    const subscription = this.#signup(session).subscription as Subscription;
    const invoice = this.invoices.all(subscription)[0];
    this.#setCustomer(session, subscription.customer);
    session.subscription = subscription.id;
    session.invoice = invoice?.id ?? null;
    session.payment_status = invoice?.status === "paid" ? "paid" : "unpaid";
    if (session.amount_total === 0) session.payment_status = "no_payment_required";
    this.account.sessions.link(session, subscription.id);
    // So that the Session hears how a bank debit ends.
    if (invoice?.status === "open") this.account.sessions.link(session, this.invoices.intentOf(invoice).id);
  }

  /** An expired Session takes its unpaid subscription with it. */
  abandon(session: Session): void {
    const subscription = this.#signups.get(session.id)?.subscription;
    if (subscription?.status === "incomplete") this.subscriptions.expire(subscription);
  }

  promiseInvoice(session: string, metadata: Metadata = {}): void {
    this.#invoicesToMake.set(session, metadata);
  }

  /** For `invoice_creation`, once the Session is paid: an invoice for the same money. */
  makeInvoice(session: Session): void {
    const metadata = this.#invoicesToMake.get(session.id);
    if (!metadata || session.payment_status !== "paid") return;
    this.#invoicesToMake.delete(session.id);
    const customer = this.#customerFor(session);
    this.#setCustomer(session, customer);
    const invoice = this.invoices.create({
      amount: session.amount_total,
      currency: session.currency,
      customer,
      metadata,
    });
    session.invoice = this.invoices.finalize(invoice, this.payments.get(session)).id;
  }

  #signup(session: Session): Signup {
    const signup = this.#signups.get(session.id) as Signup;
    signup.customer ??= this.#customerFor(session);
    return signup;
  }

  #customerFor({ customer, customer_email }: Session): string {
    return customer ?? this.customers.create({ email: customer_email ?? undefined }).id;
  }

  #setCustomer(session: Session, customer: string): void {
    if (session.customer === null) this.account.sessions.link(session, customer);
    session.customer = customer;
  }
}
