import * as z from "zod";
import type { CheckoutRequest, Declined, MadePage, PageMarks, PageState, Pages } from "../capabilities.js";
import { AMOUNT_NOT_FIXED, pageUrlSchema } from "../checkout.js";
import { decimalNumber } from "../decimal-amounts.js";
import { understood } from "../errors.js";
import { pageIdIn, pageMetadata } from "../ownership.js";
import { titleWithItems } from "../page-description.js";
import { BECAUSE, type ProtectedFields, withProviderOptions } from "../provider-options.js";
import { type CloudPaymentsApi, declinedOrThrow, getTransaction, latestTransaction, write } from "./api-client.js";
import { paymentOf, refundedPaymentId } from "./normalize.js";
import { jsonData } from "./ownership.js";

const MAX_DESCRIPTION_LENGTH = 250;

const invoiceSchema = z.object({ Id: z.string().min(1), Url: pageUrlSchema });

type Used = Extract<PageState, { kind: "used" }>;

const PROTECTED: ProtectedFields = {
  Amount: BECAUSE.amount,
  Currency: BECAUSE.amount,
  InvoiceId: BECAUSE.marker,
  RequireConfirmation: BECAUSE.capture,
  SubscriptionBehavior: "the payments of CloudPayments' own subscriptions are never booked",
  "JsonData.cloudpayments":
    "it holds the receipt, or starts a subscription whose payments are never booked. Use receipt",
};

/** Throws `InvalidRequest` for `providerOptions` that touch a protected field. */
export function invoiceParams(shop: string, request: CheckoutRequest): object {
  const params = {
    Amount: decimalNumber(request),
    Currency: request.currency,
    Description: titleWithItems(request, MAX_DESCRIPTION_LENGTH),
    Email: request.customerEmail,
    InvoiceId: request.orderId,
    RequireConfirmation: request.capture === "manual",
    SendEmail: false,
    SuccessRedirectUrl: request.successUrl,
    FailRedirectUrl: request.cancelUrl,
    JsonData: jsonData(pageMetadata(shop, request), request.receipt),
  };
  return withProviderOptions(params, request.providerOptions, PROTECTED);
}

export async function createCheckout(
  api: CloudPaymentsApi,
  shop: string,
  request: CheckoutRequest,
): Promise<MadePage | Declined> {
  if (request.adjustable) return AMOUNT_NOT_FIXED;
  const answer = await write(api, "/orders/create", invoiceParams(shop, request));
  if ("kind" in answer) return answer;
  if (!answer.Success) return declinedOrThrow(answer);
  const { Id: id, Url: url } = understood(invoiceSchema, answer.Model);
  return { kind: "made", id, url };
}

/** The API cannot read an invoice. Only a payment that carries its page id shows that it was used. */
export function invoicePages(api: CloudPaymentsApi): Pages {
  return {
    check: async (_id, page) => (await findPagePayment(api, page)) ?? { kind: "open" },
    async withdraw(id, page) {
      const used = await findPagePayment(api, page);
      if (used) return used;
      const { Success } = await api.call("write", "/orders/cancel", { Id: id });
      // A refusal has no code. The invoice was either cancelled earlier, or paid just now.
      return (Success ? null : await findPagePayment(api, page)) ?? { kind: "closed" };
    },
  };
}

async function findPagePayment(api: CloudPaymentsApi, { orderId, pageId }: PageMarks): Promise<Used | null> {
  const latest = await latestTransaction(api, orderId);
  const refunded = latest && refundedPaymentId(latest);
  const payment = refunded ? await getTransaction(api, refunded) : latest;
  if (!payment || pageIdIn(payment.JsonData) !== pageId) return null;
  const { id, status } = paymentOf(payment).state;
  // After a declined or an abandoned attempt the invoice can be paid again.
  return status === "succeeded" || status === "authorized" ? { kind: "used", reference: id } : null;
}
