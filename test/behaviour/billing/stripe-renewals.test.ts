import { describe, expect, test } from "vitest";
import type { Report } from "../../../src/index.js";
import { PAYMENT_EVENT_TYPES } from "../../../src/providers/stripe/event-types.js";
import type { StripeEvent } from "../../../src/testing/index.js";
import { ORDER } from "../../support/events.js";
import type { Shop } from "../../support/shop.js";
import { stripeMarkers } from "../../support/stripe-shop.js";
import { DAY, HOUR, MINUTE } from "../../support/time.js";
import { openBillingShop, PRICE, SUBSCRIBER } from "./stripe-shop.js";

const NO_BILLING = ["rak_invoice_read", "rak_subscription_read", "rak_credit_note_read"] as const;

async function findings(shop: Shop) {
  return (await shop.api<Report>("GET", "/v1/doctor")).body.findings;
}

describe("a renewal", () => {
  test.each([{}, { apiVersion: "2024-06-20" }])("costs at most three calls, with %j", async (account) => {
    const { fake, deliver, send, settle, takeCalls, orderOf } = await openBillingShop({ fake: account });
    // With markers on the Session alone, a careless read would look the Session up every time.
    const { subscription } = fake.checkout.pay({ subscription: { price: PRICE }, metadata: SUBSCRIBER });
    await deliver();
    const oneByOne = async (events: StripeEvent[]) => {
      for (const event of events) {
        await send(event);
        await settle(5000);
      }
    };

    for (const arrangement of ["as they happen", "late", "reversed"]) {
      takeCalls();
      const invoice = fake.subscriptions.renew(subscription ?? "", { leave: "open" });
      if (arrangement === "as they happen") await oneByOne(fake.webhooks.take());
      fake.invoices.pay(invoice);
      if (arrangement === "reversed") fake.webhooks.reverse();
      await oneByOne(fake.webhooks.take());

      expect(takeCalls().length, arrangement).toBeLessThanOrEqual(3);
      expect(await orderOf(invoice)).toMatchObject({ status: "paid", customer: "c-17", subscriptionId: subscription });
    }
  });

  test("has its fee, its refunds and its dispute, and a refund that failed unseen", async () => {
    const { shop, fake, deliver, subscribe, expectInStep, orderOf } = await openBillingShop();
    const invoice = fake.subscriptions.renew(await subscribe());
    const intent = fake.invoices.intentOf(invoice);
    fake.refunds.setStatus(fake.refunds.create(intent, { amount: 100 }), "failed");
    await deliver(({ type }) => type.startsWith("invoice."));
    fake.webhooks.drop();
    expect(await orderOf(invoice)).toMatchObject({
      payments: [{ id: intent.id, fee: { amount: fake.totals(intent).fee?.amount } }],
      refunds: [{ status: "failed" }],
    });

    const asked = await shop.api(
      "POST",
      "/v1/refunds",
      { orderId: invoice.id, amount: 300 },
      { "idempotency-key": "k1" },
    );
    expect(asked.status).toBeLessThan(300);
    await deliver();
    fake.disputes.chargeback(intent, { amount: 1200 });
    await deliver();

    await expectInStep(intent, invoice.id);
    expect((await orderOf(invoice)).totals).toMatchObject({ refunded: 300, disputed: 1200 });
  });

  test("that is declined says so, and one that a bank debit collects is processing meanwhile", async () => {
    const { shop, fake, deliver, subscribe, orderOf } = await openBillingShop();
    const subscription = await subscribe();
    const declined = fake.subscriptions.renew(subscription, { decline: true });
    const debited = fake.subscriptions.renew(subscription, { leave: "open" });
    await deliver();
    expect(await shop.noticeTypes(declined.id)).toEqual(["payment.failed"]);

    fake.invoices.pay(debited, { method: "delayed" });
    await deliver();
    expect(await orderOf(debited)).toMatchObject({ status: "processing" });
    fake.payments.succeed(fake.invoices.intentOf(debited));
    await deliver();
    expect(await orderOf(debited)).toMatchObject({ status: "paid" });
  });

  test("is repriced by a credit note, and cancelled by voiding, in tillbook's units", async () => {
    const { fake, deliver, orderOf } = await openBillingShop();
    const subscription = fake.subscriptions.create({
      price: { amount: 150_000, currency: "isk" },
      metadata: SUBSCRIBER,
    });
    const invoice = fake.subscriptions.renew(subscription, { leave: "open" });
    await deliver();
    fake.creditNotes.create(invoice, { amount: 50_000 });
    await deliver("credit_note.created");
    expect(await orderOf(invoice)).toMatchObject({ amount: 1000, currency: "ISK" });

    fake.invoices.void(invoice);
    await deliver();
    expect(await orderOf(invoice)).toMatchObject({ status: "canceled" });
  });

  test("that stayed a draft while many later ones were paid is still found", async () => {
    const { shop, fake, deliver, subscribe, orderOf } = await openBillingShop();
    const subscription = await subscribe();
    const draft = fake.subscriptions.renew(subscription, { leave: "draft" });
    await shop.advance(8 * DAY);
    for (let count = 0; count < 13; count++) fake.subscriptions.renew(subscription, { leave: "draft" });
    await shop.advance(HOUR);
    fake.subscriptions.renew(subscription);
    await deliver();
    fake.invoices.pay(draft);
    await deliver();

    expect(await orderOf(draft)).toMatchObject({ status: "paid" });
  });
});

describe("the first invoice", () => {
  test("pays its Session's order and no other, though the Session completes last", async () => {
    const { shop, fake, deliver, orderIds, subscriptions } = await openBillingShop();
    await shop.createOrder({ amount: PRICE.amount });
    const session = fake.checkout.create({
      subscription: { price: PRICE, metadata: SUBSCRIBER },
      metadata: stripeMarkers(),
    });
    fake.checkout.complete(session, { stopAfter: "subscription" });
    await deliver();
    expect(await subscriptions()).toMatchObject([{ active: true }]);
    expect(await orderIds()).toEqual([ORDER.id]);

    fake.checkout.complete(session);
    await deliver();
    expect(await orderIds()).toEqual([ORDER.id]);
    expect(await shop.noticeTypes(ORDER.id)).toEqual(["order.paid"]);
  });

  test("waits only briefly for an open Session that is somebody else's", async () => {
    const { fake, settle, subscribe, orderIds, orderOf } = await openBillingShop();
    fake.checkout.create({ subscription: { price: PRICE }, metadata: stripeMarkers() });
    const invoice = fake.subscriptions.latestInvoice(await subscribe());
    expect(await orderIds()).toEqual([]);

    await settle(17 * MINUTE);
    expect(await orderOf(invoice)).toMatchObject({ status: "paid" });
  });

  test.each(["Session", "subscription"])("pays the order on its %s, and renewals stay foreign", async (holder) => {
    const { shop, fake, deliver, orderIds, subscriptions } = await openBillingShop();
    await shop.createOrder({ amount: PRICE.amount });
    const [onSession, metadata] = holder === "Session" ? [stripeMarkers(), {}] : [{}, stripeMarkers()];
    const { subscription } = fake.checkout.pay({ subscription: { price: PRICE, metadata }, metadata: onSession });
    await deliver();
    fake.subscriptions.renew(subscription ?? "");
    await deliver();

    expect(await shop.order()).toMatchObject({ status: "paid", totals: { paid: PRICE.amount } });
    expect(await orderIds()).toEqual([ORDER.id]);
    expect(await subscriptions()).toEqual([]);
    expect((await shop.api("GET", `/v1/search?q=${subscription}`)).body).toMatchObject({ orders: [{ id: ORDER.id }] });
  });
});

describe("whose a subscription is", () => {
  test("one that is marked later brings its history, and is followed when the markers go", async () => {
    const { shop, fake, deliver, orderOf, subscriptions } = await openBillingShop();
    const subscription = fake.subscriptions.create({ price: PRICE });
    const old = fake.subscriptions.latestInvoice(subscription);
    await deliver();
    await shop.advance(4 * DAY);
    fake.editMetadata(subscription, SUBSCRIBER);
    await deliver();
    expect((await orderOf(old)).totals.paid).toBe(PRICE.amount);
    expect(await shop.noticeTypes(old.id)).toEqual([]);

    fake.editMetadata(subscription, { tillbook_shop: "", tillbook_customer: "" });
    const renewal = fake.subscriptions.renew(subscription);
    await deliver();
    expect(await shop.noticeTypes(renewal.id)).toEqual(["order.paid"]);
    expect(await subscriptions()).toMatchObject([{ customer: "c-17" }]);
  });

  test("the shop's own customer key needs no marker, but another shop's marker still counts", async () => {
    const { fake, deliver, subscriptions } = await openBillingShop({ stripe: { customerKey: "user_id" } });
    const { id } = fake.subscriptions.create({ price: PRICE, metadata: { user_id: "u-1" } });
    fake.subscriptions.create({ price: PRICE, metadata: { user_id: "u-2", tillbook_shop: "other" } });
    await deliver();

    expect(await subscriptions()).toMatchObject([{ id, customer: "u-1" }]);
  });

  test.each([HOUR, 40 * DAY])("a sweep after %i ms finds those whose every event was lost", async (outage) => {
    const { shop, fake, sweep, orderIds, subscriptions } = await openBillingShop();
    fake.subscriptions.renew(fake.subscriptions.create({ price: PRICE, metadata: SUBSCRIBER }));
    const { subscription } = fake.checkout.pay({ subscription: { price: PRICE }, metadata: SUBSCRIBER });
    fake.subscriptions.cancel(subscription ?? "", "now");
    fake.webhooks.drop();
    await shop.advance(outage);
    await sweep();

    expect((await subscriptions()).map(({ status }) => status).sort()).toEqual(["active", "canceled"]);
    expect(await orderIds()).toEqual(
      fake.invoices
        .all()
        .map(({ id }) => id)
        .sort(),
    );
  });
});

describe("a key without Billing's permissions", () => {
  test.each(["snapshot", "thin"] as const)("troubles no shop that marks nothing, with %s events", async (eventForm) => {
    const { shop, fake, deliver, sweep, orderIds, takeCalls } = await openBillingShop({
      fake: { deniedPermissions: NO_BILLING, eventForm },
      stripe: { orderKey: "client_reference_id" },
    });
    const { subscription } = fake.checkout.pay({ subscription: { price: PRICE }, client_reference_id: "u-1" });
    fake.subscriptions.renew(subscription ?? "");
    await deliver();
    if (eventForm === "snapshot") expect(takeCalls()).toEqual([]);
    fake.setEndpoint({ enabled_events: [...PAYMENT_EVENT_TYPES] });

    expect(await sweep()).toMatchObject({ error: null, failing: 0 });
    expect(await orderIds()).toEqual([]);
    expect(await shop.openCases()).toEqual([]);
    const report = await findings(shop);
    expect(report.filter(({ level }) => level !== "ok")).toEqual([]);
    expect(JSON.stringify(report)).toMatch(/invoice\.paid.*rak_invoice_read/);
  });

  test("is named to a person once a subscription is marked, and by doctor once one is followed", async () => {
    const { shop, fake, settle, subscribe, subscriptions } = await openBillingShop({
      fake: { deniedPermissions: ["rak_subscription_read"] },
    });
    await subscribe();
    await settle(HOUR);
    expect(JSON.stringify(await shop.openCases())).toContain("rak_subscription_read");

    fake.settings.deniedPermissions = [];
    await settle(2 * HOUR);
    expect(await subscriptions()).toHaveLength(1);
    expect(await shop.openCases()).toEqual([]);

    fake.settings.deniedPermissions = NO_BILLING;
    fake.setEndpoint({ enabled_events: [...PAYMENT_EVENT_TYPES] });
    const errors = (await findings(shop)).filter(({ level }) => level === "error");
    expect(errors.map(({ check }) => check)).toEqual(expect.arrayContaining(["webhook_events", "provider_billing"]));
  });
});
