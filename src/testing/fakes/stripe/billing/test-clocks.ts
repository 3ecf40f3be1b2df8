import { type Account, DAY } from "../account.js";
import { Refusal } from "../errors.js";
import type { Events } from "../events.js";
import type { Ref } from "../objects.js";
import type { Attempt } from "../payments.js";
import type { Invoices } from "./invoices.js";
import type { Subscription, TestClock } from "./objects.js";
import { firstItem, periodFrom, periodOf } from "./periods.js";
import { RUNNING, type Subscriptions } from "./subscriptions.js";

/** How long a renewal stays a draft. */
const DRAFT_FOR = 3600;

/** Test mode's clocks, which renew the subscriptions of their customers as they advance. */
export class TestClocks {
  /** How each customer's default payment method behaves, by the customer's id. */
  readonly cards = new Map<string, Attempt>();
  readonly #advancing = new Map<TestClock, { since: number; to: number }>();

  constructor(
    private readonly account: Account,
    private readonly events: Events,
    private readonly invoices: Invoices,
    private readonly subscriptions: Subscriptions,
  ) {}

  create(frozen_time: number, name: string | null): TestClock {
    if (this.account.livemode) throw new Refusal("Test clocks exist only in test mode.");
    const stamp = this.account.stamp("test_helpers.test_clock", "clock");
    const deletes_after = stamp.created + 30 * DAY;
    const clock: TestClock = { ...stamp, deletes_after, frozen_time, livemode: false, name, status: "ready" };
    this.events.emit("test_helpers.test_clock.created", this.account.billing.clocks.add(clock));
    return clock;
  }

  /** It is `advancing` until the first API call after `bankDelay`. */
  advance(ref: Ref, to: number): TestClock {
    const clock = this.account.billing.clocks.get(ref);
    const param = "frozen_time";
    if (clock.status !== "ready") throw new Refusal("This test clock is still advancing.");
    if (to <= clock.frozen_time) throw new Refusal("A test clock can only move forward.", { param });
    for (const subscription of this.#running(clock)) {
      const { price } = firstItem(subscription);
      if (to <= periodFrom(periodFrom(clock.frozen_time, price).end, price).end) continue;
      throw new Refusal("A test clock can advance by two intervals of its shortest subscription at most.", { param });
    }
    clock.status = "advancing";
    this.#advancing.set(clock, { since: this.account.world.now(), to });
    this.events.emit("test_helpers.test_clock.advancing", clock);
    return clock;
  }

  /** Its customers go with it, and their subscriptions are cancelled. */
  delete(ref: Ref): TestClock {
    const { clocks, customers } = this.account.billing;
    const clock = clocks.get(ref);
    for (const subscription of this.subscriptions.all(clock)) {
      if (subscription.ended_at === null) this.subscriptions.cancel(subscription);
    }
    for (const customer of [...customers.all(clock)]) {
      this.events.emit("customer.deleted", customer);
      customers.remove(customer);
    }
    this.#advancing.delete(clock);
    this.events.emit("test_helpers.test_clock.deleted", clock);
    clocks.remove(clock);
    return clock;
  }

  catchUp(): void {
    const { world, settings } = this.account;
    for (const [clock, { since, to }] of this.#advancing) {
      if (world.now() - since < settings.bankDelay) continue;
      this.#advancing.delete(clock);
      for (const subscription of this.#running(clock)) this.#run(clock, subscription, to);
      clock.frozen_time = to;
      clock.status = "ready";
      this.events.emit("test_helpers.test_clock.ready", clock);
    }
  }

  #run(clock: TestClock, subscription: Subscription, to: number): void {
    for (;;) {
      const latest = this.subscriptions.latestInvoice(subscription);
      const collects = latest.status === "draft" && latest.auto_advance;
      const next = collects ? latest.created + DRAFT_FOR : periodOf(subscription).end;
      if (next > to || subscription.ended_at !== null) return;
      clock.frozen_time = next;
      if (collects) this.invoices.pay(latest, this.cards.get(subscription.customer) ?? { decline: true });
      else this.subscriptions.endPeriod(subscription, { leave: "draft" });
    }
  }

  #running(clock: TestClock): Subscription[] {
    return this.subscriptions.all(clock).filter(({ status }) => RUNNING.some((running) => running === status));
  }
}
