import type { BillingContext } from "../../billing.js";
import type { ReadContext, Reading } from "../../capabilities.js";
import { Unreadable } from "../../errors.js";
import type { StripeApi } from "../api-client.js";
import { permissionIn } from "../api-keys.js";
import { modeOf } from "../normalize.js";
import { expand } from "../typed-expand.js";
import { invoiceOf } from "./normalize.js";
import { marksOf, paysOtherShop, type StripeMarkers } from "./ownership.js";
import { readSubscription } from "./read-subscription.js";
import { type BillingReference, invoiceReference, referenceOfInvoice, subscriptionReference } from "./references.js";
import { invoiceHeadSchema, ofInvoiceSchema, subscriptionHeadSchema } from "./schemas.js";
import { wholeInvoice } from "./whole-objects.js";

/** Reads a subscription or a stand-alone invoice under its own reference. Any other leads to that one. */
export async function readBilling(
  api: StripeApi,
  markers: StripeMarkers,
  reference: string,
  target: BillingReference,
  context: ReadContext,
): Promise<Reading> {
  const { kind, id, thin } = target;
  try {
    if (kind === "subscription" && reference === subscriptionReference(id))
      return await readSubscription(api, markers, id, context);
    if (kind === "invoice" && reference === invoiceReference(id))
      return await readInvoice(api, markers, id, context.billing);
    const own = await findOwnReference(api, target);
    return own === undefined ? { kind: "missing" } : { kind: "alias", paymentId: own };
  } catch (error) {
    if (!api.rest.refused(error, 403)) throw error;
    // A shop that marks nothing needs no permission. If this one is marked, the sweep's events will show that.
    if (thin) return { kind: "foreign" };
    const permission = permissionIn(error.message);
    throw new Unreadable(
      `the key may not read ${id}. Give it Read on Invoices and on Subscriptions${permission ? ` (it lacks ${permission})` : ""}`,
    );
  }
}

async function readInvoice(
  api: StripeApi,
  markers: StripeMarkers,
  id: string,
  known: BillingContext | undefined,
): Promise<Reading> {
  const head = await api.find(invoiceHeadSchema, id, (sdk) =>
    sdk.invoices.retrieve(id, expand(sdk.invoices.retrieve, "payments")),
  );
  if (!head) return { kind: "missing" };
  const own = referenceOfInvoice(head);
  if (own !== invoiceReference(id)) return { kind: "alias", paymentId: own };
  const orderId = marksOf(head, markers).orderId ?? known?.namedOrders.get(id);
  if (orderId === undefined || head.status === "draft") return { kind: "foreign" };
  const read = invoiceOf(await wholeInvoice(api, head), orderId);
  const invoice = paysOtherShop(head, markers) ? { ...read, orderId: null, ofOtherShop: true } : read;
  return { kind: "billing", mode: modeOf(head), invoices: [invoice] };
}

/** Asks for both an invoice and its subscription, so that a key that may not read either stops here. */
async function findOwnReference(api: StripeApi, { kind, id }: BillingReference): Promise<string | undefined> {
  if (kind === "subscription") {
    const subscription = await api.find(subscriptionHeadSchema, id, (sdk) =>
      sdk.subscriptions.retrieve(id, expand(sdk.subscriptions.retrieve, "latest_invoice")),
    );
    return subscription ? subscriptionReference(id) : undefined;
  }
  if (kind === "invoice") {
    const invoice = await api.find(invoiceHeadSchema, id, (sdk) =>
      sdk.invoices.retrieve(id, expand(sdk.invoices.retrieve, "parent.subscription_details.subscription")),
    );
    return invoice ? referenceOfInvoice(invoice) : undefined;
  }
  const linked = await api.find(ofInvoiceSchema, id, (sdk) =>
    kind === "credit_note" ? sdk.creditNotes.retrieve(id) : sdk.invoicePayments.retrieve(id),
  );
  return linked?.invoice ? findOwnReference(api, { kind: "invoice", id: linked.invoice, thin: true }) : undefined;
}
