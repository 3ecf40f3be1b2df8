import type Stripe from "stripe";
import { z } from "zod";
import type { Account } from "../account.js";
import { type Accepted, array, boolean, currency, ignored, integer, metadata, recurring, text } from "../api/params.js";
import type { Router } from "../api/router.js";
import { missing, Refusal } from "../errors.js";
import type { Attempt } from "../payments.js";
import type { Billing } from "./assemble.js";

const optional = text.optional();

/** Test mode's payment methods that a customer can keep. */
const SAVED_CARDS = new Map<string, Attempt>([
  ["pm_card_visa", {}],
  ["pm_card_chargeCustomerFail", { decline: true }],
]);

/** What it takes to subscribe a customer through the API, and to renew on a test clock. */
export function addBillingWrites(router: Router, account: Account, billing: Billing): void {
  addCustomerWrites(router, account, billing);
  addProductWrites(router, account, billing);
  addSubscriptionWrites(router, account, billing);
  addClockWrites(router, account, billing);
}

function addCustomerWrites(router: Router, account: Account, { customers, clocks }: Billing): void {
  const { url, kind } = account.billing.customers;
  const create = {
    ...ignored<Stripe.CustomerCreateParams>("description", "name"),
    email: optional,
    invoice_settings: z.strictObject({ default_payment_method: optional }).optional(),
    metadata,
    payment_method: optional,
    test_clock: optional,
  } satisfies Accepted<Stripe.CustomerCreateParams>;
  router.on("POST", url, kind, create, ({ payment_method: method, invoice_settings, ...options }) => {
    const card = account.livemode ? undefined : SAVED_CARDS.get(method ?? "");
    if (method && !card) throw missing("PaymentMethod", method, "payment_method");
    const usual = invoice_settings?.default_payment_method;
    if (usual && usual !== method) {
      const param = "invoice_settings[default_payment_method]";
      throw new Refusal("The payment method must be attached to the customer.", { param });
    }
    const customer = customers.create(options);
    if (usual && card) clocks.cards.set(customer.id, card);
    return customer;
  });
}

function addProductWrites(router: Router, account: Account, { prices }: Billing): void {
  const { products } = account.billing;
  const create = { name: text } satisfies Accepted<Stripe.ProductCreateParams>;
  router.on("POST", products.url, products.kind, create, ({ name }) => prices.createProduct(name));
  const update = { active: boolean.optional() } satisfies Accepted<Stripe.ProductUpdateParams>;
  router.on("POST", `${products.url}/:id`, products.kind, update, (params, id) =>
    Object.assign(products.get(id), params),
  );
}

type Item = NonNullable<Stripe.SubscriptionCreateParams["items"]>[number];

const item = z.strictObject({
  price: optional,
  price_data: z
    .strictObject({
      currency,
      product: text,
      recurring,
      unit_amount: integer(0),
    })
    .optional(),
  quantity: integer(1).optional(),
} satisfies Accepted<Item>);

function addSubscriptionWrites(router: Router, account: Account, { subscriptions, clocks }: Billing): void {
  const { url, kind } = account.billing.subscriptions;
  const create = {
    ...ignored<Stripe.SubscriptionCreateParams>("description"),
    customer: text,
    items: array(item, 20),
    metadata,
    payment_behavior: z.enum(["allow_incomplete", "default_incomplete"]).optional(),
    trial_period_days: integer(0, 730).optional(),
  } satisfies Accepted<Stripe.SubscriptionCreateParams>;
  router.on("POST", url, kind, create, ({ customer, items, metadata, payment_behavior, trial_period_days }) => {
    account.billing.customers.get(customer, "customer");
    const [first, ...addOns] = items.map(({ price, price_data: data, quantity }) => {
      if (price && !data) return { price, quantity };
      if (!data || price) throw new Refusal("Give one of price and price_data.", { param: "items" });
      const { recurring: interval, unit_amount: amount, ...terms } = data;
      return { price: { ...terms, ...interval, amount }, quantity };
    });
    if (!first) throw new Refusal("Missing required param: items.", { code: "parameter_missing", param: "items" });
    const how = payment_behavior === "default_incomplete" ? ({ leave: "open" } as const) : clocks.cards.get(customer);
    if (!how && !trial_period_days) {
      throw new Refusal("This customer has no attached payment source or default payment method.");
    }
    return subscriptions.create({ ...first, addOns, customer, metadata, trialDays: trial_period_days, ...how });
  });
  router.on("DELETE", `${url}/:id`, kind, {}, (_, id) => subscriptions.cancel(id));
}

function addClockWrites(router: Router, account: Account, { clocks }: Billing): void {
  const { url, kind } = account.billing.clocks;
  const frozen_time = integer(0);
  const create = { frozen_time, name: optional } satisfies Accepted<Stripe.TestHelpers.TestClockCreateParams>;
  router.on("POST", url, kind, create, (params) => clocks.create(params.frozen_time, params.name ?? null));
  const advance = { frozen_time } satisfies Accepted<Stripe.TestHelpers.TestClockAdvanceParams>;
  router.on("POST", `${url}/:id/advance`, kind, advance, (params, id) => clocks.advance(id, params.frozen_time));
  router.on("DELETE", `${url}/:id`, kind, {}, (_, id) => ({ id: clocks.delete(id).id, object: kind, deleted: true }));
}
