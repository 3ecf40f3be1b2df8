import type Stripe from "stripe";
import * as z from "zod";
import { InvalidRequest } from "../../base/errors.js";
import { checked } from "../../base/input.js";
import { formatMoney } from "../../money/money.js";
import type { CheckoutRequest } from "../capabilities.js";
import { pageTitle } from "../checkout.js";
import { pageMetadata } from "../ownership.js";
import { BECAUSE, type ProtectedFields, withProviderOptions } from "../provider-options.js";
import { toStripeAmount } from "./amounts.js";

type SessionParams = Stripe.Checkout.SessionCreateParams;
type LineItem = NonNullable<SessionParams["line_items"]>[number];

const MAX_NAME_LENGTH = 250;

const PROTECTED: ProtectedFields = {
  currency: BECAUSE.amount,
  "line_items.*.adjustable_quantity": BECAUSE.amount,
  "line_items.*.price": BECAUSE.amount,
  "line_items.*.price_data.currency": BECAUSE.amount,
  "line_items.*.price_data.recurring": BECAUSE.amount,
  "line_items.*.price_data.unit_amount": BECAUSE.amount,
  "line_items.*.price_data.unit_amount_decimal": BECAUSE.amount,
  "line_items.*.quantity": BECAUSE.amount,
  "payment_intent_data.capture_method": BECAUSE.capture,
  "payment_method_options.*.capture_method": BECAUSE.capture,
  mode: "tillbook's page takes one payment",
  ui_mode: BECAUSE.page,
  managed_payments: "it would make Stripe the seller",
  after_expiration: "a recovered page could not be withdrawn",
};

const CHANGES_TOTAL = 'it changes the price. That needs an order with amountFrom: "checkout" and no payment yet';

const keepsTotal = <Schema extends z.ZodType>(schema: Schema) =>
  z
    .unknown()
    .refine((value) => value === undefined || schema.safeParse(value).success, `cannot be set: ${CHANGES_TOTAL}`)
    .optional();
const none = keepsTotal(z.tuple([]));

/**
 * What changes a fixed price outright. A promotion code and shipping are the buyer's choice, so they are passed on, and
 * the books judge what is then paid.
 */
const fixedTotalSchema = z.object({
  discounts: none,
  optional_items: none,
  line_items: z.array(
    z.object({
      tax_rates: none,
      dynamic_tax_rates: none,
      price_data: z.object({ tax_behavior: keepsTotal(z.literal("inclusive")) }),
    }),
  ),
});

function lineItems(request: CheckoutRequest): LineItem[] {
  const { items, amount, currency, adjustable, providerOptions } = request;
  // Stripe then works the tax out of a fixed price, and adds nothing to it.
  const tax_behavior = !adjustable && providerOptions?.automatic_tax ? "inclusive" : undefined;
  const lines = items ?? [{ name: pageTitle(request, MAX_NAME_LENGTH), quantity: 1, unitAmount: amount }];
  return lines.map(({ name, quantity, unitAmount }, index) => {
    const unit_amount = toStripeAmount(unitAmount, currency) ?? undefined;
    // A whole amount that Stripe cannot take is declined by `write`.
    if (items && unit_amount === undefined) {
      const price = formatMoney({ amount: unitAmount, currency });
      throw new InvalidRequest(`items.${index}.unitAmount: Stripe cannot take ${price}`);
    }
    return {
      quantity,
      price_data: { currency: currency.toLowerCase(), unit_amount, product_data: { name }, tax_behavior },
    };
  });
}

/** The request for a Checkout Session. Throws `InvalidRequest` for what cannot be passed on. */
export function sessionParams(shop: string, request: CheckoutRequest): SessionParams {
  const { adjustable, customerEmail, providerOptions } = request;
  if (customerEmail && providerOptions?.customer)
    throw new InvalidRequest("providerOptions.customer: Stripe takes either this or customerEmail");
  // A Session's metadata does not reach its PaymentIntent, so both are given it.
  const metadata = pageMetadata(shop, request);
  const own: SessionParams = {
    mode: "payment",
    // Some accounts have it on by default. It demands tax codes, and makes Stripe the seller in the shop's place.
    managed_payments: { enabled: false },
    line_items: lineItems(request),
    customer_email: customerEmail,
    success_url: request.successUrl,
    cancel_url: request.cancelUrl,
    // Stripe takes either this or `discounts`.
    allow_promotion_codes: (adjustable && !providerOptions?.discounts) || undefined,
    metadata,
    payment_intent_data: { metadata, capture_method: request.capture },
  };
  const params = withProviderOptions(own, providerOptions, PROTECTED);
  if (!adjustable) checked(z.object({ providerOptions: fixedTotalSchema }), { providerOptions: params });
  return params;
}
