import { expect, test } from "vitest";
import type { NewOrder } from "../../../src/index.js";
import { BACKUP_MARKER } from "../../../src/store/mark-as-backup.js";
import type { FakeAccount } from "../../../src/testing/conformance/provider-under-test.js";
import { paypalSubject, stripeSubject, yookassaSubject } from "../../../src/testing/index.js";
import { enrol } from "../../api/members.js";
import { expectCleanAudit } from "../../support/audit.js";
import { CUSTOMER, erase, placesWithPersonalData } from "../../support/personal-data.js";
import { openProviderShop } from "../../support/provider-shop.js";
import { item } from "../../support/receipts.js";
import { copyBooks } from "../../support/restore.js";
import { stripeMarkers } from "../../support/stripe-shop.js";
import { DAY, HOUR, MINUTE } from "../../support/time.js";

const WRITES = { method: "POST" };

async function openHold(fields: Partial<NewOrder> = {}, amount = 4900) {
  const fixture = await openProviderShop(stripeSubject);
  const { account } = fixture;
  /** Each order has one hold. Answers with its id. */
  const hold = async (order: Partial<NewOrder>, held = 4900): Promise<string> => {
    const { id: orderId } = await fixture.createOrder(order);
    const id = account.hold?.(fixture.purchase({ orderId, amount: held })) ?? "";
    await fixture.deliver();
    return id;
  };
  return Object.assign(fixture, {
    hold,
    id: await hold(fields, amount),
    sent: () => account.calls.filter((call) => account.isHoldCall?.(call)),
    operation: async (orderId?: string) => (await fixture.order(orderId)).payments[0]?.hold?.operation,
  });
}

test("of a capture, its repeat, another key and a release that race, one is sent, and its webhook may come first", async () => {
  const { shop, account, id, capture, release, deliver, order, sent, noticeTypes } = await openHold();
  const gate = account.faults.hold({ ...WRITES, when: "after" });
  const first = capture(id, { amount: 3000 }, "ship");
  await gate.reached;
  const repeat = capture(id, { amount: 3000 }, "ship");
  for (const rival of [await capture(id), await release(id)])
    expect(rival).toMatchObject({ status: 409, body: { code: "payment_conflict" } });
  expect((await order()).payments[0]?.hold).toMatchObject({ amount: 4900, operation: { status: "unknown" } });

  await account.webhooks.deliver();
  expect(await order()).toMatchObject({ status: "paid", amount: 3000 });
  gate.open();
  for (const answer of [await first, await repeat])
    expect(answer).toMatchObject({ status: 200, body: { amount: 3000 } });
  await deliver();
  expect(sent()).toHaveLength(1);
  expect(await noticeTypes()).toEqual(["payment.authorized", "order.paid"]);
  expect((await shop.notices()).at(-1)?.data.amount).toBe(3000);
  await expectCleanAudit(shop);
});

test("the amount falls only for an order that was covered and takes no parts, and never below what was taken", async () => {
  const { id, hold, capture, openCaseKinds } = await openHold({ partPayments: true });
  const after = async (held: string, amount: number) => (await capture(held, { amount })).body;
  expect(await after(id, 3000)).toMatchObject({ status: "underpaid", amount: 4900 });
  expect(await after(await hold({ id: "short" }, 4000), 3000)).toMatchObject({ status: "underpaid", amount: 4900 });
  expect(await after(await hold({ id: "ample" }, 6000), 4900)).toMatchObject({ status: "paid", amount: 4900 });
  expect(await after(await hold({ id: "less" }, 6000), 4000)).toMatchObject({ status: "paid", amount: 4000 });
  expect(await openCaseKinds()).toEqual(["underpaid"]);
});

test("bad input, a wrong role, a review and a cancelled order are refused before any call", async () => {
  const { shop, account, id, capture, release, deliver, sent } = await openHold();
  const path = `/v1/payments/stripe/${id}`;
  const codeOf = async (reply: Promise<{ body: object }>) => ((await reply).body as { code?: string }).code;
  for (const body of [{ amount: 0 }, { amount: 1.5 }, { amout: 5 }, { receipt: { items: [] } }])
    expect(await codeOf(capture(id, body)), JSON.stringify(body)).toBe("invalid_request");
  expect(await codeOf(shop.api("POST", `${path}/capture`, {}))).toBe("invalid_request");
  expect(await codeOf(shop.api("POST", `${path}/release`, { amount: 100 }))).toBe("invalid_request");
  expect(await codeOf(capture("pi_unknown"))).toBe("not_found");
  expect(await codeOf((await enrol(shop, "keys", "support")).api("POST", `${path}/release`))).toBe("forbidden");

  // Nothing has announced the review: the read before the call finds it.
  account.openReview?.(id);
  expect(await codeOf(capture(id))).toBe("payment_conflict");
  account.closeReview?.(id, "approved");
  await deliver();
  await shop.cancelOrder();
  expect(await codeOf(capture(id))).toBe("order_conflict");
  expect(sent()).toEqual([]);
  expect(await release(id)).toMatchObject({ status: 200, body: { status: "canceled", totals: { authorized: 0 } } });
});

test("a refusal is the key's answer for good, and its case closes with a new capture", async () => {
  const { account, id, capture, sent, expectOpenCases, expectPaidOnce } = await openHold();
  account.faults.fail({ ...WRITES, status: 402, body: { error: { type: "card_error", code: "card_declined" } } });
  const refused = {
    status: 422,
    body: { code: "provider_declined", detail: expect.stringContaining("card_declined") },
  };
  for (const _try of [1, 2]) expect(await capture(id, {}, "first")).toMatchObject(refused);
  await expectOpenCases(["capture_failed"]);
  expect((await capture(id, {}, "second")).status).toBe(200);
  expect(await capture(id, {}, "first")).toMatchObject(refused);
  expect(sent()).toHaveLength(2);
  await expectPaidOnce();
});

test("a capture that waits is dropped for another sum in the dashboard, a cancellation, a move or a revoked key", async () => {
  const { shop, account, id, hold, capture, createOrder, settle, operation, order } = await openHold();
  const [canceled, moved, revoked] = [
    await hold({ id: "canceled" }),
    await hold({ id: "moved" }),
    await hold({ id: "revoked" }),
  ];
  const key = await enrol(shop, "keys", "shop");
  const waits = { status: 200, body: { payments: [{ hold: { operation: { status: "queued" } } }] } };
  const failRead = () => account.faults.fail({ method: "GET" });
  failRead();
  expect(await capture(id, { amount: 3000 })).toMatchObject(waits);
  account.captureHold?.(id, 2000);
  failRead();
  expect(await capture(canceled)).toMatchObject(waits);
  await shop.cancelOrder("canceled");
  await createOrder({ id: "other" });
  failRead();
  expect(await capture(moved)).toMatchObject(waits);
  await shop.api("POST", `/v1/payments/stripe/${moved}/move`, { orderId: "other", note: "Mistyped" });
  failRead();
  expect(await key.api("POST", `/v1/payments/stripe/${revoked}/capture`, {}, { "idempotency-key": "k" })).toMatchObject(
    waits,
  );
  await shop.api("DELETE", `/v1/keys/${key.id}`);

  await settle(MINUTE);
  const failures = await Promise.all([undefined, "canceled", "other", "revoked"].map(operation));
  expect(failures.map((one) => one?.failure)).toEqual([
    "captured_elsewhere",
    "order_canceled",
    "payment_moved",
    "authority_revoked",
  ]);
  expect(account.payments().map(({ captured }) => captured)).toEqual([2000, 0, 0, 0]);
  expect(await order()).toMatchObject({ status: "underpaid", amount: 4900 });
  await expectCleanAudit(shop);
});

test("a capture that is never answered keeps its key, tells a person, and is given up while the hold lasts", async () => {
  const { shop, account, id, capture, settle, skip, sent, operation, expectOpenCases } = await openHold();
  account.faults.fail({ ...WRITES, times: Infinity });
  expect((await capture(id)).status).toBe(200);
  await settle(5 * MINUTE);
  expect(await operation()).toMatchObject({ status: "unknown" });
  await expectOpenCases(["event_failed"]);
  await skip(HOUR);
  expect(await operation()).toMatchObject({ status: "failed", failure: "no_answer" });
  expect(new Set(sent().map(({ headers }) => headers["idempotency-key"])).size).toBe(1);
  await expectOpenCases(["capture_failed"]);

  await shop.sql("update tillbook_payments set hold = replace(hold, '\"failed\"', '\"unknown\"')");
  expect(JSON.stringify((await shop.api("GET", "/v1/audit")).body)).toContain("is unknown, and has no job");
});

test("restored books book a capture that was made since, send none that was not, and take new ones while paused", async () => {
  const { shop, account, id, hold, capture, settle, operation, order, sent, openCaseKinds } = await openHold();
  const unsent = await hold({ id: "unsent" });
  account.faults.fail({ method: "GET", times: Infinity });
  for (const held of [id, unsent]) await capture(held, { amount: 3000 });
  const [at, copy] = [shop.now(), await copyBooks(shop)];
  await shop.cancelOrder("unsent");
  account.faults.clear();
  await settle(MINUTE);
  const calls = sent().length;

  await copy.restore(() => shop.sql("insert into tillbook_meta values (?, ?)", [BACKUP_MARKER, String(at)]));
  await settle(MINUTE);
  expect(await order()).toMatchObject({ status: "paid", amount: 3000 });
  expect(await operation("unsent")).toMatchObject({ failure: "restored" });
  expect(await openCaseKinds("unsent")).toEqual(["capture_failed"]);
  expect(sent()).toHaveLength(calls);
  expect((await capture(unsent)).body.status).toBe("paid");
});

test("a hold that is first seen late is warned of at once, and one that has been captured never", async () => {
  const { shop, account, id, capture, createOrder, purchase, skip, sync, expectNoticed } = await openHold();
  await capture(id);
  await createOrder({ id: "late" });
  const late = account.hold?.(purchase({ orderId: "late" })) ?? "";
  account.webhooks.drop();
  await shop.advance(6.5 * DAY);
  const { body } = await sync(late, "late");
  const data = { amount: 4900, paymentId: late, heldUntil: body.payments[0]?.hold?.until };
  await skip(HOUR);
  expect(await shop.notices("late")).toMatchObject([
    { type: "payment.authorized" },
    { type: "payment.expiring", data },
  ]);
  await expectNoticed("payment.expiring", 0);
});

test("erasure waits for a capture, and then leaves nothing of its receipt", async () => {
  const { shop, account, createOrder, openPage, payAt, order, capture, settle } =
    await openProviderShop(yookassaSubject);
  await createOrder({ customer: CUSTOMER });
  await payAt(await openPage({ capture: "manual" }));
  const id = (await order()).payments[0]?.id ?? "";
  const request = { amount: 3000, receipt: { customer: { email: CUSTOMER }, items: [item("Tea", 3, "10.00")] } };
  account.faults.fail({ method: "GET", times: Infinity });
  await capture(id, request, "ship");
  expect((await erase(shop)).body).toMatchObject({
    code: "erasure_conflict",
    detail: expect.stringContaining("capture"),
  });
  account.faults.clear();
  await settle(MINUTE);
  account.finishReceipt?.(id, "succeeded");
  await shop.api("POST", "/v1/orders/A-1001/sync", {});

  expect((await erase(shop)).status).toBe(200);
  expect(await placesWithPersonalData(shop)).toEqual([]);
  expect(await shop.sql("select receipt_digest from tillbook_hold_requests")).toEqual([{ receipt_digest: "erased" }]);
  expect(await capture(id, request, "ship")).toMatchObject({ status: 200, body: { status: "paid" } });
});

test("an order that two holds cover opens no case between their captures, but does once the second is let go", async () => {
  const { account, id, purchase, deliver, capture, release, openCaseKinds, noticeTypes } = await openHold({}, 3000);
  const second = account.hold?.(purchase({ amount: 1900 })) ?? "";
  await deliver();
  expect((await capture(id, { amount: 2500 })).body).toMatchObject({ amount: 4400 });
  expect(await noticeTypes()).not.toContain("case.opened");
  await release(second);
  expect(await openCaseKinds()).toEqual(["underpaid"]);
});

test("the amount falls from a checkout's own total, after an earlier part, and after a new price", async () => {
  const { shop, account, id, hold, purchase, createOrder, deliver, capture, expectOpenCases } = await openHold();
  const after = async (held: string, amount: number) => (await capture(held, { amount })).body;
  await shop.api("PATCH", "/v1/orders/A-1001", { amount: 4000 });
  expect(await after(id, 3000)).toMatchObject({ status: "paid", amount: 3000 });

  const rest = await hold({ id: "parts" }, 3000);
  account.pay(purchase({ orderId: "parts", amount: 1900 }));
  await deliver();
  expect(await after(rest, 2000)).toMatchObject({ status: "paid", amount: 3900 });

  await createOrder({ id: "taxed", amountFrom: "checkout" });
  const session = account.fake.checkout.pay({
    amount: 4900,
    tax: 500,
    metadata: stripeMarkers("taxed"),
    intent: { hold: true },
  });
  await deliver();
  expect(await after(session.payment_intent ?? "", 5000)).toMatchObject({ status: "paid", amount: 5000 });
  await expectOpenCases([]);
});

test.each([stripeSubject, paypalSubject])(
  "$name: a repeat lowers the order in books that were restored from before a smaller capture",
  async (subject) => {
    const fixture = await openProviderShop<FakeAccount>(subject);
    const { shop, account, capture, order } = fixture;
    await fixture.createOrder();
    const id = account.hold?.(fixture.purchase()) ?? "";
    await fixture.deliver();
    const copy = await copyBooks(shop);
    await capture(id, { amount: 3000 }, "ship");
    await copy.restore();
    await fixture.sync(id);
    expect(await order()).toMatchObject({ status: "underpaid", amount: 4900 });

    expect((await capture(id, { amount: 2000 })).status).toBe(409);
    for (const _try of [1, 2])
      expect((await capture(id, { amount: 3000 }, "ship")).body).toMatchObject({ status: "paid", amount: 3000 });
    expect((await capture(id, { amount: 3000 })).status).toBe(409);
    await fixture.settle();
    expect(account.calls.filter((call) => account.isHoldCall?.(call))).toHaveLength(1);
    await fixture.expectOpenCases([]);
    await expectCleanAudit(shop);
  },
);

test("a capture that was given up and then shows lowers the order, though a second key was refused meanwhile", async () => {
  const { account, id, capture, settle, deliver, order, expectOpenCases } = await openHold();
  account.faults.fail({ ...WRITES, status: 200, body: { id } });
  await capture(id, { amount: 3000 }, "first");
  await settle(20 * MINUTE);
  account.faults.fail({ ...WRITES, status: 400, body: { error: { type: "invalid_request_error" } } });
  expect((await capture(id, { amount: 3000 }, "second")).status).toBe(422);

  account.captureHold?.(id, 3000);
  await deliver();
  expect(await order()).toMatchObject({ status: "paid", amount: 3000 });
  expect((await capture(id, { amount: 3000 }, "first")).status).toBe(200);
  await expectOpenCases([]);
});

test("PayPal is not asked for a part that staff have just captured while leaving the rest held", async () => {
  const { shop, account, createOrder, purchase, deliver, capture, sync, order } = await openProviderShop(paypalSubject);
  await createOrder();
  const id = account.hold(purchase());
  await deliver();
  const first = account.captureHold(id, 2000, false);
  expect(await capture(id, { amount: 2000 })).toMatchObject({ status: 409, body: { code: "payment_conflict" } });
  await deliver();
  expect((await order()).totals).toMatchObject({ paid: 2000, authorized: 2900 });

  // The earlier capture is read again before the one that ends the hold.
  const gate = account.faults.hold({ ...WRITES, path: /\/capture$/, when: "after" });
  const rest = capture(id, { amount: 900 }, "rest");
  await gate.reached;
  await sync(first);
  gate.open();
  await rest;
  expect((await capture(id, { amount: 900 }, "rest")).body).toMatchObject({ status: "paid", amount: 2900 });
  await expectCleanAudit(shop);
});

test("a hold of another method than a card is warned of before that method's usual time", async () => {
  const { shop, account, createOrder, deliver, skip, order } = await openHold();
  await createOrder({ id: "wallet" });
  account.fake.payments.pay({ amount: 4900, metadata: stripeMarkers("wallet"), hold: true, method: "wallet" });
  await deliver();
  const until = (await order("wallet")).payments[0]?.hold?.until;
  expect(Date.parse(until ?? "") - shop.now()).toBeCloseTo(10 * DAY, -5);
  await skip(9 * DAY + HOUR);
  expect((await shop.notices("wallet")).at(-1)).toMatchObject({ type: "payment.expiring", data: { heldUntil: until } });
});

test("a hold of the older Charges API is captured as a Charge, and released by a refund that books nothing", async () => {
  const { shop, account, createOrder, sync, capture, release, order, noticeTypes } = await openHold();
  /** The fake makes no Charge without a PaymentIntent, so its answers are written out. */
  async function holdCharge(orderId: string, path: string, ended: object): Promise<string> {
    await createOrder({ id: orderId });
    const [id, created] = [`ch_${orderId}`, Math.floor(shop.now() / 1000)];
    const charge = { id, created, amount: 4900, currency: "usd", status: "succeeded", disputed: false };
    const held = { ...charge, captured: false, metadata: stripeMarkers(orderId) };
    const isEnded = () => account.calls.some((call) => call.method === "POST" && call.path === path);
    const reads = { method: "GET", path: `/v1/charges/${id}`, times: Infinity };
    account.faults.nonsense({ ...reads, where: isEnded, body: { ...held, ...ended } });
    account.faults.nonsense({ ...reads, body: held });
    account.faults.nonsense({ ...WRITES, path, body: { id } });
    expect((await sync(id, orderId)).body.status).toBe("authorized");
    return id;
  }
  account.faults.nonsense({ method: "GET", path: "/v1/refunds", times: Infinity, body: { data: [], has_more: false } });
  await capture(await holdCharge("T", "/v1/charges/ch_T/capture", { captured: true, amount_captured: 3000 }), {
    amount: 3000,
  });
  await release(await holdCharge("R", "/v1/refunds", { refunded: true }));
  expect(await order("T")).toMatchObject({ status: "paid", amount: 3000 });
  expect(await order("R")).toMatchObject({ status: "unpaid", refunds: [] });
  expect(await noticeTypes("R")).toEqual(["payment.authorized", "payment.canceled"]);
  const writes = account.calls.filter(({ method }) => method === "POST");
  expect(writes.map(({ body }) => body)).toEqual(["amount=3000", "charge=ch_R"]);
});

test("a capture whose source has left the settings opens a case", async () => {
  const { shop, account, id, capture } = await openHold();
  account.faults.rateLimit({ ...WRITES, times: Infinity });
  await capture(id);
  await shop.restart({ sources: { stripe: null }, accounts: {} });
  for (const _check of [1, 2]) {
    await shop.advance(2 * HOUR);
    await shop.runJobs();
  }
  expect(JSON.stringify(await shop.openCases())).toContain("its captures and releases have waited");
});
