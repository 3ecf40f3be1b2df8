import { expect, test } from "vitest";
import type { ClosingReceipt } from "../../../src/index.js";
import { yookassaSubject } from "../../../src/testing/index.js";
import { openProviderShop } from "../../support/provider-shop.js";
import { BASKET, EMAIL, item, receiptOf } from "../../support/receipts.js";
import { DAY } from "../../support/time.js";

const rub = (value: string) => ({ value, currency: "RUB" });

async function open() {
  const fixture = await openProviderShop(yookassaSubject, { provider: { orderKey: "order_id" } });
  await fixture.createOrder();
  const writes = () => fixture.account.calls.filter(({ method }) => method === "POST");
  return Object.assign(fixture, { writes, lastSent: () => JSON.parse(writes().at(-1)?.body ?? "{}") });
}

test("items, the buyer's email and options reach YooKassa in its own fields", async () => {
  const { openPage, lastSent } = await open();
  const items = [
    { name: "Чай", quantity: 3, unitAmount: 1500 },
    { name: "Доставка", quantity: 1, unitAmount: 400 },
  ];
  const providerOptions = { confirmation: { locale: "en_US" }, metadata: { campaign: "spring" } };
  await openPage({ items, customerEmail: EMAIL, providerOptions });
  expect(lastSent()).toMatchObject({
    capture: true,
    description: "A-1001: Чай × 3, Доставка",
    statements: [{ delivery_method: { email: EMAIL } }],
    confirmation: { type: "redirect", locale: "en_US" },
    metadata: { campaign: "spring", tillbook_order: "A-1001" },
  });

  const receipt = { ...BASKET, customer: { phone: "79000000000" } };
  await openPage({
    items: [{ name: `${"🍵".repeat(60)}!`, quantity: 1, unitAmount: 4900 }],
    customerEmail: EMAIL,
    receipt,
  });
  const { description, statements, receipt: sent } = lastSent();
  expect([description, statements]).toEqual([`A-1001: ${"🍵".repeat(59)}…`, undefined]);
  expect(sent.customer).toEqual({ phone: "79000000000", email: EMAIL });
});

test("options that would change the money or the markers, or charge with no page, cause no call", async () => {
  const { checkout, writes } = await open();
  for (const providerOptions of [
    { amount: { value: "1.00" } },
    { capture: false },
    { receipt: BASKET },
    { transfers: [] },
    { metadata: { order_id: "B-2" } },
    { confirmation: { type: "embedded" } },
    { payment_method_id: "saved" },
    { payment_method_data: { type: "bank_card", card: {} } },
  ]) {
    expect((await checkout({ providerOptions })).body.code, JSON.stringify(providerOptions)).toBe("invalid_request");
  }
  expect(writes()).toEqual([]);
});

test("a hold is captured in part with the receipt of what ships, and another lapses at expires_at", async () => {
  const { shop, account, openPage, payAt, order, lastSent, createOrder, purchase, deliver, skip } = await open();
  await payAt(await openPage({ capture: "manual", receipt: BASKET }));
  const path = `/v1/payments/yookassa/${account.payments()[0]?.id}/capture`;
  const receipt = receiptOf(item("<b>Tea</b>", 3, "10.00"));
  const capture = (body: object) => shop.api("POST", path, body, { "idempotency-key": "shipment" });
  expect((await capture({ amount: 3000 })).body.code).toBe("receipt_required");
  await capture({ amount: 3000, receipt });
  expect(lastSent()).toEqual({ amount: rub("30.00"), receipt });
  expect(await order()).toMatchObject({ status: "paid", amount: 3000 });

  await createOrder({ id: "B-2" });
  account.hold?.(purchase({ orderId: "B-2" }));
  await deliver();
  await skip(6.5 * DAY);
  await skip(DAY);
  expect(await shop.noticeTypes("B-2")).toEqual(["payment.authorized", "payment.expiring", "payment.canceled"]);
});

test("a renewal that the shop charges to a saved method pays an ordinary order", async () => {
  const { account, openPage, payAt, createOrder, deliver, order, noticeTypes } = await open();
  await payAt(await openPage({ providerOptions: { save_payment_method: true } }));
  const { apiUrl, shopId, secretKey } = account.options("https://yookassa.invalid");
  const headers = { authorization: `Basic ${btoa(`${shopId}:${secretKey}`)}`, "content-type": "application/json" };
  const first = await account.fetch(`${apiUrl}/payments/${(await order()).payments[0]?.id}`, { headers });
  const { payment_method: method } = (await first.json()) as { payment_method: { id: string; saved: boolean } };
  expect(method.saved).toBe(true);

  const { id, metadata } = await createOrder({ id: "plan-2027-02" });
  const body = JSON.stringify({ amount: rub("49.00"), capture: true, payment_method_id: method.id, metadata });
  await account.fetch(`${apiUrl}/payments`, { method: "POST", headers: { ...headers, "idempotence-key": id }, body });
  await deliver();
  expect([(await order(id)).status, await noticeTypes(id)]).toEqual(["paid", ["order.paid"]]);
});

test("a closing receipt is settled by the prepayment, unless it gives settlements of its own", async () => {
  const { shop, pay, deliver, lastSent, writes } = await open();
  const paymentId = pay();
  await deliver();
  const close = (receipt: object, key: string) =>
    shop.api<ClosingReceipt & { detail: string }>(
      "POST",
      "/v1/orders/A-1001/receipts",
      { receipt },
      { "idempotency-key": key },
    );
  const tea = receiptOf(item("Tea", 2, "10.00", { payment_mode: "full_payment" }));
  const settled = (...parts: [string, string][]) => ({
    ...tea,
    settlements: parts.map(([type, value]) => ({ type, amount: rub(value) })),
  });
  for (const [receipt, cause] of [
    [receiptOf(item("Tea", 2, "10.00", { payment_mode: "advance" })), "items.0.payment_mode"],
    [{ ...tea, type: "refund" }, "type"],
    [settled(["prepayment", "19.00"]), "add up to 20.00"],
    [settled(["cashless", "20.00"]), "no prepaid money"],
  ] as const) {
    expect((await close(receipt, "bad")).body.detail).toContain(cause);
  }
  expect(writes()).toEqual([]);

  // As it was at the checkout, with the computed rate 22/122.
  await close(receiptOf(item("Tea", 2, "10.00", { payment_mode: "full_prepayment", vat_code: 12 })), "first");
  expect(lastSent()).toEqual({
    ...settled(["prepayment", "20.00"]),
    type: "payment",
    payment_id: paymentId,
    send: true,
  });
  expect((await close(settled(["prepayment", "15.00"], ["cashless", "5.00"]), "second")).body.amount).toBe(1500);
});
