import assert from "node:assert/strict";
import { completeHost } from "../../base/host.js";
import type { Report, Store } from "../../index.js";
import { worldOf } from "../fakes/clock-and-random.js";
import { FakeFixture, SHOP } from "./fake-fixture.js";
import { inProcessTill, ORIGIN } from "./in-process-till.js";
import { orderFixtureOn } from "./order-fixture-on-fake.js";
import type { Subject } from "./provider-under-test.js";
import { BASKETS_AND_PARTS } from "./scenarios/baskets-and-parts.js";
import { CLOSING_RECEIPTS } from "./scenarios/closing-receipts.js";
import { HOLDS } from "./scenarios/holds.js";
import { PAGES } from "./scenarios/payment-pages.js";
import { PAYMENTS } from "./scenarios/payments.js";
import { RECEIPTS } from "./scenarios/receipts.js";
import { REFUNDS } from "./scenarios/refunds.js";
import { Scenario } from "./scenarios/scenario.js";
import { REHEARSED } from "./scenarios/shared-with-rehearsal.js";
import { WEBHOOKS } from "./scenarios/webhooks.js";
import { callOrThrow, type OpenRig } from "./till-under-test.js";

export interface ConformanceCheck {
  name: string;
  /** Rejects when the provider does not conform. */
  run(): Promise<void>;
}

export interface ConformanceOptions {
  /** An empty store, for each check's till in this process. Default: SQLite in memory. */
  store?(): Store | Promise<Store>;
  /** Starts each check's till elsewhere. */
  rig?: OpenRig;
}

/** What every provider must do against its own fake. Each check has its own till and account. */
export function conformanceChecks(subject: Subject, options: ConformanceOptions = {}): ConformanceCheck[] {
  const openRig = options.rig ?? inProcessTill(options.store ?? storeInMemory);
  const sample = subject.open(worldOf({}), "test");
  const rehearsed = REHEARSED.filter(({ whyNotPlayable }) => !whyNotPlayable?.(subject)).map(
    ({ name, needs, play }) =>
      new Scenario(name, (fixture, refunder) => play(orderFixtureOn(fixture, refunder)), needs),
  );
  return [
    ...rehearsed,
    ...WEBHOOKS,
    ...PAYMENTS,
    ...PAGES,
    ...BASKETS_AND_PARTS,
    ...HOLDS,
    ...REFUNDS,
    ...RECEIPTS,
    ...CLOSING_RECEIPTS,
  ]
    .filter(({ needs }) => !needs || sample[needs])
    .map((scenario) => ({ name: scenario.name, run: () => run(scenario, subject, openRig) }));
}

async function storeInMemory(): Promise<Store> {
  return (await import("../../store/sqlite/index.js")).sqlite(":memory:");
}

async function run(scenario: Scenario, subject: Subject, openRig: OpenRig): Promise<void> {
  let now = Date.now;
  const account = subject.open(worldOf({ now: () => now() }), "test");
  // This comes before the till starts, since a fake may remember the last origin that it was given.
  const host = completeHost({ now: () => now(), fetch: (url, init) => account.fetch(url, init) });
  const { refunds } = subject.provider(account.options(ORIGIN))({ mode: "test", shop: SHOP, host });
  const rig = await openRig(subject, account);
  now = () => rig.now();
  try {
    const fixture = new FakeFixture(subject, account, rig);
    // A new till sweeps at once, which would make up for a webhook that was handled wrongly.
    await fixture.settle();
    await scenario.play(fixture, refunds);
    assert.deepEqual((await callOrThrow<Report>(rig, "GET", "/v1/audit")).findings, []);
  } finally {
    await rig.close();
  }
}
