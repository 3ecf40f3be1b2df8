import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import Database from "better-sqlite3";
import express from "express";
import { createTillbook, inTransaction } from "tillbook";
import { webhookHandler } from "tillbook/node";
import { sqlite } from "tillbook/sqlite";
import { stripe } from "tillbook/stripe";

const { PORT = "3000", STRIPE_WEBHOOK_SECRET = "", STRIPE_SECRET_KEY = "", STRIPE_API_URL } = process.env;

// The shop's own tables. tillbook's go into the same file.
const db = new Database("shop.db");
db.exec(`
  create table if not exists products (sku text primary key, price integer not null, stock integer not null);
  create table if not exists purchases (id text primary key, sku text not null, state text not null);
  insert or ignore into products values ('teapot', 4900, 10);
`);

const till = await createTillbook({
  mode: "test",
  shop: "my-shop",
  store: sqlite("shop.db"),
  sources: {
    stripe: stripe({ webhookSecret: STRIPE_WEBHOOK_SECRET, secretKey: STRIPE_SECRET_KEY, apiUrl: STRIPE_API_URL }),
  },
  on: {
    // Both rows change in the commit that marks the notice done, so the stock goes down exactly once.
    "order.paid": inTransaction<"order.paid">(async ({ orderId }, tx) => {
      await tx.query("update purchases set state = 'to_ship' where id = ?", [orderId]);
      await tx.query("update products set stock = stock - 1 where sku = (select sku from purchases where id = ?)", [
        orderId,
      ]);
    }),
  },
});

const app = express();
// Before any body parser: the signature is over the raw bytes.
app.post("/webhooks/stripe", webhookHandler(till, "stripe"));

app.get("/products", (_request, response) => {
  response.json(db.prepare("select * from products").all());
});

app.post("/products/:sku/buy", async (request, response) => {
  const { sku } = request.params;
  const product = db.prepare<[string], { price: number }>("select price from products where sku = ?").get(sku);
  if (!product) return void response.sendStatus(404);

  const id = randomUUID();
  db.prepare("insert into purchases values (?, ?, 'awaiting_payment')").run(id, sku);
  await till.orders.create({ id, amount: product.price, currency: "USD", description: sku });
  const back = `${origin}/purchases/${id}`;
  const page = await till.orders.checkout(id, { source: "stripe", successUrl: back, cancelUrl: back });
  if (page.ok) response.status(201).json({ id, payAt: page.url });
  else response.status(502).json({ error: page.detail });
});

app.get("/purchases/:id", (request, response) => {
  const purchase = db.prepare("select * from purchases where id = ?").get(request.params.id);
  if (purchase) response.json(purchase);
  else response.sendStatus(404);
});

const server = app.listen(Number(PORT), "127.0.0.1");
await once(server, "listening");
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
console.log(`The shop is at ${origin}`);

await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
await once(server.close(), "close");
await till.close();
db.close();
