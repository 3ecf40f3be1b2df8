import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../support/time.js";
import { ALL_READS, openPaidShop } from "./support.js";

async function expectRefused(paid: Awaited<ReturnType<typeof openPaidShop>>, refund: { id: string }, code: string) {
  await paid.settle();
  expect(await paid.admin.latest(refund)).toMatchObject({ status: "refused", code });
  expect(paid.sends()).toEqual([]);
  expect((await paid.refundNotices()).filter((type) => type === "refund.refused")).toHaveLength(1);
  await paid.expectInStep(paid.payment);
}

describe("a refund is refused, released and not sent", () => {
  it("when its requester is revoked during the read", async () => {
    const paid = await openPaidShop();
    const clerk = await paid.admin.hire("finance");
    const refund = await paid.duringRead(
      () => clerk.refund(),
      () => paid.admin.revoke(clerk),
    );
    await expectRefused(paid, refund, "authority_revoked");
  });

  it("when its requester was revoked while it waited for approval", async () => {
    const paid = await openPaidShop();
    const clerk = await paid.admin.hire("support");
    const refund = await clerk.refund();
    await paid.admin.revoke(clerk);
    await paid.admin.act("approve", refund);
    await expectRefused(paid, refund, "authority_revoked");
  });

  it("when its approver is revoked during the read", async () => {
    const paid = await openPaidShop();
    const refund = await (await paid.admin.hire("support")).refund();
    const approver = await paid.admin.hire("finance");
    await paid.duringRead(
      () => approver.act("approve", refund),
      () => paid.admin.revoke(approver),
    );
    await expectRefused(paid, refund, "authority_revoked");
  });

  it("when nobody approves it in 24 hours", async () => {
    const paid = await openPaidShop();
    const refund = await (await paid.admin.hire("support")).refund();
    await paid.settle(DAY - MINUTE);
    expect(await paid.admin.latest(refund)).toMatchObject({ status: "awaiting_approval" });
    await paid.settle(DAY + MINUTE);
    await expectRefused(paid, refund, "expired");
  });

  it("when it is approved after its expiry, before any job has seen that", async () => {
    const paid = await openPaidShop({ refundExpiry: "1h" });
    const refund = await (await paid.admin.hire("support")).refund();
    await paid.shop.advance(HOUR);
    await paid.admin.act("approve", refund);
    await expectRefused(paid, refund, "expired");
  });

  it("when it is approved in time, and the provider is down until it has expired", async () => {
    const paid = await openPaidShop({ refundExpiry: "1h" });
    const refund = await (await paid.admin.hire("support")).refund();
    await paid.shop.advance(59 * MINUTE);
    paid.fake.faults.fail(ALL_READS);
    expect((await paid.admin.act("approve", refund)).body).toMatchObject({ status: "queued" });
    await paid.shop.advance(2 * MINUTE);
    paid.fake.faults.clear();
    await expectRefused(paid, refund, "expired");
  });

  it("when the read finds that a dashboard refund has taken the money", async () => {
    const paid = await openPaidShop();
    paid.fake.refunds.create(paid.payment, { amount: 3901 });
    await expectRefused(paid, await paid.admin.refund(), "exceeds_refundable");
  });

  it("when the read finds a chargeback", async () => {
    const paid = await openPaidShop();
    paid.fake.disputes.chargeback(paid.payment, { amount: 500 });
    await expectRefused(paid, await paid.admin.refund(), "disputed");
  });
});

describe("a refund is sent", () => {
  it("when the read finds a dashboard refund that leaves just enough", async () => {
    const { admin, fake, payment, shop } = await openPaidShop();
    fake.refunds.create(payment, { amount: 3900 });
    expect(await admin.refund()).toMatchObject({ status: "succeeded" });
    expect(await shop.order()).toMatchObject({ status: "refunded" });
  });

  it("when the read finds only an inquiry", async () => {
    const { admin, fake, payment } = await openPaidShop();
    fake.disputes.inquiry(payment);
    expect(await admin.refund()).toMatchObject({ status: "succeeded" });
  });

  it("only once the payment can be read", async () => {
    const { admin, fake, settle, sends } = await openPaidShop();
    fake.faults.fail(ALL_READS);
    const refund = await admin.refund();
    await settle();
    expect(await admin.latest(refund)).toMatchObject({ status: "queued" });
    expect(sends()).toEqual([]);
    fake.faults.clear();
    await settle(HOUR);
    expect(await admin.latest(refund)).toMatchObject({ status: "succeeded" });
  });
});
