import type { FakeAccount } from "../../src/testing/conformance/provider-under-test.js";
import type { Profile } from "../providers/profile.js";
import { Clock } from "./clock.js";
import { History } from "./history.js";
import { Random } from "./random.js";
import { drawPlan, type Plan } from "./seed-plan.js";

export const SHOP = "acme";
/** Nothing listens there: calls to it are served in process. */
export const PROVIDER_ORIGIN = "https://provider.invalid";

/** Far from every seed that is played, and from those of the machines' faults. */
const SALES_SEEDS = 2 ** 51;

/** What every part of one history shares. */
export class World {
  readonly clock = new Clock();
  readonly history = new History(this.clock);
  readonly random: Random;
  /** Decides what happens in the plan's flow. */
  readonly sales: Random;
  readonly plan: Plan;
  readonly account: FakeAccount;
  /** The source's name, which an operator may change. */
  source: string;
  /** The currency of every order. */
  readonly currency: string;
  /** Faults strike only while this is set. */
  stormy = false;
  /** How often an older copy of the database has been put back. */
  restores = 0;

  constructor(
    readonly profile: Profile,
    readonly seed: number,
  ) {
    const { subject } = profile;
    this.source = subject.name;
    this.currency = subject.currencies[0];
    this.random = new Random(seed);
    this.sales = new Random(SALES_SEEDS + seed);
    this.plan = drawPlan(this.random, seed, subject);
    this.account = subject.open(
      { now: () => this.clock.now, random: () => this.random.next(), sleep: (ms) => this.clock.sleep(ms) },
      "test",
    );
    this.history.note("plan", JSON.stringify(this.plan));
    profile.prepare?.(this);
  }

  /** `weight` makes a fault likelier at a moment when it would hurt more. */
  strikes(fault: keyof Plan["rates"], weight = 1): boolean {
    return this.stormy && this.random.chance(this.plan.rates[fault] * weight);
  }
}
