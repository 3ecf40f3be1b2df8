import { describe, expect, it } from "vitest";
import { openPaidShop, refusal } from "./support.js";

const SENT = { status: "succeeded" };
const WAITING = { status: "awaiting_approval" };

describe("a requester's limit", () => {
  it("is 0 for support and none for finance, until one is set", async () => {
    const { admin } = await openPaidShop();
    expect(await (await admin.hire("support")).refund({ amount: 1 })).toMatchObject(WAITING);
    expect(await (await admin.hire("finance", { USD: 10 })).refund({ amount: 11 })).toMatchObject(WAITING);
    expect(await (await admin.hire("finance")).refund({ amount: 4000 })).toMatchObject(SENT);
  });

  it("counts all of one order's refunds, whoever made them, and none of another's", async () => {
    const { admin, shop, fake, payment, pay, deliver } = await openPaidShop();
    await shop.createOrder({ id: "B" });
    pay({ orderId: "B" });
    fake.refunds.create(payment, { amount: 500 });
    await deliver();
    await admin.refund({ amount: 500 });
    const clerk = await admin.hire("support", { USD: 2000 });
    expect(await clerk.refund({ amount: 1000 })).toMatchObject(SENT);
    expect(await clerk.refund({ amount: 1 })).toMatchObject(WAITING);
    expect(await clerk.refund({ orderId: "B", amount: 2000 })).toMatchObject(SENT);
  });

  it("holds for requests made at once", async () => {
    const { admin, sends } = await openPaidShop();
    const clerk = await admin.hire("support", { USD: 2000 });
    await Promise.all([clerk.refund(), clerk.refund(), clerk.refund(), clerk.refund()]);
    expect(sends()).toHaveLength(2);
  });

  it("is 0 in a currency that it leaves out, and reads currencies in any case", async () => {
    const { admin } = await openPaidShop();
    expect(await (await admin.hire("support", { usd: 1000 })).refund()).toMatchObject(SENT);
    expect(await (await admin.hire("finance", { EUR: 9000 })).refund()).toMatchObject(WAITING);
  });

  it("counts a dashboard refund that only the read finds", async () => {
    const { admin, fake, payment, sends } = await openPaidShop();
    fake.refunds.create(payment, { amount: 500 });
    const refund = await (await admin.hire("support", { USD: 1000 })).refund();
    expect(refund).toMatchObject(WAITING);
    expect(sends()).toEqual([]);
    expect((await admin.act("approve", refund)).body).toMatchObject(SENT);
  });
});

describe("a refund above the limit", () => {
  it("waits, reserved and noticed, and is sent once however many approve it", async () => {
    const { admin, settle, sends, totals, refundNotices } = await openPaidShop();
    const refund = await (await admin.hire("support")).refund();
    await settle();
    expect(sends()).toEqual([]);
    expect(await totals()).toMatchObject({ refundPending: 1000, refundable: 3900 });
    expect(await admin.ask({ amount: 3901 })).toMatchObject(refusal(422, "exceeds_refundable"));

    const peer = await admin.hire("support", { USD: 1000 });
    await Promise.all([peer.act("approve", refund), admin.act("approve", refund)]);
    await settle();
    expect(sends()).toHaveLength(1);
    expect(await refundNotices()).toEqual(["refund.awaiting_approval", "refund.succeeded"]);
  });

  it("cannot be approved by its requester, a role without refunds, or someone whose limit the order would pass", async () => {
    const { admin, settle, sends } = await openPaidShop();
    await admin.refund({ amount: 500 });
    const requester = await admin.hire("admin", { USD: 100 });
    const refund = await requester.refund();
    const others = [admin.hire("viewer"), admin.hire("support", { USD: 1499 }), admin.hire("finance", { EUR: 9000 })];
    for (const approver of [requester, ...(await Promise.all(others))]) {
      expect(await approver.act("approve", refund)).toMatchObject(refusal(403, "forbidden"));
    }
    await settle();
    expect(await admin.latest(refund)).toMatchObject(WAITING);
    expect(sends()).toHaveLength(1);
  });

  it("cannot be approved by its requester even when their limit has come to allow it", async () => {
    const { admin, sends } = await openPaidShop();
    const clerk = await admin.hire("support", { USD: 1000 });
    const large = await clerk.refund({ amount: 2000 });
    const small = await clerk.refund({ amount: 500 });
    await clerk.act("cancel", large);
    expect(await clerk.act("approve", small)).toMatchObject(refusal(403, "forbidden"));
    expect(sends()).toEqual([]);
  });
});
