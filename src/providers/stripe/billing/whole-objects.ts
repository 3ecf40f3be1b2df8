import { understood } from "../../errors.js";
import type { StripeApi } from "../api-client.js";
import {
  type Invoice,
  type InvoiceHead,
  invoicePaymentSchema,
  invoiceSchema,
  itemSchema,
  lineSchema,
  type Subscription,
  subscriptionSchema,
} from "./schemas.js";

// Stripe embeds only the first page of an object's lists. These make a call only where there is more.

export async function wholeInvoice(api: StripeApi, head: InvoiceHead): Promise<Invoice> {
  const invoice = understood(invoiceSchema, head);
  const { id, lines, payments } = invoice;
  if (lines.has_more) {
    const data = await api.all(lineSchema, (sdk, page) => sdk.invoices.listLineItems(id, page));
    invoice.lines = { data: data.reverse() };
  }
  if (!payments || payments.has_more) {
    const data = await api.all(invoicePaymentSchema, (sdk, page) => sdk.invoicePayments.list({ invoice: id, ...page }));
    invoice.payments = { data: data.reverse() };
  }
  return invoice;
}

export function isWholeInvoice(head: InvoiceHead): boolean {
  const invoice = invoiceSchema.safeParse(head).data;
  return Boolean(invoice?.payments && !invoice.payments.has_more && !invoice.lines.has_more);
}

export async function wholeSubscription(api: StripeApi, object: unknown): Promise<Subscription> {
  const subscription = understood(subscriptionSchema, object);
  if (!subscription.items.has_more) return subscription;
  const filter = { subscription: subscription.id };
  const data = await api.all(itemSchema, (sdk, page) => sdk.subscriptionItems.list({ ...filter, ...page }));
  return { ...subscription, items: { data } };
}
