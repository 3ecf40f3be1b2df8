import type Stripe from "stripe";
import { z } from "zod";
import type { Account } from "../account.js";
import type { SessionSubscription } from "../billing/sessions.js";
import type { Checkout } from "../checkout.js";
import { missing, Refusal } from "../errors.js";
import type { Payments } from "../payments.js";
import type { Refunds } from "../refunds.js";
import type { TestCards } from "../test-cards.js";
import { type Accepted, array, boolean, currency, ignored, integer, metadata, recurring, text } from "./params.js";
import type { Router } from "./router.js";

type SessionParams = Stripe.Checkout.SessionCreateParams;
type IntentData = NonNullable<SessionParams["payment_intent_data"]>;
type SubscriptionData = NonNullable<SessionParams["subscription_data"]>;
type LineItem = NonNullable<SessionParams["line_items"]>[number];
type PriceData = NonNullable<LineItem["price_data"]>;
type ProductData = NonNullable<PriceData["product_data"]>;

const optional = text.optional();

const intentData = {
  ...ignored<IntentData>(
    "setup_future_usage",
    "shipping",
    "statement_descriptor",
    "statement_descriptor_suffix",
    "transfer_group",
  ),
  capture_method: z.enum(["automatic", "automatic_async", "manual"]).optional(),
  description: optional,
  metadata,
  receipt_email: optional,
} satisfies Accepted<IntentData>;

const methodOptions = z
  .looseObject({
    card: z.looseObject({ request_multicapture: z.enum(["if_available", "never"]).optional() }).optional(),
  })
  .optional();

function asksMulticapture(options: z.output<typeof methodOptions>): boolean {
  return options?.card?.request_multicapture === "if_available";
}

export function addPaymentWrites(router: Router, account: Account, payments: Payments, cards: TestCards): void {
  const { intents, sessions } = account;
  const create = {
    ...intentData,
    ...ignored<Stripe.PaymentIntentCreateParams>("allowed_payment_method_types"),
    amount: integer(1),
    automatic_payment_methods: z
      .strictObject({ enabled: boolean, allow_redirects: z.enum(["always", "never"]).optional() })
      .optional(),
    confirm: boolean.optional(),
    currency,
    customer: optional,
    payment_method: optional,
    payment_method_options: methodOptions,
    return_url: z.url().optional(),
  } satisfies Accepted<Stripe.PaymentIntentCreateParams>;
  router.on("POST", intents.url, intents.kind, create, ({ confirm, payment_method, ...params }) => {
    const multicapture = asksMulticapture(params.payment_method_options);
    const options = { ...params, multicapture };
    if (!confirm && !payment_method) return payments.create(options);
    if (!confirm) throw new Refusal("The fake takes a payment method only with confirm=true.", { param: "confirm" });
    if (!payment_method) {
      const message = "You cannot confirm this PaymentIntent because it's missing a payment method.";
      throw new Refusal(message, { code: "payment_intent_unexpected_state" });
    }
    if (params.automatic_payment_methods?.allow_redirects !== "never" && !params.return_url) {
      throw new Refusal(
        "Some payment methods might redirect your customer, so you must provide a `return_url`, or set `automatic_payment_methods[allow_redirects]` to `never`.",
      );
    }
    const intent = cards.pay(payment_method, options);
    if (!intent.last_payment_error) return intent;
    const { message = "", type, code, decline_code, charge } = intent.last_payment_error;
    throw new Refusal(message, { type, code, decline_code, charge, payment_intent: intent }, 402);
  });
  const capture = {
    amount_to_capture: integer(0).optional(),
    final_capture: boolean.optional(),
  } satisfies Accepted<Stripe.PaymentIntentCaptureParams>;
  router.on("POST", `${intents.url}/:id/capture`, intents.kind, capture, (params, id) =>
    payments.capture(intents.get(id), { amount: params.amount_to_capture, final: params.final_capture }),
  );
  const cancel = {
    cancellation_reason: z.enum(["abandoned", "duplicate", "fraudulent", "requested_by_customer"]).optional(),
  } satisfies Accepted<Stripe.PaymentIntentCancelParams>;
  router.on("POST", `${intents.url}/:id/cancel`, intents.kind, cancel, (params, id) => {
    const intent = intents.get(id);
    if (intent.status !== "requires_capture" && sessions.all(intent).length > 0) {
      throw new Refusal("A PaymentIntent of Checkout can be canceled only while it is held. Expire its Session.");
    }
    return payments.cancel(intent, { reason: params.cancellation_reason });
  });
}

const lineItem = z.strictObject({
  ...ignored<LineItem>("adjustable_quantity", "metadata", "tax_rates"),
  price: optional,
  price_data: z
    .strictObject({
      ...ignored<PriceData>("tax_behavior"),
      currency,
      product: optional,
      product_data: z
        .strictObject({
          ...ignored<ProductData>("description", "images", "metadata"),
          name: text,
          tax_code: optional,
        } satisfies Accepted<ProductData>)
        .optional(),
      recurring: recurring.optional(),
      unit_amount: integer(0),
    } satisfies Accepted<PriceData>)
    .refine((price) => !price.product !== !price.product_data, "Give one of product and product_data")
    .optional(),
  quantity: integer(1),
} satisfies Accepted<LineItem>);

export function addCheckoutWrites(router: Router, account: Account, checkout: Checkout): void {
  const { sessions } = account;
  const create = {
    ...ignored<SessionParams>(
      "adaptive_pricing",
      "allow_promotion_codes",
      "allowed_payment_method_types",
      "automatic_tax",
      "billing_address_collection",
      "custom_fields",
      "custom_text",
      "customer_creation",
      "discounts",
      "locale",
      "phone_number_collection",
      "shipping_address_collection",
      "shipping_options",
      "submit_type",
    ),
    cancel_url: z.url().optional(),
    client_reference_id: text.max(200).optional(),
    customer: optional,
    customer_email: optional,
    expires_at: integer(0).optional(),
    invoice_creation: z
      .strictObject({ enabled: boolean, invoice_data: z.looseObject({ metadata }).optional() })
      .optional(),
    line_items: array(lineItem),
    managed_payments: z.strictObject({ enabled: boolean.optional() }).optional(),
    metadata,
    mode: z.enum(["payment", "subscription"]),
    payment_intent_data: z.strictObject(intentData).optional(),
    payment_method_options: methodOptions,
    subscription_data: z
      .strictObject({
        ...ignored<SubscriptionData>("billing_mode", "description"),
        metadata,
        trial_period_days: integer(1, 730).optional(),
      } satisfies Accepted<SubscriptionData>)
      .optional(),
    success_url: z.url().optional(),
  } satisfies Accepted<SessionParams>;
  router.on("POST", sessions.url, sessions.kind, create, ({ line_items, payment_intent_data: data, ...params }) => {
    const minutes = params.expires_at === undefined ? 30 : (params.expires_at - account.seconds()) / 60;
    if (minutes < 30 || minutes > 24 * 60) {
      throw new Refusal("`expires_at` must be from 30 minutes to 24 hours after creation.", { param: "expires_at" });
    }
    const enabled = params.managed_payments?.enabled ?? account.settings.managedPayments;
    if (enabled) requireTaxCodes(line_items);
    const { invoice_creation: invoicing, subscription_data: terms, mode } = params;
    const ofOtherMode =
      mode === "payment" ? { subscription_data: terms } : { payment_intent_data: data, invoice_creation: invoicing };
    for (const [param, given] of Object.entries(ofOtherMode)) {
      if (given) throw new Refusal(`You can not pass \`${param}\` in \`${mode}\` mode.`, { param });
    }
    const shared = { ...params, managed_payments: { enabled } };
    if (mode === "subscription") {
      const subscription = { ...plansOf(line_items), metadata: terms?.metadata, trialDays: terms?.trial_period_days };
      return checkout.create({ ...shared, subscription });
    }
    const intent = { ...data, multicapture: asksMulticapture(params.payment_method_options) };
    const invoice = invoicing?.enabled ? { metadata: invoicing.invoice_data?.metadata } : undefined;
    return checkout.create({ ...shared, ...totalOf(line_items), intent, invoice });
  });
  router.on("POST", `${sessions.url}/:id/expire`, sessions.kind, {}, (_, id) => checkout.expire(id));
}

function requireTaxCodes(items: z.output<typeof lineItem>[]): void {
  const index = items.findIndex(({ price_data }) => !price_data?.product_data?.tax_code);
  if (index < 0) return;
  const param = `line_items[${index}]`;
  throw new Refusal(
    `Invalid ${param}: the product tax code is missing. Product tax code is required for Managed Payments, which is enabled by default on your account. Pass managed_payments[enabled]=false to disable it for this request.`,
    { param },
  );
}

function plansOf(items: z.output<typeof lineItem>[]): Pick<SessionSubscription, "price" | "quantity" | "addOns"> {
  const refusal = new Refusal("In `subscription` mode, the fake takes only recurring prices.", { param: "line_items" });
  const [first, ...addOns] = items.map(({ price, price_data: data, quantity }) => {
    if (price) return { price, quantity };
    if (!data?.recurring) throw refusal;
    return { price: { ...data.recurring, amount: data.unit_amount, currency: data.currency }, quantity };
  });
  if (!first) throw refusal;
  return { ...first, addOns };
}

function totalOf(items: z.output<typeof lineItem>[]): { amount: number; currency: string | undefined } {
  const currencies = new Set<string>();
  let amount = 0;
  for (const [index, { price, price_data, quantity }] of items.entries()) {
    if (!price_data) throw missing("price", price ?? "", `line_items[${index}][price]`);
    if (price_data.recurring) throw new Refusal("A recurring price needs `subscription` mode.", { param: "mode" });
    currencies.add(price_data.currency.toLowerCase());
    amount += price_data.unit_amount * quantity;
  }
  if (currencies.size > 1) throw new Refusal("All line items must have the same currency.", { param: "line_items" });
  return { amount, currency: [...currencies][0] };
}

export function addRefundWrites(router: Router, account: Account, refunds: Refunds): void {
  const create = {
    ...ignored<Stripe.RefundCreateParams>("instructions_email"),
    amount: integer(1).optional(),
    charge: optional,
    metadata,
    payment_intent: optional,
    reason: z.enum(["duplicate", "fraudulent", "requested_by_customer"]).optional(),
  } satisfies Accepted<Stripe.RefundCreateParams>;
  router.on("POST", account.refunds.url, account.refunds.kind, create, ({ charge, payment_intent, ...options }) => {
    if (charge && !payment_intent) return refunds.create(account.charges.get(charge, "charge"), options);
    if (payment_intent && !charge)
      return refunds.create(account.intents.get(payment_intent, "payment_intent"), options);
    throw new Refusal("Exactly one of the following params should be provided: payment_intent or charge.");
  });
}
