import { expect, test } from "vitest";
import { paypalSubject } from "../../../src/testing/index.js";
import { openProviderShop } from "../../support/provider-shop.js";

const usd = (value: string) => ({ currency_code: "USD", value });
const unit = (fields: object) => ({ purchase_units: [fields] });

test("items, the email address and the shop's options reach PayPal", async () => {
  const { account, createOrder, openPage } = await openProviderShop(paypalSubject);
  await createOrder();
  const items = [
    { name: "Tea", quantity: 7, unitAmount: 700 },
    { name: "A free sample", quantity: 1, unitAmount: 0 },
  ];
  await openPage({ items, customerEmail: "ann@example.com", providerOptions: unit({ invoice_id: "2027-14" }) });
  const breakdown = { item_total: usd("40.00"), tax_total: usd("4.00"), shipping: usd("5.00") };
  await openPage({ providerOptions: unit({ amount: { breakdown } }) });
  expect([...account.account.orders.values()]).toMatchObject([
    { items, email: "ann@example.com", invoiceId: "2027-14", amount: 4900, customId: "tillbook:acme:A-1001" },
    { amount: 4900 },
  ]);
});

test("what would change the money, the markers or the payee is refused before any call", async () => {
  const { account, createOrder, checkout, settle } = await openProviderShop(paypalSubject);
  await createOrder({ currency: "HUF" });
  await settle();
  const calls = account.calls.length;
  const refused = {
    intent: { intent: "AUTHORIZE" },
    "amount.value": unit({ amount: { value: "1" } }),
    "amount.currency_code": unit({ amount: { currency_code: "EUR" } }),
    custom_id: unit({ custom_id: "x" }),
    reference_id: unit({ reference_id: "x" }),
    payee: unit({ payee: { email_address: "other@example.com" } }),
    "shipping.options": unit({ shipping: { options: [] } }),
    purchase_units: { purchase_units: [{}, {}] },
    "payment_source.card": { payment_source: { card: {} } },
    vault_id: { payment_source: { paypal: { vault_id: "v" } } },
  };
  const requests = Object.entries(refused).map(([field, providerOptions]) => [field, { providerOptions }] as const);
  const halves = ["items.0.unitAmount", { items: [{ name: "Tea", quantity: 2, unitAmount: 2450 }] }] as const;
  for (const [field, request] of [...requests, halves]) {
    expect(await checkout(request)).toMatchObject({
      status: 400,
      body: { detail: expect.stringContaining(`${field}:`) },
    });
  }
  expect(account.calls).toHaveLength(calls);
});
