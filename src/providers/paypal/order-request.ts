import { InvalidRequest } from "../../base/errors.js";
import type { CheckoutItem, CheckoutRequest } from "../capabilities.js";
import { pageTitle } from "../checkout.js";
import { BECAUSE, type ProtectedFields, withProviderOptions } from "../provider-options.js";
import type { Shipping } from "../shipping-address.js";
import { amountOf } from "./api-client.js";
import { MAX_FIELD_LENGTH, orderCustomId, pageReferenceId } from "./ownership.js";

const OTHER_PAYEE = "the money would go to another account, or be held back there";

// The breakdown and the items are open, since PayPal refuses any that do not add up to the protected amount.
const PROTECTED: ProtectedFields = {
  intent: BECAUSE.capture,
  processing_instruction: "tillbook must check the order before any money moves",
  "purchase_units.*.amount.value": BECAUSE.amount,
  "purchase_units.*.amount.currency_code": BECAUSE.amount,
  "purchase_units.*.custom_id": BECAUSE.marker,
  "purchase_units.*.reference_id": BECAUSE.marker,
  "purchase_units.*.shipping.options": BECAUSE.amount,
  "purchase_units.*.payee": OTHER_PAYEE,
  "purchase_units.*.payment_instruction": OTHER_PAYEE,
  "payment_source.paypal.vault_id": BECAUSE.page,
  "payment_source.paypal.billing_agreement_id": BECAUSE.page,
  "payment_source.paypal.stored_credential": BECAUSE.page,
  "payment_source.paypal.experience_context.order_update_callback_config": BECAUSE.amount,
};

function shippingDetail({ name, line1, line2, city, state, postalCode, country }: Shipping): object {
  return {
    type: "SHIPPING",
    name: { full_name: name },
    address: {
      address_line_1: line1,
      address_line_2: line2,
      admin_area_2: city,
      admin_area_1: state,
      postal_code: postalCode,
      country_code: country,
    },
  };
}

function itemDetail({ name, quantity, unitAmount }: CheckoutItem, currency: string): object {
  return {
    name: name.slice(0, MAX_FIELD_LENGTH).toWellFormed(),
    quantity: String(quantity),
    unit_amount: amountOf({ amount: unitAmount, currency }),
  };
}

/** The body that creates a PayPal order. Throws `InvalidRequest` for `providerOptions` that it cannot take. */
export function orderRequest(shop: string, request: CheckoutRequest): object {
  const total = amountOf(request);
  const items = request.items?.map((item) => itemDetail(item, request.currency));
  const shipping = request.shipping && shippingDetail(request.shipping);
  const unit = {
    reference_id: pageReferenceId(request.pageId),
    amount: items ? { ...total, breakdown: { item_total: total } } : total,
    custom_id: orderCustomId(shop, request.orderId),
    description: pageTitle(request, MAX_FIELD_LENGTH),
    items,
    shipping,
  };
  const experience_context = {
    return_url: request.successUrl,
    cancel_url: request.cancelUrl,
    user_action: "PAY_NOW",
    // By default the buyer would choose an address at PayPal, which the shop never sees.
    shipping_preference: shipping ? "SET_PROVIDED_ADDRESS" : "NO_SHIPPING",
  };
  const body = {
    intent: request.capture === "manual" ? "AUTHORIZE" : "CAPTURE",
    purchase_units: [unit],
    payment_source: { paypal: { email_address: request.customerEmail, experience_context } },
  };
  const merged = withProviderOptions(body, request.providerOptions, PROTECTED);
  // Any other source of payment, such as a card or a token, could be charged at once.
  const other = Object.keys(merged.payment_source).find((name) => name !== "paypal");
  if (other) throw new InvalidRequest(`providerOptions.payment_source.${other}: cannot be set: ${BECAUSE.page}`);
  return merged;
}
