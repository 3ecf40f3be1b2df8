import { expect, it } from "vitest";
import { HOUR } from "../../support/time.js";
import { ALL_READS, openPaidShop, refusal, SENDING } from "./support.js";

it("answers a repeat with the same refund, after a restart and with nothing left to refund", async () => {
  const { admin, shop, sends } = await openPaidShop();
  const { id } = await admin.refund({ amount: 4900 }, "k");
  await shop.restart();
  expect(await admin.ask({ amount: 4900 }, "k")).toMatchObject({ status: 200, body: { id, status: "succeeded" } });
  expect(sends()).toHaveLength(1);
});

it("makes one refund of ten requests at once with one key", async () => {
  const { admin, sends } = await openPaidShop();
  const answers = await Promise.all(Array.from({ length: 10 }, () => admin.ask({}, "k")));
  expect(answers.map(({ status }) => status).sort()).toEqual([...Array(9).fill(200), 201]);
  const { id } = await admin.onlyRefund();
  expect(answers.map(({ body }) => body.id)).toEqual(Array(10).fill(id));
  expect(sends()).toHaveLength(1);
});

it("refuses a used key with any other body", async () => {
  const { admin, sends } = await openPaidShop();
  await admin.refund({}, "k");
  for (const change of [{ amount: 1001 }, { reason: "late" }, { orderId: "B" }, { paymentId: "pi_other" }]) {
    expect(await admin.ask(change, "k")).toMatchObject(refusal(409, "idempotency_conflict"));
  }
  expect(sends()).toHaveLength(1);
});

it("gives one key to only one of two orders that ask with it at once", async () => {
  const { admin, shop, pay, deliver, sends } = await openPaidShop();
  await shop.createOrder({ id: "B" });
  pay({ orderId: "B" });
  await deliver();
  const answers = await Promise.all([admin.ask({}, "k"), admin.ask({ orderId: "B" }, "k")]);
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 409]);
  expect(sends()).toHaveLength(1);
});

it("makes two refunds of one body under two keys", async () => {
  const { admin, fake, payment } = await openPaidShop();
  await admin.refund({}, "a");
  await admin.refund({}, "b");
  expect(fake.totals(payment).refunded).toBe(2000);
});

it("makes one refund when the reply is lost and the caller retries now and after 25 hours", async () => {
  const { admin, fake, shop, payment, totals, settle, sends, expectInStep } = await openPaidShop();
  fake.faults.loseReply(SENDING);
  const { id } = await admin.refund({}, "k");
  fake.faults.fail(ALL_READS);
  for (const wait of [0, 25 * HOUR]) {
    await shop.advance(wait);
    expect(await admin.ask({}, "k")).toMatchObject({ status: 200, body: { id, status: "unknown" } });
    expect(await totals()).toMatchObject({ refundPending: 1000, refundable: 3900 });
  }
  fake.faults.clear();
  await settle(2 * HOUR);
  expect(await admin.ask({}, "k")).toMatchObject({ status: 200, body: { id, status: "succeeded" } });
  expect(sends()).toHaveLength(1);
  await expectInStep(payment);
});
