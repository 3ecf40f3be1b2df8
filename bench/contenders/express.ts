import { fileURLToPath } from "node:url";
import { startServer } from "../harness/server.js";
import type { Contender } from "../types.js";
import { type Engine, readStored, type StoredQueries } from "./database.js";

const queries: StoredQueries = {
  eventIds: "SELECT id FROM events",
  payments: 'SELECT id, order_id AS "orderId", CAST(amount AS INTEGER) AS amount FROM payments',
  paidOrderIds: "SELECT id FROM orders WHERE status = 'paid'",
};

export function express(engine: Engine): Contender {
  const name = `express-${engine.name}`;
  const script = fileURLToPath(new URL(`../peers/${name}.js`, import.meta.url));
  return {
    name,
    missing: engine.missing,
    async start(folder) {
      const database = await engine.create(folder);
      const server = await startServer(folder, [script], { DATABASE_URL: database.location });
      return {
        server,
        stop: () => server.kill().then(() => undefined),
        stored: () => readStored(database, queries),
        close: database.close,
      };
    },
  };
}
