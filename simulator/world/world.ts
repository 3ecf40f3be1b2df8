import { EVENT_TYPES } from "../../src/providers/stripe/lists.js";
import { FakeStripe } from "../../src/sandbox/testing.js";
import { Clock } from "./clock.js";
import { History } from "./history.js";
import { drawPlan, type Plan } from "./plan.js";
import { Random } from "./random.js";

export const SHOP = "acme";
export const WEBHOOK_SECRET = "whsec_simulated";

/** What every part of one history shares. */
export class World {
  readonly clock = new Clock();
  readonly history = new History(this.clock);
  readonly random: Random;
  readonly plan: Plan;
  readonly stripe: FakeStripe;
  /** Faults strike only while this is set. */
  stormy = false;

  constructor(seed: number) {
    this.random = new Random(seed);
    this.plan = drawPlan(this.random, seed);
    this.stripe = new FakeStripe({
      webhookSecret: WEBHOOK_SECRET,
      now: () => this.clock.now,
      random: () => this.random.next(),
      sleep: (ms) => this.clock.sleep(ms),
      logCalls: false,
      eventForm: this.plan.eventForm,
      apiVersion: this.plan.oldApi ? "2020-08-27" : undefined,
    });
    if (!this.plan.allEvents) this.stripe.setEndpoint({ enabled_events: [...EVENT_TYPES] });
    this.history.note("plan", JSON.stringify(this.plan));
  }

  /** `weight` makes a fault likelier at a moment when it would hurt more. */
  strikes(fault: keyof Plan["rates"], weight = 1): boolean {
    return this.stormy && this.random.chance(this.plan.rates[fault] * weight);
  }
}
