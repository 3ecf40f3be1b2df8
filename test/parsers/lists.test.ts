import fc from "fast-check";
import { expect, test } from "vitest";
import type { Page } from "../../src/index.js";
import { signIn } from "../api/console/support.js";
import { readDocument } from "../api/openapi-document.js";
import { openBillingShop, PRICE, SUBSCRIBER } from "../behaviour/billing/stripe-shop.js";
import { record } from "../behaviour/corrections/support.js";
import { payment, refund } from "../support/events.js";
import type { Shop } from "../support/shop.js";
import { DAY } from "../support/time.js";
import { isDigits, near, runs, whole } from "./support.js";

/** Has several items in every list. The lists are taken from the API's description, so that a new one is not missed. */
async function busyShop(): Promise<{ shop: Shop; lists: string[] }> {
  const { shop, fake, deliver } = await openBillingShop({ pointsRate: "USD=1" });
  for (let count = 0; count < 2; count++)
    fake.subscriptions.create({ price: PRICE, metadata: SUBSCRIBER, trialDays: 7 });
  await deliver();
  for (const id of ["o1", "o2", "o3"]) {
    await shop.createOrder({ id, customer: "c1" });
    await shop.send(payment({ orderId: id, amount: 5000 }));
    await shop.send(refund({ orderId: id, amount: 1 }));
    await shop.api("POST", "/v1/order-imports", {
      orders: [{ id: `old-${id}`, amount: 100, currency: "USD", fulfilled: true }],
    });
    for (const kind of ["keys", "users"]) await shop.api("POST", `/v1/${kind}`, { name: id, role: "viewer" });
  }
  const rows = ["c1", "c2", "c3"].map((orderId) => ({ orderId, amount: 1 }));
  for (const { orderId } of rows) {
    await shop.createOrder({ id: orderId });
    await record(shop, orderId, {}, orderId);
  }
  for (const name of ["gala", "fair"]) await shop.api("POST", `/v1/refund-batches/${name}/refunds`, { rows });
  for (const key of ["pi_1", "pi_2", "pi_3"])
    await shop.sql("insert into tillbook_jobs (queue, key, run_at, marks) values ('reread.stripe', ?, ?, 1)", [
      key,
      shop.now() + DAY,
    ]);
  for (const role of ["viewer", "support"] as const) await signIn(shop, role);
  const lists = (await readDocument(shop)).operations
    .filter(({ method, parameters }) => method === "GET" && parameters?.some(({ name }) => name === "after"))
    .map(({ path }) => path.replace("{id}", "o1").replace("{name}", "gala"));
  expect(lists).toEqual(expect.arrayContaining(["/v1/orders", "/v1/effects", "/v1/refunds", "/v1/keys"]));
  return { shop, lists };
}

test("on every list, pages of any sizes add up to the whole", async () => {
  const { shop, lists } = await busyShop();
  for (const path of lists) {
    const all = await shop.list(path);
    expect(all.length, path).toBeGreaterThan(1);
    await fc.assert(
      fc.asyncProperty(fc.infiniteStream(fc.integer({ min: 1, max: 7 })), async (sizes) => {
        const seen: unknown[] = [];
        let after: string | null = "";
        for (let pages = 0; after !== null && seen.length < all.length && pages < 100; pages++) {
          const limit: number = sizes.next().value;
          const page: Page<unknown> = (await shop.api<Page<unknown>>("GET", `${path}?limit=${limit}&after=${after}`))
            .body;
          expect(page.data.length).toBeLessThanOrEqual(limit);
          seen.push(...page.data);
          after = page.next;
        }
        expect(seen, path).toEqual(all);
      }),
      runs(6),
    );
  }
});

test("on every list, any cursor gives a tail of it or is refused by name", async () => {
  const { shop, lists } = await busyShop();
  for (const path of lists) {
    const all = await shop.list(path);
    await fc.assert(
      fc.asyncProperty(near(fc.oneof(fc.bigInt(0n, 40n), whole).map(String)), async (after) => {
        const { status, body } = await shop.api<Page<unknown>>("GET", `${path}?${new URLSearchParams({ after })}`);
        // The cursors of the statement, a timeline and the reads have several parts, so no single number is one.
        if (after === "" || (!/(statement|timeline|reads)$/.test(path) && isDigits(after) && after.length <= 15)) {
          expect([status, body.data], path).toEqual([200, all.slice(all.length - body.data.length)]);
        } else {
          expect([status, body], path).toMatchObject([
            400,
            { code: "invalid_request", detail: expect.stringMatching(/^after/) },
          ]);
        }
      }),
      runs(50),
    );
  }
});

test("only an effect's exact id finds it", async () => {
  const { shop } = await busyShop();
  const ids = (await shop.effects()).filter(({ state }) => state !== "not_configured").map(({ id }) => id);
  const inPath = near(fc.constantFrom(...ids)).filter((id) => id.isWellFormed() && !["", ".", ".."].includes(id));
  await fc.assert(
    fc.asyncProperty(inPath, async (id) => {
      const answer = await shop.api("POST", `/v1/effects/${encodeURIComponent(id)}/acknowledge`);
      expect(answer).toMatchObject(
        ids.includes(id) ? { status: 200, body: { id } } : { status: 404, body: { code: "not_found" } },
      );
    }),
    runs(200),
  );
});
