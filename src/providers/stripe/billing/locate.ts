import * as z from "zod";
import { Unreadable } from "../../errors.js";
import type { IdOwner } from "../../provider.js";
import { PAGE_SIZE, type StripeApi } from "../api-client.js";
import { expand } from "../typed-expand.js";
import { marksOf, type StripeMarkers } from "./ownership.js";
import { invoiceHeadSchema, invoicePaymentSchema } from "./schemas.js";

const locatedSchema = invoiceHeadSchema.extend({
  payments: z.object({ data: z.array(invoicePaymentSchema) }).nullish(),
});
type Located = z.infer<typeof locatedSchema>;

export function isBillingId(id: string): boolean {
  return /^(in|sub)_\w+$/.test(id);
}

/** The books know the subscriptions that they follow. Any other can lead only to the order of its first invoice. */
export async function locateBilling(api: StripeApi, markers: StripeMarkers, id: string): Promise<IdOwner | null> {
  const invoice = await findInvoice(api, id).catch((error: unknown) => {
    // A list refuses a subscription that it does not know, and a shop that marks nothing needs no permission.
    if (error instanceof Unreadable || api.rest.refused(error, 403, 404)) return null;
    throw error;
  });
  if (!invoice) return null;
  const { payment } = invoice.payments?.data.find(({ status }) => status === "paid") ?? {};
  return {
    paymentId: payment?.payment_intent ?? payment?.charge ?? undefined,
    orderId: marksOf(invoice, markers).orderId ?? invoice.id,
  };
}

async function findInvoice(api: StripeApi, id: string): Promise<Located | null> {
  if (id.startsWith("in_"))
    return api.find(locatedSchema, id, (sdk) => sdk.invoices.retrieve(id, expand(sdk.invoices.retrieve, "payments")));
  const { data } = await api.call(z.object({ data: z.array(locatedSchema) }), (sdk) =>
    sdk.invoices.list({ subscription: id, limit: PAGE_SIZE, ...expand(sdk.invoices.list, "data.payments") }),
  );
  return data.find(({ billing_reason }) => billing_reason === "subscription_create") ?? null;
}
