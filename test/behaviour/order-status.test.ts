import { expect, test } from "vitest";
import { payment, refund, type TestEvent } from "../support/events.js";
import { openShop } from "../support/shop.js";

const pending = payment({ type: "payment.pending", paymentId: "pay_pending" });
const hold = (amount: number) => payment({ type: "payment.authorized", paymentId: "pay_held", amount });
const half = (paymentId: string) => payment({ paymentId, amount: 2450 });

const HISTORIES: [status: string, when: string, steps: (TestEvent | "cancel")[]][] = [
  ["unpaid", "nothing has happened", []],
  ["unpaid", "its payment failed", [payment({ type: "payment.failed" })]],
  ["unpaid", "a hold is too small", [hold(4899)]],
  ["processing", "a payment is pending", [pending]],
  ["authorized", "a hold reaches its amount, even with another payment pending", [pending, hold(4900)]],
  ["underpaid", "it is one unit short, even with a hold", [hold(4900), payment({ amount: 4899 })]],
  ["underpaid", "part of a short payment is refunded", [payment({ amount: 1000 }), refund({ amount: 100 })]],
  ["partially_refunded", "part of a full payment is refunded", [payment(), refund({ amount: 1 })]],
  [
    "partially_refunded",
    "one of the two halves that paid it is refunded",
    [half("a"), half("b"), refund({ paymentId: "a", amount: 2450 })],
  ],
  ["paid", "two halves add up", [half("a"), half("b")]],
  ["paid", "a full refund is only pending", [payment(), refund({ type: "refund.pending" })]],
  ["paid", "only the excess is refunded", [payment({ amount: 5000 }), refund({ amount: 100 })]],
  ["canceled", "the shop cancelled it", ["cancel"]],
  ["canceled", "the shop cancelled it after it was paid", [payment(), "cancel"]],
  ["refunded", "all of it is refunded", [payment(), refund()]],
  ["refunded", "it is cancelled and refunded", [payment(), "cancel", refund()]],
];

test.each(HISTORIES)("an order is %s when %s", async (status, _when, steps) => {
  const shop = await openShop();
  await shop.createOrder();

  for (const step of steps) await (step === "cancel" ? shop.cancelOrder() : shop.send(step));

  expect(await shop.order()).toMatchObject({ status });
  expect(await shop.list("/v1/orders", { status })).toMatchObject([{ id: "A-1001" }]);
});

test("an order shows its totals, payments and refunds as the contract does", async () => {
  const shop = await openShop();
  await shop.createOrder({ currency: "usd", customer: "c-17" });
  const paymentId = "pay_1";

  await shop.send(payment({ paymentId, currency: "Usd" }));
  await shop.send(refund({ paymentId, refundId: "re_1", amount: 1000 }));
  await shop.send(refund({ paymentId, refundId: "re_2", amount: 500, type: "refund.pending" }));

  expect(await shop.order()).toMatchObject({
    id: "A-1001",
    amount: 4900,
    currency: "USD",
    customer: "c-17",
    status: "partially_refunded",
    totals: { authorized: 0, paid: 4900, refunded: 1000, refundPending: 500, disputed: 0, refundable: 3400 },
    metadata: { tillbook_shop: "acme", tillbook_order: "A-1001" },
    payments: [{ source: "signed", id: paymentId, status: "succeeded", amount: 4900, currency: "USD", fee: null }],
    refunds: [
      { providerId: "re_1", paymentId, amount: 1000, status: "succeeded", reason: null, code: null },
      { providerId: "re_2", paymentId, amount: 500, status: "pending" },
    ],
  });
});

test("refundable never falls below zero", async () => {
  const shop = await openShop();
  await shop.createOrder();

  await shop.send(refund({ amount: 900 }));

  expect(await shop.order()).toMatchObject({ totals: { paid: 0, refundable: 0 } });
});

test("an order with nothing due is paid when created, once, with no money booked", async () => {
  const shop = await openShop();

  expect(await shop.createOrder({ amount: 0 })).toMatchObject({ status: "paid", totals: { paid: 0 } });
  await shop.createOrder({ amount: 0 });

  expect(await shop.noticeTypes()).toEqual(["order.paid"]);
  expect(await shop.ledger()).toEqual([]);
});

test("an order that waits for its checkout's total is not paid by a payment alone", async () => {
  const shop = await openShop();
  await shop.createOrder({ amountFrom: "checkout" });

  await shop.send(payment());

  expect(await shop.order()).toMatchObject({ status: "underpaid", totals: { paid: 4900 } });
  expect(await shop.noticeTypes()).not.toContain("order.paid");
});
