import { expect, test } from "vitest";
import { ORDER } from "../../support/events.js";
import { openStripeShop } from "../../support/stripe-shop.js";
import { DAY, HOUR } from "../../support/time.js";

/** A shop whose payments name their orders in its own way, and whose every kind of past is `age` old. */
async function shopWithPast(age: number) {
  let now = Date.now;
  let ago = age;
  const rig = await openStripeShop({
    pointsRate: "USD=1",
    stripe: { orderKey: "order_id" },
    fake: { now: () => now() - ago },
  });
  const { shop, fake } = rig;
  now = () => shop.now();
  const pay = (id: string, options: object = {}) => rig.pay({ metadata: { order_id: id }, ...options });
  const { refunds, disputes } = fake;
  const past = {
    paid: pay,
    refunded: (id) => refunds.create(pay(id)),
    "partly refunded": (id) => refunds.create(pay(id), { amount: 1000 }),
    "refund failed": (id) => refunds.setStatus(refunds.create(pay(id)), "failed"),
    "dispute lost": (id) => disputes.lose(disputes.chargeback(pay(id))),
    "dispute open": (id) => disputes.chargeback(pay(id)),
    overpaid: (id) => [pay(id), pay(id)],
    underpaid: (id) => pay(id, { amount: 3000 }),
    "other currency": (id) => pay(id, { currency: "eur" }),
    "paid in cash": () => {},
  } satisfies Record<string, (id: string) => unknown>;
  for (const [id, happen] of Object.entries(past)) happen(id);
  ago = 0;
  const importOrders = async (ids = Object.keys(past), fulfilled = true) => {
    const orders = ids.map((id) => ({ ...ORDER, id, customer: "c-17", fulfilled }));
    expect((await shop.api("POST", "/v1/order-imports", { orders })).status).toBe(200);
  };
  const sweepAll = () => rig.sweep({ since: new Date(shop.now() - 90 * DAY).toISOString() });
  return { ...rig, pay, importOrders, sweepAll };
}

test.for([
  [20, "import"],
  [20, "sweep"],
  [60, "import"],
  [60, "sweep"],
] as const)("a past of %i days is booked in silence when the %s comes first", async ([days, first]) => {
  const { shop, fake, settle, importOrders, sweepAll } = await shopWithPast(days * DAY);
  fake.webhooks.drop();

  for (const step of first === "import" ? [importOrders, sweepAll] : [sweepAll, importOrders]) {
    await step();
    await settle(HOUR);
  }

  const orders = await shop.list<{ id: string; status: string }>("/v1/orders");
  expect(Object.fromEntries(orders.map(({ id, status }) => [id, status]))).toEqual({
    paid: "paid",
    refunded: "refunded",
    "partly refunded": "partially_refunded",
    "refund failed": "paid",
    "dispute lost": "disputed",
    "dispute open": "disputed",
    overpaid: "paid",
    underpaid: "underpaid",
    "other currency": "unpaid",
    "paid in cash": "unpaid",
  });
  // Staff messages and points are effects of notices.
  expect(await shop.notices()).toEqual([]);
  expect(await shop.list("/v1/cases")).toEqual([]);
  expect(await shop.points("c-17")).toBe(0);
  expect((await shop.api("GET", "/v1/audit")).body.findings).toEqual([]);
});

test("a refund today makes no case of how an imported order was paid long ago", async () => {
  const { shop, fake, deliver, importOrders, sweepAll } = await shopWithPast(60 * DAY);
  fake.webhooks.drop();
  await importOrders();
  await sweepAll();

  for (const id of ["overpaid", "underpaid", "other currency"]) {
    fake.refunds.create((await shop.order(id)).payments[0]?.id ?? "", { amount: 100 });
  }
  await deliver();

  expect(await shop.noticeTypes()).toEqual(Array(3).fill("refund.succeeded"));
});

test("an old case closes when its order is marked fulfilled", async () => {
  const { shop, fake, importOrders, sweepAll } = await shopWithPast(60 * DAY);
  fake.webhooks.drop();
  await importOrders(["other currency"], false);
  await sweepAll();
  expect(await shop.openCaseKinds()).toEqual(["currency_mismatch"]);

  await importOrders();

  expect(await shop.openCases()).toEqual([]);
});

test.for(["import", "sweep"])(
  "after a week beside the shop's own handler, with the %s first, only what is unshipped ships",
  async (first) => {
    const { shop, fake, pay, deliver, settle, importOrders, sweepAll } = await shopWithPast(60 * DAY);
    fake.webhooks.drop();
    await shop.advance(HOUR);
    pay("monday");
    pay("with a gift card", { amount: 3000 });
    fake.refunds.create(pay("returned"));
    pay("charged twice");
    pay("charged twice");
    pay("unshipped");
    await deliver();
    await settle(HOUR);
    await shop.advance(7 * DAY);
    await settle();
    expect(await shop.openCaseKinds()).toEqual(Array(4).fill("unmatched_payment"));
    const earlier = (await shop.notices()).length;

    const importAll = async () => {
      await importOrders();
      await importOrders(["monday", "with a gift card", "returned", "charged twice"]);
      await importOrders(["unshipped"], false);
    };
    for (const step of first === "import" ? [importAll, sweepAll] : [sweepAll, importAll]) {
      await step();
      await settle(HOUR);
    }

    // What has happened since installation is news: a customer who was charged twice this week is owed money.
    expect((await shop.notices()).slice(earlier).map(({ type, orderId }) => `${type} ${orderId}`)).toEqual([
      "order.refunded returned",
      "case.opened charged twice",
      "order.paid unshipped",
    ]);
    expect(await shop.openCaseKinds()).toEqual(["overpaid"]);
    expect(await shop.points("c-17")).toBe(ORDER.amount / 100);
    expect((await shop.api("GET", "/v1/audit")).body.findings).toEqual([]);
  },
);
