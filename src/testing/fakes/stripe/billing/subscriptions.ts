import { type Account, DAY } from "../account.js";
import { Refusal, requireAmount } from "../errors.js";
import type { Events } from "../events.js";
import type { Metadata, PaymentIntent, Ref } from "../objects.js";
import type { Customers } from "./customers.js";
import type { Invoices } from "./invoices.js";
import { periodCharges, proration } from "./lines.js";
import type { Invoice, Subscription, SubscriptionItem } from "./objects.js";
import { firstItem, itemsIn, periodFrom, periodOf } from "./periods.js";
import type { PriceRef, Prices } from "./prices.js";
import type { Collecting, SubscriptionInvoices } from "./subscription-invoices.js";
import type { SubscriptionStatus } from "./subscription-status.js";
import { type SubscriptionTruth, subscriptionTruth } from "./truth.js";

export interface SubscriptionOptions {
  price: PriceRef;
  quantity?: number;
  /** More items, with the same currency and interval. */
  addOns?: { price: PriceRef; quantity?: number }[];
  /** A new one unless given. */
  customer?: Ref;
  metadata?: Metadata;
  trialDays?: number;
  /** A discount on every invoice, until `setDiscount` changes it. */
  percentOff?: number;
}

export interface PlanChange extends Collecting {
  quantity?: number;
  /** `create_prorations`, the default, leaves them for the next invoice. */
  proration?: "create_prorations" | "always_invoice" | "none";
}

export const RUNNING = ["trialing", "active", "past_due", "unpaid"] as const;

/**
 * The life of a subscription. Time does not move one: a period ends when `renew` or `endPeriod` says so, or its test
 * clock does, so periods may run ahead of the account's clock.
 */
export class Subscriptions {
  constructor(
    private readonly account: Account,
    private readonly events: Events,
    private readonly customers: Customers,
    private readonly prices: Prices,
    private readonly invoices: Invoices,
    private readonly status: SubscriptionStatus,
    private readonly bills: SubscriptionInvoices,
  ) {}

  get(subscription: Ref): Subscription {
    return this.account.billing.subscriptions.get(subscription);
  }

  /** Oldest first: all of them, or those of one customer or test clock. */
  all(owner?: Ref): readonly Subscription[] {
    return this.account.billing.subscriptions.all(owner);
  }

  truth(subscription: Ref): SubscriptionTruth {
    return subscriptionTruth(this.account, this.get(subscription));
  }

  latestInvoice(subscription: Ref): Invoice {
    return this.invoices.get(this.get(subscription).latest_invoice ?? "");
  }

  /** `incomplete` until its first invoice is paid. `paidBy` is a payment that Checkout has already taken for that. */
  create(options: SubscriptionOptions & Collecting, paidBy?: PaymentIntent): Subscription {
    const subscription = this.#add(options);
    const invoice = this.bills.draft(subscription, "subscription_create", periodCharges(subscription));
    subscription.latest_invoice = invoice.id;
    if (invoice.amount_due === 0 && subscription.status === "incomplete") subscription.status = "active";
    this.events.emit("customer.subscription.created", subscription);
    this.bills.collect(subscription, invoice, paidBy ? { leave: "draft" } : options);
    if (paidBy) this.invoices.finalize(invoice, paidBy);
    return subscription;
  }

  /** The period or the trial ends, and the next is billed. */
  renew(ref: Ref, how: Collecting = {}): Invoice {
    const subscription = this.status.expect(ref, ...RUNNING);
    if (endsThisPeriod(subscription))
      throw new Refusal(`Subscription ${subscription.id} is set to end: call endPeriod.`);
    const ended = periodOf(subscription);
    const period = periodFrom(ended.end, firstItem(subscription).price, subscription.billing_cycle_anchor);
    const status = subscription.status === "trialing" ? "active" : subscription.status;
    const next = { ...subscription, items: itemsIn(subscription, period), status };
    const invoice = this.bills.draft(next, "subscription_cycle", periodCharges(next), ended);
    this.status.update(subscription, { items: next.items, status, latest_invoice: invoice.id });
    return this.bills.collect(subscription, invoice, how);
  }

  /** Renews, or ends a subscription that is set to end by then, which gives no invoice. */
  endPeriod(ref: Ref, how: Collecting = {}): Invoice | null {
    const subscription = this.status.expect(ref, ...RUNNING);
    if (!endsThisPeriod(subscription)) return this.renew(subscription, how);
    this.status.end(subscription, subscription.cancel_at as number);
    return null;
  }

  /** Changes the first item, and gives the invoice if one is made now. Another interval starts a new period at once. */
  changePlan(ref: Ref, to: PriceRef, how: PlanChange = {}): Invoice | null {
    const subscription = this.status.expect(ref, ...RUNNING);
    const [old, price, at] = [firstItem(subscription), this.prices.get(to), this.#now(subscription)];
    const item = { ...old, price, quantity: how.quantity ?? old.quantity };
    const items = { ...subscription.items, data: subscription.items.data.with(0, item) };
    requireOneBill(items.data, subscription.currency);
    const trial = subscription.status === "trialing";
    const restarts = !trial && !sameInterval(old, item);
    const prorates = !trial && how.proration !== "none";
    const discount = this.bills.discounts.get(subscription.id);
    if (prorates) this.bills.defer(subscription, proration(old, at, -1, discount));
    if (prorates && !restarts) this.bills.defer(subscription, proration(item, at, 1, discount));
    if (restarts) return this.#restart(subscription, { items }, how);
    if (!prorates || how.proration !== "always_invoice") {
      this.status.update(subscription, { items });
      return null;
    }
    const invoice = this.bills.draft(subscription, "subscription_update", []);
    this.status.update(subscription, { items, latest_invoice: invoice.id });
    return this.bills.collect(subscription, invoice, how);
  }

  /** A one-off amount for the next invoice, where it comes before the plan's own line. */
  addItem(ref: Ref, amount: number): void {
    const subscription = this.status.expect(ref, ...RUNNING);
    const at = this.#now(subscription);
    this.bills.defer(subscription, { kind: "item", amount, period: { start: at, end: at } });
  }

  /** For the invoices to come. 0 removes it. */
  setDiscount(ref: Ref, percent: number): Subscription {
    const subscription = this.status.expect(ref, ...RUNNING);
    return this.status.update(subscription, { discounts: this.#discount(subscription.id, percent) });
  }

  /**
   * `period_end` sets `cancel_at_period_end`. `portal` sets only `cancel_at`, to the period's end, as the customer portal
   * does in flexible billing; a number sets it to that second. `endPeriod` then ends the subscription.
   */
  cancel(ref: Ref, when: "now" | "period_end" | "portal" | number = "now"): Subscription {
    const subscription = this.status.expect(
      ref,
      ...RUNNING,
      ...(when === "now" ? (["incomplete", "paused"] as const) : []),
    );
    if (subscription.status === "incomplete") return this.expire(subscription);
    const canceled_at = this.account.billing.timeOf(subscription.customer);
    const asked = { canceled_at, cancellation_details: { reason: "cancellation_requested" } } as const;
    if (when === "now") return this.status.end(subscription, canceled_at, { ...asked, ...NOT_SET_TO_END });
    const cancel_at = typeof when === "number" ? when : periodOf(subscription).end;
    return this.status.update(subscription, { ...asked, cancel_at, cancel_at_period_end: when === "period_end" });
  }

  /** Takes back a cancellation that has not happened yet. */
  keep(ref: Ref): Subscription {
    const kept = { ...NOT_SET_TO_END, canceled_at: null, cancellation_details: { reason: null } };
    return this.status.update(this.status.expect(ref, ...RUNNING), kept);
  }

  /** The last retry has failed. What follows is a setting of the account. */
  giveUp(ref: Ref, outcome: "canceled" | "unpaid"): Subscription {
    const subscription = this.status.expect(ref, "past_due");
    if (outcome === "unpaid") {
      this.status.stopCollecting(subscription);
      return this.status.update(subscription, { status: "unpaid" });
    }
    const canceled_at = this.account.billing.timeOf(subscription.customer);
    const cancellation_details = { reason: "payment_failed" } as const;
    return this.status.end(subscription, canceled_at, { ...NOT_SET_TO_END, canceled_at, cancellation_details });
  }

  /** The first invoice has gone unpaid for 23 hours, and is voided. */
  expire(ref: Ref): Subscription {
    const subscription = this.status.expect(ref, "incomplete");
    this.invoices.void(this.latestInvoice(subscription));
    return subscription;
  }

  /** The status stays, and invoices are still made, but `behavior` is what becomes of them. Null collects again. */
  pauseCollection(ref: Ref, behavior: "keep_as_draft" | "mark_uncollectible" | "void" | null): Subscription {
    const pause_collection = behavior && { behavior, resumes_at: null };
    return this.status.update(this.status.expect(ref, ...RUNNING), { pause_collection });
  }

  /** The trial ends without a payment method. */
  pause(ref: Ref): Subscription {
    const subscription = this.status.update(this.status.expect(ref, "trialing"), { status: "paused" });
    this.events.emit("customer.subscription.paused", subscription);
    return subscription;
  }

  /** A paused subscription starts a new period. */
  resume(ref: Ref, how: Collecting = {}): Invoice {
    const subscription = this.status.expect(ref, "paused");
    const invoice = this.#restart(subscription, { status: "active" }, how);
    this.events.emit("customer.subscription.resumed", subscription);
    return invoice;
  }

  #restart(subscription: Subscription, changes: Partial<Subscription>, how: Collecting): Invoice {
    const at = subscription.status === "paused" ? this.#afterTrial(subscription) : this.#now(subscription);
    const changed = { ...subscription, ...changes };
    const period = periodFrom(at, firstItem(changed).price);
    const items = itemsIn(changed, period);
    const invoice = this.bills.draft(changed, "subscription_update", periodCharges({ ...changed, items }));
    const cancel_at = subscription.cancel_at_period_end ? period.end : subscription.cancel_at;
    this.status.update(subscription, {
      ...changes,
      billing_cycle_anchor: at,
      cancel_at,
      items,
      latest_invoice: invoice.id,
    });
    return this.bills.collect(subscription, invoice, how);
  }

  #add(options: SubscriptionOptions): Subscription {
    const { billing, livemode } = this.account;
    const wanted = [options, ...(options.addOns ?? [])].map(({ price, quantity = 1 }) => {
      requireAmount(quantity, "quantity");
      return { price: this.prices.get(price), quantity };
    });
    const { price } = wanted[0] as (typeof wanted)[number];
    requireOneBill(wanted, price.currency);
    const customer = options.customer ? this.customers.get(options.customer) : this.customers.create();
    const [id, created] = [this.account.id("sub"), billing.timeOf(customer)];
    const trial_end = options.trialDays ? created + options.trialDays * DAY : null;
    const data = wanted.map((item) => ({
      ...item,
      id: this.account.id("si"),
      object: "subscription_item" as const,
      created,
      current_period_end: trial_end ?? periodFrom(created, price).end,
      current_period_start: created,
      metadata: {},
      subscription: id,
    }));
    const subscription: Subscription = {
      id,
      object: "subscription",
      ...NOT_SET_TO_END,
      billing_cycle_anchor: trial_end ?? created,
      canceled_at: null,
      cancellation_details: { reason: null },
      collection_method: "charge_automatically",
      created,
      currency: price.currency,
      customer: customer.id,
      discounts: this.#discount(id, options.percentOff ?? 0),
      ended_at: null,
      items: { object: "list", data, has_more: false, url: `/v1/subscription_items?subscription=${id}` },
      latest_invoice: null,
      livemode,
      metadata: { ...options.metadata },
      pause_collection: null,
      start_date: created,
      status: trial_end ? "trialing" : "incomplete",
      test_clock: customer.test_clock,
      trial_end,
      trial_start: trial_end && created,
    };
    return billing.subscriptions.add(subscription, customer.id, ...(customer.test_clock ? [customer.test_clock] : []));
  }

  #discount(subscription: string, percent: number): string[] {
    if (!(percent >= 0 && percent <= 100)) throw new Refusal("A discount is from 0 to 100 percent.");
    this.bills.discounts.delete(subscription);
    if (percent === 0) return [];
    const id = this.account.id("di");
    this.bills.discounts.set(subscription, { id, percent });
    return [id];
  }

  /** The time, kept within the current period. */
  #now(subscription: Subscription): number {
    const { start, end } = periodOf(subscription);
    return Math.min(Math.max(this.account.billing.timeOf(subscription.customer), start), end);
  }

  #afterTrial(subscription: Subscription): number {
    return Math.max(this.account.billing.timeOf(subscription.customer), periodOf(subscription).end);
  }
}

const NOT_SET_TO_END = { cancel_at: null, cancel_at_period_end: false };

function endsThisPeriod(subscription: Subscription): boolean {
  return subscription.cancel_at !== null && subscription.cancel_at <= periodOf(subscription).end;
}

type Priced = Pick<SubscriptionItem, "price">;

function sameInterval({ price: { recurring: a } }: Priced, { price: { recurring: b } }: Priced): boolean {
  return a.interval === b.interval && a.interval_count === b.interval_count;
}

function requireOneBill(items: Priced[], currency: string): void {
  if (items.every((item) => item.price.currency === currency && sameInterval(item, items[0] as Priced))) return;
  throw new Refusal("A subscription's prices must have one currency and one interval.", { param: "items" });
}
