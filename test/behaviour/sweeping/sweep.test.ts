import { expect, onTestFinished, test } from "vitest";
import { openStripeShop, stripeMarkers } from "../../support/stripe-shop.js";
import { DAY, HOUR, MINUTE } from "../../support/time.js";

test("a sweep runs by itself once its interval has passed, and again after the next", async () => {
  const { shop, fake, pay, settle, expectInStep } = await openStripeShop({ sweepEvery: "1h" });
  await shop.createOrder();
  const payment = pay();
  await settle(55 * MINUTE);
  expect(await shop.order()).toMatchObject({ status: "unpaid" });

  await settle(65 * MINUTE);
  expect(await shop.order()).toMatchObject({ status: "paid" });

  fake.refunds.create(payment, { amount: 1000 });
  await settle(65 * MINUTE);
  await expectInStep(payment);
});

test("a sweep that is asked for reaches up to now, and reports what it found", async () => {
  const { shop, pay, sweep } = await openStripeShop();
  await shop.createOrder();
  pay();

  expect(await sweep()).toMatchObject({ state: "idle", missed: 1, waiting: 0, error: null });
  expect(await shop.order()).toMatchObject({ status: "paid" });
});

test("a sweep that a restart interrupts goes on from the page that it had reached", async () => {
  const { shop, fake, pay, settle, sweepStatus, expectInStep } = await openStripeShop();
  await shop.createOrder();
  const oldest = pay();
  for (let n = 0; n < 150; n++) pay({ metadata: stripeMarkers("B-1", "another-shop") });
  fake.faults.fail({ path: "/v1/events", where: ({ query }) => query.includes("starting_after") });
  await shop.api("POST", "/v1/reconcile", {});
  await shop.runJobs();
  expect(await sweepStatus()).toMatchObject({ state: "running" });

  await shop.restart();
  await settle(MINUTE);

  expect(await sweepStatus()).toMatchObject({ state: "idle", error: null });
  await expectInStep(oldest);
  const pages = fake.calls.filter(({ path, query }) => path === "/v1/events" && query.includes("payment_intent"));
  expect(pages.filter(({ query }) => !query.includes("starting_after"))).toHaveLength(1);
});

test.for(["/v1/events", "/v1/refunds"])(
  "a page of %s that went stale on its way undoes nothing newer",
  async (path) => {
    const { shop, fake, pay, deliver, sweep, expectInStep } = await openStripeShop();
    await shop.createOrder();
    const payment = pay();
    const refund = fake.refunds.create(payment, { amount: 1000 });
    await deliver();
    const page = fake.faults.hold({ path, when: "after" });
    onTestFinished(() => page.open());
    const sweeping = sweep();
    await page.reached;
    fake.refunds.setStatus(refund, "failed");
    await fake.webhooks.deliver();
    await expect.poll(() => shop.order(), { timeout: 5000 }).toMatchObject({ totals: { refunded: 0 } });
    const ledger = await shop.ledger();

    page.open();
    await sweeping;

    await expectInStep(payment);
    expect(await shop.ledger()).toEqual(ledger);
  },
);

test("late fees are filled in from a list, once, in their own currency, with no payment read singly", async () => {
  const { shop, fake, pay, deliver, sweep } = await openStripeShop();
  const ids = ["a", "b", "c"];
  for (const id of ids) await shop.createOrder({ id });
  const payments = ids.map((orderId) => pay({ orderId, feeLate: true, settlement: { currency: "eur", rate: 0.9 } }));
  await deliver();
  await sweep();
  expect(await shop.order("a")).toMatchObject({ payments: [{ fee: null }] });
  await shop.advance(HOUR);
  for (const payment of payments) fake.payments.bookFee(payment, 150);
  fake.calls.length = 0;

  await sweep();
  await sweep();

  expect(await shop.order("a")).toMatchObject({ payments: [{ fee: { amount: 150, currency: "EUR" } }] });
  const fees = (await shop.ledger()).filter(({ kind }) => kind === "fee");
  expect(fees).toMatchObject(ids.map(() => ({ amount: 150, currency: "EUR" })));
  expect(fake.calls.filter(({ path }) => /^\/v1\/(payment_intents|charges)\//.test(path))).toEqual([]);
});

test("a refund that fails weeks after it succeeded, with no webhook, is reversed by the next sweep", async () => {
  const { shop, fake, pay, deliver, settle, expectInStep } = await openStripeShop({ sweepEvery: "1d" });
  await shop.createOrder();
  const payment = pay();
  const refund = fake.refunds.create(payment, { amount: 1000 });
  await deliver();
  await settle(25 * DAY);

  fake.refunds.setStatus(refund, "failed");
  await settle(DAY + HOUR);

  await expectInStep(payment);
  expect(await shop.openCaseKinds()).toEqual(["missed_webhooks", "refund_failed"]);
});

test("a payment that stays pending is read again, though no event and no list tells how it ended", async () => {
  const { shop, fake, pay, deliver, settle } = await openStripeShop();
  await shop.createOrder();
  const payment = pay({ method: "delayed" });
  await deliver();
  await settle(DAY);
  expect(await shop.order()).toMatchObject({ status: "processing" });

  fake.payments.succeed(payment);
  await settle(3 * DAY);

  expect(await shop.order()).toMatchObject({ status: "paid" });
  expect(fake.calls.map(({ path }) => path)).not.toContain("/v1/events");
});

type Listed = { data: Record<string, unknown>[] };

test.for<[string, string, object]>([
  ["a payment without an amount", "/v1/payment_intents", { amount: null, amount_received: "much" }],
  ["a payment with an unheard-of status", "/v1/payment_intents", { status: "levitating" }],
  ["a refund without an amount", "/v1/refunds", { amount: null }],
  ["a balance transaction without a fee", "/v1/balance_transactions", { fee: null, source: null }],
  ["an event without an object", "/v1/events", { data: { object: null } }],
  ["an event without data", "/v1/events", { data: null }],
])("%s in a list does not stop the sweep", async ([, path, oddity]) => {
  const { shop, fake, pay, sweep, expectInStep } = await openStripeShop();
  await shop.createOrder();
  await shop.createOrder({ id: "odd" });
  const ordinary = pay();
  fake.refunds.create(pay({ orderId: "odd" }), { amount: 100 });
  fake.faults.edit<Listed>(({ data }) => void Object.assign(data[0] ?? {}, oddity), {
    path,
    where: ({ query }) => query.includes("created"),
    times: Number.POSITIVE_INFINITY,
  });

  expect(await sweep()).toMatchObject({ state: "idle", error: null });
  expect(fake.calls.some(({ fault }) => fault === "edit")).toBe(true);
  await expectInStep(ordinary);
});
