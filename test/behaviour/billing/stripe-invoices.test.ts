import { assert, expect, test } from "vitest";
import { expectCleanAudit } from "../../support/audit.js";
import { type Fields, ORDER, stripeEvent } from "../../support/events.js";
import { readProviderData } from "../../support/provider-sample-data.js";
import { stripeMarkers } from "../../support/stripe-shop.js";
import { DAY, MINUTE } from "../../support/time.js";
import { record } from "../corrections/support.js";
import { openBillingShop, SUBSCRIBER } from "./stripe-shop.js";

async function invoicedShop(options?: Parameters<typeof openBillingShop>[0]) {
  const billingShop = await openBillingShop(options);
  const { shop, fake } = billingShop;
  await shop.createOrder();
  const invoice = fake.invoices.finalize(fake.invoices.create({ amount: ORDER.amount, metadata: stripeMarkers() }));
  return { ...billingShop, invoice };
}

test.each([{}, { apiVersion: "2024-06-20" }, { eventForm: "thin" as const }])(
  "a marked invoice pays its order, and a credit note's refund is booked once, with %j",
  async (account) => {
    const { shop, fake, invoice, deliver, expectInStep } = await invoicedShop({ fake: account });
    fake.invoices.pay(invoice);
    await deliver();
    fake.creditNotes.create(invoice, { amount: 900 });
    fake.creditNotes.create(invoice, { amount: 500, to: "balance" });
    await deliver();

    await expectInStep(fake.invoices.intentOf(invoice));
    expect((await shop.order()).totals).toMatchObject({ paid: ORDER.amount, refunded: 900 });
    expect(await shop.noticeTypes()).toEqual(["order.paid", "refund.succeeded"]);
    expect(await shop.openCases()).toEqual([]);
  },
);

test("an invoice that is marked after it was paid is booked, and stays followed without its markers", async () => {
  const { shop, fake, deliver, expectInStep } = await openBillingShop();
  await shop.createOrder();
  const invoice = fake.invoices.pay(fake.invoices.create({ amount: ORDER.amount }));
  await deliver();
  expect(await shop.ledger()).toEqual([]);

  fake.editMetadata(invoice, stripeMarkers());
  await deliver();
  fake.editMetadata(invoice, { tillbook_shop: "", tillbook_order: "" });
  fake.creditNotes.create(invoice, { amount: 100 });
  await deliver();

  await expectInStep(fake.invoices.intentOf(invoice));
  expect(await shop.openCases()).toEqual([]);
});

test.each([{}, { recorded: false as const }])("an invoice paid out of band (%j) books no money", async (how) => {
  const { shop, fake, invoice, deliver } = await invoicedShop();
  fake.invoices.payOutOfBand(invoice, how);
  await deliver();

  expect(await shop.ledger()).toEqual([]);
  expect(await shop.noticeTypes()).not.toContain("order.paid");
  expect(await shop.openCaseKinds()).toEqual(["invoice_unpaid"]);
});

test("more payments than Stripe embeds in an invoice add up to one order.paid", async () => {
  const { shop, fake, invoice, deliver, expectInStep } = await invoicedShop();
  const payments = [...Array<number>(11).fill(400), 500].map((amount) => fake.payments.pay({ amount }));
  for (const payment of payments) fake.invoices.attach(invoice, payment);
  await deliver();

  await expectInStep(payments);
  expect((await shop.noticeTypes()).filter((type) => type === "order.paid")).toHaveLength(1);
  expect(await shop.openCases()).toEqual([]);
});

test("one payment for two invoices is booked once, and both orders reach a person", async () => {
  const { shop, fake, invoice, deliver, settle } = await invoicedShop();
  await shop.createOrder({ id: "A-2" });
  const other = fake.invoices.finalize(fake.invoices.create({ amount: ORDER.amount, metadata: stripeMarkers("A-2") }));
  const payment = fake.payments.pay({ amount: 2 * ORDER.amount });
  for (const one of [invoice, other]) fake.invoices.attach(one, payment);
  await deliver();
  await settle(11 * MINUTE);

  const orders = [await shop.order(), await shop.order("A-2")];
  expect(orders.map(({ totals }) => totals.paid).sort()).toEqual([0, 2 * ORDER.amount]);
  for (const { id } of orders) expect(await shop.openCases(id)).not.toEqual([]);
});

test("a payment's own markers win over its invoice's, and a person hears of it", async () => {
  const { shop, fake, invoice, deliver, pay } = await invoicedShop();
  await shop.createOrder({ id: "A-2" });
  fake.invoices.attach(invoice, pay({ orderId: "A-2" }));
  await deliver();

  expect((await shop.order()).totals.paid).toBe(0);
  expect((await shop.order("A-2")).totals.paid).toBe(ORDER.amount);
  expect(await shop.openCaseKinds("A-2")).toEqual(["provider_mismatch"]);
});

test("voiding an invoice leaves the shop's own order payable", async () => {
  const { shop, fake, invoice, deliver } = await invoicedShop();
  const { status } = await shop.order();
  await deliver();
  fake.invoices.void(invoice);
  await deliver();

  expect(await shop.order()).toMatchObject({ status });
  expect(await shop.openCases()).toEqual([]);
});

test("Checkout's own invoice is the same money, and the Session's total still counts", async () => {
  const { shop, fake, deliver } = await openBillingShop();
  await shop.createOrder({ amountFrom: "checkout" });
  const metadata = stripeMarkers();
  const session = fake.checkout.create({ amount: ORDER.amount, metadata, invoice: { metadata } });
  fake.checkout.complete(session, { discount: 900 });
  await deliver(({ type }) => type.startsWith("invoice"));
  await deliver();

  expect(await shop.order()).toMatchObject({ status: "paid", amount: 4000, totals: { paid: 4000 } });
  expect(await shop.noticeTypes()).toEqual(["order.paid"]);
  expect(await shop.openCases()).toEqual([]);
});

test("an invoice whose events have expired is found among the objects, and by its id in a search", async () => {
  const { shop, fake, invoice, sweep } = await invoicedShop();
  fake.invoices.pay(invoice);
  fake.webhooks.drop();
  await shop.advance(40 * DAY);
  await sweep();

  expect(await shop.order()).toMatchObject({ status: "paid" });
  expect((await shop.api("GET", `/v1/search?q=${invoice.id}`)).body).toMatchObject({ orders: [{ id: ORDER.id }] });
});

const published = readProviderData<{ resources: Record<string, Fields> }>("stripe", "fixtures-billing.json");

test.skipIf(!published)("Stripe's published subscription and invoice are understood", async () => {
  assert(published);
  const { shop, fake, settle, subscriptions, orderOf } = await openBillingShop();
  const { invoice, subscription, credit_note, invoice_payment } = published.resources;
  const marked = { ...subscription, metadata: SUBSCRIBER, ended_at: null };
  const parent = { type: "subscription_details", subscription_details: { subscription: marked, metadata: null } };
  const payments = { data: [invoice_payment], has_more: false };
  fake.faults.edit(() => ({ data: [{ ...invoice, status: "open", parent, payments }], has_more: false }), {
    path: "/v1/invoices",
    times: Infinity,
  });

  expect((await shop.sendStripe(stripeEvent("credit_note.created", credit_note ?? {}))).status).toBe(200);
  await shop.sendStripe(stripeEvent("customer.subscription.created", marked));
  await settle();

  expect(await subscriptions()).toMatchObject([
    { status: "active", cancelAt: "2009-02-13T23:31:30.000Z", prices: ["price_1PgafmB7WZ01zgkW6dKueIc5"] },
  ]);
  expect(await orderOf(String(invoice?.id))).toMatchObject({ amount: 1000, currency: "USD", customer: "c-17" });
  expect(await shop.openCases()).toEqual([]);
});

test("an invoice for another shop's order pays none here, though its subscription is this shop's", async () => {
  const { shop, fake, invoice, deliver, sweep, subscribe, orderIds, orderOf, subscriptions } = await invoicedShop();
  const theirs = { tillbook_shop: "other", tillbook_order: "X-1" };
  const subscription = await subscribe();
  const [before] = await subscriptions();
  const [known, ledger] = [await orderIds(), await shop.ledger()];
  const renew = () => fake.subscriptions.renew(subscription, { leave: "open" });
  const seen = renew();
  await deliver();
  for (const one of [invoice, seen, renew()]) {
    fake.editMetadata(one, theirs);
    fake.invoices.pay(one);
  }
  await deliver();
  await sweep();

  expect(await shop.ledger()).toEqual(ledger);
  expect(await orderIds()).toEqual([...known, seen.id].sort());
  expect([(await orderOf(seen)).status, (await shop.order()).status]).toEqual(["canceled", "unpaid"]);
  expect(String((await subscriptions())[0]?.paidThrough) > String(before?.paidThrough)).toBe(true);
  expect(await shop.openCases()).toEqual([]);
  await expectCleanAudit(shop);
});

test("recorded money answers for only one of two instalments that were paid outside Stripe", async () => {
  const { shop, fake, deliver } = await openBillingShop();
  await shop.createOrder({ partPayments: true });
  const invoice = () => fake.invoices.finalize(fake.invoices.create({ amount: 1000, metadata: stripeMarkers() }));
  const payOutside = async () => {
    fake.invoices.payOutOfBand(invoice());
    await deliver();
  };
  await payOutside();
  await record(shop, "first", { amount: 1000 });
  await payOutside();
  expect(await shop.openCaseKinds()).toEqual(["invoice_unpaid"]);
  await record(shop, "second", { amount: 1000 });
  expect(await shop.openCases()).toEqual([]);
  await expectCleanAudit(shop);
});
