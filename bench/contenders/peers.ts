import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startServer } from "../harness/server.js";
import type { Contender, Receiver, Stored } from "../types.js";
import { type Engine, readStored, type StoredQueries } from "./database.js";
import { postgres } from "./postgres.js";

const scriptOf = (name: string) => fileURLToPath(new URL(`../peers/${name}.js`, import.meta.url));

async function startPeer(name: string, engine: Engine, queries: StoredQueries, folder: string): Promise<Receiver> {
  const database = await engine.create(folder);
  const server = await startServer(folder, [scriptOf(name)], { DATABASE_URL: database.location });
  return {
    server,
    stop: () => server.kill().then(() => undefined),
    stored: () => readStored(database, queries),
    close: database.close,
  };
}

export function express(engine: Engine): Contender {
  const name = `express-${engine.name}`;
  const queries = {
    eventIds: "SELECT id FROM events",
    payments: 'SELECT id, order_id AS "orderId", CAST(amount AS INTEGER) AS amount FROM payments',
    paidOrderIds: "SELECT id FROM orders WHERE status = 'paid'",
  };
  return { name, peer: true, missing: engine.missing, start: (folder) => startPeer(name, engine, queries, folder) };
}

export const syncEngine: Contender = {
  name: "sync-engine",
  peer: true,
  withoutOrders: true,
  missing: postgres.missing,
  start(folder) {
    installPeers();
    const payments = `SELECT id, metadata ->> 'tillbook_order' AS "orderId", CAST(amount_received AS INTEGER) AS amount
      FROM stripe.payment_intents WHERE status = 'succeeded'`;
    return startPeer("sync-engine", postgres, { payments }, folder);
  },
};

export const ceiling: Contender = {
  name: "ceiling",
  peer: true,
  withoutOrders: true,
  share: 2,
  async start(folder) {
    const server = await startServer(folder, [scriptOf("ceiling")], {});
    return {
      server,
      // It has only its memory, so it runs on until that has been read.
      stop: async () => "in memory, not durable",
      stored: async () => (await (await fetch(server.url)).json()) as Stored,
      close: server.kill,
    };
  },
};

function installPeers(): void {
  // This file runs from bench/dist/contenders.
  const cwd = fileURLToPath(new URL("../../peers", import.meta.url));
  // npm writes this file last.
  if (existsSync(join(cwd, "node_modules", ".package-lock.json"))) return;
  console.log("Installing the peers' packages in bench/peers");
  execSync("npm ci --ignore-scripts --no-audit --no-fund", { cwd, stdio: ["ignore", "ignore", "inherit"] });
}
