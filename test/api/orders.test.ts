import { expect, test } from "vitest";
import type { Order } from "../../src/index.js";
import { ORDER, payment, refund } from "../support/events.js";
import { openShop } from "../support/shop.js";
import { problem } from "./problem.js";

const PATH = `/v1/orders/${ORDER.id}`;

test("an order is created once; the same again is 200, and other terms conflict", async () => {
  const shop = await openShop();
  const created = await shop.api("POST", "/v1/orders", { ...ORDER, currency: "usd", customer: "c-17" });
  expect(created).toMatchObject({ status: 201, body: { ...ORDER, customer: "c-17", status: "unpaid" } });
  expect(await shop.api("POST", "/v1/orders", ORDER)).toEqual({ status: 200, body: created.body });
  for (const change of [{ amount: 1 }, { currency: "EUR" }]) {
    expect(await shop.api("POST", "/v1/orders", { ...ORDER, ...change })).toEqual(problem(409, "order_conflict"));
  }
  expect(await shop.api("GET", PATH)).toEqual({ status: 200, body: created.body });
});

test.each<[unknown, RegExp]>([
  [{ ...ORDER, amount: 49.5 }, /^amount/],
  [{ ...ORDER, amount: "4900" }, /^amount/],
  [{ ...ORDER, amount: -1 }, /^amount/],
  [{ ...ORDER, amount: 2 ** 53 }, /^amount/],
  [{ ...ORDER, currency: "ABC" }, /^currency/],
  [{ ...ORDER, id: "a\0b" }, /^id/],
  [{ ...ORDER, fulfiled: true }, /fulfiled/],
  [[ORDER], /object/],
  [null, /object/],
])("%j is refused with its fault", async (body, fault) => {
  const shop = await openShop();
  expect(await shop.api("POST", "/v1/orders", body)).toEqual(problem(400, "invalid_request", fault));
  expect(await shop.list("/v1/orders")).toEqual([]);
});

test("an order is not found until the shop creates it, even once it has been paid", async () => {
  const shop = await openShop();
  await shop.send(payment());
  for (const path of [PATH, "/v1/orders/other", "/v1/orders/%00", "/v1/orders/%E0%A4%A"]) {
    expect(await shop.api("GET", path)).toEqual(problem(404, "not_found", /order/));
    expect(await shop.api("PATCH", path, { amount: 1 })).toEqual(problem(404, "not_found", /order/));
    expect(await shop.api("POST", `${path}/cancel`)).toEqual(problem(404, "not_found", /order/));
  }
});

test("the amount can change until the order is paid", async () => {
  const shop = await openShop();
  await shop.createOrder({ amount: 100 });
  expect(await shop.api("PATCH", PATH, { amount: 4900 })).toMatchObject({ status: 200, body: { amount: 4900 } });
  expect(await shop.api("PATCH", PATH, { amount: 1, currency: "EUR" })).toEqual(problem(400, "invalid_request"));
  await shop.send(payment());
  expect(await shop.api("PATCH", PATH, { amount: 1 })).toEqual(problem(409, "order_conflict"));
});

test("cancelling needs no body, and can be repeated", async () => {
  const shop = await openShop();
  await shop.createOrder();
  const canceled = await shop.api("POST", `${PATH}/cancel`);
  expect(canceled).toMatchObject({ status: 200, body: { status: "canceled" } });
  expect(await shop.api("POST", `${PATH}/cancel`)).toEqual(canceled);
});

test("any id can be reached once it is percent-encoded", async () => {
  const shop = await openShop();
  const ids = [
    "a/b",
    "a%2Fb",
    "a%252Fb",
    "100%",
    "a b",
    "a+b",
    "#1?x=1",
    "заказ №1 🧾",
    "x/cancel",
    "a\u2028b",
    "../a",
  ];
  for (const id of ids) await shop.createOrder({ id });
  for (const id of ids) {
    expect(await shop.order(id)).toMatchObject({ id, status: "unpaid" });
    expect(await shop.cancelOrder(id)).toMatchObject({ id, status: "canceled" });
  }
});

test("orders are searched by any id that concerns them, by text and by status", async () => {
  const shop = await openShop();
  await shop.createOrder({ customer: "c-17" });
  await shop.createOrder({ id: "A-1002", description: "Blue Kettle, 50% off" });
  await shop.createOrder({ id: "B-7" });
  await shop.send(payment({ id: "evt_paid", paymentId: "pay_9" }));
  await shop.send(refund({ paymentId: "pay_9", refundId: "ref_9", amount: 100 }));
  const found = async (filters: Record<string, string>): Promise<string[]> =>
    (await shop.list<Order>("/v1/orders", filters)).map(({ id }) => id);

  for (const q of ["A-1001", " A-1001 ", "c-17", "pay_9", "ref_9", "evt_paid"]) {
    expect(await found({ q }), q).toEqual(["A-1001"]);
  }
  for (const q of ["blue kettle", "%"]) expect(await found({ q }), q).toEqual(["A-1002"]);
  expect(await found({ q: "A-10" })).toEqual(["A-1002", "A-1001"]);
  expect(await found({ q: "nothing" })).toEqual([]);
  expect(await found({ status: "unpaid" })).toEqual(["B-7", "A-1002"]);
  expect(await found({ status: "unpaid", q: "A-10" })).toEqual(["A-1002"]);
});

test.each(["status=shipped", "status=paid&status=unpaid"])("?%s is refused", async (query) => {
  const shop = await openShop();
  expect(await shop.api("GET", `/v1/orders?${query}`)).toEqual(problem(400, "invalid_request", /^status/));
});
