import * as z from "zod";
import { InvalidRequest } from "../../base/errors.js";
import type { CheckoutRequest, Declined, MadePage, PageState } from "../capabilities.js";
import { AMOUNT_NOT_FIXED, pageUrlSchema } from "../checkout.js";
import { declined, Unreadable, understood } from "../errors.js";
import { declinedOrThrow, ORDERS_PATH, type PayPalApi, refusalOfDecimals, write } from "./api-client.js";
import { paymentIdIn } from "./authorizations.js";
import { orderRequest } from "./order-request.js";
import { MAX_FIELD_LENGTH, orderCustomId } from "./ownership.js";
import { isPayPalId, linksSchema, orderSchema, paypalIdSchema } from "./schemas.js";

const BUYERS_FAULT = /^(INSTRUMENT_DECLINED|CARD_EXPIRED|PAYER_|MAX_NUMBER_OF_PAYMENT_ATTEMPTS)/;
const ALREADY_DONE = /^ORDER_ALREADY_(CAPTURED|AUTHORIZED)$/;

export function checkCheckout(shop: string, request: CheckoutRequest): void {
  for (const [index, { unitAmount }] of (request.items ?? []).entries()) {
    const refusal = refusalOfDecimals({ amount: unitAmount, currency: request.currency });
    if (refusal) throw new InvalidRequest(`items.${index}.unitAmount: ${refusal.message}`);
  }
  orderRequest(shop, request);
}

export async function createCheckout(
  api: PayPalApi,
  shop: string,
  request: CheckoutRequest,
): Promise<MadePage | Declined> {
  if (request.adjustable) return AMOUNT_NOT_FIXED;
  if (orderCustomId(shop, request.orderId).length > MAX_FIELD_LENGTH) {
    const maxLength = Math.max(0, MAX_FIELD_LENGTH - orderCustomId(shop, "").length);
    const message = `PayPal's custom_id has room for an order id of at most ${maxLength} characters`;
    return declined("order_id_too_long", message);
  }
  return write(api, request, async () => {
    const order = await api.post(ORDERS_PATH, api.host.uuid(), orderRequest(shop, request));
    const { id, links } = understood(z.object({ id: paypalIdSchema, links: linksSchema }), order);
    const page = links.find(({ rel }) => rel === "payer-action" || rel === "approve");
    // An order lasts from 3 to 72 hours, as the account is set up, and PayPal does not say which.
    return { kind: "made", id, url: understood(pageUrlSchema, page?.href) } as const;
  });
}

export async function checkPage(api: PayPalApi, id: string): Promise<PageState> {
  const order = await api.find(orderSchema, ORDERS_PATH, id);
  if (!order || order.status === "VOIDED") return { kind: "closed" };
  if (order.status !== "APPROVED" && order.status !== "COMPLETED") return { kind: "open" };
  return { kind: "used", reference: id };
}

/** Takes the money of an approved order, or with `hold` only authorizes it. */
export async function captureOrder(
  api: PayPalApi,
  id: string,
  hold = false,
): Promise<{ kind: "made"; paymentId: string } | Declined> {
  if (!isPayPalId(id)) throw new Unreadable("the order's id is not one of PayPal's");
  let order: object;
  try {
    // PayPal does either only once for an order, so a repeat is safe even after the key has expired.
    if (hold) order = await api.post(`${ORDERS_PATH}/${id}/authorize`, `tillbook-authorize-${id}`, {});
    else order = await api.post(`${ORDERS_PATH}/${id}/capture`, `tillbook-capture-${id}`, {});
  } catch (thrown) {
    if (!api.rest.refused(thrown, 422) || !ALREADY_DONE.test(thrown.error.code)) {
      const refusal = declinedOrThrow(api, thrown, 404, 422);
      return { ...refusal, buyersFault: BUYERS_FAULT.test(refusal.code) };
    }
    order = await api.get(z.looseObject({}), `${ORDERS_PATH}/${id}`);
  }
  const paymentId = paymentIdIn(understood(orderSchema, order).purchase_units);
  if (!paymentId) throw new Unreadable("the completed order shows no payment");
  return { kind: "made", paymentId };
}
