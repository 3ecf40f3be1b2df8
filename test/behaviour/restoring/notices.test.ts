import { expect, test } from "vitest";
import type { Notice } from "../../../src/index.js";
import { expectCleanAudit } from "../../support/audit.js";
import { ORDER, payment, refund } from "../../support/events.js";
import { copyBooks } from "../../support/restore.js";
import { openShop } from "../../support/shop.js";
import { openStripeShop } from "../../support/stripe-shop.js";
import { MINUTE } from "../../support/time.js";
import { CUSTOMER, connectedShop, openEndpoints, type PointsCall } from "../effects/support.js";

/** What a shop that drops repeats has taken. */
function once<Item extends { id: string }>(items: Item[]): Item[] {
  return items.filter((item, index) => items.findIndex(({ id }) => id === item.id) === index);
}

const idsOf = (items: { id: string }[]): string[] => items.map(({ id }) => id);
const ofType = (notices: Notice[], wanted: string): Notice[] => notices.filter(({ type }) => type === wanted);
const pointsOf = (calls: PointsCall[], wanted: string): number[] =>
  calls.filter(({ orderId }) => orderId === wanted).map(({ points }) => points);

/** A shop at Stripe with orders of 49 dollars, and a copy of its books from before any was paid. */
async function backedUp(orderIds: string[] = [ORDER.id]) {
  const { settings, ...endpoints } = await openEndpoints();
  const stripe = await openStripeShop(settings);
  for (const id of orderIds) await stripe.shop.createOrder({ id, customer: CUSTOMER });
  await stripe.settle();
  const copy = await copyBooks(stripe.shop);
  const restore = async (): Promise<void> => {
    await copy.restore();
    await stripe.sweep();
    await stripe.settle();
  };
  return { ...stripe, ...endpoints, restore };
}

test("back up, sell on, restore and sweep: no notice and no change of points has a new id", async () => {
  const orderIds = Array.from({ length: 12 }, (_, index) => `o${index}`);
  const { shop, fake, pay, deliver, restore, callback, loyalty } = await backedUp(orderIds);
  const [twice, whole, lost, won] = orderIds.slice(1).map((orderId) => pay({ orderId }));
  if (!twice || !whole || !lost || !won) throw new Error("too few orders");
  pay({ orderId: "o0", amount: 3000 });
  await deliver();
  fake.refunds.create(twice, { amount: 1050 });
  const disputes = [fake.disputes.chargeback(lost), fake.disputes.chargeback(won)] as const;
  await deliver();
  await shop.advance(MINUTE);
  fake.refunds.create(twice, { amount: 550 });
  fake.refunds.create(whole, { amount: 4900 });
  fake.disputes.lose(disputes[0]);
  fake.disputes.win(disputes[1]);
  await deliver();
  const [told, credited] = [idsOf(callback.taken.splice(0)), loyalty.taken.splice(0)];
  const [underpaid] = await shop.openCases("o0");

  await restore();
  const news = callback.taken.filter(({ id }) => !told.includes(id));
  // The two orders that cannot ship any more tell of their points apart, under the ids that those had.
  expect(
    news
      .filter(({ data }) => data.kind !== "missed_webhooks")
      .map(({ orderId, type }) => `${orderId} ${type}`)
      .sort(),
  ).toEqual(["o2 points.adjusted", "o3 points.adjusted"]);
  expect(ofType(callback.taken, "order.paid")).toHaveLength(9);
  expect(loyalty.taken).toHaveLength(credited.length);
  expect(loyalty.taken).toEqual(expect.arrayContaining(credited));
  expect(pointsOf(loyalty.taken, "o1")).toEqual([49, -11, -5]);
  expect(await shop.openCases("o0")).toMatchObject([{ kind: "underpaid", id: underpaid?.id }]);
  await expectCleanAudit(shop);
});

test("points from the forgotten time are taken back for money that goes back before the books see the payment", async () => {
  const orderIds = ["refunded", "lost", "partly-lost", "failed"];
  const { shop, fake, pay, deliver, restore, callback, loyalty } = await backedUp(orderIds);
  const [refunded, lost, partly, failed] = orderIds.map((orderId) => pay({ orderId }));
  if (!refunded || !lost || !partly || !failed) throw new Error("too few orders");
  await deliver();
  const failing = fake.refunds.create(failed, { amount: 1000 });
  await deliver();
  fake.refunds.create(refunded, { amount: 4900 });
  fake.refunds.setStatus(failing, "failed");
  fake.disputes.lose(fake.disputes.chargeback(lost));
  fake.disputes.lose(fake.disputes.chargeback(partly, { amount: 2000 }));
  fake.webhooks.drop();

  await restore();
  expect(orderIds.map((id) => pointsOf(once(loyalty.taken), id))).toEqual([[49, -49], [49, -49], [49], [49, -10, 10]]);
  expect(await shop.points(CUSTOMER)).toBe(49);
  expect(await shop.noticeTypes("refunded")).not.toContain("order.paid");

  pay({ orderId: "refunded" });
  await deliver();
  expect(pointsOf(once(loyalty.taken), "refunded")).toEqual([49, -49, 49]);
  expect(ofType(once(callback.taken), "order.paid")).toHaveLength(orderIds.length);
  await expectCleanAudit(shop);
});

test("an order that never shipped leaves no points, though its money goes back on both sides of a restore", async () => {
  const { fake, pay, deliver, restore, loyalty } = await backedUp();
  const first = pay({ amount: 2000 });
  fake.refunds.create(first, { amount: 1000 });
  await deliver();
  const second = pay({ amount: 2900 });
  await deliver();
  expect(loyalty.taken).toEqual([]);
  fake.refunds.create(first, { amount: 1000 });
  fake.refunds.create(second, { amount: 2900 });
  fake.webhooks.drop();
  await restore();
  expect(once(loyalty.taken).reduce((sum, { points }) => sum + points, 0)).toBe(0);
});

test("an order that shipped in the forgotten time keeps the points that a chargeback left", async () => {
  const { shop, fake, pay, deliver, restore, loyalty } = await backedUp();
  const intent = pay();
  await deliver();
  fake.disputes.lose(fake.disputes.chargeback(intent, { amount: 1000 }));
  await deliver();
  await restore();
  expect(pointsOf(once(loyalty.taken), ORDER.id)).toEqual([49, -10]);
  await expectCleanAudit(shop);
});

test("an order that was refunded before it could ship under 0.2.0 gives no points at its next read", async () => {
  const { shop, fake, pay, deliver, settle, loyalty } = await backedUp();
  fake.refunds.create(pay(), { amount: 4900 });
  await deliver();
  const paymentId = (await shop.order()).payments[0]?.id;
  await shop.sql("update tillbook_orders set points_rate = null, told = null");
  loyalty.taken.splice(0);
  await shop.advance(MINUTE);
  const synced = await shop.api("POST", `/v1/orders/${ORDER.id}/sync`, { source: "stripe", paymentId });
  await settle();
  expect([synced.status, loyalty.taken]).toEqual([200, []]);
});

test("a payment's second failure is news, though the books have forgotten its first", async () => {
  const { fake, pay, deliver, restore, callback } = await backedUp();
  const intent = pay({ decline: "insufficient_funds" });
  await deliver();
  const [first] = callback.taken;
  expect(first?.type).toBe("payment.failed");
  fake.payments.confirm(intent, { decline: "insufficient_funds" });
  await restore();
  await deliver();
  expect(ofType(once(callback.taken), "payment.failed")).toHaveLength(2);
});

test("an order that is wholly refunded a second time is news, though the books have forgotten the first", async () => {
  const { shop, fake, pay, deliver, restore, callback } = await backedUp();
  const intent = pay();
  await deliver();
  const first = fake.refunds.create(intent, { amount: 4900 });
  await deliver();
  fake.refunds.setStatus(first, "failed");
  await deliver();
  await shop.advance(MINUTE);
  fake.refunds.create(intent, { amount: 4900 });
  fake.webhooks.drop();

  await restore();
  expect(ofType(await shop.notices(), "order.refunded")).toHaveLength(1);
  expect(ofType(once(callback.taken), "order.refunded")).toHaveLength(2);
});

test("events that come again in another order give the same ids", async () => {
  const { shop, callback, loyalty } = await connectedShop();
  await shop.createOrder({ customer: CUSTOMER });
  await shop.runJobs();
  const copy = await copyBooks(shop);
  const events = [
    payment({ paymentId: "p1", amount: 2000 }),
    payment({ paymentId: "p2", amount: 2900 }),
    refund({ paymentId: "p2", refundId: "r1", amount: 900 }),
    refund({ paymentId: "p2", refundId: "r2", amount: 2000 }),
  ] as const;
  const tell = async (order: (0 | 1 | 2 | 3)[]) => {
    for (const index of order) await shop.send(events[index]);
    await shop.runJobs();
    // Which payment leaves the order short depends on which comes first.
    const notices = callback.taken.splice(0).filter(({ type }) => type !== "case.opened" && type !== "order.part_paid");
    return [idsOf(notices).sort(), loyalty.taken.splice(0).sort((a, b) => a.points - b.points)];
  };
  const first = await tell([0, 1, 2, 3]);
  expect(first.map(({ length }) => length)).toEqual([3, 3]);
  await copy.restore();
  expect(await tell([1, 0, 3, 2])).toEqual(first);
});

test("a case that opens again for the same cause is another case", async () => {
  const shop = await openShop({ sources: { stripe: null } });
  await shop.createOrder();
  await shop.send(payment({ amount: 1000 }));
  for (const amount of [5000, 4900]) {
    const [open] = await shop.openCases();
    await shop.api("POST", `/v1/cases/${open?.id}/resolve`, { note: "Asked the customer" });
    await shop.api("PATCH", `/v1/orders/${ORDER.id}`, { amount });
  }
  const opened = ofType(await shop.notices(), "case.opened");
  expect(once(opened)).toHaveLength(3);
  expect(new Set(opened.map(({ data }) => data.caseId)).size).toBe(3);
});

test("two shops never share an id", async () => {
  const paidAt = async (name: string): Promise<Notice[]> => {
    const shop = await openShop({ shop: name, sources: { stripe: null } });
    await shop.createOrder();
    await shop.send(payment());
    return shop.notices();
  };
  expect(once([...(await paidAt("one")), ...(await paidAt("other"))])).toHaveLength(2);
});

test("an id that is stored already keeps no money from being booked", async () => {
  const { shop } = await connectedShop();
  await shop.createOrder();
  await shop.send(payment());
  await shop.sql("update tillbook_orders set paid_noticed = 0");
  expect(await shop.send(payment({ paymentId: "another" }))).toMatchObject({ status: 200, verdict: "applied" });
  expect((await shop.order()).totals.paid).toBe(2 * ORDER.amount);
});

test("an event that names the wrong order is answered, and the right order's handler hears of the case", async () => {
  const heard: (string | null)[] = [];
  const on = { "case.opened": ({ orderId }: Notice) => void heard.push(orderId) };
  const shop = await openShop({ sources: { stripe: null }, on });
  await shop.createOrder();
  await shop.send(payment({ paymentId: "p1" }));
  expect(await shop.send(payment({ paymentId: "p1", orderId: "other" }))).toMatchObject({ status: 200 });
  await shop.runJobs();
  expect(heard).toEqual([ORDER.id]);
  await expectCleanAudit(shop);
});
