import { describe, expect, test } from "vitest";
import type { ClosingReceipt, Report, TimelineEntry } from "../../src/index.js";
import { BACKUP_MARKER } from "../../src/store/mark-as-backup.js";
import type { Subject } from "../../src/testing/conformance/provider-under-test.js";
import { cloudpaymentsSubject, stripeSubject, yookassaSubject } from "../../src/testing/index.js";
import { expectCleanAudit } from "../support/audit.js";
import { CUSTOMER, erase, placesWithPersonalData } from "../support/personal-data.js";
import { openProviderShop, type ProviderShopOptions } from "../support/provider-shop.js";
import { item, receiptOf } from "../support/receipts.js";
import { copyBooks } from "../support/restore.js";
import { DAY, HOUR, MINUTE } from "../support/time.js";

/** A paid order of 49.00. */
async function openPrepaid(subject: Subject = yookassaSubject, options?: ProviderShopOptions) {
  const fixture = await openProviderShop(subject, options);
  const { shop, account, currency } = fixture;
  const paymentId = await fixture.paidOrder({ customer: CUSTOMER });
  const receiptFor = (amount: number) => account.closing?.receiptFor({ amount, currency }) ?? {};
  const post = (body: object, key: string, orderId = "A-1001", headers = {}) =>
    shop.api<ClosingReceipt>("POST", `/v1/orders/${orderId}/receipts`, body, { "idempotency-key": key, ...headers });
  return Object.assign(fixture, {
    paymentId,
    receiptFor,
    askFor: post,
    close: (amount: number, key = "shipment", orderId?: string) => post({ receipt: receiptFor(amount) }, key, orderId),
    retry: (id: string) => shop.api<ClosingReceipt>("POST", `/v1/orders/A-1001/receipts/${id}/retry`),
    receipts: async () => (await fixture.order()).closingReceipts,
    made: () => account.closing?.made() ?? [],
    sends: { where: account.closing?.isCall },
    register(status: "succeeded" | "failed") {
      for (const one of account.closing?.made() ?? [])
        if (one.status === "pending") account.closing?.finish(one.id, status);
    },
  });
}

test("a source without closing receipts, an unknown order and a missing key are refused", async () => {
  const { shop, close, askFor } = await openPrepaid(stripeSubject);
  expect(await close(4900)).toMatchObject({ status: 422, body: { code: "unsupported" } });
  expect(await close(4900, "key", "B-2")).toMatchObject({ status: 404 });
  expect((await askFor({ receipt: {}, source: "yookassa" }, "key")).body.code).toBe("order_conflict");
  expect((await askFor({ receipt: {}, idempotencyKey: "other" }, "key")).status).toBe(400);
  expect((await shop.api("POST", "/v1/orders/A-1001/receipts", { receipt: {} })).body.detail).toMatch(
    /Idempotency-Key/,
  );
});

test("of requests at one moment, only those that fit are stored, and each under its sender's name", async () => {
  const { shop, askFor, receiptFor, made, settle } = await openPrepaid();
  const as = async (name: string, role: string) => {
    const { key } = (await shop.api<{ key: string }>("POST", "/v1/keys", { name, role })).body;
    return { authorization: `Bearer ${key}` };
  };
  const [site, support] = [await as("Site", "shop"), await as("Sam", "support")];
  const body = { receipt: receiptFor(2000) };
  expect((await askFor(body, "a", "A-1001", support)).status).toBe(403);
  const replies = await Promise.all(["a", "a", "b", "c"].map((key) => askFor(body, key, "A-1001", site)));
  await settle();
  expect(replies.filter(({ status }) => status === 201)).toHaveLength(2);
  expect(made()).toMatchObject([{ amount: 2000 }, { amount: 2000 }]);
  const actions = (await shop.list<TimelineEntry>("/v1/orders/A-1001/timeline")).filter(
    ({ kind }) => kind === "action",
  );
  const asked = { action: "orders.closeReceipt", actorName: "Site", after: { money: { amount: 2000 } } };
  expect(actions).toMatchObject([asked, asked]);
});

test("a refund that no webhook told of stops the receipt, and one after it is not held up", async () => {
  const { account, paymentId, close, made, requestRefund, receipts, expectOpenCases, shop } = await openPrepaid();
  account.refund(paymentId, 900);
  account.webhooks.drop();
  const stopped = (await close(4900)).body;
  expect([stopped.status, stopped.code, made()]).toEqual(["failed", "exceeds_prepaid", []]);
  expect(await shop.openCases()).toMatchObject([{ kind: "receipt_failed", receiptId: stopped.id }]);

  const corrected = (await close(4000, "corrected")).body;
  expect((await requestRefund(4000)).body.status).toBe("succeeded");
  expect(await receipts()).toMatchObject([{ replacedBy: corrected.id }, { status: "pending" }]);
  await expectOpenCases([]);
  await expectCleanAudit(shop);
});

test("a refused receipt keeps its case while another shipment is closed, until one replaces it", async () => {
  const { account, askFor, close, receiptFor, sends, expectOpenCases, made } = await openPrepaid();
  const refusal = { type: "error", code: "invalid_request", description: "No tax system" };
  account.faults.fail({ ...sends, status: 400, body: refusal });
  const refused = (await close(2000)).body;
  expect(refused).toMatchObject({ status: "failed", error: expect.stringContaining("No tax system") });
  await close(2000, "second");
  await expectOpenCases(["receipt_failed"]);
  const correction = { receipt: receiptFor(1999), replaces: refused.id };
  expect((await askFor(correction, "corrected")).status).toBe(201);
  expect((await askFor({ ...correction, receipt: receiptFor(300) }, "again")).body.code).toBe("order_conflict");
  await expectOpenCases([]);
  expect(made()).toMatchObject([{ amount: 2000 }, { amount: 1999 }]);
});

test("one that is turned away is sent later, and one that stays pending has a case until it is registered", async () => {
  const { account, close, retry, sends, settle, skip, register, receipts, expectOpenCases } = await openPrepaid();
  account.faults.rateLimit(sends);
  const { id, status } = (await close(4900)).body;
  expect(status).toBe("queued");
  await settle(MINUTE);
  await skip(3 * DAY);
  await expectOpenCases(["receipt_failed"]);
  expect((await retry(id)).body.code).toBe("order_conflict");
  register("succeeded");
  await skip(DAY);
  expect(await receipts()).toMatchObject([{ status: "succeeded" }]);
  await expectOpenCases([]);
});

test("money that is set off cannot be set off again in the order that it moves to", async () => {
  const { shop, close, createOrder, paymentId, pay, deliver, made, receipts } = await openPrepaid();
  await close(4900);
  await createOrder({ id: "B-2" });
  await shop.api("POST", `/v1/payments/yookassa/${paymentId}/move`, { orderId: "B-2", note: "Meant for B-2" });
  expect((await close(4900, "b", "B-2")).body.code).toBe("exceeds_prepaid");

  // Once the first order has its own payment, its receipt stands for that one.
  pay();
  await deliver();
  expect((await close(4900, "b", "B-2")).body).toMatchObject({ status: "pending", adopted: false });
  expect([made().length, (await receipts()).length]).toEqual([2, 1]);
  await expectCleanAudit(shop);
});

test("money that is set off on a payment's way through a second order stays set off", async () => {
  const { shop, close, createOrder, paymentId } = await openPrepaid(cloudpaymentsSubject);
  const moveTo = (orderId: string) =>
    shop.api("POST", `/v1/payments/cloudpayments/${paymentId}/move`, { orderId, note: "Meant for it" });
  for (const id of ["B-2", "C-3"]) await createOrder({ id });
  await moveTo("B-2");
  expect((await close(4900, "b", "B-2")).status).toBe(201);
  for (const id of ["C-3", "A-1001"]) {
    await moveTo(id);
    expect((await close(4900, id, id)).body.code).toBe("exceeds_prepaid");
  }
});

test("CloudPayments without an INN says what it needs, and takes one from the receipt", async () => {
  const provider = { inn: undefined };
  const { account, close, askFor, receiptFor } = await openPrepaid(cloudpaymentsSubject, { provider });
  expect((await close(4900)).body).toMatchObject({
    code: "unsupported",
    detail: expect.stringMatching(/CLOUDPAYMENTS_INN/),
  });
  const { inn: Inn } = account.options("") as { inn?: string };
  expect((await askFor({ receipt: { ...receiptFor(4900), Inn } }, "shipment")).body.status).toBe("pending");
});

describe("after a restore", () => {
  test("a request that the lost books may have sent is left to a person where the provider cannot be searched", async () => {
    const { shop, close, retry, made, createOrder, pay, deliver, expectOpenCases } =
      await openPrepaid(cloudpaymentsSubject);
    const [at, copy] = [shop.now(), await copyBooks(shop)];
    await close(2000);
    await shop.advance(2 * HOUR);
    await copy.restore(() => shop.sql("insert into tillbook_meta values (?, ?)", [BACKUP_MARKER, String(at)]));
    expect([(await close(2000)).body.status, made().length]).toEqual(["unknown", 1]);
    await expectOpenCases(["receipt_failed"]);
    expect((await retry((await close(1000, "new")).body.id)).body.status).toBe("pending");

    await shop.advance(MINUTE);
    await createOrder({ id: "B-2" });
    pay({ orderId: "B-2" });
    await deliver();
    expect((await close(4900, "paid since", "B-2")).body.status).toBe("pending");
    await expectCleanAudit(shop);
  });

  test("a repeat finds its receipt at YooKassa, and other goods cannot take the same money", async () => {
    const { shop, close, made, skip } = await openPrepaid();
    const copy = await copyBooks(shop);
    const first = (await close(3000)).body;
    await skip(2 * DAY);
    await copy.restore();
    expect((await close(2500, "other goods")).body).toMatchObject({ status: "failed", code: "already_closed" });
    const found = { id: first.id, providerId: first.providerId, adopted: true };
    expect(await close(3000)).toMatchObject({ status: 200, body: found });
    expect(made()).toHaveLength(1);
  });

  test("two equal shipments that have one receipt between them open a case", async () => {
    const { shop, close, retry, made } = await openPrepaid();
    const copy = await copyBooks(shop);
    await close(2000, "first");
    await copy.restore();
    expect((await close(2000, "second")).body.adopted).toBe(true);
    const { id, code } = (await close(2000, "first")).body;
    expect(code).toBe("not_made");
    await retry(id);
    expect(made()).toHaveLength(2);
    await expectCleanAudit(shop);
  });

  test("one that was unsent in the backup is left to a person where the provider cannot be searched", async () => {
    const { shop, account, close, retry, made, settle, skip, receipts } = await openPrepaid(cloudpaymentsSubject);
    account.faults.fail({ path: "/payments/get" });
    const { id, status } = (await close(4900)).body;
    expect(status).toBe("queued");
    const copy = await copyBooks(shop);
    await settle(MINUTE);
    await shop.advance(2 * HOUR);
    await copy.restore();
    await skip(MINUTE);
    expect([(await receipts())[0]?.status, made().length]).toEqual(["unknown", 1]);
    expect((await shop.openCases())[0]?.summary).toMatch(/^It is not known whether/);
    await retry(id);
    expect(await receipts()).toMatchObject([{ status: "failed", code: "abandoned" }, { status: "pending" }]);
  });
});

test("erasure waits for an unfinished receipt, and then leaves nothing of the buyer", async () => {
  const { shop, account, askFor, retry, sends, register, skip } = await openPrepaid();
  const body = { receipt: { ...receiptOf(item("Tea", 1, "49.00")), customer: { email: CUSTOMER } } };
  const refusal = { type: "error", code: "invalid_request", description: `Bad email ${CUSTOMER}` };
  account.faults.fail({ ...sends, status: 400, body: refusal });
  const key = `shipment-${CUSTOMER}`;
  const { id } = (await askFor(body, key)).body;
  expect((await erase(shop)).body.detail).toMatch(/is failed, and its case is open/);
  await retry(id);
  expect((await erase(shop)).body.detail).toMatch(/Closing receipt .* is pending/);
  register("succeeded");
  await skip(2 * MINUTE);
  expect(await placesWithPersonalData(shop)).toContain("closing_requests.receipt");

  expect((await erase(shop)).status).toBe(200);
  expect(await placesWithPersonalData(shop)).toEqual([]);
  expect(await askFor(body, key)).toMatchObject({ status: 200, body: { id } });
  await expectCleanAudit(shop);
});

test("a failed receipt's contents are kept only as long as other receipts", async () => {
  const { account, close, retry, sends, skip } = await openPrepaid(yookassaSubject, { receiptRetention: "1d" });
  account.faults.fail({ ...sends, status: 400 });
  const { id } = (await close(4900)).body;
  await skip(2 * DAY);
  expect((await retry(id)).body.code).toBe("body_dropped");
});

test("the audit finds a receipt without its job, its request or its order", async () => {
  const { shop, close } = await openPrepaid();
  await close(4900);
  const audit = async () => (await shop.api<Report>("GET", "/v1/audit")).body.findings.map(({ summary }) => summary);
  await shop.sql("delete from tillbook_jobs where queue = 'close.yookassa'");
  await shop.sql("update tillbook_closing_requests set order_id = 'B-2'");
  const endings = [/has no request/, /has no job/, /has no closing receipt/];
  expect(await audit()).toEqual(endings.map((ending) => expect.stringMatching(ending)));
});

test("a pending receipt is asked about again soon, though the clock was slow when it was sent", async () => {
  const { shop, close, register, receipts, settle } = await openPrepaid();
  await shop.stepClock(-2 * HOUR);
  await close(4900);
  await shop.stepClock(2 * HOUR);
  await settle(2 * MINUTE);
  register("succeeded");
  await settle(10 * MINUTE);
  expect(await receipts()).toMatchObject([{ status: "succeeded" }]);
});
