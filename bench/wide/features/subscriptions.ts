// A day on which every subscription renews, and the question that a shop then asks on each page view.
import { account } from "../../credentials.js";
import { whole } from "../../harness/report.js";
import { encodeDelivery, signEvent } from "../../stripe/events.js";
import { callMethod, type FakeEvent } from "../built-library.js";
import { expectEqual, latency, rateFigure } from "../measure.js";
import { burst, expectBooked, reconciled } from "../sales.js";
import type { Bench, Feature } from "./feature.js";

const PRICE = 1500;
const MOST_CALLS = 3;
const STATUS_P99_MS = 5;
/** Enough samples for a true p99. */
const STATUS_BOX = { ms: 0, least: 2000, most: 2000, warmup: 200 };
/** Subscriptions whose events are signed and sent together. */
const WAVE = 500;
/** So that no sweep's calls are counted as a renewal's. */
const SETTINGS = { TILLBOOK_SWEEP_EVERY: "7d" };
const STRIPE_ID = /\b[a-z]+_[0-9A-Za-z]{14,}/g;

interface Subscriber {
  customer: string;
  subscriptionId: string;
}

interface Statuses {
  data: { id: string; active: boolean; paidThrough: string | null }[];
}

function wavesOf<Item>(items: Item[]): Item[][] {
  return Array.from({ length: Math.ceil(items.length / WAVE) }, (_, at) => items.slice(at * WAVE, (at + 1) * WAVE));
}

/** Answers with how long it took until all that the events call for was booked. */
async function deliver({ shop, load }: Bench, events: FakeEvent[]): Promise<number> {
  const { url } = await shop.server(SETTINGS);
  const requests = events.map((event) => encodeDelivery(url, "stripe", signEvent(event)));
  const startedAt = performance.now();
  await burst(url, requests, load.connections, 200);
  await reconciled(shop);
  return performance.now() - startedAt;
}

async function subscribe(bench: Bench): Promise<Subscriber[]> {
  const { stripe } = bench.shop;
  const price = stripe.prices.create({ amount: PRICE }).id;
  const customers = Array.from({ length: bench.load.renewals }, (_, index) => `subscriber-${index}`);
  const subscribers: Subscriber[] = [];
  stripe.webhooks.take();
  for (const wave of wavesOf(customers)) {
    for (const customer of wave) {
      const metadata = { tillbook_shop: account.shop, tillbook_customer: customer };
      subscribers.push({ customer, subscriptionId: stripe.subscriptions.create({ price, metadata }).id });
    }
    await deliver(bench, stripe.webhooks.take());
  }
  return subscribers;
}

/** Stripe drafts a renewal's invoice, and charges it an hour later. So its events come in two groups, far apart. */
async function renew(bench: Bench, wave: Subscriber[]): Promise<{ ms: number; events: number; calls: number[] }> {
  const { shop } = bench;
  const { stripe } = shop;
  const renewalOf = new Map<string, number>();
  const eventsOf = (index: number): FakeEvent[] => {
    const events = stripe.webhooks.take();
    for (const { data } of events) renewalOf.set(data.object.id, index);
    return events;
  };
  const invoiceIds: string[] = [];
  const drafted = wave.flatMap(({ subscriptionId }, index) => {
    invoiceIds.push(stripe.subscriptions.renew(subscriptionId, { leave: "draft" }).id);
    return eventsOf(index);
  });
  const calls = wave.map(() => 0);
  const stopWatching = shop.stripeApi.watch((url) => {
    // A call that names no renewal is charged to the first, where it shows.
    const index = url.match(STRIPE_ID)?.flatMap((id) => renewalOf.get(id) ?? [])[0] ?? 0;
    calls[index] = (calls[index] ?? 0) + 1;
  });
  let ms = await deliver(bench, drafted);
  const charged = invoiceIds.flatMap((id, index) => {
    stripe.invoices.pay(id);
    return eventsOf(index);
  });
  ms += await deliver(bench, charged);
  stopWatching();
  await expectBooked(
    shop,
    invoiceIds.map((orderId) => ({ orderId, amount: PRICE })),
  );
  return { ms, events: drafted.length + charged.length, calls };
}

async function renewAll(bench: Bench, subscribers: Subscriber[]) {
  const calls: number[] = [];
  let [ms, events] = [0, 0];
  for (const wave of wavesOf(subscribers)) {
    const done = await renew(bench, wave);
    calls.push(...done.calls);
    ms += done.ms;
    events += done.events;
  }
  const { length } = calls;
  const [total, most] = [calls.reduce((sum, count) => sum + count), calls.reduce((a, b) => Math.max(a, b))];
  const over = calls.filter((count) => count > MOST_CALLS).length;
  console.log(`  ${whole(length)} renewals: ${whole(events)} events, ${whole(total)} calls, at most ${most} for one`);
  if (over > 0) throw new Error(`${whole(over)} renewals took more than ${MOST_CALLS} calls`);
  return rateFigure(length, { perSecond: (length / ms) * 1000 });
}

export const subscriptions: Feature = {
  name: "subscriptions",
  async run(bench) {
    const { shop, measure } = bench;
    const subscribers = await subscribe(bench);
    await measure("http", "renewals", () => renewAll(bench, subscribers));

    // A large prime stride, so that no read finds its neighbour's pages just read.
    const at = (index: number): Subscriber => subscribers[(index * 7919) % subscribers.length] as Subscriber;
    const check = ({ data: [status, another] }: Statuses, index: number): void => {
      const { subscriptionId } = at(index);
      const { paidThrough } = shop.stripe.subscriptions.truth(subscriptionId);
      const found = [status?.id, status?.active, Date.parse(status?.paidThrough ?? ""), another];
      expectEqual("a customer's status", found.join(), [subscriptionId, true, paidThrough, undefined].join());
    };
    const timeStatus = async (ask: (customer: string) => Promise<unknown>) => {
      const figure = await latency((index) => ask(at(index).customer) as Promise<Statuses>, check, STATUS_BOX);
      if ((figure.p99Ms ?? 0) >= STATUS_P99_MS) console.log(`  FLAG the next p99 is not under ${STATUS_P99_MS} ms`);
      return figure;
    };
    await measure("http", "a customer's status", () =>
      timeStatus((customer) => shop.json(`/v1/subscriptions?customer=${customer}`)),
    );
    await measure("library", "a customer's status", async () => {
      const till = await shop.library();
      return timeStatus((customer) => callMethod(till, "subscriptions.list", [{ customer }]));
    });
  },
};
