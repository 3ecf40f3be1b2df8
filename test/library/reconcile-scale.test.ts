import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { ORDER } from "../support/events.js";
import { HOUR } from "../support/time.js";
import { fakeStripe, follow, ManualClock, pay } from "./reconcile-support.js";

const PAYMENTS = 10_000;
const PAGES = PAYMENTS / 100;

function liveHeap(): number {
  setFlagsFromString("--expose-gc");
  (runInNewContext("gc") as () => void)();
  return process.memoryUsage().heapUsed;
}

test("a sweep over 10,000 payments that match reads by the page, in flat memory", { timeout: 120_000 }, async ({
  annotate,
}) => {
  const clock = new ManualClock();
  const stripe = fakeStripe({ now: clock.now, logCalls: false });
  stripe.setEndpoint({ enabled_events: ["payment_intent.succeeded"] });
  const calls: Record<string, number> = {};
  const heaps: number[] = [];
  const fetch = (url: string, init: RequestInit): Promise<Response> => {
    const { pathname } = new URL(url);
    const page = (calls[pathname] ?? 0) + 1;
    calls[pathname] = page;
    if (page === 20 || page === PAGES) heaps.push(liveHeap());
    return stripe.fetch(url, init);
  };
  const till = await follow(stripe, { host: { now: clock.now, fetch } });
  for (let first = 0; first < PAYMENTS; first += 250) {
    const ids = Array.from({ length: 250 }, (_, n) => `order-${first + n}`);
    await Promise.all(ids.map((id) => till.orders.create({ ...ORDER, id })));
    for (const id of ids) pay(stripe, id);
    await stripe.webhooks.deliver(undefined, { together: true });
  }
  expect(calls).toEqual({});
  clock.advance(HOUR);

  await till.reconcile.start();
  await till.runJobs();

  expect((await till.reconcile.status()).data).toMatchObject([{ state: "idle", marked: 0, missed: 0, error: null }]);
  expect(calls).toEqual({
    // The events of invoices and subscriptions are a list of their own.
    "/v1/events": PAGES + 1,
    "/v1/invoices": 1,
    "/v1/subscriptions": 1,
    "/v1/payment_intents": PAGES,
    "/v1/balance_transactions": PAGES,
    "/v1/checkout/sessions": 1,
    "/v1/refunds": 1,
    "/v1/disputes": 1,
  });
  const fees = (await till.ledger.balances()).data.find(({ account }) => account === "fees");
  expect(fees?.balance).toBe(PAYMENTS * (stripe.totals(stripe.payments.all()[0] ?? "").fee?.amount ?? Number.NaN));
  // 28,000 objects pass between the first sample and the last: keeping 150 bytes of each would show.
  const growth = Math.max(...heaps.map((heap, index) => heap - Math.min(...heaps.slice(0, index + 1))));
  await annotate(`the heap grew by ${growth} bytes`);
  expect(growth).toBeLessThan(4_000_000);
});
