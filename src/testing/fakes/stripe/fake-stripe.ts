import { type World, worldOf } from "../clock-and-random.js";
import { FakeServer } from "../fake-server.js";
import type { Receiver, WebhookQueue } from "../webhook-queue.js";
import { Account, type Settings } from "./account.js";
import { addReads } from "./api/reads.js";
import { Router } from "./api/router.js";
import { addCheckoutWrites, addPaymentWrites, addRefundWrites } from "./api/writes.js";
import { CURRENT_VERSION } from "./api-versions.js";
import { Balance } from "./balance.js";
import { assembleBilling, type Billing } from "./billing/assemble.js";
import { addBillingReads } from "./billing/reads.js";
import { addBillingWrites } from "./billing/writes.js";
import { Checkout } from "./checkout.js";
import { Disputes } from "./disputes.js";
import { editMetadata } from "./edit-metadata.js";
import { usualError } from "./errors.js";
import { Events } from "./events.js";
import type { Endpoint, Metadata, Ref, SnapshotEvent, StripeEvent } from "./objects.js";
import { type Totals, totalsOf } from "./payment-totals.js";
import { Payments } from "./payments.js";
import { Radar } from "./radar.js";
import { Refunds } from "./refunds.js";
import { TestCards } from "./test-cards.js";

export const CHECKOUT_URL = "https://checkout.stripe.invalid/c/pay";

export interface FakeStripeOptions extends Partial<World>, Partial<Settings> {
  webhookSecret: string;
  /** The key that the API takes, with those of `addKey`. Unless given, any key of the account's mode will do. */
  secretKey?: string;
  livemode?: boolean;
  /** Receives each signed webhook. */
  deliver?: Receiver;
  /** The URL on webhook requests. The fake itself never connects to it. */
  webhookUrl?: string;
  /** A Session's `url` is this, a slash and its id. The fake itself serves no page there. */
  checkoutUrl?: string;
  /** Deliver each event as it happens. */
  autoDeliver?: boolean;
  /** False keeps `calls` empty, for long runs. */
  logCalls?: boolean;
}

/** One Stripe account in memory. Controls return its own objects, which go on changing: read them, do not edit them. */
export class FakeStripe extends FakeServer {
  readonly payments: Payments;
  readonly checkout: Checkout;
  readonly refunds: Refunds;
  readonly disputes: Disputes;
  readonly radar: Radar;
  readonly customers: Billing["customers"];
  readonly prices: Billing["prices"];
  readonly subscriptions: Billing["subscriptions"];
  readonly invoices: Billing["invoices"];
  readonly creditNotes: Billing["creditNotes"];
  readonly webhooks: WebhookQueue<StripeEvent>;
  readonly settings: Settings;
  readonly #account: Account;
  readonly #events: Events;
  readonly #router: Router;

  constructor(options: FakeStripeOptions) {
    const world = worldOf(options);
    const settings: Settings = {
      apiVersion: options.apiVersion ?? CURRENT_VERSION,
      eventForm: options.eventForm ?? "snapshot",
      refundStatus: options.refundStatus ?? "succeeded",
      keyReadsRadar: options.keyReadsRadar ?? true,
      keepsClosedReview: options.keepsClosedReview ?? true,
      managedPayments: options.managedPayments ?? false,
      deniedPermissions: options.deniedPermissions ?? [],
      bankDelay: options.bankDelay ?? 1000,
    };
    const account = new Account(world, options.livemode ?? false, settings);
    const router = new Router(account, options.secretKey);
    super(world, usualError, router.serve, options.logCalls);
    this.settings = settings;
    const { webhookSecret, webhookUrl = "http://shop.invalid/webhooks/stripe" } = options;
    const events = new Events(account, webhookSecret, webhookUrl);
    const balance = new Balance(account);
    this.#account = account;
    this.#events = events;
    this.#router = router;
    this.radar = new Radar(account, events);
    this.refunds = new Refunds(account, events, balance, this.radar);
    this.payments = new Payments(account, events, balance, this.refunds, this.radar);
    const billing = assembleBilling(account, events, this.payments, this.refunds);
    this.customers = billing.customers;
    this.prices = billing.prices;
    this.subscriptions = billing.subscriptions;
    this.invoices = billing.invoices;
    this.creditNotes = billing.creditNotes;
    this.checkout = new Checkout(account, events, this.payments, billing.sessions, options.checkoutUrl ?? CHECKOUT_URL);
    this.disputes = new Disputes(account, events, balance, this.refunds, this.radar);
    this.webhooks = events.queue;
    this.webhooks.receiver = options.deliver;
    this.webhooks.automatic = options.autoDeliver ?? false;

    const cards = new TestCards(account, events, this.payments, this.refunds, this.disputes);
    router.catchUp = () => {
      this.checkout.expireOverdue();
      cards.catchUp();
      billing.clocks.catchUp();
    };
    addReads(router, account);
    addBillingReads(router, account);
    addPaymentWrites(router, account, this.payments, cards);
    addCheckoutWrites(router, account, this.checkout);
    addRefundWrites(router, account, this.refunds);
    addBillingWrites(router, account, billing);
  }

  /** Every event so far, oldest first, whether or not it was delivered. */
  get events(): readonly SnapshotEvent[] {
    return this.#account.events.all();
  }

  totals(payment: Ref): Totals {
    return totalsOf(this.#account, payment);
  }

  /** Makes one more key of this account. The earlier ones go on working. */
  addKey(): string {
    const key = this.#account.id(this.#account.livemode ? "rk_live" : "rk_test");
    this.#router.otherKeys.add(key);
    return key;
  }

  /**
   * Opens a connected account. Its events join this account's webhooks, with its id as `account`, or as `context` in
   * thin form. This account's API does not know its objects.
   */
  connectAccount(): FakeStripe {
    const { world, livemode } = this.#account;
    const connected = new FakeStripe({ ...world, livemode, webhookSecret: this.#account.id("whsec") });
    connected.#events.platform = { events: this.#events, accountId: this.#account.id("acct") };
    return connected;
  }

  /** Staff edit the metadata of any one object. An empty value removes its key. */
  editMetadata(object: Ref, changes: Metadata): void {
    editMetadata(this.#account, this.#events, object, changes);
  }

  /** Disabling the endpoint also drops what was waiting for it. Its events can still be listed. */
  setEndpoint(changes: Partial<Pick<Endpoint, "enabled_events" | "url">> & { status?: "enabled" | "disabled" }): void {
    Object.assign(this.#events.endpoint, changes);
    if (changes.status === "disabled") this.webhooks.drop();
  }
}
