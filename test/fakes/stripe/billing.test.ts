import { assert, expect, test } from "vitest";
import { HOUR, setUp } from "./support.js";

const BEFORE_BASIL = "2025-02-24.acacia";
const price = { amount: 1500 };
const day = (month: number, date = 15): number => Date.UTC(2027, month - 1, date);

test("a subscription starts incomplete, renews, falls behind and recovers, with Stripe's events", () => {
  const { fake, emitted } = setUp();
  const customer = fake.customers.create();
  emitted();
  const subscription = fake.subscriptions.create({ customer, price, metadata: { plan: "a" } });
  expect(emitted()).toEqual([
    "customer.subscription.created",
    "invoice.created",
    "payment_intent.created",
    "invoice.updated",
    "invoice.finalized",
    "charge.succeeded",
    "payment_intent.succeeded",
    "invoice.updated",
    "invoice.paid",
    "customer.subscription.updated",
    "invoice.payment_succeeded",
    "invoice_payment.paid",
  ]);
  const about = fake.events.filter(({ data }) => data.object.id === subscription.id).map(({ data }) => data);
  expect(about).toMatchObject([
    { object: { status: "incomplete" } },
    { previous_attributes: { status: "incomplete" } },
  ]);

  const renewal = fake.subscriptions.renew(subscription, { decline: true });
  expect(renewal).toMatchObject({ status: "open", attempt_count: 1, period_end: day(2) / 1000 });
  expect(renewal.parent?.subscription_details.metadata).toEqual({ plan: "a" });
  expect(fake.invoices.intentOf(renewal).metadata).toEqual({});
  expect(fake.subscriptions.truth(subscription)).toMatchObject({ status: "past_due", paidThrough: day(2) });

  fake.subscriptions.giveUp(subscription, "unpaid");
  fake.invoices.pay(renewal, { method: "delayed" });
  expect(subscription.status).toBe("unpaid");
  fake.payments.succeed(fake.invoices.intentOf(renewal));
  expect(fake.subscriptions.truth(subscription)).toMatchObject({
    status: "active",
    paidThrough: day(3),
    invoices: [{ first: true, collected: 1500 }, { collected: 1500 }],
  });

  fake.subscriptions.cancel(subscription, "portal");
  expect(subscription).toMatchObject({ cancel_at: day(3) / 1000, cancel_at_period_end: false });
  expect(fake.subscriptions.endPeriod(subscription)).toBeNull();
  expect(subscription).toMatchObject({ status: "canceled", ended_at: day(3) / 1000 });
});

test("an invoice for nothing buys time only as a trial, or by a discount or credit", () => {
  const { fake } = setUp();
  const { subscriptions, customers } = fake;
  const rich = customers.credit(customers.create(), 2000);
  const poor = customers.create();
  const started = [
    { price, trialDays: 5 },
    { price, percentOff: 100 },
    { price, customer: rich },
    { price: { amount: 0 } },
    { price: { amount: 30 }, customer: poor },
  ].map((options) => subscriptions.truth(subscriptions.create(options)).paidThrough);

  expect(started).toEqual([day(1, 20), day(2), day(2), null, null]);
  expect([rich.balance, poor.balance]).toEqual([-500, 30]);
  expect(fake.payments.all()).toEqual([]);
});

test("months keep their day, and prorations come first on the next invoice, whose lines are paged", async () => {
  const { fake, sdk, clock } = setUp();
  clock.now = day(1, 31);
  const subscription = fake.subscriptions.create({ price });
  clock.now = day(2, 14);
  fake.subscriptions.changePlan(subscription, { amount: 3000 });
  for (let count = 0; count < 9; count++) fake.subscriptions.addItem(subscription, 10);
  const invoice = fake.subscriptions.renew(subscription);

  expect(invoice).toMatchObject({ amount_paid: 3840, lines: { has_more: true } });
  const lines = await sdk.invoices.listLineItems(invoice.id).autoPagingToArray({ limit: 100 });
  expect(lines.slice(9).map(({ amount, period }) => [amount, period.end * 1000])).toEqual([
    [1500, day(2, 28)],
    [-750, day(2, 28)],
    [3000, day(3, 31)],
  ]);
});

test("payments and invoices are many to many, and credit notes lower what is due before they refund", async () => {
  const { fake, sdk } = setUp();
  const { invoices, payments, creditNotes } = fake;
  const [one, two] = [1000, 2000].map((amount) => invoices.finalize(invoices.create({ amount })));
  assert(one && two);
  const shared = payments.pay({ amount: 1500 });
  invoices.attach(one, shared);
  invoices.attach(two, shared);
  invoices.payOutOfBand(two, { amount: 200 });
  creditNotes.create(two, { amount: 300 });
  invoices.pay(two);
  const note = creditNotes.create(two, { amount: 700 });

  expect(invoices.intentOf(one).status).toBe("canceled");
  expect(invoices.truth(two)).toMatchObject({ status: "paid", due: 1700, collected: 1500, paidOutside: 200 });
  expect(note.refunds).toMatchObject([{ amount_refunded: 700 }]);
  const payment = { type: "payment_intent", payment_intent: shared.id } as const;
  const { data } = await sdk.invoicePayments.list({ payment, expand: ["data.invoice"] });
  expect(data).toMatchObject([
    { amount_paid: 500, invoice: { id: two.id } },
    { amount_paid: 1000, invoice: { id: one.id } },
  ]);
  expect(await sdk.invoices.retrieve(two.id)).not.toHaveProperty("amount_paid_off_stripe");
  const expanded = await sdk.invoices.retrieve(two.id, { expand: ["amount_paid_off_stripe", "payments"] });
  expect([expanded.amount_paid_off_stripe, expanded.payments?.data.length]).toEqual([200, 3]);
});

test("a Session shows its subscription only when complete, and keeps its metadata to itself", async () => {
  const { fake, sdk, clock } = setUp();
  const session = fake.checkout.create({ subscription: { price }, metadata: { order: "1" } });
  fake.checkout.complete(session, { stopAfter: "payment" });
  expect([fake.payments.all().length, fake.subscriptions.all().length]).toEqual([1, 0]);
  fake.checkout.complete(session, { stopAfter: "subscription" });
  const [subscription] = fake.subscriptions.all();
  assert(subscription);
  const listed = async () => (await sdk.checkout.sessions.list({ subscription: subscription.id })).data;
  expect(subscription).toEqual(expect.objectContaining({ status: "active", metadata: {} }));
  expect(await listed()).toEqual([]);

  fake.checkout.complete(session);
  const links = { invoice: subscription.latest_invoice, payment_intent: null };
  expect(await listed()).toMatchObject([{ status: "complete", payment_status: "paid", ...links }]);
  expect(fake.payments.all()).toHaveLength(1);

  const oneOff = fake.checkout.pay({ amount: 900, invoice: { metadata: { order: "2" } } });
  expect(fake.invoices.truth(oneOff.invoice ?? "").payments).toEqual([{ id: oneOff.payment_intent, amount: 900 }]);

  fake.checkout.pay({ subscription: { price }, decline: true });
  clock.now += 24 * HOUR;
  expect(fake.checkout.all().at(-1)?.status).toBe("expired");
  expect(fake.subscriptions.all().at(-1)?.status).toBe("incomplete_expired");
});

test("versions before basil show the old links, and the period on the subscription", async () => {
  const { fake, sdk } = setUp({ apiVersion: BEFORE_BASIL });
  const subscription = fake.subscriptions.create({ price });
  fake.webhooks.drop();
  const since = fake.events.length;
  const invoice = fake.subscriptions.renew(subscription);
  const data = (wanted: string) => fake.events.slice(since).find(({ type }) => type === wanted)?.data;

  expect(data("customer.subscription.updated")).toMatchObject({
    object: { current_period_end: day(3) / 1000 },
    previous_attributes: { current_period_end: day(2) / 1000 },
  });
  const payment_intent = fake.invoices.intentOf(invoice).id;
  expect(data("invoice.paid")?.object).toMatchObject({ subscription: subscription.id, payment_intent, paid: true });
  expect(data("invoice.paid")?.object).not.toHaveProperty("parent");
  expect(data("charge.succeeded")?.object).toMatchObject({ invoice: invoice.id });
  expect(data("payment_intent.created")?.object).toMatchObject({ invoice: invoice.id });
  expect(data("invoice_payment.paid")).toBeUndefined();
  expect(await sdk.paymentIntents.retrieve(payment_intent)).not.toHaveProperty("invoice");
  const old = await sdk.invoices.retrieve(invoice.id, { expand: ["subscription"] }, { apiVersion: BEFORE_BASIL });
  expect(old).toMatchObject({ subscription: { id: subscription.id }, lines: { data: [{ type: "subscription" }] } });
});

test("expansions stop at four levels and need their permissions, and lists hide cancelled subscriptions", async () => {
  const { fake, sdk } = setUp();
  const { id } = fake.subscriptions.cancel(fake.subscriptions.create({ price }));
  const list = (path: string) => sdk.invoices.list({ subscription: id, expand: [path] });
  const parent = "data.parent.subscription_details.subscription";

  expect((await list(parent)).data).toMatchObject([{ parent: { subscription_details: { subscription: { id } } } }]);
  await expect(list("data.payments.data.payment.payment_intent")).rejects.toThrow("more than 4 levels");
  await expect(list("data.parent.subscription_details")).rejects.toThrow("cannot be expanded");
  await expect(list("data.subscription")).rejects.toThrow("cannot be expanded");
  expect((await sdk.subscriptions.list()).data).toEqual([]);
  expect((await sdk.subscriptions.list({ status: "all" })).data).toHaveLength(1);
  fake.settings.deniedPermissions = ["rak_subscription_read"];
  await expect(list(parent)).rejects.toMatchObject({ statusCode: 403 });
  expect((await list("data.payments")).data).toHaveLength(1);
});

test("a test clock renews its customers' subscriptions as it advances, and hides them from plain lists", async () => {
  const { fake, sdk, clock } = setUp();
  const { testClocks } = sdk.testHelpers;
  const { id } = await testClocks.create({ frozen_time: day(1) / 1000 });
  const card = { payment_method: "pm_card_visa", invoice_settings: { default_payment_method: "pm_card_visa" } };
  const customer = (await sdk.customers.create({ test_clock: id, ...card })).id;
  const subscription = (await sdk.subscriptions.create({ customer, items: [{ price: fake.prices.create(price).id }] }))
    .id;
  const statusesAt = async (time: number) => {
    expect((await testClocks.advance(id, { frozen_time: time / 1000 })).status).toBe("advancing");
    clock.now += 1000;
    return (await sdk.invoices.list({ subscription })).data.map(({ status }) => status);
  };

  await expect(statusesAt(day(4))).rejects.toThrow("two intervals");
  expect(await statusesAt(day(2))).toEqual(["draft", "paid"]);
  expect(await statusesAt(day(3) + HOUR)).toEqual(["paid", "paid", "paid"]);
  expect([(await sdk.invoices.list()).data, (await sdk.subscriptions.list()).data]).toEqual([[], []]);
  await testClocks.del(id);
  expect(fake.subscriptions.get(subscription).status).toBe("canceled");
  await expect(sdk.customers.retrieve(customer)).rejects.toMatchObject({ statusCode: 404 });
});

test("the API makes Sessions for a subscription or with an invoice, and keeps each mode's parameters apart", async () => {
  const { fake, sdk } = setUp();
  const { sessions } = sdk.checkout;
  const metadata = { buyer: "ann" };
  const plan = { mode: "subscription" as const, line_items: [{ price: fake.prices.create(price).id, quantity: 2 }] };
  await expect(sessions.create({ ...plan, payment_intent_data: { metadata } })).rejects.toThrow("payment_intent_data");
  const signup = fake.checkout.complete(await sessions.create({ ...plan, subscription_data: { metadata } }));
  expect(fake.subscriptions.get(signup.subscription ?? "")).toMatchObject({ status: "active", metadata });
  expect(fake.invoices.truth(signup.invoice ?? "").collected).toBe(3000);

  const price_data = { currency: "usd", unit_amount: 900, product_data: { name: "Mug" } };
  const invoice_creation = { enabled: true, invoice_data: { metadata } };
  const made = await sessions.create({ mode: "payment", line_items: [{ price_data, quantity: 1 }], invoice_creation });
  const oneOff = fake.checkout.complete(made, { method: "delayed" });
  expect(oneOff.invoice).toBeNull();
  fake.payments.succeed(oneOff);
  expect(fake.invoices.get(oneOff.invoice ?? "")).toMatchObject({ status: "paid", amount_paid: 900, metadata });
});
