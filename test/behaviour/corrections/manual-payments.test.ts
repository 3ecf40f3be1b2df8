import { expect, test } from "vitest";
import { enrol } from "../../api/members.js";
import { expectCleanAudit } from "../../support/audit.js";
import { ORDER, payment } from "../../support/events.js";
import { copyBooks } from "../../support/restore.js";
import { openShop } from "../../support/shop.js";
import { DAY } from "../../support/time.js";
import { move, preview, record, refusal, voidPayment } from "./support.js";

test("cash makes up a short payment once, however often its request comes", async () => {
  const shop = await openShop();
  await shop.createOrder();
  await shop.send(payment({ amount: 4000 }));
  const cash = { amount: 900, reference: "till 3, no. 18", at: "2026-03-01T10:00:00Z" };
  expect((await preview(shop, { kind: "record", orderId: ORDER.id, method: "cash", ...cash })).changes).toMatchObject([
    { ships: true, closes: ["underpaid"], opens: [] },
  ]);
  const answers = await Promise.all([1, 2, 3].map(() => record(shop, "k", cash)));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 201]);
  const { status, payments } = await shop.order();
  expect(status).toBe("paid");
  expect(payments.slice(1)).toMatchObject([
    {
      source: "manual",
      method: "cash",
      reference: cash.reference,
      fee: { amount: 0 },
      at: expect.stringContaining("2026-03-01T10"),
    },
  ]);
  expect((await shop.ledger()).filter(({ source }) => source === "manual")).toMatchObject([
    { debit: "provider:manual", credit: "sales", amount: 900 },
  ]);
  expect(await shop.noticeTypes()).toEqual(["order.part_paid", "case.opened", "order.paid"]);

  expect(await voidPayment(shop, "pay_A-1001")).toMatchObject(
    refusal(409, "payment_conflict", "a person has recorded"),
  );
  await shop.createOrder({ id: "B" });
  for (const [fields, orderId] of [[{ amount: 901 }], [{ method: "other" }], [{ reference: null }], [{}, "B"]] as const)
    expect(await record(shop, "k", { ...cash, ...fields }, orderId)).toMatchObject(
      refusal(409, "idempotency_conflict"),
    );
  await expectCleanAudit(shop);
});

test("an entry that cannot be right is refused by its cause", async () => {
  const shop = await openShop();
  await shop.createOrder();
  const tomorrow = new Date(shop.now() + DAY).toISOString();
  for (const [field, value] of [
    ["amount", 0],
    ["amount", 1.5],
    ["method", "card"],
    ["at", tomorrow],
    ["at", "1926-01-01"],
  ])
    expect(await record(shop, "k", { [`${field}`]: value })).toMatchObject(refusal(400, "invalid_request", `${field}`));
  expect(await record(shop, "")).toMatchObject(refusal(400, "invalid_request", "Idempotency-Key"));
  expect(await record(shop, "k", {}, "nowhere")).toMatchObject(refusal(404, "not_found"));
  await shop.cancelOrder();
  expect(await record(shop, "k")).toMatchObject(refusal(409, "order_conflict", "cancelled"));
  expect(await shop.ledger()).toEqual([]);
});

test("a void reverses the entry and its points, and the old key does not record it again", async () => {
  const shop = await openShop({ pointsRate: { USD: "1" } });
  await shop.createOrder({ customer: "anna", amountFrom: "checkout" });
  const id = (await record(shop, "k")).body.payments[0]?.id ?? "";
  expect(await shop.points("anna")).toBe(49);
  const voided = await voidPayment(shop, id);
  expect(voided).toMatchObject({ status: 200, body: { status: "unpaid", payments: [{ status: "canceled" }] } });
  expect(await voidPayment(shop, id)).toEqual(voided);
  expect(await record(shop, "k")).toEqual(voided);
  expect(await shop.ledger()).toMatchObject([{ credit: "sales" }, { debit: "sales", amount: ORDER.amount }]);
  expect(await shop.points("anna")).toBe(0);
  expect(await shop.noticeTypes()).toEqual(["order.paid", "payment.canceled", "points.adjusted"]);
  await shop.createOrder({ id: "B" });
  expect(await move(shop, "manual", id, "B")).toMatchObject(refusal(409, "payment_conflict", "voided"));
  await expectCleanAudit(shop);
});

test("its refund is recorded as made, under the usual limits, and then stands in the way of a void", async () => {
  const shop = await openShop();
  await shop.createOrder({ id: "wrong" });
  await shop.createOrder();
  const id = (await record(shop, "k", {}, "wrong")).body.payments[0]?.id ?? "";
  await move(shop, "manual", id, ORDER.id);
  const support = await enrol(shop, "keys", "support", { refundLimit: { USD: 1000 } });
  const refund = (key: string, amount: number) =>
    support.api("POST", "/v1/refunds", { orderId: ORDER.id, amount }, { "idempotency-key": key });
  expect((await refund("r1", 1000)).body).toMatchObject({ status: "succeeded", source: "manual" });
  const waiting = (await refund("r2", 500)).body;
  expect(waiting.status).toBe("awaiting_approval");
  expect((await shop.api("POST", `/v1/refunds/${waiting.id}/approve`)).body).toMatchObject({ status: "succeeded" });
  expect(await voidPayment(shop, id)).toMatchObject(refusal(409, "payment_conflict", "refund"));
  expect((await shop.order()).totals).toMatchObject({ paid: ORDER.amount, refunded: 1500 });
  await expectCleanAudit(shop);
});

test("after a restore its key records it under the same id, and order.paid comes under the same id", async () => {
  const shop = await openShop();
  await shop.createOrder();
  const copy = await copyBooks(shop);
  const first = [(await record(shop, "k")).body.payments[0]?.id, (await shop.notices())[0]?.id];
  await copy.restore();
  const again = await record(shop, "k");
  expect(again.status).toBe(201);
  expect([again.body.payments[0]?.id, (await shop.notices())[0]?.id]).toEqual(first);
});

test("erasure takes its reference and note, and a later entry keeps no reference", async () => {
  const shop = await openShop();
  await shop.createOrder({ customer: "anna" });
  const personal = { amount: 100, reference: "from Anna Petrova", note: "Anna Petrova came in" };
  await record(shop, "k1", personal);
  expect((await shop.api("POST", "/v1/customers/anna/erase")).status).toBe(200);
  expect((await record(shop, "k1", personal)).status).toBe(200);
  await record(shop, "k2", { ...personal, note: null });
  await shop.advance(DAY);
  await shop.runJobs();
  expect(JSON.stringify([await shop.order(), await shop.list("/v1/actions")])).not.toContain("Petrova");
  await expectCleanAudit(shop);
});

test("the audit finds cash that nobody recorded, and a waiver that nobody gave", async () => {
  const shop = await openShop();
  await shop.createOrder();
  await record(shop, "k", { amount: 4000 });
  await shop.api("POST", `/v1/orders/${ORDER.id}/accept`, { note: "Agreed" });
  await expectCleanAudit(shop);
  await shop.sql("delete from tillbook_actions");
  const { body } = await shop.api<{ findings: { summary: string }[] }>("GET", "/v1/audit");
  expect(body.findings.map(({ summary }) => summary)).toEqual([
    expect.stringContaining("is for 40.00 USD, and nobody recorded that"),
    expect.stringContaining("is accepted with 9.00 USD waived, and nobody did that"),
  ]);
});

test("a backdated entry that overpays a past order opens its case", async () => {
  const shop = await openShop();
  await shop.createOrder({ fulfilled: true });
  await record(shop, "k", { amount: 490_000, at: "2020-01-01" });
  expect(await shop.openCaseKinds()).toEqual(["overpaid"]);
});

test("a voided entry leaves the price to the checkout again", async () => {
  const shop = await openShop();
  await shop.createOrder({ amountFrom: "checkout" });
  const { body } = await record(shop, "k", { amount: 100 });
  expect(await shop.openCaseKinds()).toEqual(["underpaid"]);
  expect((await voidPayment(shop, body.payments[0]?.id ?? "")).body).toMatchObject({ amountFrom: "checkout" });
  await shop.send(payment());
  expect(await shop.noticeTypes()).not.toContain("order.paid");
});
