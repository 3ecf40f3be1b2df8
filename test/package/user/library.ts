// The library's first example, with the fake Stripe as the provider.
import { EventEmitter, once } from "node:events";
import { createTillbook, inTransaction } from "tillbook";
import { sqlite } from "tillbook/sqlite";
import { stripe } from "tillbook/stripe";
import { FakeStripe } from "tillbook/testing";

const webhookSecret = "whsec_example";
const secretKey = "sk_test_example";
const fake = new FakeStripe({ webhookSecret, secretKey, deliver: (request) => till.receive("stripe", request) });
const api = await fake.listen();
const warehouse = new EventEmitter();
const ship = (orderId: string): boolean => warehouse.emit("shipped", orderId);

const till = await createTillbook({
  mode: "test",
  shop: "acme",
  store: sqlite("shop.db"),
  sources: { stripe: stripe({ webhookSecret, secretKey, apiUrl: api.url }) },
  on: {
    "order.paid": async (notice) => ship(notice.orderId),
    "refund.succeeded": inTransaction(async (_notice, _tx) => {}),
  },
});
await till.orders.create({ id: "A-1001", amount: 4900, currency: "USD" });

fake.payments.pay({ amount: 4900, currency: "usd", metadata: { tillbook_shop: "acme", tillbook_order: "A-1001" } });
const [[orderId]] = await Promise.all([once(warehouse, "shipped"), fake.webhooks.deliver()]);
console.log(`shipped ${orderId}`);
console.log((await till.orders.get("A-1001"))?.status);

await till.close();
await api.close();
