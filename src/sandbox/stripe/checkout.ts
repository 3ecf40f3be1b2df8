import { type Account, DAY } from "./account.js";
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
}

export interface Completion extends Attempt {
  /** What the customer pays after discounts, tax and shipping; 0 makes the order free. */
  total?: number;
}

export class Checkout {
  readonly #account: Account;
  readonly #events: Events;
  readonly #payments: Payments;
  readonly #pageUrl: string;
  readonly #intentOptions = new Map<string, SessionOptions["intent"]>();

  constructor(account: Account, events: Events, payments: Payments, pageUrl: string) {
    this.#account = account;
    this.#events = events;
    this.#payments = payments;
    this.#pageUrl = pageUrl;
  }

  get(session: Ref): Session {
    return this.#account.sessions.get(session);
  }

  /** Oldest first. */
  all(): readonly Session[] {
    return this.#account.sessions.all();
  }

  /** Creates a Session, and has the customer complete it. */
  pay(options: SessionOptions & Completion): Session {
    return this.complete(this.create(options), options);
  }

  create(options: SessionOptions): Session {
    if (options.amount !== 0) requireAmount(options.amount);
    const { livemode } = this.#account;
    const stamp = this.#account.stamp("checkout.session", livemode ? "cs_live" : "cs_test");
    this.#intentOptions.set(stamp.id, options.intent);
    return this.#account.sessions.add({
      ...stamp,
      amount_subtotal: options.amount,
      amount_total: options.amount,
      cancel_url: options.cancel_url ?? null,
      client_reference_id: options.client_reference_id ?? null,
      currency: options.currency?.toLowerCase() ?? "usd",
      customer: options.customer ?? null,
      customer_email: options.customer_email ?? null,
      expires_at: options.expires_at ?? stamp.created + DAY,
      livemode,
      metadata: { ...options.metadata },
      mode: "payment",
      payment_intent: null,
      payment_status: "unpaid",
      status: "open",
      success_url: options.success_url ?? null,
      url: `${this.#pageUrl}/${stamp.id}`,
    });
  }

  /** The customer submits the page. After a `decline` the Session stays open for another try. */
  complete(ref: Ref, completion: Completion = {}): Session {
    const session = this.#open(ref);
    const { total = session.amount_total } = completion;
    if (total !== 0 || session.payment_intent) requireAmount(total, "total");
    session.amount_total = total;
    if (total === 0) {
      session.payment_status = "no_payment_required";
      return this.#close(session, "complete");
    }
    const intent = this.#payments.get(session.payment_intent ?? this.#createIntent(session));
    intent.amount = total;
    this.#payments.confirm(intent, completion);
    if (completion.decline) return session;
    if (intent.status === "succeeded") session.payment_status = "paid";
    return this.#close(session, "complete");
  }

  /** The customer never comes back. */
  expire(ref: Ref): Session {
    const session = this.#open(ref);
    if (session.payment_intent && this.#payments.get(session).status !== "canceled") {
      this.#payments.cancel(session, { expired: true });
    }
    return this.#close(session, "expired");
  }

  // Checkout makes its PaymentIntent only when the customer first tries to pay.
  #createIntent(session: Session): string {
    const { id } = this.#payments.create({
      ...this.#intentOptions.get(session.id),
      amount: session.amount_total,
      currency: session.currency,
      customer: session.customer ?? undefined,
    });
    session.payment_intent = id;
    this.#account.sessions.link(session, id);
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
    this.#events.emit(`checkout.session.${status === "complete" ? "completed" : status}`, session);
    return session;
  }
}
