import { expect, test } from "vitest";
import { DAY } from "../../../src/base/time.js";
import { cloudpaymentsSubject, type FakeCloudPayments } from "../../../src/testing/index.js";
import { openProviderShop } from "../../support/provider-shop.js";

async function open() {
  const fixture = await openProviderShop<FakeCloudPayments>(cloudpaymentsSubject);
  await fixture.createOrder();
  const sentTo = (path: string) =>
    fixture.account.calls.filter((call) => call.path === path).map(({ body }) => JSON.parse(body));
  return Object.assign(fixture, { sentTo });
}

test("an invoice names the goods and takes the shop's options, but none that would change its money", async () => {
  const { checkout, sentTo } = await open();
  for (const providerOptions of [
    { amount: 1 },
    { Currency: "USD" },
    { InvoiceId: "B" },
    { RequireConfirmation: true },
    { SubscriptionBehavior: "CreateMonthly" },
    { JsonData: "{}" },
    { JsonData: { CloudPayments: { recurrent: { interval: "Month", period: 1 } } } },
  ]) {
    const { status, body } = await checkout({ providerOptions });
    expect([status, body.code], JSON.stringify(providerOptions)).toEqual([400, "invalid_request"]);
  }
  const items = [
    { name: "Чай", quantity: 2, unitAmount: 2000 },
    { name: "Доставка", quantity: 1, unitAmount: 900 },
  ];
  const providerOptions = { SendEmail: true, AccountId: "c-17", JsonData: { comment: "к пятнице" } };
  await checkout({ items, customerEmail: "anna@example.com", providerOptions });
  await checkout({
    items: ["🍵".repeat(60), `!${"🍵".repeat(62)}`].map((name) => ({ name, quantity: 1, unitAmount: 2450 })),
  });

  const [first, long, ...others] = sentTo("/orders/create");
  expect(others).toEqual([]);
  expect(first).toMatchObject({
    Amount: 49,
    Description: expect.stringMatching(/: Чай × 2, Доставка$/),
    Email: "anna@example.com",
    RequireConfirmation: false,
    ...providerOptions,
    JsonData: { tillbook_order: "A-1001", comment: "к пятнице" },
  });
  expect(long.Description).toMatch(/🍵…$/u);
  expect(long.Description.length).toBeLessThanOrEqual(250);
});

test("a smaller capture carries its receipt and the markers, and a closing receipt sets its money off", async () => {
  const { shop, account, openPage, payAt, deliver, order, sentTo, expectInStep } = await open();
  const post = (path: string, body: object, key: string) =>
    shop.api<{ code?: string; detail?: string }>("POST", path, body, { "idempotency-key": key });
  await payAt(await openPage({ capture: "manual", receipt: account.receiptFor({ amount: 4900, currency: "RUB" }) }));
  const [held] = (await order()).payments;
  expect(held).toMatchObject({ status: "authorized" });
  expect(Date.parse(held?.hold?.until ?? "") - shop.now()).toBeCloseTo(7 * DAY, -6);

  const receipt = account.receiptFor({ amount: 4000, currency: "RUB" });
  await post(`/v1/payments/cloudpayments/${held?.id}/capture`, { amount: 4000, receipt }, "ship");
  await deliver();
  expect(sentTo("/payments/confirm")).toMatchObject([
    {
      Amount: 40,
      JsonData: { tillbook_shop: "acme", tillbook_order: "A-1001", cloudpayments: { CustomerReceipt: receipt } },
    },
  ]);
  expect(await order()).toMatchObject({ status: "paid", amount: 4000 });
  await expectInStep();

  const tea = { label: "Чай", price: 40, quantity: 1, amount: 40, vat: 22, method: 4 };
  for (const [wrong, cause] of [
    [{ Items: [{ ...tea, method: 3 }] }, "items.0.method"],
    [{ Items: [{ ...tea, vat: undefined }] }, "items.0.vat"],
    [{ Items: [tea], amounts: { cash: 40 } }, "no prepaid money"],
    [{ Items: [tea], Amounts: { AdvancePayment: 30, Cash: 5 } }, "add up to 40.00 RUB, not to 35.00 RUB"],
  ] as const) {
    expect((await post("/v1/orders/A-1001/receipts", { receipt: wrong }, cause.slice(0, 3))).body).toMatchObject({
      code: "invalid_request",
      detail: expect.stringContaining(cause),
    });
  }
  const asAtCheckout = { Items: [{ ...tea, method: 1, vat: 122 }], amounts: { electronic: 40 } };
  await post("/v1/orders/A-1001/receipts", { receipt: asAtCheckout }, "handed-over");
  await deliver();
  expect(sentTo("/kkt/receipt")).toEqual([
    {
      Inn: account.options("").inn,
      Type: "Income",
      InvoiceId: "A-1001",
      CustomerReceipt: { Items: [tea], amounts: { advancePayment: 40 } },
    },
  ]);
});
