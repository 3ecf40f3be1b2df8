// Selling through a server, and checking what came of it.
import { expectOnce } from "../harness/expect-once.js";
import { send, type Timing } from "../harness/load.js";
import { createOrders } from "../scenarios/intake.js";
import { encodeDelivery, type Sale } from "../stripe/events.js";
import { until } from "./measure.js";
import { type IntakeProvider, stripe } from "./providers.js";
import type { Shop } from "./shop.js";

export interface Order {
  id: string;
  status: string;
  totals: { paid: number; refunded: number };
}

/** The first requests, two for each connection, go untimed: they wait for the connections to be accepted. */
export function burst(
  url: URL,
  requests: Buffer[],
  connections: number,
  expectStatus: number,
  expectText?: string,
): Promise<Timing> {
  const warmup = Math.min(2 * connections, Math.floor(requests.length / 4));
  return send(url, { requests, connections, warmup, expectStatus, expectText });
}

export async function newOrders(shop: Shop, url: URL, count: number): Promise<Sale[]> {
  const sales = shop.newSales(count);
  await createOrders(url, sales);
  return sales;
}

export function pay(url: URL, sales: Sale[], connections: number, provider: IntakeProvider = stripe): Promise<Timing> {
  const requests = sales.map((sale) => encodeDelivery(url, provider.source, provider.paid(sale)));
  return burst(url, requests, connections, 200, '"applied"');
}

async function newestOrders(shop: Shop, count: number): Promise<Order[]> {
  const orders: Order[] = [];
  for (let after: string | null = ""; after !== null && orders.length < count; ) {
    const limit = Math.min(500, count - orders.length);
    const page: { data: Order[]; next: string | null } = await shop.json(`/v1/orders?limit=${limit}&after=${after}`);
    orders.push(...page.data);
    after = page.next;
  }
  return orders;
}

/** The sales must be the newest orders, each paid once, or not at all, and refunded by just so much. */
export async function expectBooked(
  shop: Shop,
  sales: Pick<Sale, "orderId" | "amount">[],
  { paid = true, refunded = 0 } = {},
): Promise<void> {
  expectOnce(
    "orders",
    sales.map(({ orderId, amount }) => `${orderId} paid ${paid ? amount : 0}, refunded ${refunded}`),
    (await newestOrders(shop, sales.length)).map(
      ({ id, totals }) => `${id} paid ${totals.paid}, refunded ${totals.refunded}`,
    ),
  );
}

/** Waits until no sweep runs and no re-read is left. */
export function reconciled(shop: Shop): Promise<void> {
  return until("the sweep and the re-reads to end", async () => {
    const { data } = await shop.json<{ data: { state: string; waiting: number; error: string | null }[] }>(
      "/v1/reconcile",
    );
    for (const { error } of data) if (error) throw new Error(`following the provider failed: ${error}`);
    return data.every(({ state, waiting }) => state === "idle" && waiting === 0);
  });
}
