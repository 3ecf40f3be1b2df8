import { copyFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ROUTES } from "../../src/api/routes/index.js";
import type { NoticePage, Order } from "../../src/index.js";
import { postgres } from "../../src/store/postgres/index.js";
import { sqlite } from "../../src/store/sqlite/index.js";
import { PRICE, SUBSCRIBER } from "../behaviour/billing/stripe-shop.js";
import { accept, move as movePayment, record } from "../behaviour/corrections/support.js";
import { CUSTOMER } from "../behaviour/effects/support.js";
import { type Env, SETTINGS, workspace } from "../cli/support.js";
import { privateServer } from "../postgres/support.js";
import { payment } from "../support/events.js";
import { HAS_POSTGRES } from "../support/postgres-available.js";
import { openUpgradedShop } from "../support/schema-4/open.js";
import { API_KEY } from "../support/settings.js";
import { openShop, type Shop } from "../support/shop.js";
import { plainHeaders } from "../support/signers.js";
import { stripeMarkers } from "../support/stripe-shop.js";
import { DAY, MINUTE } from "../support/time.js";
import { databaseIn, edit, fingerprint, privateWorkerd, reach } from "./support.js";

/** They tell of the process, or of the pause and the sweep with which restored books start. */
const NOT_OF_THE_BOOKS = /^\/(healthz|readyz|metrics|v1\/(backup|doctor|overview|pause|reconcile|reads))$/;
const ODD_TEXT = `\ufeffNULL 'a' "b" {c,d} \\N \\u0000 \t\r\n\u2028 Чай 🫖 e\u0301`;

/** What every other route that reads answers, for each id that it can be asked about. */
async function readAll(shop: Shop, days: string): Promise<Record<string, unknown>> {
  const idsOf = async (name: string) => (await shop.list<{ id: string }>(`/v1/${name}`)).map(({ id }) => id);
  const queries: Record<string, string> = { "/v1/search": "?q=refunded", "/v1/statement/days": days };
  const shown: Record<string, unknown> = {};
  for (const { method, path, query } of ROUTES) {
    if (method !== "GET" || NOT_OF_THE_BOOKS.test(path)) continue;
    const [, , owner = ""] = path.split("/");
    let paths = [path + (queries[path] ?? "")];
    if (path.includes("{source}"))
      paths = (await shop.events()).map(({ source, id }) => `/v1/events/${source}/${encodeURIComponent(id)}`);
    else if (path.includes("{name}")) paths = [path.replace("{name}", "gala")];
    else if (path.includes("{id}"))
      paths = (owner === "customers" ? [CUSTOMER] : await idsOf(owner)).map((id) => path.replace("{id}", id));
    expect(paths, path).not.toEqual([]);
    for (const one of paths) {
      const { status, body } = await shop.api("GET", one);
      expect(status, one).toBe(200);
      shown[one] = query && "after" in query.shape && body.next ? [body, await shop.list(one)] : body;
    }
  }
  return JSON.parse(JSON.stringify(shown, withoutHold));
}

/** The first start of restored books pauses an unsent refund, and gives it its whole time again. */
function withoutHold(_key: string, value: unknown): unknown {
  const { status, expiresAt, paused, ...rest } = Object(value);
  return status === "awaiting_approval" && expiresAt ? { status, ...rest } : value;
}

/** More than one piece of an upload, and more than one page of a table. */
async function sendLargeEvents(shop: Shop): Promise<void> {
  for (const id of ["large-1", "large-2"]) {
    const event = { ...payment({ id, orderId: id }), padding: "é".repeat(450_000) };
    const body = JSON.stringify(event);
    expect((await shop.deliver("signed", body, plainHeaders(body))).status).toBe(200);
  }
}

const newObject = privateWorkerd();

describe.skipIf(!HAS_POSTGRES)("with PostgreSQL", () => {
  const newDatabase = privateServer(() => ({}));

  test("books move from SQLite to PostgreSQL, a Durable Object and SQLite, and answer as before", async (context) => {
    const space = workspace(context);
    const { shop, fake, deliver, recording, settle } = await openUpgradedShop({ withStripe: true });
    await settle(5 * MINUTE);
    await shop.createOrder({ id: "odd", description: ODD_TEXT });
    await sendLargeEvents(shop);
    await shop.createOrder({ id: "corrected" });
    await record(shop, "cash", { amount: 1000, reference: "18" }, "odd");
    await movePayment(shop, "signed", "pay_large-1", "odd");
    await record(shop, "short", { amount: 4000 }, "corrected");
    expect((await accept(shop, "corrected")).body.totals.waived).toBe(900);
    await shop.api("POST", "/v1/refund-batches/gala/refunds", { rows: [{ orderId: "corrected", amount: 100 }] });
    fake.subscriptions.create({ price: PRICE, metadata: SUBSCRIBER });
    await shop.createOrder({ id: "held" });
    const hold = fake.payments.pay({ amount: 4900, metadata: stripeMarkers("held"), hold: true });
    await deliver();
    await shop.api("POST", `/v1/payments/stripe/${hold.id}/capture`, { amount: 3000 }, { "idempotency-key": "ship" });
    await settle();
    expect([(await shop.order("held")).amount, (await shop.list("/v1/subscriptions")).length]).toEqual([3000, 1]);
    const sources = new Set((await shop.ledger()).map(({ source }) => source));
    expect([...sources].sort()).toEqual(["cloudpayments", "manual", "paypal", "signed", "stripe", "yookassa"]);
    // Numbers that were given out and are gone, and a job whose worker has died.
    await shop.sql("update sqlite_sequence set seq = 5000 where name = 'tillbook_events'");
    await shop.sql("insert into tillbook_jobs (queue, key, run_at, lease) values ('left', 'over', 1, 'a lease')");
    const date = (ms: number): string => new Date(shop.now() + ms).toISOString().slice(0, 10);
    const days = `?from=${date(-2 * DAY)}&to=${date(2 * DAY)}`;

    let step = 0;
    const move = async (from: Env, to: () => Promise<Env>, start: () => Promise<void>): Promise<void> => {
      const before = await readAll(shop, days);
      const { next: cursor } = (await shop.api<NoticePage>("GET", "/v1/notices?limit=500")).body;
      const file = `backup-${++step}.db`;
      expect(await space.run(["backup", file], from)).toMatchObject({ status: 0 });
      const written = fingerprint(space.path(file));
      const { status, stdout, stderr } = await space.run(["restore", file, "--json"], await to());
      expect({ status, stderr }).toEqual({
        status: 0,
        stderr: expect.stringMatching(/(Loaded|Sent) (\d+) of \2 rows/),
      });
      expect(JSON.parse(stdout)).toMatchObject({ verified: true, audit: { ok: true, findings: [] } });
      expect(fingerprint(space.path(file))).toBe(written);
      await start();
      const after = await readAll(shop, days);
      expect(Object.keys(after)).toEqual(Object.keys(before));
      for (const path in before) expect(after[path], path).toEqual(before[path]);
      expect((await shop.api("GET", "/v1/overview")).body.paused).toBeTruthy();
      const withKey = (name: string) => ({ headers: { authorization: `Bearer ${recording.keys[name]?.key}` } });
      expect((await shop.fetch("/v1/orders", withKey("storefront"))).status).toBe(200);
      expect((await shop.fetch("/v1/orders", withKey("leaked"))).status).toBe(401);

      // The books go on, and so does a reader of the feed.
      const orderId = `after-${step}`;
      await shop.createOrder({ id: orderId });
      expect(await shop.send(payment({ id: orderId, orderId }))).toMatchObject({ verdict: "applied" });
      expect(await shop.list("/v1/notices", { after: cursor })).toMatchObject([{ type: "order.paid", orderId }]);
      const table = step === 1 ? "tillbook.tillbook_" : "tillbook_";
      expect(await shop.sql(`select max(seq) as seq from ${table}events`)).toEqual([{ seq: 5000 + step }]);
      expect(await shop.sql(`select lease from ${table}jobs where queue = 'left'`)).toEqual([{ lease: "a lease" }]);
      expect((await shop.api("POST", "/v1/resume", {})).status).toBe(200);
    };

    const [{ file } = { file: "" }] = await shop.sql<{ file: string }>("select file from pragma_database_list");
    const onPostgres = { TILLBOOK_DATABASE: (await newDatabase()).url };
    await move(
      { TILLBOOK_DATABASE: file },
      async () => onPostgres,
      () => shop.moveTo(databaseIn(() => postgres(onPostgres.TILLBOOK_DATABASE))),
    );
    const overHttp = await reach(space, shop);
    expect(await space.run(["backup", "over-http.db"], overHttp)).toMatchObject({ status: 0 });
    // The Worker's till is running, and takes up the books by itself.
    await move(
      onPostgres,
      () => shop.moveTo(newObject()).then(() => overHttp),
      async () => {},
    );
    await move(
      overHttp,
      async () => ({ TILLBOOK_DATABASE: "last.db" }),
      () => shop.moveTo(databaseIn(() => sqlite(space.path("last.db")))),
    );
    expect((await shop.order("odd")).description).toBe(ODD_TEXT);

    // A backup of PostgreSQL is served as it is.
    await shop.moveTo(databaseIn(() => sqlite(space.path("over-http.db"))));
    expect((await shop.api("GET", "/v1/audit")).body).toEqual({ ok: true, findings: [] });
    expect((await shop.order("after-1")).status).toBe("paid");
  });

  test("PostgreSQL takes a backup only when it is empty and unused, and whole or not at all", async (context) => {
    const space = workspace(context);
    const shop = await openShop();
    await shop.createOrder({ id: "kept" });
    await shop.sql("update tillbook_orders set description = 'a' || char(0) || 'b'");
    await space.run(["backup", "good.db"], await reach(space, shop));
    const db = await newDatabase();
    const env = { TILLBOOK_DATABASE: db.url };

    // A value that only SQLite would store fails the load after other tables have been written.
    copyFileSync(space.path("good.db"), space.path("bad.db"));
    edit(space.path("bad.db"), "delete from tillbook_meta where name = 'backup_digest'");
    edit(space.path("bad.db"), "update tillbook_principals set created_at = 'soon'");
    expect(await space.run(["restore", "bad.db"], env)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/nothing was changed.*created_at/),
    });
    expect(await db.sql("select from pg_namespace where nspname = 'tillbook'")).toEqual([]);

    const running = await db.till({ background: true });
    expect(await space.run(["restore", "good.db"], env)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Another program has the store open"),
    });
    expect((await running.orders.list()).data).toEqual([]);
    await running.close();

    expect(await space.run(["restore", "good.db"], env)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("cannot store NUL"),
    });
    expect(await db.sql("select description from tillbook.tillbook_orders")).toEqual([{ description: "a\ufffdb" }]);
    expect(await space.run(["restore", "good.db"], env)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("not empty: it holds orders"),
    });
  });
});

test("a Worker takes a backup whole or not at all, and loses no webhook that it has answered", async (context) => {
  const space = workspace(context);
  const shop = await openShop();
  await shop.createOrder({ id: "kept" });
  await shop.sql("update tillbook_orders set description = 'a' || char(0) || 'b'");
  await sendLargeEvents(shop);
  await space.run(["backup", "copy.db"], await reach(space, shop));
  const restore = async (before?: (url: string) => Promise<boolean>) =>
    space.run(["restore", "copy.db"], { ...SETTINGS, ...(await reach(space, shop, before)) });
  const isLast = (url: string): boolean => url.includes("last=true");
  expect(await restore()).toMatchObject({ status: 1, stderr: expect.stringContaining("Only a Worker") });

  // An order that is made during the upload is kept, and the backup is not.
  await shop.moveTo(newObject());
  const raced = await restore(async (url) => !isLast(url) || Boolean(await shop.createOrder({ id: "raced" })));
  expect(raced).toMatchObject({ status: 1, stderr: expect.stringContaining("not empty") });
  expect(await shop.list<Order>("/v1/orders")).toMatchObject([{ id: "raced" }]);
  expect(await shop.sql("select name from sqlite_master where name like 'upload%'")).toEqual([]);
  expect(await shop.send(payment({ orderId: "raced" }))).toMatchObject({ verdict: "applied" });

  // A stranger's forgery leaves it empty, and so does an upload that breaks off.
  await shop.moveTo(newObject());
  await shop.deliver("signed", "{}", { "x-signature": "forged" });
  let pieces = 0;
  expect(await restore(async () => ++pieces < 3)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("nothing was changed"),
  });
  expect(await shop.events()).toEqual([]);

  const late = payment({ id: "late", orderId: "kept" });
  const answers: number[] = [];
  const restored = await restore(async (url) => {
    if (isLast(url)) answers.push((await shop.send(late)).status);
    return true;
  });
  expect(restored).toMatchObject({ status: 0, stdout: expect.stringContaining("The audit found nothing") });
  expect(answers).toEqual([503]);
  expect(await shop.send(late)).toMatchObject({ verdict: "applied" });
  expect(await shop.order("kept")).toMatchObject({ status: "paid", description: "a\0b" });
});

test("a Worker refuses pieces that are out of order, altered, newer or of the other mode", async () => {
  const shop = await openShop();
  await shop.createOrder({ id: "kept" });
  const [first = "", ...rest] = (await shop.api<string>("GET", "/v1/backup")).body.split(/(?<=\n)/);
  await shop.moveTo(newObject());
  const start = (changes: object): string =>
    `${JSON.stringify({ ...JSON.parse(first), format: 2, definitions: [], ...changes })}\n`;
  const post = async (query: string, body: string): Promise<string> => {
    const headers = { authorization: `Bearer ${API_KEY}` };
    const answer = await shop.fetch(`/v1/restore?upload=u&${query}`, { method: "POST", headers, body });
    return `${answer.status} ${await answer.text()}`;
  };
  expect(await post("offset=0", "<html>\n")).toMatch(/^422.*no backup/);
  expect(await post("offset=0", start({ schema: 99 }))).toMatch(/^422.*schema 99/);
  expect(await post("offset=0", start({ mode: "live" }))).toMatch(/^422.*live mode/);
  expect(await post("offset=0", "x".repeat(1024 * 1024 + 1))).toMatch(/^413/);
  expect(await post("offset=0&last=true", start({}) + rest.slice(0, -1).join(""))).toMatch(/^422.*cut off/);
  expect(await post("offset=0", start({}))).toMatch(/^200/);
  expect(await post("offset=1", "")).toMatch(/^409.*next offset/);
  // Its first line is no longer the one that the digest was taken of.
  expect(await post(`offset=${start({}).length}&last=true`, rest.join(""))).toMatch(/^422.*digest/);
  expect(await shop.list("/v1/orders")).toEqual([]);
  await shop.createOrder({ id: "new" });
  expect(await shop.send(payment({ orderId: "new" }))).toMatchObject({ verdict: "applied" });
  expect((await shop.api("GET", "/v1/audit")).body).toEqual({ ok: true, findings: [] });
});
