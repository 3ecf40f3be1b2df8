import { expect, test } from "vitest";
import { openStripeShop } from "../../support/stripe-shop.js";
import { DAY, HOUR } from "../../support/time.js";

/** An account with a past, older than the 30 days for which Stripe keeps events. */
async function newlyInstalled() {
  let age = 60 * DAY;
  let now = Date.now;
  const rig = await openStripeShop({ fake: { now: () => now() - age } });
  const { shop, fake, pay } = rig;
  now = () => shop.now();
  const payment = pay();
  fake.refunds.create(payment, { amount: 1000 });
  fake.refunds.setStatus(fake.refunds.create(payment, { amount: 500 }), "failed");
  fake.disputes.win(fake.disputes.chargeback(payment));
  fake.webhooks.drop();
  age = 0;
  const daysAgo = (days: number) => ({ since: new Date(shop.now() - days * DAY).toISOString() });
  return { ...rig, payment, daysAgo };
}

test("a sweep goes back before installation only as far as `since` says", async () => {
  const { shop, sweep, daysAgo, payment, expectInStep } = await newlyInstalled();
  await shop.createOrder({ fulfilled: true });

  await sweep();
  await sweep(daysAgo(59));
  expect(await shop.ledger()).toEqual([]);

  await sweep(daysAgo(61));
  await expectInStep(payment);
});

test.for(["before", "after"])(
  "history raises no notice and no case when orders are imported %s the sweep",
  async (when) => {
    const { shop, sweep, settle, daysAgo, payment, expectInStep } = await newlyInstalled();

    if (when === "before") await shop.createOrder({ fulfilled: true });
    await sweep(daysAgo(90));
    await settle(HOUR);
    if (when === "after") await shop.createOrder({ fulfilled: true });
    await settle(HOUR);

    await expectInStep(payment);
    expect(await shop.notices()).toEqual([]);
    expect(await shop.list("/v1/cases")).toEqual([]);
  },
);

test("an old payment for an order that is still to be fulfilled is noticed", async () => {
  const { shop, sweep, daysAgo } = await newlyInstalled();
  await shop.createOrder();

  await sweep(daysAgo(90));

  expect(await shop.noticeTypes()).toContain("order.paid");
});

test("a new refund of an imported order is noticed, and its old ones are not", async () => {
  const { shop, fake, deliver, payment, expectInStep } = await newlyInstalled();
  await shop.createOrder({ fulfilled: true });
  await shop.advance(HOUR);

  fake.refunds.create(payment, { amount: 200 });
  await deliver();

  await expectInStep(payment);
  expect(await shop.notices()).toMatchObject([{ type: "refund.succeeded", data: { amount: 200 } }]);
});

test.for(["yesterday", 1_700_000_000, "2027-13-01"])("a sweep since %j is refused", async (since) => {
  const { shop, fake, settle } = await openStripeShop();

  expect(await shop.api("POST", "/v1/reconcile", { since })).toMatchObject({
    status: 400,
    body: { code: "invalid_request" },
  });
  await settle();
  expect(fake.calls).toEqual([]);
});
