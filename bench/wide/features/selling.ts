// Baskets, part payments and captures, over HTTP. The fake's own work is in these figures.
import { account } from "../../credentials.js";
import { encodePost } from "../../harness/http-encoding.js";
import { encodeDelivery, metadataOf, type Sale, signEvent, stripeId } from "../../stripe/events.js";
import { expectEqual, type Rate, steadyRate } from "../measure.js";
import { burst, expectBooked, newOrders, pay, reconciled } from "../sales.js";
import type { Bench, Feature } from "./feature.js";

const MOST = 1000;
const BASKET_LINES = 10;
const PAGE = { source: "stripe", successUrl: "https://shop.example/thanks", cancelUrl: "https://shop.example/cart" };

async function postAll({ shop, load }: Bench, posts: [path: string, body: object][], status: number): Promise<Rate> {
  const { url } = await shop.server();
  const requests = posts.map(([path, body]) => {
    const headers = { Authorization: `Bearer ${account.apiKey}`, "Idempotency-Key": stripeId("idem") };
    return encodePost(new URL(path, url), headers, JSON.stringify(body));
  });
  return burst(url, requests, load.connections, status);
}

function basketFor({ amount }: Sale): object {
  const items = Array.from({ length: BASKET_LINES }, (_, line) => ({
    name: `Item ${line}`,
    quantity: 1,
    unitAmount: line > 0 ? 1 : amount - (BASKET_LINES - 1),
  }));
  return { ...PAGE, items, customerEmail: "buyer@example.com", providerOptions: { locale: "en" } };
}

async function baskets(bench: Bench, count: number): Promise<Rate> {
  const { shop } = bench;
  const sales = await newOrders(shop, (await shop.server()).url, count);
  const before = shop.stripe.checkout.all().length;
  const rate = await postAll(
    bench,
    sales.map((sale) => [`/v1/orders/${sale.orderId}/checkout`, basketFor(sale)]),
    200,
  );
  expectEqual("new pages", shop.stripe.checkout.all().length - before, count);
  return rate;
}

/** Times the webhooks of the first parts. The second ones then complete the orders. */
async function parts(bench: Bench, count: number): Promise<Rate> {
  const { shop, load } = bench;
  const { url } = await shop.server();
  const sales = shop.newSales(count);
  const orders = sales.map(({ orderId: id, amount, currency }) => ({ id, amount, currency, partPayments: true }));
  await postAll(
    bench,
    orders.map((order) => ["/v1/orders", order]),
    201,
  );
  const partOf = (sale: Sale, amount: number): Sale => {
    return { ...sale, amount, eventId: stripeId("evt"), paymentId: stripeId("pi") };
  };
  const rate = await pay(
    url,
    sales.map((sale) => partOf(sale, 100)),
    load.connections,
  );
  await pay(
    url,
    sales.map((sale) => partOf(sale, sale.amount - 100)),
    load.connections,
  );
  await expectBooked(shop, sales);
  return rate;
}

async function captures(bench: Bench, count: number): Promise<Rate> {
  const { shop, load } = bench;
  const { url } = await shop.server();
  const sales = await newOrders(shop, url, count);
  shop.stripe.webhooks.take();
  const holds = sales.map((sale) =>
    shop.stripe.payments.pay({ amount: sale.amount, metadata: metadataOf(sale), capture_method: "manual" }),
  );
  const deliveries = shop.stripe.webhooks.take().map((event) => encodeDelivery(url, "stripe", signEvent(event)));
  await burst(url, deliveries, load.connections, 200);
  await reconciled(shop);
  const rate = await postAll(
    bench,
    holds.map(({ id }) => [`/v1/payments/stripe/${id}/capture`, {}]),
    200,
  );
  await expectBooked(shop, sales);
  return rate;
}

export const selling: Feature = {
  name: "selling",
  async run(bench) {
    const { load, measure } = bench;
    const calling = Math.min(MOST, load.events);
    await measure("http", "a page with ten items", () => steadyRate(calling, (count) => baskets(bench, count)));
    await measure("http", "webhooks of parts", () => steadyRate(load.events, (count) => parts(bench, count)));
    await measure("http", "captures", () => steadyRate(calling, (count) => captures(bench, count)));
  },
};
