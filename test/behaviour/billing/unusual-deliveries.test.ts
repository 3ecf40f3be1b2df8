import { expect, onTestFinished, test } from "vitest";
import { sweep as sweepSource } from "../../../src/testing/conformance/till-under-test.js";
import type { SnapshotEvent } from "../../../src/testing/index.js";
import { expectCleanAudit } from "../../support/audit.js";
import { stripeEvent } from "../../support/events.js";
import { CUSTOMER, erase, placesWithPersonalData } from "../../support/personal-data.js";
import { STRIPE_SECRET } from "../../support/settings.js";
import { stripeHeaders } from "../../support/signers.js";
import { stripeMarkers } from "../../support/stripe-shop.js";
import { openBillingShop, PRICE, SUBSCRIBER } from "./stripe-shop.js";
import { countNotices } from "./subscriber.js";

test("either of Stripe's two events for a paid invoice books a renewal alone", async () => {
  const { fake, deliver, subscribe, orderOf } = await openBillingShop();
  const subscription = await subscribe();
  for (const type of ["invoice.paid", "invoice.payment_succeeded"]) {
    const invoice = fake.subscriptions.renew(subscription);
    await deliver(type);
    fake.webhooks.drop();
    expect(await orderOf(invoice), type).toMatchObject({ status: "paid" });
  }
});

test("an update that names no change is still read if the books show the subscription otherwise", async () => {
  const { shop, fake, deliver, settle, subscriptions, takeCalls } = await openBillingShop();
  const subscription = fake.subscriptions.create({ price: PRICE, metadata: SUBSCRIBER });
  const update = async () => {
    fake.webhooks.drop();
    const event = stripeEvent("customer.subscription.updated", { ...subscription });
    await shop.sendStripe({ ...event, data: { object: subscription, previous_attributes: { description: null } } });
    await settle();
  };
  await update();
  expect(await subscriptions()).toMatchObject([{ active: true, cancelAt: null }]);

  fake.subscriptions.cancel(subscription, "portal");
  await update();
  expect(await subscriptions()).toMatchObject([{ cancelAt: expect.any(String) }]);

  takeCalls();
  await update();
  await deliver();
  expect(takeCalls()).toEqual([]);
});

test("with the shop's own customer key, a renewal finds a subscriber whom only an old Session names", async () => {
  const { fake, deliver, orderOf } = await openBillingShop({ stripe: { customerKey: "client_reference_id" } });
  const { subscription } = fake.checkout.pay({ subscription: { price: PRICE }, client_reference_id: "u-1" });
  fake.webhooks.drop();
  const invoice = fake.subscriptions.renew(subscription ?? "");
  await deliver();

  expect(await orderOf(invoice)).toMatchObject({ status: "paid", customer: "u-1" });
});

test("an order takes its amount from a Session that completes after its invoice was read", async () => {
  const { shop, fake, deliver } = await openBillingShop();
  await shop.createOrder({ amount: PRICE.amount, amountFrom: "checkout" });
  const metadata = { ...stripeMarkers(), ...SUBSCRIBER };
  const session = fake.checkout.create({ subscription: { price: PRICE, percentOff: 20, metadata }, metadata });
  fake.checkout.complete(session, { stopAfter: "subscription" });
  await deliver();
  fake.checkout.complete(session);
  await deliver();

  expect(await shop.order()).toMatchObject({ status: "paid", amount: 1200 });
});

test("two sources of one account follow a subscription as one, whichever of them hears", async () => {
  const { shop, fake, settle, subscriptions, orderOf } = await openBillingShop();
  const server = await fake.listen();
  onTestFinished(() => server.close());
  const options = { apiUrl: server.url, secretKey: fake.addKey(), webhookSecret: STRIPE_SECRET, readsPerSecond: 1e6 };
  await shop.restart({ accounts: { second: { provider: "stripe", options } } });
  const deliverTo = async (...sources: string[]) => {
    for (const event of fake.webhooks.take() as SnapshotEvent[]) {
      const body = JSON.stringify(event);
      await Promise.all(sources.map((source) => shop.deliver(source, body, stripeHeaders(body, shop.now()))));
    }
    await settle();
  };
  const id = fake.checkout.pay({ subscription: { price: PRICE }, metadata: SUBSCRIBER }).subscription ?? "";
  await deliverTo("stripe", "second");
  const outside = fake.invoices.payOutOfBand(fake.subscriptions.renew(id, { leave: "open" }));
  await deliverTo("stripe", "second");
  const renewal = fake.subscriptions.renew(id);
  fake.subscriptions.cancel(id, "now");
  await deliverTo("second");
  expect(await subscriptions()).toMatchObject([{ id, status: "canceled" }]);
  await sweepSource(shop, "stripe");

  expect(await orderOf(renewal)).toMatchObject({ status: "paid", totals: { paid: PRICE.amount } });
  expect(await shop.openCaseKinds(outside.id)).toEqual(["invoice_unpaid"]);
  expect(await countNotices(shop, "subscription.started")).toBe(1);
  expect(await countNotices(shop, "subscription.ended")).toBe(1);
  await expectCleanAudit(shop);
});

test("erasure reaches the notices of a subscription that has passed to another customer", async () => {
  const { shop, fake, deliver, subscriptions } = await openBillingShop();
  const subscription = fake.subscriptions.create({
    price: PRICE,
    metadata: { ...SUBSCRIBER, tillbook_customer: CUSTOMER },
  });
  await deliver();
  fake.editMetadata(subscription, SUBSCRIBER);
  await deliver();
  await erase(shop);

  expect(await placesWithPersonalData(shop)).toEqual([]);
  expect(await subscriptions()).toMatchObject([{ customer: "c-17" }]);
  expect((await shop.notices()).at(-1)).toMatchObject({ data: { customer: "c-17" } });
});

test("a former name of the shop, many invoices and many lines are all followed", async () => {
  const { shop, fake, deliver, orderIds, subscriptions } = await openBillingShop();
  await shop.api("POST", "/v1/identity/rename-shop", { from: "acme", to: "Acme" });
  await shop.restart({ shop: "Acme" });
  const subscription = fake.subscriptions.create({
    price: PRICE,
    metadata: SUBSCRIBER,
  });
  await deliver();
  for (let count = 0; count < 13; count++) {
    await shop.advance(1000);
    if (count === 12) for (let item = 0; item < 11; item++) fake.subscriptions.addItem(subscription, 100);
    fake.subscriptions.renew(subscription);
  }
  await deliver(({ id }) => id === fake.events.findLast(({ type }) => type === "invoice.paid")?.id);

  expect(await orderIds()).toHaveLength(14);
  const paidThrough = new Date(Number(fake.subscriptions.truth(subscription).paidThrough)).toISOString();
  expect(await subscriptions()).toMatchObject([{ paidThrough }]);
});
