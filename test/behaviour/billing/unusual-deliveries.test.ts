import { expect, onTestFinished, test } from "vitest";
import { sweep as sweepSource } from "../../../src/testing/conformance/till-under-test.js";
import type { SnapshotEvent } from "../../../src/testing/index.js";
import { expectCleanAudit } from "../../support/audit.js";
import { ORDER, stripeEvent } from "../../support/events.js";
import { CUSTOMER, erase, placesWithPersonalData } from "../../support/personal-data.js";
import { STRIPE_SECRET } from "../../support/settings.js";
import { stripeHeaders } from "../../support/signers.js";
import { stripeMarkers } from "../../support/stripe-shop.js";
import { DAY, HOUR } from "../../support/time.js";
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

test("an unpaid first invoice that waits for a Session is not read every minute", async () => {
  const { shop, fake, deliver, settle, takeCalls } = await openBillingShop();
  await shop.createOrder({ amount: PRICE.amount });
  const session = fake.checkout.create({
    subscription: { price: PRICE, metadata: SUBSCRIBER },
    metadata: stripeMarkers(),
  });
  fake.checkout.complete(session, { decline: true });
  await deliver();
  takeCalls();
  await settle(HOUR / 2);
  expect(takeCalls()).toEqual([]);

  fake.checkout.complete(session);
  await deliver();
  expect(await shop.order()).toMatchObject({ status: "paid" });
});

test("a dispute or a refund that an event announces is listed, whatever the renewal's charge shows", async () => {
  const { fake, deliver, subscribe, orderOf } = await openBillingShop();
  const invoice = fake.subscriptions.latestInvoice(await subscribe());
  const intent = fake.invoices.intentOf(invoice);
  fake.refunds.create(intent, { amount: 300 });
  fake.disputes.chargeback(intent, { amount: 1200 });
  fake.faults.edit(
    (body) => {
      const read = body as { latest_charge: object };
      return { ...read, latest_charge: { ...read.latest_charge, disputed: false, refunds: { data: [] } } };
    },
    { path: `/v1/payment_intents/${intent.id}`, times: Infinity },
  );
  await deliver();

  expect((await orderOf(invoice)).totals).toMatchObject({ refunded: 300, disputed: 1200 });
});

test("a new subscriber is no history because the key could not read them for days", async () => {
  const { shop, fake, settle, subscribe } = await openBillingShop({
    fake: { deniedPermissions: ["rak_subscription_read"] },
  });
  const invoice = fake.subscriptions.latestInvoice(await subscribe());
  fake.settings.deniedPermissions = [];
  await shop.advance(4 * DAY);
  await settle();

  expect(await shop.noticeTypes(invoice.id)).toEqual(["order.paid"]);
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

test("the first sweep after an upgrade leaves alone an invoice that was paid long before it", async () => {
  const { shop, fake, sweep } = await openBillingShop();
  await shop.createOrder();
  await shop.advance(DAY);
  await sweep();
  fake.invoices.pay(fake.invoices.create({ amount: ORDER.amount, metadata: stripeMarkers() }));
  fake.webhooks.drop();
  await shop.advance(5 * DAY);
  // What 0.2.0 would have stored by now: a checkpoint for each list that it knew.
  const checkpoint = { from: shop.now() - HOUR, proven: true, triedAt: shop.now() - HOUR };
  const names = ["events", "payment_intents", "sessions", "refunds", "disputes", "fees"];
  const lists = Object.fromEntries(names.map((name) => [name, checkpoint]));
  await shop.sql(`update tillbook_sweeps set state = '${JSON.stringify({ lists })}'`);

  await sweep();
  expect(await shop.noticeTypes()).toEqual([]);
  await sweep({ since: new Date(shop.now() - 6 * DAY).toISOString() });
  expect(await shop.order()).toMatchObject({ status: "paid" });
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
