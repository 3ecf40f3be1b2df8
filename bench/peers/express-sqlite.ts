// The receiver that a careful shop would write from Stripe's guide: one durable transaction per event.
import type { AddressInfo } from "node:net";
import Database from "better-sqlite3";
import express from "express";
import Stripe from "stripe";
import { account } from "../account.js";

const db = new Database(process.argv[2]);
db.pragma("journal_mode = WAL");
db.pragma("synchronous = FULL");
db.exec(`
  CREATE TABLE orders (id TEXT PRIMARY KEY, amount INTEGER NOT NULL, currency TEXT NOT NULL, status TEXT NOT NULL);
  CREATE TABLE events (id TEXT PRIMARY KEY, type TEXT NOT NULL, body BLOB NOT NULL, received_at INTEGER NOT NULL);
  CREATE TABLE payments (id TEXT PRIMARY KEY, order_id TEXT NOT NULL, amount INTEGER NOT NULL, currency TEXT NOT NULL);
`);

const insertOrder = db.prepare("INSERT INTO orders VALUES (?, ?, ?, 'unpaid')");
const insertEvent = db.prepare("INSERT INTO events VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING");
const markPaid = db.prepare("UPDATE orders SET status = 'paid' WHERE id = ? AND amount = ? AND currency = ?");
const insertPayment = db.prepare("INSERT INTO payments VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING");

const book = db.transaction((event: Stripe.Event, body: Buffer) => {
  const isNew = insertEvent.run(event.id, event.type, body, Date.now()).changes === 1;
  if (!isNew || event.type !== "payment_intent.succeeded") return;
  const intent = event.data.object;
  const orderId = intent.metadata.tillbook_order;
  const currency = intent.currency.toUpperCase();
  markPaid.run(orderId, intent.amount_received, currency);
  insertPayment.run(intent.id, orderId, intent.amount_received, currency);
});

const app = express();
// Nobody caches a webhook's answer, so hashing it would only slow this receiver down.
app.disable("etag");

app.post("/webhooks/stripe", express.raw({ type: "application/json" }), (request, response) => {
  const body: Buffer = request.body;
  let event: Stripe.Event;
  try {
    event = Stripe.webhooks.constructEvent(body, request.get("Stripe-Signature") ?? "", account.webhookSecret);
  } catch {
    response.sendStatus(400);
    return;
  }
  book(event, body);
  response.json({ received: true });
});

app.post("/v1/orders", express.json(), (request, response) => {
  const order: { id: string; amount: number; currency: string } = request.body;
  insertOrder.run(order.id, order.amount, order.currency);
  response.status(201).json(order);
});

const server = app.listen(0, "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
