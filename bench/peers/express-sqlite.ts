import Database from "better-sqlite3";
import type Stripe from "stripe";
import { listen, paymentIn } from "./receiver.js";

const db = new Database(process.env.DATABASE_URL);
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

listen({
  createOrder: ({ id, amount, currency }) => insertOrder.run(id, amount, currency),
  book: db.transaction((event: Stripe.Event, body: Buffer) => {
    const isNew = insertEvent.run(event.id, event.type, body, Date.now()).changes === 1;
    const payment = paymentIn(event);
    if (!isNew || !payment) return;
    markPaid.run(payment.orderId, payment.amount, payment.currency);
    insertPayment.run(payment.id, payment.orderId, payment.amount, payment.currency);
  }),
});
