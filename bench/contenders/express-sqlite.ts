import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startServer } from "../harness/server.js";
import type { Contender } from "../types.js";
import { readSqlite, type StoredQueries } from "./read-sqlite.js";

const script = fileURLToPath(new URL("../peers/express-sqlite.js", import.meta.url));

const queries: StoredQueries = {
  eventIds: "SELECT id FROM events",
  payments: "SELECT id, order_id AS orderId, amount FROM payments",
  paidOrderIds: "SELECT id FROM orders WHERE status = 'paid'",
};

export const expressSqlite: Contender = {
  name: "express-sqlite",
  async start(folder) {
    const file = join(folder, "shop.db");
    const server = await startServer(folder, [script, file], {});
    return {
      server,
      stored: async () => readSqlite(file, queries),
      stop: () => server.kill().then(() => undefined),
    };
  },
};
