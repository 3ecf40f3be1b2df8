import pg from "pg";
import { listen, paymentIn } from "./receiver.js";

// Ten connections: the default of `pg`, and the size of tillbook's pool.
const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
await pool.query(`
  CREATE TABLE orders (id TEXT PRIMARY KEY, amount BIGINT NOT NULL, currency TEXT NOT NULL, status TEXT NOT NULL);
  CREATE TABLE events (id TEXT PRIMARY KEY, type TEXT NOT NULL, body BYTEA NOT NULL, received_at BIGINT NOT NULL);
  CREATE TABLE payments (id TEXT PRIMARY KEY, order_id TEXT NOT NULL, amount BIGINT NOT NULL, currency TEXT NOT NULL);
`);

const insertOrder = "INSERT INTO orders VALUES ($1, $2, $3, 'unpaid')";
const insertEvent = "INSERT INTO events VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
const markPaid = "UPDATE orders SET status = 'paid' WHERE id = $1 AND amount = $2 AND currency = $3";
const insertPayment = "INSERT INTO payments VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";

listen({
  createOrder: ({ id, amount, currency }) => pool.query(insertOrder, [id, amount, currency]),
  async book(event, body) {
    const client = await pool.connect();
    try {
      await client.query("BEGIN");
      const isNew = (await client.query(insertEvent, [event.id, event.type, body, Date.now()])).rowCount === 1;
      const payment = paymentIn(event);
      if (isNew && payment) {
        await client.query(markPaid, [payment.orderId, payment.amount, payment.currency]);
        await client.query(insertPayment, [payment.id, payment.orderId, payment.amount, payment.currency]);
      }
      await client.query("COMMIT");
    } catch (error) {
      await client.query("ROLLBACK");
      throw error;
    } finally {
      client.release();
    }
  },
});
