import { expect, test } from "vitest";
import type { NewOrder } from "../../../src/index.js";
import { ORDER } from "../../support/events.js";
import { CUSTOMER, erase, NAME, placesWithPersonalData } from "../../support/personal-data.js";
import { openStripeShop } from "../../support/stripe-shop.js";

const REQUEST = { source: "stripe", successUrl: "https://shop.example/thanks", cancelUrl: "https://shop.example/cart" };
const courier = (amount: number) => [
  { shipping_rate_data: { type: "fixed_amount", display_name: "Courier", fixed_amount: { amount, currency: "usd" } } },
];

async function shopWithOrder(order: Partial<NewOrder> = {}) {
  const stripeShop = await openStripeShop();
  const { shop, fake } = stripeShop;
  await shop.createOrder(order);
  await stripeShop.settle();
  const ask = (fields: object) =>
    shop.api<{ url: string; detail?: string }>("POST", `/v1/orders/${ORDER.id}/checkout`, { ...REQUEST, ...fields });
  /** Asks for a page, and answers with its Session and the form that Stripe was sent. */
  const page = async (fields: object) => {
    const { status, body } = await ask(fields);
    expect(status, body.detail).toBe(200);
    const call = fake.calls.findLast(({ method, path }) => method === "POST" && path === "/v1/checkout/sessions");
    const session = fake.checkout.get(body.url.slice(body.url.lastIndexOf("/") + 1));
    return { session, sent: Object.fromEntries(new URLSearchParams(call?.body)) };
  };
  return { ...stripeShop, ask, page };
}

test("items reach Stripe in its own units, with the email address and the options, and none is kept", async () => {
  const { shop, fake, page, deliver } = await shopWithOrder({ currency: "ISK", customer: CUSTOMER });
  const { session, sent } = await page({
    items: [
      { name: `A mug for ${NAME}`, quantity: 2, unitAmount: 2450 },
      { name: "Gift wrap", quantity: 1, unitAmount: 0 },
    ],
    customerEmail: CUSTOMER,
    providerOptions: {
      locale: "de",
      metadata: { campaign: "spring" },
      automatic_tax: { enabled: true },
      line_items: [{ price_data: { product_data: { description: "Blue" } } }],
    },
  });
  expect(sent).toMatchObject({
    "line_items[0][quantity]": "2",
    "line_items[0][price_data][unit_amount]": "245000",
    "line_items[0][price_data][tax_behavior]": "inclusive",
    "line_items[0][price_data][product_data][description]": "Blue",
    "line_items[1][price_data][product_data][name]": "Gift wrap",
    customer_email: CUSTOMER,
    locale: "de",
    "metadata[campaign]": "spring",
    "metadata[tillbook_order]": ORDER.id,
  });
  expect(sent).not.toHaveProperty(["payment_intent_data[metadata][campaign]"]);
  expect(await placesWithPersonalData(shop)).toEqual(["orders.customer"]);

  fake.checkout.complete(session);
  await deliver();
  expect((await shop.order()).status).toBe("paid");
  expect((await erase(shop)).status).toBe(200);
  expect(await placesWithPersonalData(shop)).toEqual([]);
});

test("what would change the amount, the markers or the hold is refused by name, and the page stays", async () => {
  const { fake, ask, page } = await shopWithOrder();
  const { session } = await page({});
  const calls = fake.calls.length;
  const deep = Array.from({ length: 12 }).reduce((inner) => ({ a: inner }), 1);
  const options: [field: string, options: unknown][] = [
    ["line_items.0.quantity", { line_items: [{ quantity: 2 }] }],
    ["line_items.0.price_data.unit_amount", { line_items: [{ price_data: { unit_amount: 1 } }] }],
    ["line_items.0.price_data", { line_items: [{ price_data: null }] }],
    ["line_items", { line_items: [{}, { price: "price_1", quantity: 1 }] }],
    ["line_items", { line_items: { 0: { quantity: 2 } } }],
    ["line_items[0][quantity]", { "line_items[0][quantity]": 2 }],
    ["Currency", { Currency: "eur" }],
    ["mode", { mode: "subscription" }],
    ["metadata", { metadata: "" }],
    ["payment_intent_data.metadata.Tillbook_Order", { payment_intent_data: { metadata: { Tillbook_Order: "B" } } }],
    ["payment_intent_data.capture_method", { payment_intent_data: { capture_method: "manual" } }],
    ["payment_method_options.card.capture_method", { payment_method_options: { card: { capture_method: "manual" } } }],
    ["metadata.__proto__", JSON.parse('{"metadata": {"__proto__": {"a": 1}}}')],
    ["a.a.a.a.a.a.a.a.a.a", deep],
    ["discounts", { discounts: [{ coupon: "HALF" }] }],
    ["optional_items", { optional_items: [{ price: "price_1", quantity: 1 }] }],
    ["line_items.0.tax_rates", { line_items: [{ tax_rates: ["txr_1"] }] }],
    ["line_items.0.price_data.tax_behavior", { line_items: [{ price_data: { tax_behavior: "exclusive" } }] }],
  ];
  const bad: [string, object][] = [
    ...options.map(([field, providerOptions]): [string, object] => [`providerOptions.${field}`, { providerOptions }]),
    ["providerOptions", { providerOptions: { locale: "x".repeat(17_000) } }],
    ["providerOptions.customer", { customerEmail: CUSTOMER, providerOptions: { customer: "cus_1" } }],
    ["customerEmail", { customerEmail: "zelda at example.org" }],
    ["items", { items: [{ name: "Sand", quantity: 2 ** 52, unitAmount: 2 ** 52 }] }],
    ["items.0.quantity", { items: [{ name: "Cheese", quantity: 0.5, unitAmount: 9800 }] }],
    ["amount", { amount: 0 }],
  ];
  for (const [field, fields] of bad) {
    const { status, body } = await ask(fields);
    expect([status, body.detail?.split(": ")[0]]).toEqual([400, field]);
  }
  expect(fake.calls).toHaveLength(calls);
  expect(fake.checkout.get(session).status).toBe("open");
});

test.each([
  { total: 5400, status: "paid", kind: "overpaid" },
  { total: 4410, status: "underpaid", kind: "underpaid" },
  { total: 0, status: "unpaid", kind: "underpaid" },
])("a fixed price takes promotion codes and shipping, and a total of $total opens $kind", async (expected) => {
  const { shop, fake, page, deliver } = await shopWithOrder();
  const { session, sent } = await page({
    providerOptions: { allow_promotion_codes: true, shipping_options: courier(500), automatic_tax: { enabled: true } },
  });
  expect(sent).toMatchObject({
    allow_promotion_codes: "true",
    "shipping_options[0][shipping_rate_data][fixed_amount][amount]": "500",
    "automatic_tax[enabled]": "true",
  });
  fake.checkout.complete(session, { total: expected.total });
  await deliver();
  expect(await shop.order()).toMatchObject({ status: expected.status, amount: 4900, shipped: expected.total > 4900 });
  expect(await shop.openCaseKinds()).toEqual([expected.kind]);
});

test("an order that its checkout prices takes coupons, tax and shipping, and no part", async () => {
  const { shop, fake, ask, page, deliver } = await shopWithOrder({ amountFrom: "checkout" });
  expect((await ask({ amount: 1000 })).status).toBe(400);
  const extras = { discounts: [{ coupon: "TEN" }], automatic_tax: { enabled: true }, shipping_options: courier(500) };
  const { session, sent } = await page({ providerOptions: extras });
  expect(sent).toHaveProperty(["discounts[0][coupon]"], "TEN");
  expect(Object.keys(sent).filter((name) => /allow_promotion_codes|tax_behavior/.test(name))).toEqual([]);
  fake.checkout.complete(session, { discount: 490, tax: 900 });
  await deliver();
  expect(await shop.order()).toMatchObject({ status: "paid", amount: fake.checkout.get(session).amount_total });
  expect(await shop.noticeTypes()).toEqual(["order.paid"]);
});
