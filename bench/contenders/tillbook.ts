import { fileURLToPath } from "node:url";
import { account } from "../credentials.js";
import { startServer } from "../harness/server.js";
import { startStripeStub } from "../stripe/api-stub.js";
import type { Contender } from "../types.js";
import { type Engine, readStored, type StoredQueries } from "./database.js";

// This file runs from bench/dist/contenders.
export const command = fileURLToPath(new URL("../../../dist/cli/main.js", import.meta.url));

// Left joins, so that a row that points at no order still shows up in the check.
const queries: StoredQueries = {
  eventIds: "SELECT id FROM tillbook_events WHERE verdict = 'applied'",
  payments: `SELECT p.id, o.id AS "orderId", CAST(p.captured AS INTEGER) AS amount
    FROM tillbook_payments p LEFT JOIN tillbook_orders o ON o.seq = p.order_seq`,
  paidOrderIds: "SELECT id FROM tillbook_orders WHERE status = 'paid'",
  transfers: `SELECT o.id AS "orderId", CAST(t.amount AS INTEGER) AS amount
    FROM tillbook_transfers t LEFT JOIN tillbook_orders o ON o.seq = t.order_seq`,
};

/** The settings that have no default. */
export function requiredSettings(stripeUrl: string): Record<string, string> {
  return {
    TILLBOOK_MODE: "test",
    TILLBOOK_SHOP: account.shop,
    TILLBOOK_API_KEY: account.apiKey,
    TILLBOOK_PORT: "0",
    STRIPE_WEBHOOK_SECRET: account.webhookSecret,
    STRIPE_SECRET_KEY: account.secretKey,
    STRIPE_API_URL: stripeUrl,
  };
}

/** The built `tillbook serve`, with every optional setting at its default. */
export function tillbook(engine: Engine, main: string = command): Contender {
  return {
    name: `tillbook-${engine.name}`,
    missing: engine.missing,
    configurable: true,
    async start(folder, more) {
      const database = await engine.create(folder);
      const stripe = await startStripeStub();
      const settings = { ...requiredSettings(stripe.url), ...more, TILLBOOK_DATABASE: database.location };
      const server = await startServer(folder, [main, "serve"], settings);
      return {
        server,
        async stop() {
          await server.kill();
          stripe.close();
          return stripe.note();
        },
        stored: () => readStored(database, queries),
        close: database.close,
      };
    },
  };
}
