import * as z from "zod";
import type { CheckoutRequest, Declined, MadePage, PageState } from "../capabilities.js";
import { AMOUNT_NOT_FIXED, pageUrlSchema } from "../checkout.js";
import { understood } from "../errors.js";
import { type Markers, pageMetadata } from "../ownership.js";
import { titleWithItems } from "../page-description.js";
import { BECAUSE, type ProtectedFields, withProviderOptions } from "../provider-options.js";
import { write, type YookassaApi } from "./api-client.js";
import { awaitsBuyer, toYookassaAmount } from "./normalize.js";
import { objectIdSchema, paymentSchema } from "./schemas.js";

const MAX_DESCRIPTION_LENGTH = 128;

const pageSchema = z.object({ id: objectIdSchema, confirmation: z.object({ confirmation_url: pageUrlSchema }) });

const PROTECTED: ProtectedFields = {
  amount: BECAUSE.amount,
  transfers: "split payments are not booked",
  deal: "the payments of a safe deal are not booked",
  capture: BECAUSE.capture,
  receipt: BECAUSE.receipt,
  "confirmation.type": BECAUSE.page,
  payment_method_id: BECAUSE.page,
  payment_token: BECAUSE.page,
  "payment_method_data.card": BECAUSE.page,
};

/** The buyer gets one letter: the fiscal receipt if there is one, or else YooKassa's own slip of the payment. */
function letterOf({ receipt, customerEmail: email }: CheckoutRequest): object {
  if (email === undefined) return { receipt };
  if (!receipt) return { statements: [{ type: "payment_overview", delivery_method: { type: "email", email } }] };
  return { receipt: { ...receipt, customer: { email, ...(receipt.customer as object) } } };
}

/** Throws `InvalidRequest` for `providerOptions` that must not be sent. */
export function pageBody({ shop, orderKey }: Markers, request: CheckoutRequest): object {
  const body = {
    amount: toYookassaAmount(request),
    capture: request.capture !== "manual",
    // YooKassa has one return URL, whether or not the customer has paid.
    confirmation: { type: "redirect", return_url: request.successUrl },
    description: titleWithItems(request, MAX_DESCRIPTION_LENGTH),
    metadata: pageMetadata(shop, request),
    ...letterOf(request),
  };
  const ownMarker = orderKey === undefined ? {} : { [`metadata.${orderKey}`]: BECAUSE.marker };
  return withProviderOptions(body, request.providerOptions, { ...PROTECTED, ...ownMarker });
}

export async function createCheckout(
  api: YookassaApi,
  markers: Markers,
  request: CheckoutRequest,
): Promise<MadePage | Declined> {
  if (request.adjustable) return AMOUNT_NOT_FIXED;
  const body = pageBody(markers, request);
  return write(api, async () => {
    const payment = await api.post("/payments", api.host.uuid(), body);
    // There is no `expiresAt`, because it depends on the payment method, which is not chosen yet.
    const { id, confirmation } = understood(pageSchema, payment);
    return { kind: "made", id, url: confirmation.confirmation_url } as const;
  });
}

/** A page is a payment that waits for its buyer. */
export async function checkPage(api: YookassaApi, id: string): Promise<PageState> {
  const payment = await api.find(paymentSchema, "payments", id, "read");
  if (!payment || payment.status === "canceled") return { kind: "closed" };
  return awaitsBuyer(payment) ? { kind: "open" } : { kind: "used", reference: id };
}
