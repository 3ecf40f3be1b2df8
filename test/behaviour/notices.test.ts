import { expect, test } from "vitest";
import { payment, refund } from "../support/events.js";
import { openShop } from "../support/shop.js";

test("each step of an order's life is noticed once, oldest first, with its amount and ids", async () => {
  const shop = await openShop();
  await shop.createOrder();
  const steps = [
    payment({ type: "payment.failed", paymentId: "declined" }),
    payment({ type: "payment.pending" }),
    payment({ type: "payment.authorized" }),
    payment(),
    refund({ refundId: "first", amount: 900 }),
    refund({ refundId: "rest", amount: 4000 }),
  ];

  for (const step of steps) {
    await shop.send(step);
    await shop.send({ ...step, id: `${step.id}_retold` });
  }

  const notices = await shop.notices();
  const [first, rest] = (await shop.order()).refunds;
  expect(notices).toMatchObject([
    { type: "payment.failed", data: { amount: 4900, paymentId: "declined" } },
    { type: "payment.authorized", data: { amount: 4900, paymentId: "pay_A-1001" } },
    { type: "order.paid", data: { amount: 4900 } },
    { type: "refund.succeeded", data: { amount: 900, refundId: first?.id } },
    { type: "refund.succeeded", data: { amount: 4000, refundId: rest?.id } },
    { type: "order.refunded", data: { amount: 4900 } },
  ]);
  expect(new Set(notices.map(({ id }) => id)).size).toBe(6);
  for (const notice of notices) {
    expect(notice).toMatchObject({ orderId: "A-1001", data: { currency: "USD" } });
    expect(notice.at).toMatch(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
  }
});

test("a refund that fails is noticed, and so is its case", async () => {
  const shop = await openShop();
  await shop.createOrder();
  await shop.send(payment());

  await shop.send(refund({ type: "refund.failed", amount: 900 }));

  const [opened] = await shop.openCases();
  expect(await shop.notices()).toMatchObject([
    { type: "order.paid" },
    { type: "refund.failed", data: { amount: 900 } },
    { type: "case.opened", orderId: "A-1001", data: { caseId: opened?.id, kind: "refund_failed" } },
  ]);
});

test("an order that is paid, refunded and paid again is fulfilled once", async () => {
  const shop = await openShop();
  await shop.createOrder();

  for (const event of [payment(), refund(), payment({ paymentId: "again" })]) await shop.send(event);

  expect(await shop.order()).toMatchObject({ status: "paid" });
  expect(await shop.noticeTypes()).toEqual(["order.paid", "refund.succeeded", "order.refunded"]);
});

test("parts of a payment that arrive together fulfil the order once", async () => {
  const shop = await openShop();
  await shop.createOrder({ amount: 1000 });

  await Promise.all(Array.from({ length: 10 }, (_, n) => shop.send(payment({ paymentId: `p${n}`, amount: 100 }))));

  expect((await shop.noticeTypes()).filter((type) => type === "order.paid")).toHaveLength(1);
  expect(await shop.openCases()).toEqual([]);
});

test("an order imported as fulfilled never gets order.paid", async () => {
  const shop = await openShop();
  await shop.createOrder({ fulfilled: true });

  await shop.send(payment());

  expect(await shop.order()).toMatchObject({ status: "paid" });
  expect(await shop.notices()).toEqual([]);
});
