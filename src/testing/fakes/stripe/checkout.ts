import { type Account, DAY } from "./account.js";
import type { SessionBilling, SessionSubscription } from "./billing/sessions.js";
import { Refusal, requireAmount } from "./errors.js";
import type { Events } from "./events.js";
import type { Metadata, Ref, Session } from "./objects.js";
import type { Attempt, IntentOptions, Payments } from "./payments.js";

export interface SessionOptions {
  /** 0 for a free order. */
  amount: number;
  /** `usd` unless given. */
  currency?: string;
  /** Stays on the Session: the PaymentIntent gets only what `intent` says. */
  metadata?: Metadata;
  intent?: Omit<IntentOptions, "amount" | "currency" | "customer">;
  client_reference_id?: string;
  customer?: string;
  customer_email?: string;
  success_url?: string;
  cancel_url?: string;
  expires_at?: number;
  managed_payments?: Session["managed_payments"];
  /** Checkout's `invoice_creation`: a paid Session also makes an invoice, with this metadata. */
  invoice?: { metadata?: Metadata };
}

/** For `mode=subscription`, where the prices give the amount, and nothing can be put on the PaymentIntent. */
export interface SubscriptionSessionOptions extends Omit<SessionOptions, "amount" | "currency" | "intent" | "invoice"> {
  subscription: SessionSubscription;
}

export interface Completion extends Attempt {
  /** What the customer pays after discounts, tax and shipping; 0 makes the order free. */
  total?: number;
  /** Instead of `total`: what a promotion code takes off the subtotal. */
  discount?: number;
  /** Instead of `total`: what is added to the subtotal. */
  tax?: number;
  /**
   * Catches a subscription's Session halfway, still open and linked to nothing: after the `payment`, with no subscription
   * or invoice yet, or after the `subscription`. Completing it again does the rest.
   */
  stopAfter?: "payment" | "subscription";
}

export class Checkout {
  readonly #intentOptions = new Map<string, SessionOptions["intent"]>();
  readonly #unfinished = new Set<Session>();

  constructor(
    private readonly account: Account,
    private readonly events: Events,
    private readonly payments: Payments,
    private readonly billing: SessionBilling,
    private readonly pageUrl: string,
  ) {
    events.listeners.push((type, object) => {
      const ends = type === "checkout.session.async_payment_succeeded" && object.object === "checkout.session";
      if (ends) billing.makeInvoice(object);
    });
  }

  get(session: Ref): Session {
    this.expireOverdue();
    return this.account.sessions.get(session);
  }

  /** Oldest first. */
  all(): readonly Session[] {
    this.expireOverdue();
    return this.account.sessions.all();
  }

  /** Creates a Session, and has the customer complete it. */
  pay(options: (SessionOptions | SubscriptionSessionOptions) & Completion): Session {
    return this.complete(this.create(options), options);
  }

  create(given: SessionOptions | SubscriptionSessionOptions): Session {
    const { livemode } = this.account;
    const stamp = this.account.stamp("checkout.session", livemode ? "cs_live" : "cs_test");
    const options: SessionOptions & { discount?: number } =
      "subscription" in given ? { ...given, ...this.billing.offer(stamp.id, given.subscription) } : given;
    const discount = "subscription" in given ? (options.discount ?? 0) : 0;
    if (options.amount !== 0) requireAmount(options.amount);
    this.#intentOptions.set(stamp.id, options.intent);
    if (options.invoice) this.billing.promiseInvoice(stamp.id, options.invoice.metadata);
    const session = this.account.sessions.add({
      ...stamp,
      amount_subtotal: options.amount,
      amount_total: options.amount - discount,
      cancel_url: options.cancel_url ?? null,
      client_reference_id: options.client_reference_id ?? null,
      currency: options.currency?.toLowerCase() ?? "usd",
      customer: options.customer ?? null,
      customer_email: options.customer_email ?? null,
      expires_at: options.expires_at ?? stamp.created + DAY,
      invoice: null,
      livemode,
      managed_payments: options.managed_payments ?? null,
      metadata: { ...options.metadata },
      mode: "subscription" in given ? "subscription" : "payment",
      payment_intent: null,
      payment_status: "unpaid",
      status: "open",
      subscription: null,
      success_url: options.success_url ?? null,
      total_details: { amount_discount: discount, amount_shipping: 0, amount_tax: 0 },
      url: `${this.pageUrl}/${stamp.id}`,
    });
    if (session.customer) this.account.sessions.link(session, session.customer);
    this.#unfinished.add(session);
    return session;
  }

  /** The customer submits the page. After a `decline` or a `challenge` the Session stays open for another try. */
  complete(ref: Ref, completion: Completion = {}): Session {
    const session = this.#open(ref);
    if (session.mode === "subscription") return this.#subscribe(session, completion);
    const { discount = session.total_details.amount_discount, tax = session.total_details.amount_tax } = completion;
    const { total = session.amount_subtotal - discount + tax } = completion;
    if (total !== 0 || session.payment_intent) requireAmount(total, "total");
    session.amount_total = total;
    // A `total` that was given shows as the discount or the tax that leads to it.
    const amount_discount = Math.max(discount, session.amount_subtotal + tax - total);
    const amount_tax = total - session.amount_subtotal + amount_discount;
    session.total_details = { amount_discount, amount_shipping: 0, amount_tax };
    if (total === 0) {
      session.payment_status = "no_payment_required";
      return this.#close(session, "complete");
    }
    const intent = this.payments.get(session.payment_intent ?? this.#createIntent(session));
    intent.amount = total;
    this.payments.confirm(intent, completion);
    if (completion.decline || completion.challenge) return session;
    if (intent.status === "succeeded") session.payment_status = "paid";
    this.billing.makeInvoice(session);
    return this.#close(session, "complete");
  }

  /** Ends an open Session now. It also ends by itself at `expires_at`, which is after 24 hours unless given. */
  expire(ref: Ref): Session {
    return this.#expire(this.#open(ref));
  }

  /** @internal The fake has no timers, so Sessions expire when somebody next looks. */
  expireOverdue(): void {
    const now = this.account.seconds();
    for (const session of this.#unfinished) if (session.expires_at <= now) this.#expire(session);
  }

  #subscribe(session: Session, { stopAfter, ...attempt }: Completion): Session {
    if (stopAfter === "payment") this.billing.payFirst(session, attempt);
    if (stopAfter === "payment" || !this.billing.subscribe(session, attempt) || stopAfter) return session;
    this.billing.show(session);
    return this.#close(session, "complete");
  }

  #expire(session: Session): Session {
    this.billing.abandon(session);
    if (session.payment_intent && this.payments.get(session).status !== "canceled") {
      this.payments.cancel(session, { expired: true });
    }
    return this.#close(session, "expired");
  }

  // Checkout makes its PaymentIntent only when the customer first tries to pay.
  #createIntent(session: Session): string {
    const { id } = this.payments.create({
      ...this.#intentOptions.get(session.id),
      amount: session.amount_total,
      currency: session.currency,
      customer: session.customer ?? undefined,
    });
    session.payment_intent = id;
    this.account.sessions.link(session, id);
    return id;
  }

  #open(ref: Ref): Session {
    const session = this.get(ref);
    if (session.status !== "open") throw new Refusal(`This Checkout Session is ${session.status}, not open.`);
    return session;
  }

  #close(session: Session, status: "complete" | "expired"): Session {
    session.status = status;
    session.url = null;
    this.#unfinished.delete(session);
    this.events.emit(status === "complete" ? "checkout.session.completed" : "checkout.session.expired", session);
    return session;
  }
}
