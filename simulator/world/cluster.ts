import { StoreUnavailable } from "../../src/base/errors.js";
import type { Host } from "../../src/base/host.js";
import type { Till } from "../../src/till.js";
import { openTill } from "../../src/tillbook.js";
import type { Judge } from "../judge/judge.js";
import { Alarm } from "./alarm.js";
import { HOUR, SECOND } from "./clock.js";
import type { SharedDatabase } from "./database.js";
import { faultyStore } from "./faulty-store.js";
import { Process } from "./process.js";
import { shopOptions, shopServer } from "./shop.js";
import { PROVIDER_ORIGIN, SHOP, type World } from "./world.js";

/** Timers fire up to this late, as on a busy machine. It also thins out the product's 50 ms waiting loops. */
const TIMER_LAG = 2 * SECOND;
const CLIENT_PATIENCE = 30 * SECOND;

interface Node {
  process: Process;
  alarm: Alarm;
  /** Once it has started. */
  till?: Till;
}

export type CallProvider = (process: Process, url: string, init: RequestInit) => Promise<Response>;

/** The nodes that share the store, with the supervisor that restarts them and the balancer in front of them. */
export class Cluster {
  /** When the blackout ends; 0 until it has begun. */
  darkUntil = 0;
  private readonly nodes = new Map<string, Node>();

  constructor(
    private readonly world: World,
    private readonly database: SharedDatabase,
    private readonly judge: Judge,
    private readonly callProvider: CallProvider,
  ) {}

  async start(): Promise<void> {
    await Promise.all(Array.from({ length: this.world.plan.nodes }, (_, index) => this.boot(`node ${index + 1}`)));
  }

  /** Has any node that is up do something. Undefined when no answer comes, though it may have been done. */
  ask<T>(request: (till: Till, node: string) => Promise<T>): Promise<T | undefined> {
    const { clock, random } = this.world;
    const { till, process } =
      random.pick([...this.nodes.values()].filter((one) => one.till && one.process.alive)) ?? {};
    if (!till || !process) return Promise.resolve(undefined);
    return new Promise((resolve, reject) => {
      const callOff = clock.after(CLIENT_PATIENCE, () => resolve(undefined));
      process.after(random.between(0, 3), () => {
        request(till, process.name)
          .then(resolve, (error: unknown) => (error instanceof StoreUnavailable ? resolve(undefined) : reject(error)))
          .finally(callOff);
      });
    });
  }

  /** Takes every node down, if the plan has that and it has not happened yet. Says whether it did. */
  blackOut(): boolean {
    if (!this.world.plan.blackout || this.darkUntil > 0) return false;
    this.darkUntil = this.world.clock.now + this.world.plan.blackout;
    this.world.history.tell("cluster", "blackout", `${this.world.plan.blackout / HOUR} h`);
    for (const { process } of this.nodes.values()) process.crash("in the blackout");
    return true;
  }

  private async boot(name: string): Promise<void> {
    const { world } = this;
    const { account, clock, plan, profile } = world;
    if (clock.now < this.darkUntil) await clock.sleep(this.darkUntil - clock.now);
    const process: Process = new Process(world, name, () => this.afterTrouble(process));
    const alarm = new Alarm(clock, process, async () => node.till?.runJobs() ?? { nextAt: null });
    const node: Node = { process, alarm };
    this.nodes.set(name, node);
    try {
      const { till } = await openTill({
        mode: "test",
        shop: SHOP,
        store: faultyStore(world, this.database.connect(process), process, this.judge),
        sources: {
          [world.source]: profile.subject.provider({ ...account.options(PROVIDER_ORIGIN), readsPerSecond: 1000 }),
        },
        host: this.hostOf(process),
        background: (dueAt) => alarm.expect(dueAt),
        refundExpiry: plan.refundExpiry,
        sweepEvery: plan.sweepEvery,
        ...shopOptions(world, process, this.judge.effects),
      });
      node.till = till;
      world.history.note(name, "is up");
      alarm.expect(clock.now);
    } catch (error) {
      if (!(error instanceof StoreUnavailable)) throw error;
      process.crash("while starting");
    }
  }

  private afterTrouble({ alive, name }: Process): void {
    const { clock, random } = this.world;
    // What their next poll would find.
    for (const { alarm } of this.nodes.values()) alarm.expect(clock.now + random.between(0, SECOND));
    if (!alive) clock.after(random.between(SECOND, 20 * SECOND), () => void this.boot(name));
  }

  private hostOf(process: Process): Host {
    const { world } = this;
    const { clock, random } = world;
    const born = clock.now;
    return {
      now: () => clock.now,
      monotonic: () => clock.now - born,
      uuid: () => random.uuid(),
      after: (ms, task) => process.after(ms + random.between(0, TIMER_LAG), task),
      soon: (task) => void process.after(0, task),
      fetch: (url, init) => {
        if (!process.alive) return new Promise(() => {});
        return url.startsWith(PROVIDER_ORIGIN)
          ? this.callProvider(process, url, init)
          : shopServer(world, process, this.judge.effects, url, init);
      },
    };
  }
}
