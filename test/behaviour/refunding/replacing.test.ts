import { describe, expect, it } from "vitest";
import { API_KEY } from "../../support/settings.js";
import { openStripeShop, stripeMarkers } from "../../support/stripe-shop.js";
import { MINUTE } from "../../support/time.js";
import { Client } from "./client.js";
import { DECLINE, openPaidShop, refusal, SENDING } from "./support.js";

async function afterFailure() {
  const paid = await openPaidShop();
  paid.fake.faults.fail({ ...SENDING, ...DECLINE });
  const failed = await paid.admin.refund({ amount: 1000 });
  expect(await paid.shop.openCaseKinds()).toEqual(["refund_failed"]);
  return { ...paid, failed };
}

describe("a failed refund's case", () => {
  it("stays open after a larger refund for something else", async () => {
    const { shop, admin } = await afterFailure();
    expect((await admin.refund({ amount: 1500 })).status).toBe("succeeded");
    expect(await shop.openCaseKinds()).toEqual(["refund_failed"]);
  });

  it("closes after a refund of the same amount", async () => {
    const { shop, admin } = await afterFailure();
    await admin.refund({ amount: 1000 });
    expect(await shop.openCases()).toEqual([]);
  });

  it.each([400, 1500])("closes after a refund of %i that replaces it, and takes no second one", async (amount) => {
    const { shop, admin, failed } = await afterFailure();
    expect(await admin.refund({ amount, replaces: failed.id })).toMatchObject({ replaces: failed.id });
    expect(await shop.openCases()).toEqual([]);
    expect(await admin.ask({ amount, replaces: failed.id })).toMatchObject(refusal(409, "refund_conflict"));
  });

  it("stays open while its replacement waits, which keeps out another until it is cancelled", async () => {
    const { shop, admin, failed } = await afterFailure();
    const waiting = await admin.refund({ replaces: failed.id, askApproval: true });
    expect(await shop.openCaseKinds()).toEqual(["refund_failed"]);
    expect(await admin.ask({ replaces: failed.id })).toMatchObject(refusal(409, "refund_conflict"));
    await admin.act("cancel", waiting);
    await admin.refund({ replaces: failed.id });
    expect(await shop.openCases()).toEqual([]);
  });

  it("is not closed by the replacement of another refund of its amount", async () => {
    const { shop, fake, admin, failed } = await afterFailure();
    fake.faults.fail({ ...SENDING, ...DECLINE });
    const second = await admin.refund({ amount: 1000 });
    await admin.refund({ amount: 1000, replaces: second.id });
    expect(await shop.openCases()).toMatchObject([{ refundId: failed.id }]);
  });
});

it("replaces only a failed refund of the same order", async () => {
  const { admin, sends } = await openPaidShop();
  const made = await admin.refund();
  expect(await admin.ask({ replaces: made.id })).toMatchObject(refusal(409, "refund_conflict"));
  expect(await admin.ask({ replaces: "rf_none" })).toMatchObject(refusal(404, "not_found"));
  expect(sends()).toHaveLength(1);
});

it("tells the shop of a refund that is cancelled", async () => {
  const { admin, refundNotices } = await openPaidShop();
  await admin.act("cancel", await admin.refund({ askApproval: true }));
  expect(await refundNotices()).toEqual(["refund.awaiting_approval", "refund.canceled"]);
});

it("tells of a fulfilled order's cancelled refund while the clock is set back past the first start", async () => {
  const { shop, pay, deliver } = await openStripeShop();
  await shop.createOrder({ fulfilled: true });
  pay();
  await deliver();
  const admin = new Client((path, init) => shop.fetch(path, init), API_KEY);
  await shop.stepClock(-MINUTE);
  await admin.act("cancel", await admin.refund({ askApproval: true }));
  expect(await shop.noticeTypes()).toEqual(["refund.awaiting_approval", "refund.canceled"]);
});

describe("two refunds at the provider that carry one tag", () => {
  async function withTwins() {
    const paid = await openPaidShop();
    const { id } = await paid.admin.refund();
    const addTwin = async () => {
      paid.fake.refunds.create(paid.payment, { amount: 1000, metadata: { ...stripeMarkers(), tillbook_refund: id } });
      await paid.deliver();
    };
    await addTwin();
    const [found] = await paid.shop.openCases();
    expect(found?.kind).toBe("provider_mismatch");
    const resolve = () => paid.shop.api("POST", `/v1/cases/${found?.id}/resolve`, { note: "both were meant" });
    return { ...paid, addTwin, resolve };
  }

  it("hold up a new refund only until a person has resolved their case", async () => {
    const { shop, admin, resolve, settle } = await withTwins();
    const refund = await admin.refund({ amount: 300 });
    expect(refund.status).toBe("queued");
    await resolve();
    await settle();
    expect((await admin.latest(refund)).status).toBe("succeeded");
    expect((await admin.refund({ amount: 200 })).status).toBe("succeeded");
    await settle();
    expect(await shop.openCases()).toEqual([]);
  });

  it("open a case again for a third", async () => {
    const { shop, resolve, addTwin } = await withTwins();
    await resolve();
    await addTwin();
    expect(await shop.openCaseKinds()).toEqual(["provider_mismatch"]);
  });
});

it("takes a replacement that failed and its own replacement for one debt", async () => {
  const { shop, fake, admin, failed } = await afterFailure();
  fake.faults.fail({ ...SENDING, ...DECLINE });
  const second = await admin.refund({ replaces: failed.id });
  await admin.refund({ replaces: second.id });
  expect(await shop.openCases()).toEqual([]);
  expect(await admin.ask({ replaces: failed.id })).toMatchObject(refusal(409, "refund_conflict"));
});

describe("after a person has resolved a mismatch", () => {
  async function resolved(spoil: (paid: Awaited<ReturnType<typeof openPaidShop>>) => void) {
    const paid = await openPaidShop();
    spoil(paid);
    await paid.sync(paid.payment);
    const [found] = await paid.shop.openCases();
    expect((await paid.shop.api("POST", `/v1/cases/${found?.id}/resolve`, { note: "seen" })).status).toBe(200);
    return paid;
  }

  it("a payment whose markers were cleared is still followed, and can be refunded", async () => {
    const { shop, fake, admin, payment, deliver, expectInStep } = await resolved(({ fake, payment }) =>
      fake.editMetadata(payment, { tillbook_order: "", tillbook_shop: "" }),
    );
    fake.refunds.create(payment, { amount: 2000 });
    await deliver();
    expect((await admin.refund()).status).toBe("succeeded");
    fake.disputes.chargeback(payment, { amount: 500 });
    await deliver();
    await expectInStep(payment);
    expect(await shop.openCaseKinds()).toEqual(["dispute"]);
  });

  it.each(["refund", "chargeback"])("a payment that cannot be booked has its case again at a %s", async (event) => {
    const { shop, fake, admin, payment, deliver, sends } = await resolved(({ fake }) =>
      fake.faults.edit((intent) => ({ ...intent, amount_received: 100 }), {
        path: /^\/v1\/payment_intents\//,
        times: Infinity,
      }),
    );
    if (event === "refund") await admin.refund();
    else fake.disputes.chargeback(payment);
    await deliver();
    expect(await shop.openCaseKinds()).toEqual(["provider_mismatch"]);
    expect(sends()).toEqual([]);
  });
});
