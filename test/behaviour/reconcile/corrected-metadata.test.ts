import { describe, expect, it } from "vitest";
import { API_KEY } from "../../support/settings.js";
import type { Shop } from "../../support/shop.js";
import { openStripeShop, stripeMarkers } from "../../support/stripe-shop.js";
import { HOUR, MINUTE } from "../../support/time.js";
import { Client, SENDING, sendsTo } from "../refunding/client.js";
import { paidShop } from "./support.js";

const shipped = async (shop: Shop): Promise<(string | null)[]> =>
  (await shop.notices()).filter(({ type }) => type === "order.paid").map(({ orderId }) => orderId);

async function expectSound(shop: Shop): Promise<void> {
  expect((await shop.api("GET", "/v1/audit")).body).toMatchObject({ findings: [] });
}

/** It is cancelled, so it raises neither `order.paid` nor `order.part_paid`, and a read may take its money away. */
async function createWrongOrder(shop: Shop): Promise<void> {
  await shop.createOrder({ amount: 9900 });
  await shop.cancelOrder();
}

describe("a payment whose metadata is corrected", () => {
  it("ships the order that it now names, and not a later order of the mistyped id", async () => {
    const { shop, fake, pay, deliver, sync, settle } = await openStripeShop();
    await shop.createOrder({ id: "1001" });
    const intent = pay({ orderId: "1010" });
    await deliver();
    await settle(15 * MINUTE);
    expect(await shop.openCaseKinds()).toEqual(["unmatched_payment"]);

    fake.editMetadata(intent, stripeMarkers("1001"));
    expect((await sync(intent, "1001")).body.status).toBe("paid");
    expect(await shop.createOrder({ id: "1010" })).toMatchObject({ status: "unpaid", payments: [] });

    expect(await shipped(shop)).toEqual(["1001"]);
    expect(await shop.openCases()).toEqual([]);
    expect(await shop.list("/v1/orders/1010/timeline")).toContainEqual(
      expect.objectContaining({ kind: "read", outcome: "moved", error: "1001" }),
    );
    await expectSound(shop);
  });

  it("does not pay for a later order of the mistyped id even if nobody syncs", async () => {
    const { shop, fake, pay, deliver, settle } = await openStripeShop();
    await shop.createOrder({ id: "1001" });
    const intent = pay({ orderId: "1010" });
    await deliver();
    await settle(15 * MINUTE);
    fake.editMetadata(intent, stripeMarkers("1001"));

    expect(await shop.createOrder({ id: "1010" })).toMatchObject({ status: "unpaid", payments: [] });
    expect(await shipped(shop)).toEqual(["1001"]);
  });

  it("is announced to its new order if it is a hold", async () => {
    const { shop, fake, pay, deliver, sync } = await openStripeShop();
    await shop.createOrder();
    const intent = pay({ orderId: "1010", hold: true });
    await deliver();
    fake.editMetadata(intent, stripeMarkers());
    await sync(intent);
    expect(await shop.noticeTypes("A-1001")).toEqual(["payment.authorized"]);
  });

  it("keeps its discount, though the wrong order was repriced", async () => {
    const { shop, fake, deliver, sync } = await openStripeShop();
    await createWrongOrder(shop);
    await shop.createOrder({ id: "B-2", amountFrom: "checkout" });
    const metadata = stripeMarkers();
    const intent = String(
      fake.checkout.pay({ amount: 4900, discount: 900, metadata, intent: { metadata } }).payment_intent,
    );
    await deliver();
    await shop.api("PATCH", "/v1/orders/A-1001", { amount: 9500 });
    fake.editMetadata(intent, stripeMarkers("B-2"));
    expect((await sync(intent, "B-2")).body).toMatchObject({ status: "paid", amount: 4000 });
  });

  it("ships although its Session keeps the mistyped id", async () => {
    const { shop, fake, deliver, sync } = await openStripeShop();
    await shop.createOrder({ id: "1001" });
    const metadata = stripeMarkers("1010");
    const intent = String(fake.checkout.pay({ amount: 4900, metadata, intent: { metadata } }).payment_intent);
    await deliver();
    fake.editMetadata(intent, stripeMarkers("1001"));
    await sync(intent, "1001");
    await sync(intent, "1001");
    expect(await shipped(shop)).toEqual(["1001"]);
    expect(await shop.openCases()).toEqual([]);
  });

  it("follows a decline under one order to a success under another", async () => {
    const { shop, fake, pay, deliver } = await openStripeShop();
    await shop.createOrder();
    await shop.createOrder({ id: "B-2" });
    const intent = pay({ decline: true });
    await deliver();
    fake.editMetadata(intent, stripeMarkers("B-2"));
    fake.payments.confirm(intent);
    await deliver("payment_intent.succeeded");

    expect(await shipped(shop)).toEqual(["B-2"]);
    expect(await shop.order()).toMatchObject({ status: "unpaid", payments: [] });
    expect(await shop.openCases()).toEqual([]);
    await expectSound(shop);
  });

  it("is not pulled back by a late event with the old id", async () => {
    const { shop, fake, pay, deliver, sync } = await openStripeShop();
    await shop.createOrder();
    await shop.createOrder({ id: "B-2" });
    const intent = pay({ orderId: "B-2" });
    fake.editMetadata(intent, stripeMarkers());
    await sync(intent);
    await deliver("payment_intent.succeeded");
    expect(await shipped(shop)).toEqual(["A-1001"]);
    expect(await shop.noticeTypes()).not.toContain("case.opened");
  });

  it("takes its refunds, dispute and fee along, announces none again, and changes no total", async () => {
    const { shop, fake, pay, deliver, sync, expectInStep } = await openStripeShop();
    await createWrongOrder(shop);
    await shop.createOrder({ id: "B-2" });
    const stays = pay({ amount: 100 });
    const intent = pay({ fee: 172 });
    const other = pay({ amount: 200 });
    await deliver();
    await new Client((path, init) => shop.fetch(path, init), API_KEY).refund({ paymentId: intent.id, amount: 500 });
    fake.refunds.create(other, { amount: 50 });
    fake.disputes.chargeback(intent, { amount: 1000 });
    await deliver();
    const [balances, notices] = [await shop.balances(), await shop.noticeTypes()];
    await shop.advance(HOUR);
    const since = new Date(shop.now()).toISOString();

    fake.editMetadata(intent, stripeMarkers("B-2"));
    await sync(intent, "B-2");
    await sync(intent, "B-2");

    await expectInStep(intent, "B-2");
    await expectInStep([stays, other]);
    expect(await shop.openCaseKinds("B-2")).toEqual(["dispute"]);
    expect(await shop.openCaseKinds("A-1001")).toEqual(["paid_after_cancel"]);
    expect((await shop.noticeTypes()).slice(notices.length)).toEqual(["case.opened"]);
    const net = (rows: typeof balances) => rows.map(({ account, balance }) => [account, balance]);
    expect(net(await shop.balances())).toEqual(net(balances));
    expect((await shop.ledger()).filter(({ at }) => at >= since)).toEqual([]);
    await expectSound(shop);
  });

  it("refuses a refund that was asked for under the old order and has not been sent", async () => {
    const { shop, fake, pay, deliver, sync, settle } = await openStripeShop();
    await createWrongOrder(shop);
    await shop.createOrder({ id: "B-2" });
    const intent = pay();
    await deliver();
    const admin = new Client((path, init) => shop.fetch(path, init), API_KEY);
    const refund = await admin.refund({ amount: 4900, askApproval: true });

    fake.editMetadata(intent, stripeMarkers("B-2"));
    await sync(intent, "B-2");
    await settle();

    expect(await admin.latest(refund)).toMatchObject({ status: "refused", code: "payment_moved", orderId: "B-2" });
    expect(await shipped(shop)).toEqual(["B-2"]);
    expect(fake.refunds.of(intent)).toEqual([]);
    await expectSound(shop);
  });

  it("does not send an unanswered refund again with other metadata under the same key", async () => {
    const { shop, fake, pay, deliver, sync, settle } = await openStripeShop();
    await createWrongOrder(shop);
    await shop.createOrder({ id: "B-2" });
    const intent = pay();
    await deliver();
    fake.faults.fail(SENDING);
    await new Client((path, init) => shop.fetch(path, init), API_KEY).refund();
    fake.editMetadata(intent, stripeMarkers("B-2"));
    await sync(intent, "B-2");
    await settle(MINUTE);
    expect(sendsTo(fake)).toHaveLength(1);
    expect(await shop.openCaseKinds("B-2")).toContain("refund_unknown");
  });

  it("stays with an order that has shipped, and is still followed there", async () => {
    const { shop, fake, intent, deliver, expectInStep } = await paidShop();
    await shop.createOrder({ id: "B-2" });
    fake.editMetadata(intent, stripeMarkers("B-2"));
    fake.refunds.create(intent, { amount: 1000 });
    await deliver();

    await expectInStep(intent);
    expect(await shipped(shop)).toEqual(["A-1001"]);
    expect(await shop.openCases()).toMatchObject([{ kind: "provider_mismatch", orderId: "A-1001" }]);
  });

  it("stays with a fulfilled order", async () => {
    const { shop, fake, pay, deliver, sync } = await openStripeShop();
    await shop.createOrder({ fulfilled: true });
    await shop.createOrder({ id: "B-2" });
    const intent = pay();
    await deliver();
    fake.editMetadata(intent, stripeMarkers("B-2"));
    expect((await sync(intent, "B-2")).body.status).toBe("unpaid");
    expect(await shop.openCaseKinds()).toEqual(["provider_mismatch"]);
  });
});
