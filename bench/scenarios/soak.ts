import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { megabytes, whole } from "../harness/report.js";
import type { Plan, Scenario } from "../types.js";
import { expectEqual } from "../wide/measure.js";
import { newOrders, pay } from "../wide/sales.js";
import { Shop } from "../wide/shop.js";
import { available } from "../wide/stores.js";

/** Requests are built this many at a time, which keeps the generator small and the signatures fresh. */
const CHUNK = 10_000;

const ONE_FOR_EACH = [
  "tillbook_orders where status = 'paid'",
  "tillbook_events where verdict = 'applied'",
  "tillbook_payments",
  "tillbook_transfers",
  "tillbook_journal",
  "tillbook_notices",
];

/** Real events through one server, from an empty database on: does it slow down, and does its memory grow? */
export const soak: Scenario = {
  name: "soak",
  long: true,
  suits: () => true,
  async run(plan) {
    const results: unknown[] = [];
    for (const store of available(plan.wide.stores)) {
      for (const ids of plan.wide.ids) {
        console.log(`\nsoak: ${store.name}, ${whole(plan.soakEvents)} events, ${ids} ids`);
        const folder = mkdtempSync(join(plan.scratch, "soak-"));
        const shop = await Shop.on(await store.create(folder), 0, ids);
        const tenths = await soakShop(shop, plan).finally(() => shop.close());
        results.push({ store: store.name, ids, events: plan.soakEvents, tenths });
        plan.keep(results);
        rmSync(folder, { recursive: true });
      }
    }
  },
};

async function soakShop(shop: Shop, { soakEvents, load }: Plan) {
  const server = await shop.server();
  const tenths: { perSecond: number; worstP99Ms: number; peakRssBytes: number | null }[] = [];
  let sum = 0;
  for (let tenth = 1; tenth <= 10; tenth++) {
    const [from, to] = [shop.sold, Math.round((soakEvents * tenth) / 10)];
    let [seconds, worstP99Ms] = [0, 0];
    while (shop.sold < to) {
      const sales = await newOrders(shop, server.url, Math.min(CHUNK, to - shop.sold));
      const { perSecond, p99Ms } = await pay(server.url, sales, load.connections);
      seconds += sales.length / perSecond;
      worstP99Ms = Math.max(worstP99Ms, p99Ms);
      for (const { amount } of sales) sum += amount;
    }
    const [perSecond, peakRssBytes] = [(to - from) / seconds, server.peakRssBytes()];
    tenths.push({ perSecond, worstP99Ms, peakRssBytes });
    console.log(
      `  to ${whole(to)}: ${whole(perSecond)} events/s, worst p99 ${worstP99Ms.toFixed(1)} ms, RSS ${megabytes(peakRssBytes)}`,
    );
  }

  await shop.stop();
  await shop.installation.inspect(async (sql) => {
    const number = async (query: string) => Number((await sql.query(query))[0]?.n);
    for (const rows of ONE_FOR_EACH)
      expectEqual(`the count of ${rows}`, await number(`select count(*) as n from ${rows}`), soakEvents);
    expectEqual("the ledger's sum", await number("select sum(amount) as n from tillbook_transfers"), sum);
  });
  const [first = 0, last = 0] = [tenths[0]?.perSecond, tenths.at(-1)?.perSecond];
  console.log(
    `First tenth ${whole(first)} events/s, last ${whole(last)} (${whole((last / first) * 100)}%). ` +
      `Peak RSS ${megabytes(tenths.at(-1)?.peakRssBytes ?? null)}. The stored rows passed the check.`,
  );
  return tenths;
}
