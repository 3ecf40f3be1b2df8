import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { account } from "../account.js";
import { startServer } from "../harness/server.js";
import { startStripeStub } from "../stripe/api-stub.js";
import type { Contender } from "../types.js";
import { expressSqlite } from "./express-sqlite.js";
import { readSqlite, type StoredQueries } from "./read-sqlite.js";

// This file runs from bench/dist/contenders.
const command = fileURLToPath(new URL("../../../dist/cli/main.js", import.meta.url));

// Left joins, so that a row that points at no order still shows up in the check.
const queries: StoredQueries = {
  eventIds: "SELECT id FROM tillbook_events WHERE verdict = 'applied'",
  payments: `SELECT p.id, o.id AS "orderId", p.captured AS amount
    FROM tillbook_payments p LEFT JOIN tillbook_orders o ON o.seq = p.order_seq`,
  paidOrderIds: "SELECT id FROM tillbook_orders WHERE status = 'paid'",
  transfers: `SELECT o.id AS "orderId", t.amount
    FROM tillbook_transfers t LEFT JOIN tillbook_orders o ON o.seq = t.order_seq`,
};

/** The built `tillbook serve`, with every optional setting at its default. */
export const tillbookSqlite: Contender = {
  name: "tillbook-sqlite",
  baseline: expressSqlite.name,
  async start(folder) {
    const file = join(folder, "tillbook.db");
    const stripe = await startStripeStub();
    const server = await startServer(folder, [command, "serve"], {
      TILLBOOK_MODE: "test",
      TILLBOOK_SHOP: account.shop,
      TILLBOOK_API_KEY: account.apiKey,
      TILLBOOK_DATABASE: file,
      TILLBOOK_PORT: "0",
      STRIPE_WEBHOOK_SECRET: account.webhookSecret,
      STRIPE_SECRET_KEY: account.secretKey,
      STRIPE_API_URL: stripe.url,
    });
    return {
      server,
      stored: async () => readSqlite(file, queries),
      async stop() {
        await server.kill();
        stripe.close();
        return `${stripe.calls()} Stripe API calls`;
      },
    };
  },
};
