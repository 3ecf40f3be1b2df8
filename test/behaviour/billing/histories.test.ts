import fc from "fast-check";
import { expect, test } from "vitest";
import type { Order } from "../../../src/index.js";
import { sumOf } from "../../../src/money/money.js";
import type { InvoiceTruth } from "../../../src/testing/index.js";
import { expectCleanAudit } from "../../support/audit.js";
import { openStripeShop, type StripeShop } from "../../support/stripe-shop.js";
import { DAY } from "../../support/time.js";
import { history, play, type Subscriber } from "./random-histories.js";
import { countNotices, subscriptionIn, timeText, VERSIONS } from "./subscriber.js";

// For a longer search: BILLING_SEED=1 BILLING_RUNS=500 npx vitest run --project sqlite billing/histories
const SEED = Number(process.env.BILLING_SEED ?? 1500);
const RUNS = Number(process.env.BILLING_RUNS ?? 6);

async function expectInvoice(rig: StripeShop, invoice: InvoiceTruth, order: Order | undefined): Promise<void> {
  const { shop, expectInStep } = rig;
  const { status, due, collected, payments, paidAt } = invoice;
  const about = JSON.stringify(invoice);
  // A credit note may have taken it to nothing before the till saw it.
  if (due === 0 && !order) return;
  expect(invoice.asked > 0 && order, about).toBeTruthy();
  if (!order) return;
  await expectInStep(
    payments.map(({ id }) => id),
    order.id,
  );
  if (status === "void" && order.id === invoice.id) expect(order.status, about).toBe("canceled");
  if (due > 0 && status !== "void" && order.id === invoice.id) expect(order.amount, about).toBe(due);

  const told = await countNotices(shop, "order.paid", order.id);
  const isPaid = collected > 0 && collected >= order.amount && status !== "void";
  // Nothing is shipped if the till first learns of a payment with its chargeback or a refund, or only as history.
  const mayBeSilent = order.totals.disputed > 0 || order.totals.refunded > 0;
  if (order.fulfilled) expect([told, (paidAt ?? Infinity) < shop.now() - 3 * DAY], about).toEqual([0, true]);
  else expect(isPaid ? (mayBeSilent ? [0, 1] : [1]) : [0], about).toContain(told);
  if (status === "paid" && invoice.paidOutside > 0 && !order.fulfilled) {
    expect(await shop.openCaseKinds(order.id), about).toContain("invoice_unpaid");
  }
  if (isPaid && !mayBeSilent && collected === order.amount)
    expect(await shop.openCaseKinds(order.id), about).toEqual([]);
}

async function expectSubscriber(rig: StripeShop, subscriber: Subscriber, orders: Map<string, Order>): Promise<void> {
  const { subscription, customer, firstOrder } = subscriber;
  const { status, active, paidThrough, cancelAt, prices, invoices } = rig.fake.subscriptions.truth(subscription);
  const booked = await subscriptionIn(rig.shop, subscription);
  if (customer === null) return expect(booked).toBeUndefined();
  expect(booked, JSON.stringify(invoices)).toMatchObject({
    customer,
    status,
    active,
    paidThrough: timeText(paidThrough),
    prices,
    cancelAt: timeText(cancelAt),
  });
  for (const invoice of invoices) {
    const orderId = (invoice.first && firstOrder) || invoice.id;
    await expectInvoice(rig, invoice, orders.get(orderId));
    orders.delete(orderId);
  }
  const told = (await rig.shop.notices()).filter(({ data }) => data.subscriptionId === subscription.id);
  const count = (wanted: string): number => told.filter(({ type }) => type === wanted).length;
  expect(active ? [1] : [0, 1], "subscription.started").toContain(count("subscription.started"));
  expect(count("subscription.ended"), "subscription.ended").toBe(subscription.ended_at === null ? 0 : 1);
}

test.for(VERSIONS)(
  "whatever became of the events of %s, a sweep gives Stripe's statuses, dates and money, and one order.paid an invoice",
  { timeout: 10_000 * RUNS + 60_000 },
  async (apiVersion) => {
    const property = fc.asyncProperty(history, async (story) => {
      const rig = await openStripeShop({ fake: { apiVersion, eventForm: story.eventForm } });
      const { shop, fake } = rig;
      try {
        const subscribers = await play(rig, story);
        expect(await rig.sweep()).toMatchObject({ state: "idle", error: null });

        const orders = new Map((await shop.list<Order>("/v1/orders")).map((order) => [order.id, order]));
        for (const subscriber of subscribers) await expectSubscriber(rig, subscriber, orders);
        expect([...orders.keys()], "orders that belong to no invoice of this shop").toEqual([]);
        const ours = subscribers.filter(({ customer }) => customer !== null);
        const invoices = ours.flatMap(({ subscription }) => fake.subscriptions.truth(subscription).invoices);
        const sales = (await shop.balances()).find(({ account }) => account === "sales")?.balance ?? 0;
        expect(sales + sumOf(invoices, ({ collected }) => collected), "sales").toBe(0);
        await expectCleanAudit(shop);
      } finally {
        await rig.close();
      }
    });
    await fc.assert(property, { seed: SEED + VERSIONS.indexOf(apiVersion), numRuns: RUNS });
  },
);
