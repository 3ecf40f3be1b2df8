// The built library. Its types are written out as far as they are used, so that the benchmark compiles without it.
import { account } from "../credentials.js";

/** The default keeps within Stripe's rate limit, and would be all that re-reads, sweeps and refunds measure. */
export const READS_PER_SECOND = 1_000_000;

type Outcome<Fields> = ({ ok: true } & Fields) | { ok: false; code: string };

export interface Till {
  deliver(
    source: string,
    incoming: { header(name: string): string | null; body: Uint8Array },
  ): Promise<{ verdict?: string }>;
  fetch(request: Request): Promise<Response>;
  orders: {
    create(order: object): Promise<Outcome<object>>;
    cancel(id: string): Promise<Outcome<object>>;
    checkout(id: string, request: object): Promise<Outcome<object>>;
  };
  refunds: { create(refund: object, key: string, by?: string): Promise<Outcome<{ refund: { status: string } }>> };
  keys: { create(key: object): Promise<Outcome<{ member: { id: string } }>> };
  cases: {
    list(query: object): Promise<{ data: { id: string }[] }>;
    resolve(id: string, resolution: object): Promise<Outcome<object>>;
  };
  runJobs(): Promise<unknown>;
  close(): Promise<void>;
}

export interface FakeEvent {
  type: string;
  data: { object: { id: string } };
}

export interface FakeStripe {
  checkout: { all(): { status: string }[] };
  payments: { pay(options: object): { id: string } };
  refunds: { create(payment: string, options: object): unknown; of(payment: string): { amount: number }[] };
  disputes: { chargeback(payment: string): { id: string }; lose(dispute: string): unknown };
  prices: { create(options: object): { id: string } };
  subscriptions: {
    create(options: object): { id: string };
    renew(subscription: string, how: object): { id: string };
    truth(subscription: string): { paidThrough: number | null };
  };
  invoices: { pay(invoice: string): unknown };
  webhooks: { take(): FakeEvent[] };
  fetch(url: string, init: RequestInit): Promise<Response>;
  listen(): Promise<{ url: string; close(): Promise<void> }>;
}

export interface FakeAccount {
  options(origin: string): Record<string, string>;
  listen(): Promise<{ url: string; close(): Promise<void> }>;
  pay(purchase: { shop: string; orderId: string; amount: number; currency: string }): string;
  webhooks: { take(): object[]; request(event: object): Request };
}

// This file runs from bench/dist/wide.
const load = (path: string) => import(new URL(`../../../dist/${path}.js`, import.meta.url).href);

/** `location` is a SQLite file or a PostgreSQL URL. */
export async function openTill(location: string, options: object, stripeUrl?: string): Promise<Till> {
  const engine = location.startsWith("postgres://") ? "postgres" : "sqlite";
  const { shop, apiKey, webhookSecret, secretKey, signedSecret } = account;
  const sources = {
    stripe: (await load("providers/stripe/index")).stripe({
      webhookSecret,
      secretKey,
      apiUrl: stripeUrl,
      readsPerSecond: READS_PER_SECOND,
    }),
    signed: (await load("providers/signed/index")).signed({ webhookSecret: signedSecret }),
  };
  const store = (await load(`store/${engine}/index`))[engine](location);
  return (await load("index")).createTillbook({ mode: "test", shop, apiKey, store, sources, ...options });
}

/** The product's own read of one payment, with no database behind it. */
export async function readerOver(
  apiUrl: string,
  fetch: FakeStripe["fetch"],
): Promise<(id: string) => Promise<unknown>> {
  const { shop, webhookSecret, secretKey } = account;
  const options = { webhookSecret, secretKey, apiUrl, readsPerSecond: READS_PER_SECOND };
  const host = { ...(await load("base/host")).systemHost, fetch };
  return (await load("providers/stripe/index")).stripe(options)({ mode: "test", shop, host }).read;
}

export async function createFakeStripe(now: () => number = Date.now): Promise<FakeStripe> {
  const { FakeStripe } = await load("testing/index");
  return new FakeStripe({ webhookSecret: account.webhookSecret, logCalls: false, now });
}

/** A new account at a source's fake, and its usual currency. */
export async function openFake(source: string): Promise<{ fake: FakeAccount; currency: string }> {
  const subject = (await load("testing/index"))[`${source}Subject`];
  const world = (await load("testing/fakes/clock-and-random")).worldOf({});
  return { fake: subject.open(world, "test"), currency: subject.currencies[0] };
}

/** The arguments of `deliver`. */
export function incoming({ headers, body }: { headers: Record<string, string>; body: string }) {
  const byName = new Map(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  return { header: (name: string) => byName.get(name.toLowerCase()) ?? null, body: Buffer.from(body) };
}

/** Calls a method by its name, such as `orders.list`. */
export function callMethod(till: Till, name: string, args: unknown[]): Promise<unknown> {
  const path = name.split(".");
  const method = path.pop() ?? "";
  const owner = path.reduce<object>((object, key) => Reflect.get(object, key), till);
  return Reflect.apply(Reflect.get(owner, method), owner, args);
}

export function succeeded<Fields>(outcome: Outcome<Fields>): Fields {
  if (!outcome.ok) throw new Error(`the library refused with ${outcome.code}`);
  return outcome;
}
