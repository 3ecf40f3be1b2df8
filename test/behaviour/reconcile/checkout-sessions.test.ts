import { describe, expect, it } from "vitest";
import { openStripeShop, stripeMarkers } from "../../support/stripe-shop.js";
import { DAY } from "../../support/time.js";
import { movements, noticesOf } from "./support.js";

const metadata = stripeMarkers();

describe("Checkout Sessions", () => {
  it("links the payment and its refunds when only the Session names the order", async () => {
    const { shop, fake, deliver, expectInStep } = await openStripeShop();
    await shop.createOrder();
    const session = fake.checkout.pay({ amount: 4900, metadata });
    await deliver();
    const refund = fake.refunds.create(session, { amount: 1000 });
    await deliver();
    await expectInStep(session);
    expect((await shop.order()).refunds).toMatchObject([{ providerId: refund.id, paymentId: session.payment_intent }]);
    expect(await shop.openCases()).toEqual([]);
  });

  it("finds a refund whose events came before the Session's", async () => {
    const { shop, fake, deliver } = await openStripeShop();
    await shop.createOrder();
    fake.refunds.create(fake.checkout.pay({ amount: 4900, metadata }));
    await deliver(({ type }) => !type.startsWith("checkout."));
    await deliver();
    expect((await shop.order()).status).toBe("refunded");
    expect(await shop.noticeTypes()).not.toContain("order.paid");
  });

  it.each([
    ["succeed", "paid", "order.paid"],
    ["fail", "unpaid", "payment.failed"],
  ] as const)("is processing while a bank debit waits to %s, and then %s", async (outcome, status, notice) => {
    const { shop, fake, deliver, expectInStep } = await openStripeShop();
    await shop.createOrder();
    const session = fake.checkout.pay({ amount: 4900, metadata, method: "delayed" });
    await deliver();
    expect(await shop.order()).toMatchObject({ status: "processing", totals: { paid: 0 } });
    expect(await shop.notices()).toEqual([]);
    await shop.advance(4 * DAY);
    fake.payments[outcome](session);
    await deliver();
    expect((await shop.order()).status).toBe(status);
    expect(await shop.noticeTypes()).toEqual([notice]);
    await expectInStep(session);
  });

  it("books nothing for a Session that expires", async () => {
    const { shop, fake, deliver } = await openStripeShop();
    await shop.createOrder();
    fake.checkout.expire(fake.checkout.create({ amount: 4900, metadata }));
    await deliver();
    expect(await shop.order()).toMatchObject({ status: "unpaid", payments: [] });
    expect(await shop.notices()).toEqual([]);
  });
});

describe("an order that takes its amount from the checkout", () => {
  describe.each(["before", "after"])("created %s its payment", (when) => {
    it.each([3900, 5400, 0])("is paid in full by a total of %i", async (total) => {
      const { shop, fake, deliver } = await openStripeShop();
      if (when === "before") await shop.createOrder({ amountFrom: "checkout" });
      fake.checkout.pay({ amount: 4900, total, metadata, intent: { metadata } });
      await deliver();
      if (when === "after") await shop.createOrder({ amountFrom: "checkout" });
      await deliver();
      expect(await shop.order()).toMatchObject({ amount: total, status: "paid", totals: { paid: total } });
      expect(await shop.noticeTypes()).toEqual(["order.paid"]);
      expect(await movements(shop, "payment")).toEqual(total ? [`+${total} USD`] : []);
    });
  });

  it("learns the total when it is created after the PaymentIntent's event and the Session's is lost", async () => {
    const { shop, fake, deliver, sweep } = await openStripeShop();
    fake.checkout.pay({ amount: 4900, total: 3900, metadata, intent: { metadata } });
    await deliver("payment_intent.succeeded");
    await shop.createOrder({ amountFrom: "checkout" });
    await sweep();
    expect(await shop.order()).toMatchObject({ amount: 3900, status: "paid" });
  });

  it("is not paid until the Session has been read", async () => {
    const { shop, fake, deliver } = await openStripeShop();
    await shop.createOrder({ amountFrom: "checkout" });
    fake.checkout.pay({ amount: 4900, total: 5400, metadata, intent: { metadata } });
    fake.faults.fail({ times: Infinity });
    await deliver("payment_intent.succeeded");
    expect((await shop.order()).status).not.toBe("paid");
    expect(await noticesOf(shop, "order.")).toEqual([]);
    fake.faults.clear();
    await shop.advance(DAY);
    await deliver();
    expect(await shop.order()).toMatchObject({ amount: 5400, status: "paid" });
    expect(await shop.openCases()).toEqual([]);
  });

  it("can be created again with its first amount after the total has replaced it", async () => {
    const { shop, fake, deliver } = await openStripeShop();
    await shop.createOrder({ amountFrom: "checkout" });
    fake.checkout.pay({ amount: 4900, total: 3900, metadata });
    await deliver();
    expect(await shop.createOrder({ amountFrom: "checkout" })).toMatchObject({ amount: 3900, status: "paid" });
  });
});

describe("an order with a fixed amount", () => {
  it("is underpaid by a discounted Session", async () => {
    const { shop, fake, deliver } = await openStripeShop();
    await shop.createOrder();
    fake.checkout.pay({ amount: 4900, total: 3900, metadata });
    await deliver();
    expect(await shop.order()).toMatchObject({ amount: 4900, status: "underpaid" });
    expect(await shop.openCaseKinds()).toEqual(["underpaid"]);
    expect(await noticesOf(shop, "order.")).toEqual(["order.part_paid"]);
  });

  it("is not fulfilled by a free Session, and a case says why", async () => {
    const { shop, fake, deliver } = await openStripeShop();
    await shop.createOrder();
    fake.checkout.pay({ amount: 4900, total: 0, metadata });
    await deliver();
    expect(await shop.order()).toMatchObject({ amount: 4900, status: "unpaid" });
    expect(await noticesOf(shop, "order.")).toEqual([]);
    expect(await shop.ledger()).toEqual([]);
    expect(await shop.openCaseKinds()).toEqual(["underpaid"]);
  });

  it("is paid once when it is free, though a free Session follows", async () => {
    const { shop, fake, deliver } = await openStripeShop();
    await shop.createOrder({ amount: 0 });
    fake.checkout.pay({ amount: 0, metadata });
    await deliver();
    expect(await shop.noticeTypes()).toEqual(["order.paid"]);
    expect(await shop.ledger()).toEqual([]);
  });
});
