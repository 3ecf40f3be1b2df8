import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished } from "vitest";
import { createTillbook, type Role } from "../../src/index.js";
import { listen } from "../../src/runtime/node/server.js";
import { BACKUP_MARKER } from "../../src/store/mark-as-backup.js";
import { sqlite } from "../../src/store/sqlite/index.js";
import type { FakeStripe } from "../../src/testing/index.js";
import { PASSWORD } from "../api/console/support.js";
import { tillOptions } from "../support/settings.js";
import { stripeMarkers } from "../support/stripe-shop.js";
import { Client, eventually, sendWebhooksTo, startProbe, startStripe, temporaryFolder } from "../workers/support.js";

export const RUNTIMES = ["node", "workerd"] as const;
export type Runtime = (typeof RUNTIMES)[number];

async function startOnNode(settings: Record<string, string>, file: string): Promise<Client> {
  const sources = { stripe: { apiUrl: settings.STRIPE_API_URL, readsPerSecond: 1000 } };
  const store = sqlite(file);
  const till = await createTillbook({ ...tillOptions({ sources, background: true }), store });
  const server = await listen(till, { host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.stop().finally(() => till.close()));
  return new Client(server.url);
}

/** tillbook on a loopback port, with a fake Stripe behind it. Both go away when the test ends. */
export async function openSite(runtime: Runtime): Promise<Site> {
  const { fake, settings } = await startStripe();
  const file = join(temporaryFolder(), "shop.db");
  const client = runtime === "node" ? await startOnNode(settings, file) : (await startProbe(settings)).client;
  sendWebhooksTo(fake, client);
  return new Site(client, fake);
}

/** A site on Node, and a way to serve a backup of it as it then is. */
export async function openRestorableSite(): Promise<{ site: Site; serveBackup(): Promise<Site> }> {
  const { fake, settings } = await startStripe();
  const [file, copy] = [join(temporaryFolder(), "shop.db"), join(temporaryFolder(), "copy.db")];
  const client = await startOnNode(settings, file);
  sendWebhooksTo(fake, client);
  const serveBackup = async (): Promise<Site> => {
    new Sqlite(file).exec(`vacuum into '${copy}'`).close();
    const backup = new Sqlite(copy);
    backup.prepare("insert into tillbook_meta values (?, ?)").run(BACKUP_MARKER, String(Date.now()));
    backup.close();
    return new Site(await startOnNode(settings, copy), fake);
  };
  return { site: new Site(client, fake), serveBackup };
}

export class Site {
  constructor(
    private readonly client: Client,
    readonly fake: FakeStripe,
  ) {}

  get origin(): string {
    return this.client.url;
  }

  async post(path: string, body: object, headers: Record<string, string> = {}): Promise<{ id: string }> {
    const reply = await this.client.send<{ id: string }>(path, { body: JSON.stringify(body), headers });
    expect(reply).toMatchObject({ status: 201 });
    return reply.body;
  }

  /** The id of the list's first item. */
  async firstOf(path: string): Promise<string> {
    const [first] = (await this.client.send<{ data: { id: string }[] }>(path)).body.data;
    if (!first) throw new Error(`${path} is empty`);
    return first.id;
  }

  async hire(name: string, role: Role): Promise<{ id: string; email: string }> {
    const email = `${role}@example.com`;
    return { ...(await this.post("/v1/users", { name, role, email, password: PASSWORD })), email };
  }

  /** An order in US dollars, and its payment through Stripe. */
  async sell(order: { id: string; amount: number; description?: string; customer?: string }, paid = order.amount) {
    await this.post("/v1/orders", { ...order, currency: "USD" });
    return this.pay(order.id, paid);
  }

  /** An order whose money is held. */
  async hold(order: { id: string; amount: number; description?: string }) {
    const { id, amount } = order;
    await this.post("/v1/orders", { ...order, currency: "USD" });
    const payment = this.fake.payments.pay({ amount, metadata: stripeMarkers(id), hold: true });
    await this.fake.webhooks.deliver();
    await eventually(async () => expect((await this.client.order(id)).status).toBe("authorized"));
    return payment;
  }

  async pay(orderId: string, amount: number) {
    const payment = this.fake.payments.pay({ amount, metadata: stripeMarkers(orderId) });
    await this.fake.webhooks.deliver();
    const booked = expect.objectContaining({ id: payment.id, status: "succeeded" });
    await eventually(async () => expect((await this.client.order(orderId)).payments).toContainEqual(booked));
    return payment;
  }
}
