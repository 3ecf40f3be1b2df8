import { expect, test } from "vitest";
import { payment, refund } from "../support/events.js";
import { openShop } from "../support/shop.js";

const PROVIDER = "provider:signed";

test("payments, fees and refunds are transfers, and balances are their sums by currency", async () => {
  const shop = await openShop();

  await shop.send(payment({ fee: 172 }));
  await shop.send(refund({ amount: 900 }));
  await shop.send(payment({ orderId: "B", amount: 500, currency: "JPY" }));

  expect(await shop.ledger("A-1001")).toMatchObject([
    { debit: PROVIDER, credit: "sales", amount: 4900, currency: "USD" },
    { debit: "fees", credit: PROVIDER, amount: 172, currency: "USD" },
    { debit: "refunds", credit: PROVIDER, amount: 900, currency: "USD" },
  ]);
  const balances = (await shop.balances()).map(({ currency, account, balance }) => [`${currency} ${account}`, balance]);
  expect(Object.fromEntries(balances)).toEqual({
    [`USD ${PROVIDER}`]: 3828,
    "USD sales": -4900,
    "USD fees": 172,
    "USD refunds": 900,
    [`JPY ${PROVIDER}`]: 500,
    "JPY sales": -500,
  });
});

test("holds, declines and pending refunds move no money", async () => {
  const shop = await openShop();
  await shop.send(payment());

  for (const status of ["pending", "authorized", "failed", "canceled"]) {
    await shop.send(payment({ type: `payment.${status}`, paymentId: status, fee: 30 }));
  }
  await shop.send(refund({ type: "refund.pending" }));

  expect(await shop.ledger()).toMatchObject([{ credit: "sales", amount: 4900 }]);
});

test("a fee is null until it is known, and is then booked once and kept", async () => {
  const shop = await openShop();
  await shop.createOrder();
  await shop.send(payment());
  expect(await shop.order()).toMatchObject({ payments: [{ fee: null }] });

  for (const fee of [172, 172, undefined]) await shop.send(payment({ fee }));

  expect(await shop.order()).toMatchObject({ status: "paid", payments: [{ fee: { amount: 172, currency: "USD" } }] });
  expect(await shop.ledger()).toMatchObject([{ amount: 4900 }, { debit: "fees", amount: 172 }]);
});

test("a fee of zero is known, and is no transfer", async () => {
  const shop = await openShop();
  await shop.createOrder();

  await shop.send(payment({ fee: 0 }));

  expect(await shop.order()).toMatchObject({ payments: [{ fee: { amount: 0, currency: "USD" } }] });
  expect(await shop.ledger()).toHaveLength(1);
});

test("a refund that succeeds and then fails is reversed once, by a new transfer", async () => {
  const shop = await openShop();
  await shop.createOrder();
  await shop.send(payment());
  await shop.send(refund());
  const before = await shop.ledger();

  for (const type of ["refund.failed", "refund.succeeded", "refund.failed"]) await shop.send(refund({ type }));

  expect(await shop.ledger()).toMatchObject([...before, { debit: PROVIDER, credit: "refunds", amount: 4900 }]);
  expect(await shop.order()).toMatchObject({ status: "paid", totals: { refunded: 0, refundable: 4900 } });
  expect(await shop.openCaseKinds()).toEqual(["refund_failed"]);
});

test("the largest amount is booked exactly", async () => {
  const shop = await openShop();
  const amount = Number.MAX_SAFE_INTEGER;
  await shop.createOrder({ amount });

  await shop.send(payment({ amount }));

  expect(await shop.order()).toMatchObject({ status: "paid", totals: { paid: amount } });
  expect(await shop.balances()).toContainEqual(expect.objectContaining({ account: PROVIDER, balance: amount }));
});

test("the database itself refuses to change or delete a transfer", async () => {
  const shop = await openShop();
  await shop.send(payment());

  await expect(shop.sql("update tillbook_transfers set amount = 1")).rejects.toThrow(/append-only/);
  await expect(shop.sql("delete from tillbook_transfers")).rejects.toThrow(/append-only/);
  expect(await shop.ledger()).toMatchObject([{ amount: 4900 }]);
});
