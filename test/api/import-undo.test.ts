import { expect, test } from "vitest";
import type { ImportReport, Order, PastImport, UndoReport } from "../../src/index.js";
import { ORDER, payment, refund } from "../support/events.js";
import { openShop, type Shop } from "../support/shop.js";
import { openStripeShop, stripeMarkers } from "../support/stripe-shop.js";
import { enrol } from "./members.js";

const orders = (ids: string[], fulfilled = true) => ids.map((id) => ({ ...ORDER, id, fulfilled }));
const numbered = (from: number, count: number) => Array.from({ length: count }, (_, index) => `${from + index}`);
const pay = (shop: Shop, orderId: string) =>
  shop.send(payment({ id: `evt_${orderId}`, paymentId: `pay_${orderId}`, orderId }));

async function imported(shop: Shop, batch: object[], importId?: string): Promise<string> {
  const { status, body } = await shop.api<ImportReport>("POST", "/v1/order-imports", { orders: batch, importId });
  expect(status).toBe(200);
  return String(body.importId);
}
const undo = async (shop: Shop, id: string, body?: object) =>
  (await shop.api<UndoReport>("POST", `/v1/order-imports/${id}/undo`, body)).body;
const storedIds = async (shop: Shop) => (await shop.list<Order>("/v1/orders")).map(({ id }) => id).sort();
const reasons = ({ kept }: UndoReport) => Object.fromEntries(kept.map(({ id, reason }) => [id, reason]));
const expectClean = async (shop: Shop) => expect((await shop.api("GET", "/v1/audit")).body.findings).toEqual([]);

test("an undo removes only what its import created, is recorded, and frees the ids", async () => {
  const shop = await openShop();
  await shop.createOrder({ id: "own", fulfilled: true });
  const other = await imported(shop, orders(["other"]));
  const id = await imported(shop, [...orders(["own", "other", "a"]), { ...orders(["b"])[0], customer: "c-17" }]);
  const report = { removed: 2, released: 1, unmarked: [], kept: [], next: null };

  expect(await undo(shop, id, { dryRun: true })).toEqual(report);
  expect(await shop.list("/v1/order-imports")).toMatchObject([{ id, created: 2, undone: null }, { id: other }]);
  const key = await enrol(shop, "keys", "shop");
  const path = `/v1/order-imports/${id}/undo`;
  expect((await key.api("POST", path, { note: "Last year's file" })).body).toEqual(report);

  expect(await storedIds(shop)).toEqual(["other", "own"]);
  expect((await shop.api("GET", "/v1/orders/b")).status).toBe(404);
  expect((await shop.api("GET", "/v1/orders/b/timeline")).status).toBe(404);
  expect(await shop.sql("select id from tillbook_orders where customer is not null")).toEqual([]);
  expect((await shop.list("/v1/actions"))[0]).toMatchObject({
    action: "orders.undoImport",
    subject: id,
    actor: key.id,
    note: "Last year's file",
  });
  expect((await shop.list<PastImport>("/v1/order-imports"))[0]?.undone).toMatchObject({ actor: key.id, removed: 2 });
  await expectClean(shop);

  await imported(shop, [{ id: "a", amount: 1, currency: "EUR", fulfilled: false }]);
  expect(await undo(shop, id)).toMatchObject({ removed: 0, kept: [] });
  expect(await shop.order("a")).toMatchObject({ amount: 1, currency: "EUR", fulfilled: false });
});

test("what has happened to an order since keeps it, and the report says what", async () => {
  const { shop } = await openStripeShop();
  await pay(shop, "paid before");
  const ids = ["paid before", "paid", "refund", "page", "repriced", "cancelled", "marked", "adopted", "idle"];
  const id = await imported(shop, orders(ids, false));
  await pay(shop, "paid");
  await shop.send(refund({ orderId: "refund", amount: 100 }));
  const page = { source: "stripe", successUrl: "https://shop.example/ok", cancelUrl: "https://shop.example/no" };
  await shop.api("POST", "/v1/orders/page/checkout", page);
  await shop.api("PATCH", "/v1/orders/repriced", { amount: 1 });
  await shop.cancelOrder("cancelled");
  await imported(shop, orders(["marked"]));
  await shop.createOrder({ id: "adopted" });

  const planned = await undo(shop, id, { dryRun: true });
  expect(await undo(shop, id)).toEqual(planned);
  expect(reasons(planned)).toEqual({
    "paid before": "money",
    paid: "money",
    refund: "money",
    page: "page",
    repriced: "changed",
    cancelled: "changed",
    marked: "changed",
    adopted: "confirmed",
  });
  expect(await storedIds(shop)).toEqual(ids.slice(0, -1).sort());
  await expectClean(shop);
});

test("an erased order is kept, so that importing it again brings nothing back", async () => {
  const shop = await openShop();
  const batch = [{ ...ORDER, fulfilled: true, customer: "c-17", description: "For Ann" }];
  const id = await imported(shop, batch);
  await shop.api("POST", "/v1/customers/c-17/erase", {});
  expect(reasons(await undo(shop, id))).toEqual({ [ORDER.id]: "erased" });
  await imported(shop, batch);
  expect(await shop.order()).toMatchObject({ customer: null, description: null });
});

test("an order stays until every import that lists it is undone", async () => {
  const shop = await openShop();
  const first = await imported(shop, orders(["U-1", "U-2"], false));
  const second = await imported(shop, orders(["U-1", "U-3"], false));
  const repeat = await imported(shop, orders(["U-1", "U-3"], false));
  // A later batch turns what the import had only listed into its mark.
  await imported(shop, orders(["U-3"]), repeat);

  const kept = [{ id: "U-1", reason: "imported", laterImport: repeat }];
  expect(await undo(shop, first)).toMatchObject({ removed: 1, kept });
  expect(await undo(shop, repeat)).toMatchObject({ removed: 0, released: 1, unmarked: ["U-3"], kept: [] });
  expect(await undo(shop, first)).toMatchObject({ removed: 0, kept: [{ id: "U-1", laterImport: second }] });
  expect(await undo(shop, second)).toMatchObject({ removed: 1, released: 1, kept: [] });
  expect(await storedIds(shop)).toEqual(["U-1"]);
  expect(await undo(shop, first)).toMatchObject({ removed: 1, kept: [] });
  expect(await storedIds(shop)).toEqual([]);
  await expectClean(shop);
});

test("a mark of fulfilled is taken back only where that ships nothing, and nobody has repeated it", async () => {
  const shop = await openShop();
  const ids = ["open", "paid", "imported again", "created again"];
  for (const id of ids) await shop.createOrder({ id });
  const id = await imported(shop, orders(ids));
  // A batch that is sent twice does not confirm itself.
  await imported(shop, orders(ids), id);
  await pay(shop, "paid");
  await imported(shop, orders(["imported again"]));
  await shop.createOrder({ id: "created again", fulfilled: true });
  await shop.createOrder({ id: "open" });

  const report = await undo(shop, id);

  expect(report).toMatchObject({ removed: 0, unmarked: ["open"] });
  expect(reasons(report)).toEqual({ paid: "money", "imported again": "confirmed", "created again": "confirmed" });
  expect(report.kept.every(({ markedFulfilled }) => markedFulfilled)).toBe(true);
  expect(await shop.noticeTypes()).toEqual([]);
  await pay(shop, "open");
  expect(await shop.notices()).toMatchObject([{ type: "order.paid", orderId: "open" }]);
  await expectClean(shop);
});

test("each payment that races an undo either keeps its order or waits for one", async () => {
  const shop = await openShop();
  const ids = numbered(0, 20);
  const id = await imported(shop, orders(ids, false));

  const early = ids.slice(0, 10).map((one) => pay(shop, one));
  const undoing = Promise.race(early).then(() => undo(shop, id));
  await Promise.all([...early, ...ids.slice(10).map((one) => Promise.race(early).then(() => pay(shop, one)))]);
  const { removed, kept } = await undoing;

  const keptIds = kept.map((order) => order.id).sort();
  const shipped = async () => (await shop.notices()).map(({ orderId }) => orderId).sort();
  expect([removed + kept.length, await storedIds(shop), await shipped()]).toEqual([20, keptIds, keptIds]);
  await expectClean(shop);
  await imported(shop, orders(ids, false));
  expect(await shipped()).toEqual(ids.toSorted());
});

test("an import of several batches is undone a stretch at a time, and takes no batch afterwards", async () => {
  const shop = await openShop();
  const id = await imported(shop, orders(numbered(0, 600)));
  expect(await imported(shop, orders(numbered(600, 402)), id)).toBe(id);

  const first = await undo(shop, id);
  expect(first).toMatchObject({ removed: 1000, next: expect.any(String) });
  const late = await shop.api("POST", "/v1/order-imports", { orders: orders(["late"]), importId: id });
  expect(late).toMatchObject({ status: 409, body: { detail: expect.stringContaining("undone") } });
  expect(await undo(shop, id, { after: first.next })).toMatchObject({ removed: 2, next: null });

  expect(await storedIds(shop)).toEqual([]);
  expect(await shop.list("/v1/order-imports")).toMatchObject([{ created: 1002, undone: { removed: 1002 } }]);
  expect(await shop.list("/v1/actions")).toHaveLength(1);
  expect(await undo(shop, "imp_none")).toMatchObject({ code: "not_found" });
  expect(await undo(shop, id, { dry_run: true })).toMatchObject({ code: "invalid_request" });
  expect((await shop.api("POST", "/v1/order-imports", { orders: [], importId: "imp_none" })).status).toBe(404);
});

test("an order that an invoice names is kept, also if that was paid outside Stripe", async () => {
  const { shop, fake, deliver } = await openStripeShop();
  const id = await imported(shop, orders(["open", "outside"], false));
  const invoice = (orderId: string) =>
    fake.invoices.finalize(fake.invoices.create({ amount: ORDER.amount, metadata: stripeMarkers(orderId) }));
  invoice("open");
  fake.invoices.payOutOfBand(invoice("outside"));
  await deliver();
  expect(reasons(await undo(shop, id))).toEqual({ open: "page", outside: "money" });
  await expectClean(shop);
});
