import { expect, test } from "vitest";
import type { Notice, Report } from "../../../src/index.js";
import { cloudpaymentsSubject, paypalSubject, stripeSubject, yookassaSubject } from "../../../src/testing/index.js";
import { signIn } from "../../api/console/support.js";
import { expectCleanAudit } from "../../support/audit.js";
import { markers, ORDER, payment, refund } from "../../support/events.js";
import { openProviderShop } from "../../support/provider-shop.js";
import { item, receiptOf } from "../../support/receipts.js";
import { copyBooks } from "../../support/restore.js";
import { openShop, type Shop } from "../../support/shop.js";
import { move, record } from "../corrections/support.js";
import { CUSTOMER, connectedShop } from "../effects/support.js";

const part = (paymentId: string, amount: number, fields = {}) => payment({ paymentId, amount, ...fields });

async function partNotices(shop: Shop, orderId: string = ORDER.id): Promise<Notice[]> {
  return (await shop.notices(orderId)).filter(({ type }) => type === "order.part_paid");
}

async function partsTold(shop: Shop, orderId?: string): Promise<unknown[]> {
  return (await partNotices(shop, orderId)).map(({ data }) => [data.amount, data.owed]);
}

test("each part is told once, a refunded one is owed again, and the points come after the last", async () => {
  const { shop } = await connectedShop();
  await shop.createOrder({ partPayments: true, customer: CUSTOMER });
  await shop.send(part("first", 2000));
  await shop.send(part("first", 2000));
  await record(shop, "cash", { amount: 1000 });
  await shop.send(refund({ paymentId: "first", amount: 500 }));
  await shop.send(part("third", 1400));
  expect(await partsTold(shop)).toEqual([
    [2000, 2900],
    [1000, 1900],
    [1400, 1000],
  ]);
  const [first] = await partNotices(shop);
  expect(first?.data).toMatchObject({ source: "signed", paymentId: "first", customer: CUSTOMER, currency: "USD" });
  expect(await shop.order()).toMatchObject({ status: "underpaid", partPayments: true, shipped: false });
  expect(await shop.points(CUSTOMER)).toBe(0);

  await shop.send(part("last", 1000));
  const types = await shop.noticeTypes();
  expect(types.filter((type) => type !== "order.part_paid")).toEqual(["refund.succeeded", "order.paid"]);
  expect(types).toHaveLength(5);
  expect(await shop.points(CUSTOMER)).toBe(49);
  await expectCleanAudit(shop);

  await shop.sql("update tillbook_payments set part_noticed = 0 where id = 'first'");
  expect((await shop.api<Report>("GET", "/v1/audit")).body.findings).toMatchObject([{ check: "order_paid" }]);
});

test("parts that came before any order are told in turn, and agreeing to parts closes its case", async () => {
  const shop = await openShop();
  await shop.send(part("first", 1000));
  await shop.send(part("second", 2000));
  await shop.send(part("euros", 100, { currency: "EUR" }));
  expect(await shop.noticeTypes()).toEqual([]);
  await shop.createOrder();
  expect(await partsTold(shop)).toEqual([
    [1000, 3900],
    [2000, 1900],
  ]);
  expect(await shop.openCaseKinds()).toEqual(["currency_mismatch", "underpaid"]);

  // As in books from before the notice existed, whose parts must not be announced late.
  await shop.sql("update tillbook_payments set part_noticed = 0");
  await shop.createOrder({ partPayments: true });
  expect(await shop.createOrder()).toMatchObject({ partPayments: true });
  expect(await shop.openCaseKinds()).toEqual(["currency_mismatch"]);
  expect(await partsTold(shop)).toHaveLength(2);
  expect(await shop.list(`/v1/orders/${ORDER.id}/timeline`)).toContainEqual(
    expect.objectContaining({ action: "orders.allowParts" }),
  );
});

test("a part that must be read again when its order is created is told after that read", async () => {
  const { shop, pay, deliver, createOrder } = await openProviderShop(yookassaSubject);
  pay({ amount: 1000 });
  await deliver();
  await createOrder({ partPayments: true });
  await deliver();
  expect(await partsTold(shop)).toEqual([[1000, 3900]]);
});

test("an import can allow parts, and an order that its checkout prices cannot have them", async () => {
  const shop = await openShop();
  await shop.api("POST", "/v1/order-imports", { orders: [{ ...ORDER, fulfilled: false, partPayments: true }] });
  expect(await shop.order()).toMatchObject({ partPayments: true });

  const open = { ...ORDER, id: "open", amountFrom: "checkout" } as const;
  expect((await shop.api("POST", "/v1/orders", { ...open, partPayments: true })).status).toBe(400);
  await shop.createOrder(open);
  expect((await shop.api("POST", "/v1/orders", { ...ORDER, id: "open", partPayments: true })).status).toBe(409);
});

test("a part waits for its review, keeps its id after a restore, and only a person moves it", async () => {
  const { shop, account, pay, deliver, sync, sweep, createOrder } = await openProviderShop(stripeSubject);
  await createOrder({ partPayments: true });
  await createOrder({ id: "other", partPayments: true });
  await deliver();
  const copy = await copyBooks(shop);
  const id = pay({ amount: 1500 });
  account.openReview?.(id);
  await sync(id);
  await deliver();
  expect(await partsTold(shop)).toEqual([]);
  account.closeReview?.(id, "approved");
  await deliver();
  const told = await partNotices(shop);
  expect(told).toHaveLength(1);

  await copy.restore();
  await sweep();
  expect(await partNotices(shop)).toMatchObject([{ id: told[0]?.id }]);

  account.relabel?.(id, "other");
  await sync(id);
  expect((await shop.order()).totals.paid).toBe(1500);
  expect(await shop.openCaseKinds(ORDER.id)).toEqual(["provider_mismatch"]);
  await move(shop, "stripe", id, "other");
  await deliver();
  expect(await shop.noticeTypes(ORDER.id)).toContain("payment.moved");
  expect(await partsTold(shop, "other")).toEqual([[1500, 3400]]);
  await expectCleanAudit(shop);
});

test("a part's page outlives the clearing of an earlier part, and not a new price", async () => {
  const { shop, account, pay, deliver, openPage, checkout, createOrder } = await openProviderShop(stripeSubject);
  await createOrder({ partPayments: true });
  const pending = pay({ amount: 2000, outcome: "pending" });
  await deliver();
  expect((await checkout({ amount: 3000 })).body).toMatchObject({
    detail: "amount: 30.00 USD is more than the 29.00 USD that is owed",
  });
  const url = await openPage({ amount: 2000 });
  account.finishPayment(pending, "succeeded");
  await deliver();
  expect(await openPage({ amount: 2000 })).toBe(url);

  await shop.api("PATCH", `/v1/orders/${ORDER.id}`, { amount: 6000 });
  await deliver();
  expect(account.pages?.()).toMatchObject([{ payable: false }]);
});

test.each([cloudpaymentsSubject, paypalSubject])("$name takes no part whose page was replaced", async (subject) => {
  const { account, payAt, openPage, createOrder, order } = await openProviderShop(subject as typeof paypalSubject);
  await createOrder({ partPayments: true });
  const earlier = await openPage({ amount: 1000 });
  const later = await openPage({ amount: 1000, successUrl: "https://example.com/other-tab" });
  await payAt(earlier);
  await payAt(later);
  await payAt(earlier);
  expect((await order()).totals.paid).toBe(1000);
  expect(account.payments().filter(({ captured }) => captured > 0)).toHaveLength(1);
});

test("a Check passes for any part of an order in parts, and once a part has a page only for that or the whole", async () => {
  const { account, post, openPage, createOrder } = await openProviderShop(cloudpaymentsSubject);
  await createOrder();
  const invoice = { currency: "RUB", invoiceId: ORDER.id, data: JSON.stringify(markers()) };
  const codeFor = async (amount: number): Promise<number> =>
    JSON.parse((await post(account.check(account.begin({ ...invoice, amount })))).body).code;
  expect(await codeFor(1000)).toBe(12);
  await createOrder({ partPayments: true });
  expect(await Promise.all([1000, 999, 4901].map(codeFor))).toEqual([0, 0, 12]);
  await openPage({ amount: 1000 });
  expect(await Promise.all([1000, 4900, 999, 4901].map(codeFor))).toEqual([0, 0, 12, 12]);
});

test("the console calls an order with agreed parts partly paid, says what is left, and lists it apart", async () => {
  const shop = await openShop();
  await shop.createOrder({ partPayments: true });
  await shop.send(part("first", 2000));
  const fay = await signIn(shop, "finance");
  const { text } = await fay.get(`/orders/${ORDER.id}`);
  expect(text).toMatch(/Partly paid.*Left to pay 29.00 USD.*In parts, as agreed.*Order partly paid 20.00 USD/);
  expect(text).not.toContain("Underpaid");

  await shop.createOrder({ id: "short-by-mistake" });
  await shop.send(part("second", 2000, { orderId: "short-by-mistake" }));
  const listed = async (status: string): Promise<string[]> => {
    const page = await fay.get(`/orders?status=${status}`);
    return [ORDER.id, "short-by-mistake"].filter((id) => page.text.includes(id));
  };
  expect(await listed("part_paid")).toEqual([ORDER.id]);
  expect(await listed("underpaid")).toEqual(["short-by-mistake"]);
  expect((await shop.api("GET", "/v1/orders?status=underpaid")).body).toHaveProperty("data.length", 2);
});

test("equal parts keep a receipt each, and one part is refunded by naming it", async () => {
  const { shop, payAt, openPage, createOrder, order, requestRefund, deliver } = await openProviderShop(yookassaSubject);
  await createOrder({ partPayments: true });
  for (const email of ["mother@example.com", "father@example.com"]) {
    const receipt = { ...receiptOf(item("Lessons", 1, "24.50")), customer: { email } };
    await payAt(await openPage({ amount: 2450, receipt }));
  }
  const kept = await shop.sql<{ receipt: string }>(
    "select r.receipt from tillbook_payments p join tillbook_receipts r on r.basket = p.page_id order by p.position",
  );
  expect(kept.map(({ receipt }) => JSON.parse(receipt).customer.email)).toEqual([
    "mother@example.com",
    "father@example.com",
  ]);

  expect((await requestRefund(2450)).body.code).toBe("payment_required");
  await requestRefund(2450, { paymentId: (await order()).payments[0]?.id });
  await deliver();
  expect(await order()).toMatchObject({ status: "partially_refunded", totals: { refunded: 2450 } });
  expect(await shop.openCaseKinds()).toEqual([]);
});
