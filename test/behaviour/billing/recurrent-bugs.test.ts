import { assert, describe, expect, test } from "vitest";
import type { Order } from "../../../src/index.js";
import type { Subscription } from "../../../src/testing/index.js";
import { expectCleanAudit } from "../../support/audit.js";
import { ORDER } from "../../support/events.js";
import { openStripeShop, stripeMarkers } from "../../support/stripe-shop.js";
import { countNotices, PRICE, subscriberMarkers, subscriptionIn, timeText, VERSIONS } from "./subscriber.js";

// Eight mistakes that come up again and again in other Stripe integrations. No sweep runs to make up for one.

const metadata = subscriberMarkers();

function periodEnd({ items }: Subscription): string | null {
  return timeText((items.data[0]?.current_period_end ?? 0) * 1000);
}

describe.each(VERSIONS)("with events of %s", (apiVersion) => {
  async function open() {
    const rig = await openStripeShop({ fake: { apiVersion } });
    await rig.settle();
    return rig;
  }

  test("a late `created` event does not turn an active subscription back to incomplete", async () => {
    const { shop, fake, deliver } = await open();
    const subscription = fake.subscriptions.create({ price: PRICE, metadata });
    const late = fake.webhooks.take("customer.subscription.created");
    expect(late).toMatchObject([{ data: { object: { status: "incomplete" } } }]);
    await deliver();
    fake.webhooks.push(...late);
    await deliver();

    expect(await subscriptionIn(shop, subscription)).toMatchObject({ status: "active", active: true });
    const told = (await shop.noticeTypes()).filter((type) => type.startsWith("subscription."));
    expect(told).toEqual(["subscription.started"]);
  });

  test("the period is found, whether the version keeps it on the subscription or on its items", async () => {
    const { shop, fake, deliver } = await open();
    const subscription = fake.subscriptions.create({ price: PRICE, metadata });
    const onlySubscriptionEvents = async () => {
      fake.webhooks.drop(({ type }) => !type.startsWith("customer.subscription."));
      await deliver();
      return subscriptionIn(shop, subscription);
    };
    expect(await onlySubscriptionEvents()).toMatchObject({ paidThrough: periodEnd(subscription) });

    fake.subscriptions.cancel(subscription, "period_end");
    expect(await onlySubscriptionEvents()).toMatchObject({ cancelAt: periodEnd(subscription) });
  });

  test("a renewal is booked from `invoice.paid` alone, wherever the version names its subscription and payment", async () => {
    const { shop, fake, deliver, expectInStep } = await open();
    const subscription = fake.subscriptions.create({ price: PRICE, metadata });
    await deliver();
    const renewal = fake.subscriptions.renew(subscription);
    fake.webhooks.drop(({ type }) => type !== "invoice.paid");
    await deliver();

    const order = { status: "paid", amount: 1500, customer: "ann", subscriptionId: subscription.id };
    expect(await shop.order(renewal.id)).toMatchObject(order);
    await expectInStep(fake.invoices.intentOf(renewal), renewal.id);
    const paid = (await shop.notices(renewal.id)).filter(({ type }) => type === "order.paid");
    expect(paid).toMatchObject([{ data: { subscriptionId: subscription.id } }]);
  });

  test("paidThrough is the end of the plan's line: not the invoice's own period, nor that of its first lines", async () => {
    const { shop, fake, deliver } = await open();
    const subscription = fake.subscriptions.create({ price: PRICE, metadata });
    const lastPeriod = periodEnd(subscription);
    fake.subscriptions.changePlan(subscription, { amount: 3000 });
    for (let count = 0; count < 10; count++) fake.subscriptions.addItem(subscription, 100);
    const renewal = fake.subscriptions.renew(subscription);
    expect([timeText(renewal.period_end * 1000), renewal.lines.has_more]).toEqual([lastPeriod, true]);
    await deliver();

    expect(await subscriptionIn(shop, subscription)).toMatchObject({ paidThrough: periodEnd(subscription) });
  });

  test("a Session and its invoice pay their order once, with a subscription or without", async () => {
    const { shop, fake, deliver } = await open();
    await shop.createOrder({ id: "plan", amount: PRICE.amount });
    await shop.createOrder();
    fake.checkout.pay({ subscription: { price: PRICE, metadata }, metadata: stripeMarkers("plan") });
    const marked = { metadata: stripeMarkers() };
    fake.checkout.pay({ amount: ORDER.amount, ...marked, intent: marked, invoice: marked });
    fake.webhooks.repeat();
    await deliver();

    const orders = await shop.list<Order>("/v1/orders");
    const paid = Object.fromEntries(orders.map(({ id, totals }) => [id, totals.paid]));
    expect(paid).toEqual({ plan: PRICE.amount, [ORDER.id]: ORDER.amount });
    expect([await countNotices(shop, "order.paid"), await countNotices(shop, "subscription.started")]).toEqual([2, 1]);
    expect(await shop.openCaseKinds()).toEqual([]);
    await expectCleanAudit(shop);
  });

  test("an invoice for nothing gives a trial its days and no more, and does not cover an unpaid month", async () => {
    const { shop, fake, deliver } = await open();
    const subscription = fake.subscriptions.create({ price: PRICE, metadata, trialDays: 7 });
    const paidThrough = periodEnd(subscription);
    await deliver();
    expect(await subscriptionIn(shop, subscription)).toMatchObject({ status: "trialing", active: true, paidThrough });
    expect(await shop.list("/v1/orders")).toEqual([]);

    fake.subscriptions.renew(subscription, { decline: true });
    const nothing = fake.subscriptions.changePlan(subscription, { amount: 900 }, { proration: "always_invoice" });
    expect(nothing).toMatchObject({ status: "paid", amount_due: 0 });
    await deliver();
    expect(await subscriptionIn(shop, subscription)).toMatchObject({ paidThrough });
    expect(await countNotices(shop, "order.paid")).toBe(0);
  });

  test("a cancellation in the portal, which sets only `cancel_at`, shows as one", async () => {
    const { shop, fake, deliver } = await open();
    const subscription = fake.subscriptions.create({ price: PRICE, metadata });
    await deliver();
    expect(fake.subscriptions.cancel(subscription, "portal").cancel_at_period_end).toBe(false);
    await deliver();
    const end = periodEnd(subscription);
    expect(await subscriptionIn(shop, subscription)).toMatchObject({ active: true, cancelAt: end });

    fake.subscriptions.endPeriod(subscription);
    await deliver();
    expect(await subscriptionIn(shop, subscription)).toMatchObject({ active: false, paidThrough: end });
    const told = (await shop.noticeTypes()).filter((type) => type.startsWith("subscription."));
    expect(told).toEqual(["subscription.started", "subscription.changed", "subscription.ended"]);
  });

  test("markers on the Session alone are enough, even if it completes after its payment and subscription", async () => {
    const { shop, fake, deliver } = await open();
    await shop.createOrder({ amount: PRICE.amount });
    const session = fake.checkout.create({
      subscription: { price: PRICE },
      metadata: { ...metadata, ...stripeMarkers() },
    });
    for (const stopAfter of ["payment", "subscription", undefined] as const) {
      fake.checkout.complete(session, { stopAfter });
      await deliver();
    }
    assert(session.subscription);
    const renewal = fake.subscriptions.renew(session.subscription);
    await deliver();

    expect(await subscriptionIn(shop, session.subscription)).toMatchObject({ customer: "ann", active: true });
    const orders = await shop.list<Order>("/v1/orders");
    expect(Object.fromEntries(orders.map(({ id, status }) => [id, status]))).toEqual({
      [ORDER.id]: "paid",
      [renewal.id]: "paid",
    });
    expect(await shop.openCaseKinds()).toEqual([]);
  });
});
