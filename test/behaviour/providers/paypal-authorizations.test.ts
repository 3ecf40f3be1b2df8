import { expect, test } from "vitest";
import { DAY, HOUR } from "../../../src/base/time.js";
import { paypalSubject } from "../../../src/testing/index.js";
import { expectCleanAudit } from "../../support/audit.js";
import { openProviderShop } from "../../support/provider-shop.js";
import { copyBooks } from "../../support/restore.js";
import { move } from "../corrections/support.js";

async function open() {
  const fixture = await openProviderShop(paypalSubject);
  await fixture.settle();
  await fixture.createOrder();
  const payments = async (orderId?: string) =>
    (await fixture.order(orderId)).payments.map(({ id, status }) => `${id} ${status}`);
  return Object.assign(fixture, { paypal: fixture.account.account, payments });
}

async function openHeld() {
  const fixture = await open();
  const holdId = fixture.account.hold(fixture.purchase());
  await fixture.deliver();
  return Object.assign(fixture, { holdId });
}

test("an approved page is authorized once, and its capture takes the hold's place, with fee, refund and dispute", async () => {
  const { account, shop, openPage, deliver, order, payments, noticeTypes, expectInStep } = await open();
  await account.payAt(await openPage({ capture: "manual" }));
  account.faults.loseReply({ method: "POST", path: /\/authorize$/ });
  await deliver();
  await deliver();
  const [{ id: holdId = "" } = {}, ...others] = account.payments();
  expect(others).toEqual([]);
  expect(await order()).toMatchObject({ status: "authorized", totals: { authorized: 4900, paid: 0 } });

  const id = account.captureHold(holdId, 4900);
  await deliver();
  expect((await order()).payments).toMatchObject([{ id, holdId, status: "succeeded", fee: { amount: 166 } }]);
  expect(await noticeTypes()).toEqual(["payment.authorized", "order.paid"]);
  expect((await shop.api("GET", `/v1/search?q=${holdId}`)).body).toMatchObject({ exact: ["A-1001"] });

  account.refund(id, 900);
  account.openChargeback(id);
  await deliver();
  await expectInStep();
  expect(await payments()).toEqual([`${id} succeeded`]);
  await expectCleanAudit(shop);
});

test("an outdated page is not authorized, nor an order that the shop made itself", async () => {
  const { account, paypal, shop, openPage, payAt, deliver, purchase } = await open();
  const { amount, currency } = purchase();
  paypal.approve(paypal.createOrder({ amount, currency, intent: "AUTHORIZE", customId: "tillbook:acme:A-1001" }));
  await deliver();
  const url = await openPage({ capture: "manual" });
  await shop.cancelOrder();
  await payAt(url);
  expect(account.payments()).toEqual([]);
});

test("a read of the hold that ends after its capture is booked does not bring it back", async () => {
  const { account, holdId, sync, payments, order, expectNoticed } = await openHeld();
  // The hold and its order are read before the capture, and the order's answer is late.
  const gate = account.faults.hold({ method: "GET", path: /\/checkout\/orders\//, when: "after" });
  const stale = sync(holdId);
  await gate.reached;
  const id = account.captureHold(holdId, 4900);
  await sync(id);
  gate.open();
  await stale;
  expect(await payments()).toEqual([`${id} succeeded`]);
  expect((await order()).totals.authorized).toBe(0);
  await expectNoticed("payment.authorized", 1);
});

test("captures in parts are each booked, the rest stays held, and letting it go cancels nothing", async () => {
  const { account, holdId, deliver, order, payments, expectInStep, expectNoticed, shop } = await openHeld();
  const [first, second] = [account.captureHold(holdId, 1000, false), account.captureHold(holdId, 900, false)];
  account.refund(first, 100);
  await deliver();
  expect((await order()).totals).toMatchObject({ authorized: 3000, paid: 1900, refunded: 100 });

  account.releaseHold(holdId);
  await deliver();
  expect((await payments()).sort()).toEqual([`${first} succeeded`, `${second} succeeded`].sort());
  await expectInStep();
  await expectNoticed("payment.canceled", 0);
  await expectCleanAudit(shop);
});

test("a reauthorization is the same hold, which tillbook can still capture or release", async () => {
  const { account, paypal, shop, holdId, purchase, createOrder, deliver, skip, payments, order } = await openHeld();
  await createOrder({ id: "B" });
  const other = account.hold(purchase({ orderId: "B" }));
  await skip(4 * DAY);
  for (const id of [holdId, other]) paypal.reauthorize(account.authorization(id));
  await deliver();
  expect([await payments(), await payments("B")]).toEqual([[`${holdId} authorized`], [`${other} authorized`]]);

  await shop.api("POST", `/v1/payments/paypal/${holdId}/capture`, {}, { "idempotency-key": "ship" });
  await shop.api("POST", `/v1/payments/paypal/${other}/release`, {});
  await deliver();
  expect(await order()).toMatchObject({ status: "paid", payments: [{ holdId, status: "succeeded" }] });
  expect(await payments("B")).toEqual([`${other} canceled`]);
});

test("a capture that was booked before holds were stays as it is, also after a restore from before the capture", async () => {
  const { account, shop, holdId, deliver, sweep, skip, sync, payments, expectInStep, expectNoticed } = await openHeld();
  const copy = await copyBooks(shop);
  const id = account.captureHold(holdId, 4900);
  await deliver();
  await shop.sql("update tillbook_payments set hold_id = null");
  const ledger = await shop.ledger();
  await sync(holdId);
  await skip(4 * HOUR);
  await sweep({ since: new Date(shop.now() - DAY).toISOString() });
  expect([await payments(), await shop.ledger()]).toEqual([[`${id} succeeded`], ledger]);

  await copy.restore();
  await sweep({ since: new Date(shop.now() - DAY).toISOString() });
  expect(await payments()).toEqual([`${id} succeeded`]);
  await expectInStep();
  await expectNoticed("order.paid", 1);
});

test("a capture goes to the order that a person moved its hold to", async () => {
  const { account, shop, holdId, createOrder, deliver, payments, openCaseKinds } = await openHeld();
  await createOrder({ id: "B" });
  expect((await move(shop, "paypal", holdId, "B")).status).toBe(200);
  const id = account.captureHold(holdId, 4900);
  await deliver();
  expect([await payments(), await payments("B")]).toEqual([[], [`${id} succeeded`]]);
  expect(await openCaseKinds()).toEqual([]);
});

test("every part of a moved hold goes with it, in whatever order the parts are read", async () => {
  const { account, shop, holdId, createOrder, deliver, sync, payments, order } = await openHeld();
  await createOrder({ id: "B" });
  await move(shop, "paypal", holdId, "B");
  const first = account.captureHold(holdId, 1000, false);
  await deliver();
  const [beforeLast, afterLast] = [900, 500].map((amount) => account.captureHold(holdId, amount, false));
  const last = account.captureHold(holdId, 2500);
  for (const id of [beforeLast, last, afterLast]) await sync(id ?? "");
  await deliver();
  expect(await payments()).toEqual([]);
  expect((await payments("B")).sort()).toEqual(
    [first, beforeLast, afterLast, last].map((id) => `${id} succeeded`).sort(),
  );
  expect(await order("B")).toMatchObject({ status: "paid", totals: { authorized: 0, paid: 4900 } });
  await expectCleanAudit(shop);
});

test("a captured hold whose order PayPal does not show waits for its capture, and is not cancelled", async () => {
  const { account, holdId, sync, deliver, payments, noticeTypes } = await openHeld();
  account.hideRefunds(true);
  const id = account.captureHold(holdId, 4900);
  await sync(holdId);
  expect(await payments()).toEqual([`${holdId} pending`]);
  await deliver();
  expect(await payments()).toEqual([`${id} succeeded`]);
  expect(await noticeTypes()).toEqual(["payment.authorized", "order.paid"]);
});

test("a pending capture that is declined fails the payment, and leaves no hold", async () => {
  const { account, paypal, holdId, deliver, sync, payments, noticeTypes } = await openHeld();
  const capture = paypal.captureAuthorization(account.authorization(holdId), undefined, true, "PENDING");
  await deliver();
  expect(await payments()).toEqual([`${capture.id} pending`]);
  account.finishPayment(capture.id, "declined");
  await deliver();
  await sync(holdId);
  expect(await payments()).toEqual([`${capture.id} failed`]);
  expect(await noticeTypes()).toEqual(["payment.authorized", "payment.failed"]);
});
