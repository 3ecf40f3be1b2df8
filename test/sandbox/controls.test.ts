import { expect, test } from "vitest";
import { setUp } from "./support.js";

test("a decline, then a delayed method that succeeds", () => {
  const { fake, emitted } = setUp();
  const session = fake.checkout.pay({ amount: 100, decline: true });
  expect(emitted()).toEqual(["payment_intent.created", "charge.failed", "payment_intent.payment_failed"]);
  expect(fake.checkout.complete(session, { method: "delayed" }).payment_status).toBe("unpaid");
  expect(emitted()).toEqual(["charge.pending", "payment_intent.processing", "checkout.session.completed"]);
  fake.payments.succeed(session);
  expect(emitted()).toContain("checkout.session.async_payment_succeeded");
  expect(fake.totals(session).captured).toBe(100);
  expect(() => fake.payments.fail(session)).toThrow("status of succeeded");
});

test("a free order has no PaymentIntent", () => {
  const session = setUp().fake.checkout.pay({ amount: 0 });
  expect(session).toMatchObject({ payment_intent: null, payment_status: "no_payment_required" });
});

test.each([
  ["2025-02-24.acacia", [100, 40], [100, -40]],
  ["2025-03-31.basil", [], [60]],
])("released holds under %s", async (apiVersion, released, moved) => {
  const { fake, sdk } = setUp();
  const [part, none] = [fake.payments.pay({ amount: 100, hold: true }), fake.payments.pay({ amount: 100, hold: true })];
  expect(fake.totals(part)).toMatchObject({ captured: 0, held: 100 });
  await sdk.paymentIntents.capture(part.id, { amount_to_capture: 60 }, { apiVersion });
  await sdk.paymentIntents.cancel(none.id, {}, { apiVersion });
  expect((await sdk.balanceTransactions.list()).data.map(({ amount }) => amount)).toEqual(moved);
  expect(fake.totals(part)).toMatchObject({ captured: 60, held: 0, refunded: 0 });
  expect(fake.totals(none)).toMatchObject({ captured: 0, held: 0, refunded: 0 });
  expect((await sdk.refunds.list()).data.map(({ amount }) => amount)).toEqual(released);
  expect(fake.refunds.create(part).amount).toBe(60);
});

test("a refund that fails after succeeding gives the money back once", () => {
  const { fake } = setUp();
  const payment = fake.payments.pay({ amount: 100 });
  const refund = fake.refunds.create(payment, { amount: 30, status: "pending" });
  expect(fake.totals(payment)).toMatchObject({ refunded: 0, refundPending: 30 });
  fake.refunds.setStatus(refund, "succeeded");
  expect(fake.totals(payment)).toMatchObject({ refunded: 30, refundPending: 0 });
  expect(fake.refunds.setStatus(refund, "failed").failure_balance_transaction).toMatch(/^txn_/);
  expect(() => fake.refunds.setStatus(refund, "canceled")).toThrow("cannot become");
  expect(fake.refunds.create(payment).amount).toBe(100);
});

test("an inquiry escalates, is lost, and is won late", async () => {
  const { fake, sdk } = setUp();
  const payment = fake.payments.pay({ amount: 100 });
  const dispute = fake.disputes.inquiry(payment);
  const steps = (["respond", "escalate", "lose", "win"] as const).map((step) => {
    fake.disputes[step](dispute);
    return fake.totals(payment).disputed;
  });
  expect(steps).toEqual([0, 100, 100, 0]);
  expect((await sdk.disputes.list({ payment_intent: payment.id })).data).toMatchObject([
    { status: "won", balance_transactions: [{ amount: -100, fee: 1500 }, { amount: 100 }] },
  ]);
});

test("a late fee in another currency", () => {
  const { fake } = setUp();
  const payment = fake.payments.pay({ amount: 1000, feeLate: true, settlement: { currency: "eur", rate: 0.9 } });
  expect(fake.totals(payment).fee).toBeNull();
  fake.payments.bookFee(payment, 40);
  expect(fake.totals(payment).fee).toEqual({ amount: 40, currency: "eur" });
});

test("one clock and one seed give one history", () => {
  const history = () => {
    const { fake } = setUp();
    fake.refunds.create(fake.checkout.pay({ amount: 100 }));
    fake.webhooks.shuffle();
    return JSON.stringify(fake.webhooks.pending);
  };
  expect(history()).toBe(history());
});
