import { expect, test } from "vitest";
import type { Notice, Page, Report, Subscription } from "../../../src/index.js";
import { expectCleanAudit } from "../../support/audit.js";
import { CUSTOMER, erase, placesWithPersonalData } from "../../support/personal-data.js";
import { copyBooks } from "../../support/restore.js";
import { openStripeShop, type StripeShopOptions, stripeMarkers } from "../../support/stripe-shop.js";
import { DAY } from "../../support/time.js";

const price = { amount: 1500 };
const marked = (customer: string) => ({
  tillbook_shop: String(stripeMarkers().tillbook_shop),
  tillbook_customer: customer,
});
const aboutSubscriptions = (notices: Notice[]) => notices.filter(({ type }) => type.startsWith("subscription."));

async function openPlanShop(options?: StripeShopOptions) {
  const stripe = await openStripeShop(options);
  return {
    ...stripe,
    subscribe: (customer: string) => stripe.fake.subscriptions.create({ price, metadata: marked(customer) }),
    async list(query: string) {
      return (await stripe.shop.api<Page<Subscription>>("GET", `/v1/subscriptions?${query}`)).body;
    },
  };
}

test("a shop hears of a subscription's start, each change and its end, and asks its own books who is active", async () => {
  const { shop, fake, subscribe, deliver, list } = await openPlanShop();
  const [ann, second] = [subscribe("ann"), subscribe("ann"), subscribe("bob")];
  await deliver();
  const renewal = fake.subscriptions.renew(ann, { decline: true });
  await deliver();
  fake.invoices.pay(renewal);
  await deliver();
  const paidThrough = new Date(Number(fake.subscriptions.truth(ann).paidThrough)).toISOString();
  fake.subscriptions.cancel(ann, "now");
  await deliver();

  const told = aboutSubscriptions(await shop.notices()).filter(({ data }) => data.subscriptionId === ann.id);
  expect(told).toMatchObject([
    { type: "subscription.started", orderId: null, data: { customer: "ann", status: "active", active: true } },
    { type: "subscription.changed", data: { status: "past_due", active: false } },
    { type: "subscription.changed", data: { status: "active", active: true, paidThrough } },
    { type: "subscription.ended", data: { status: "canceled", active: false, paidThrough } },
  ]);
  expect(await shop.notices(renewal.id)).toMatchObject([
    { type: "payment.failed", data: { subscriptionId: ann.id } },
    { type: "order.paid", data: { subscriptionId: ann.id, customer: "ann", amount: 1500 } },
  ]);

  const calls = fake.calls.length;
  const first = await list("customer=ann&limit=1");
  const rest = await list(`customer=ann&after=${first.next}`);
  const active = Object.fromEntries([...first.data, ...rest.data].map((one) => [one.id, one.active]));
  expect(active).toEqual({ [ann.id]: false, [second.id]: true });
  expect(await list("customer=nobody")).toEqual({ data: [], next: null });
  expect(fake.calls).toHaveLength(calls);
  await expectCleanAudit(shop);
});

test("a return page learns of the subscription and its payment before any webhook, and of nobody else's", async () => {
  const { shop, fake } = await openPlanShop();
  const pay = (metadata: Record<string, string>) => fake.checkout.pay({ subscription: { price }, metadata });
  const sync = (id: string) => shop.api<Subscription>("POST", "/v1/subscriptions/sync", { source: "stripe", id });

  const { status, body } = await sync(pay(marked("ann")).id);

  expect([status, body]).toMatchObject([200, { customer: "ann", active: true }]);
  expect((await shop.order(fake.subscriptions.latestInvoice(body.id).id)).status).toBe("paid");
  expect((await sync(body.id)).body).toEqual(body);
  const markedAlone = fake.checkout.pay({ subscription: { price, metadata: marked("bob") } });
  expect((await sync(markedAlone.id)).body).toMatchObject({ customer: "bob", active: true });
  expect([(await sync(pay({}).id)).status, (await sync("sub_unknown")).status]).toEqual([404, 404]);
});

test("a handler that fails for one subscription holds up that one's notices, and no other's", async () => {
  const heard: string[] = [];
  const hear = ({ type, data }: Notice) => {
    if (data.customer === "ann") throw new Error("no such account");
    heard.push(`${data.customer} ${type}`);
  };
  const on = { "subscription.started": hear, "subscription.ended": hear };
  const { shop, fake, subscribe, deliver } = await openPlanShop({ on });
  for (const customer of ["ann", "bob"]) {
    const subscription = subscribe(customer);
    await deliver();
    fake.subscriptions.cancel(subscription, "now");
    await deliver();
  }

  expect(heard).toEqual(["bob subscription.started", "bob subscription.ended"]);
  const [started, ended] = await shop.effects({ state: "queued", channel: "handler" });
  expect([started?.heldBy, ended?.heldBy]).toEqual([undefined, started?.id]);
  expect(await erase(shop, {}, "ann")).toMatchObject({ status: 409, body: { code: "erasure_conflict" } });
});

test("an erased subscriber's renewals are still booked, and nothing brings their id back", async () => {
  const { shop, fake, subscribe, deliver, sweep, list } = await openPlanShop();
  const subscription = subscribe(CUSTOMER);
  await deliver();
  expect(await placesWithPersonalData(shop)).toContain("subscriptions.customer");

  expect((await erase(shop)).body).toMatchObject({ orders: 1, subscriptions: 1 });
  expect(await placesWithPersonalData(shop)).toEqual([]);
  const renewal = fake.subscriptions.renew(subscription);
  await deliver();
  await sweep();

  expect(await shop.order(renewal.id)).toMatchObject({ status: "paid", customer: null });
  expect((await list(`id=${subscription.id}`)).data).toMatchObject([{ customer: null, active: true }]);
  expect(await placesWithPersonalData(shop)).toEqual([]);
  await expectCleanAudit(shop);
});

test("after a restore the sweep brings subscriptions back, and their start and renewals keep their ids", async () => {
  const { shop, fake, subscribe, deliver, sweep, settle, list } = await openPlanShop();
  await settle();
  const copy = await copyBooks(shop);
  const subscription = subscribe("ann");
  await deliver();
  await shop.advance(DAY);
  fake.subscriptions.renew(subscription);
  await deliver();
  const state = async () => ({
    subscriptions: await list("customer=ann"),
    ids: (await shop.notices()).flatMap(({ id, type }) => (/paid|started/.test(type) ? id : [])).sort(),
  });
  const before = await state();

  await copy.restore();
  await sweep();
  await settle();

  expect(before.ids).toHaveLength(3);
  expect(await state()).toEqual(before);
});

test("the audit finds a subscription or an invoice that was edited", async () => {
  const { shop, subscribe, deliver } = await openPlanShop();
  subscribe("ann");
  await deliver();
  await shop.sql("update tillbook_subscriptions set paid_through = paid_through + 1");
  await shop.sql("update tillbook_invoices set order_id = 'gone'");
  await shop.sql("delete from tillbook_notices where type = 'subscription.started'");

  const { findings } = (await shop.api<Report>("GET", "/v1/audit")).body;

  expect(findings.filter(({ check }) => check === "billing").map(({ summary }) => summary)).toEqual([
    expect.stringContaining("is not paid through"),
    expect.stringContaining("subscription.started 0 times"),
    expect.stringContaining("pays order gone"),
  ]);
});
