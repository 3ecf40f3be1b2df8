import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../support/time.js";
import { ALL_READS, DECLINE, openPaidShop, SENDING } from "./support.js";

const RESERVED = { refundPending: 1000, refundable: 3900 };

it("resends the same key and parameters, and only in the first half of the key's life", async () => {
  const { admin, fake, shop, settle, sends, totals } = await openPaidShop();
  fake.faults.fail({ ...SENDING, times: Infinity });
  const refund = await admin.refund();
  await shop.advance(11 * HOUR);
  await settle(0);
  const first = { key: refund.id, form: sends()[0]?.form };
  expect(sends()).toEqual([first, first]);

  await shop.advance(HOUR);
  fake.faults.clear();
  await settle(DAY);
  expect(sends()).toHaveLength(2);
  expect(await admin.latest(refund)).toMatchObject({ status: "unknown" });
  expect(await totals()).toMatchObject(RESERVED);
});

it("releases nothing when a resend is refused", async () => {
  const { admin, fake, settle, sends, totals, refundNotices } = await openPaidShop();
  fake.faults.fail(SENDING);
  fake.faults.fail({ ...SENDING, ...DECLINE, times: Infinity });
  const refund = await admin.refund();
  await settle();
  expect(sends().length).toBeGreaterThan(1);
  expect(await admin.latest(refund)).toMatchObject({ status: "unknown" });
  expect(await totals()).toMatchObject(RESERVED);
  expect(await refundNotices()).toEqual([]);
});

it.each(["a revoked requester", "its expiry", "a chargeback", "a dashboard refund"] as const)(
  "is neither resent nor released after %s",
  async (change) => {
    const { admin, fake, shop, payment, settle, sends, totals } = await openPaidShop({ refundExpiry: "1h" });
    const clerk = await admin.hire("finance");
    fake.faults.fail(SENDING);
    const refund = await clerk.refund();
    await {
      "a revoked requester": () => admin.revoke(clerk),
      "its expiry": () => shop.advance(HOUR),
      "a chargeback": () => fake.disputes.chargeback(payment, { amount: 500 }),
      "a dashboard refund": () => fake.refunds.create(payment, { amount: 4000 }),
    }[change]();
    await settle(MINUTE);
    expect(sends()).toHaveLength(1);
    expect(await admin.latest(refund)).toMatchObject({ status: "unknown" });
    expect(await totals()).toMatchObject({ refundPending: 1000 });
  },
);

it("does not mistake a dashboard refund of the same amount for its own", async () => {
  const { admin, fake, payment, settle, expectInStep } = await openPaidShop();
  fake.faults.fail(SENDING);
  await admin.refund();
  fake.refunds.create(payment, { amount: 1000 });
  await settle();
  expect(fake.totals(payment).refunded).toBe(2000);
  await expectInStep(payment);
});

describe("the case for a refund that stays unknown", () => {
  it("opens once, and closes when a resend works", async () => {
    const { admin, fake, shop, settle } = await openPaidShop();
    fake.faults.fail({ ...SENDING, times: Infinity });
    const refund = await admin.refund();
    expect(await shop.openCases()).toEqual([]);
    await settle(10 * MINUTE);
    expect(await shop.openCases()).toMatchObject([{ kind: "refund_unknown", orderId: "A-1001" }]);
    fake.faults.clear();
    await settle(HOUR);
    expect(await admin.latest(refund)).toMatchObject({ status: "succeeded" });
    expect(await shop.openCases()).toEqual([]);
  });

  it("closes when a webhook leads to the refund", async () => {
    const { admin, fake, shop, settle, deliver } = await openPaidShop();
    fake.faults.loseReply(SENDING);
    const refund = await admin.refund();
    fake.faults.fail(ALL_READS);
    await settle(MINUTE);
    expect(await shop.openCaseKinds()).toContain("refund_unknown");
    fake.faults.clear();
    await deliver();
    await settle(MINUTE);
    expect(await admin.latest(refund)).toMatchObject({ status: "succeeded" });
    expect(await shop.openCaseKinds()).not.toContain("refund_unknown");
  });
});
