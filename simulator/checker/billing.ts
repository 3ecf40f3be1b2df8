import type { InvoiceTruth, SubscriptionTruth } from "../../src/testing/fakes/stripe/billing/truth.js";
import { CUSTOMER } from "../actors/context.js";
import type { World } from "../world/world.js";
import type { OpenCase } from "./cases.js";
import { moneyOf, paidNotices } from "./order-totals.js";
import { PossibleValues } from "./possible-values.js";
import type { ProviderState } from "./provider-state.js";
import type { Rewind, Rows } from "./table-rows.js";

type SubscriptionRow = Rows["subscriptions"][number];

/** Each comes from a call of its own, so the books may have one newer than the other. */
const FIELDS = {
  status: { atProvider: ({ status }: SubscriptionTruth) => status, booked: ({ status }: SubscriptionRow) => status },
  "paid-through date": {
    atProvider: ({ paidThrough }: SubscriptionTruth) => paidThrough,
    booked: ({ paid_through }: SubscriptionRow) => paid_through,
  },
  prices: {
    atProvider: ({ prices }: SubscriptionTruth) => JSON.stringify(prices.toSorted()),
    booked: ({ prices }: SubscriptionRow) => prices,
  },
};

const hasEnded = ({ status }: SubscriptionTruth): boolean => status === "canceled" || status === "incomplete_expired";

function noticesOf({ notices }: Rows, type: string, subscriptionId: string): number {
  return notices.filter((notice) => notice.type === type && notice.data.includes(`"${subscriptionId}"`)).length;
}

/** Invariant 16. An invoice's payments are checked as any others are, under the order that the invoice stands for. */
export class BillingChecker {
  /** The payments that have been tried for an invoice. */
  readonly payments = new Set<string>();
  /** Every state that each of this shop's subscriptions has been in, oldest first. */
  private readonly subscriptions = new Map<string, SubscriptionTruth[]>();
  private readonly invoices = new Map<string, InvoiceTruth & { orderId: string }>();
  /** For each field of each subscription, how far along its history the books have come. */
  private reached = new Map<string, number>();

  constructor(
    private readonly world: World,
    private readonly providerState: ProviderState,
  ) {}

  snapshot(): Rewind {
    const reached = [...this.reached];
    return () => {
      this.reached = new Map(reached);
    };
  }

  seeSubscription(truth: SubscriptionTruth): void {
    this.subscriptions.set(truth.id, [...(this.subscriptions.get(truth.id) ?? []), truth]);
    this.providerState.changedAt = this.world.clock.now;
  }

  /**
   * @param orderId the order that it names, or else its own id
   * @param tried its payments that have been tried, whatever came of that
   */
  seeInvoice(invoice: InvoiceTruth, orderId: string, tried: string[]): void {
    const { clock } = this.world;
    const { renewals } = this.providerState;
    if (invoice.status === "draft") return;
    this.invoices.set(invoice.id, { ...invoice, orderId });
    this.providerState.changedAt = clock.now;
    for (const id of tried) {
      this.payments.add(id);
      this.providerState.belongs(id, orderId);
    }
    if (orderId !== invoice.id || invoice.asked === 0) return;
    const terms = renewals.get(orderId) ?? {
      price: new PossibleValues(clock, invoice.asked),
      cancelled: new PossibleValues(clock, false),
      takesCoupons: false,
      inParts: false,
      discounts: [],
    };
    terms.price.mayBecome(invoice.due);
    renewals.set(orderId, terms);
  }

  check(before: Rows, rows: Rows, node: string): void {
    const { history } = this.world;
    for (const row of rows.subscriptions === before.subscriptions ? [] : rows.subscriptions) this.follow(row, node);
    const old = new Set(before.notices.map(({ id }) => id));
    for (const { type, data } of this.subscriptions.size > 0 ? rows.notices.filter(({ id }) => !old.has(id)) : []) {
      const { subscriptionId: id } = JSON.parse(data) as { subscriptionId?: string };
      if (id === undefined) continue;
      const states = this.subscriptions.get(id) ?? [];
      if (type === "order.paid") history.count("renewal shipped");
      if (type === "subscription.changed") history.record(node, type, id);
      if (type !== "subscription.started" && type !== "subscription.ended") continue;
      history.record(node, type, id);
      if (noticesOf(rows, type, id) > 1) this.fail(`${type} was noticed twice for ${id}`);
      if (!states.some(type === "subscription.ended" ? hasEnded : ({ active }) => active))
        this.fail(`${type} was noticed for ${id}, which is ${states.at(-1)?.status}`);
    }
  }

  checkAgreement(rows: Rows, when: string): void {
    for (const [id, states] of this.subscriptions) {
      const truth = states.at(-1);
      const row = rows.subscriptions.find((one) => one.id === id);
      const problem = truth && (row ? this.subscriptionProblem(rows, row, truth) : "is absent here");
      if (problem) this.fail(`${when}, ${id} ${problem}`);
    }
    for (const [id, invoice] of this.invoices) {
      const problem = this.providerState.renewals.has(id) && this.renewalProblem(rows, invoice);
      if (problem) this.fail(`${when}, the order of ${id} ${problem}`);
    }
  }

  /** An invoice that is paid with no money in the books must be in front of a person. */
  checkCases(rows: Rows, cases: OpenCase[]): void {
    for (const { id, orderId, status, paidOutside } of this.invoices.values()) {
      const order = rows.orders.find((one) => one.id === orderId);
      if (!order?.amount || status !== "paid" || paidOutside === 0) continue;
      const waits = paidNotices(rows, order).length === 0 && order.paid_at_cancel === null;
      const isTold = cases.some(({ kind, order_seq }) => kind === "invoice_unpaid" && order_seq === order.seq);
      if (waits && moneyOf(rows, order).paid === 0 && !isTold) this.fail(`${id} was paid outside, and has no case`);
    }
  }

  private follow(row: SubscriptionRow, node: string): void {
    const states = this.subscriptions.get(row.id) ?? [];
    if (states.length === 0) this.fail(`${row.id} is booked, and is not this shop's`);
    for (const [name, { atProvider, booked }] of Object.entries(FIELDS)) {
      const key = `the ${name} of ${row.id}`;
      const from = this.reached.get(key);
      const values = states.map((state) => atProvider(state));
      const place = values.indexOf(booked(row), from);
      if (place !== from) this.world.history.note(node, `books ${key}: ${booked(row)}`);
      if (place >= 0) this.reached.set(key, place);
      else this.fail(`${key} ${values.includes(booked(row)) ? "went back to" : "never was"} ${booked(row)}`);
    }
  }

  private subscriptionProblem(rows: Rows, row: SubscriptionRow, truth: SubscriptionTruth): string | undefined {
    for (const [name, { atProvider, booked }] of Object.entries(FIELDS)) {
      if (booked(row) !== atProvider(truth)) return `has the ${name} ${atProvider(truth)}, and ${booked(row)} here`;
    }
    if (!hasEnded(truth) && row.cancel_at !== truth.cancelAt)
      return `ends at ${truth.cancelAt}, and ${row.cancel_at} here`;
    if ((row.active === 1) !== truth.active) return `is ${truth.status}, and has active ${row.active}`;
    if (!this.isCustomer(row.customer)) return `belongs to ${row.customer}`;
    if (truth.active && noticesOf(rows, "subscription.started", row.id) === 0) return "has no subscription.started";
    if (hasEnded(truth) && noticesOf(rows, "subscription.ended", row.id) === 0) return "has no subscription.ended";
    return undefined;
  }

  /** That it ships once its payment is booked is checked as for any order. */
  private renewalProblem(rows: Rows, { id, status, due, subscription }: InvoiceTruth): string | undefined {
    const order = rows.orders.find((one) => one.id === id);
    if (!order?.amount) return "is absent";
    if (order.subscription_id !== subscription) return `names the subscription ${order.subscription_id}`;
    if (!this.isCustomer(order.customer)) return `belongs to ${order.customer}`;
    // Money that a person has moved there may have shipped it first.
    if (paidNotices(rows, order).length > 0 && status !== "paid") return undefined;
    if ((order.paid_at_cancel !== null) !== (status === "void")) return `is ${order.status}, and the invoice ${status}`;
    return status !== "void" && order.amount !== due ? `is for ${order.amount}, and ${due} was due` : undefined;
  }

  private isCustomer(customer: string | null): boolean {
    return customer === CUSTOMER || (customer === null && this.world.plan.erases);
  }

  private fail(detail: string): void {
    this.world.history.fail(16, detail);
  }
}
