import type Stripe from "stripe";
import * as z from "zod";
import { metadataSchema } from "../ownership.js";
import type { IdOwner } from "../provider.js";
import type { StripeApi } from "./api-client.js";
import { isBillingId, locateBilling } from "./billing/locate.js";
import { marksOf, type StripeMarkers } from "./billing/ownership.js";
import { ownerOf } from "./ownership.js";
import { linkSchema, paymentLinkSchema } from "./schemas.js";

/** The objects whose ids staff see in the Dashboard, by the id's prefix. */
const RETRIEVERS: [RegExp, (sdk: Stripe, id: string) => Promise<unknown>][] = [
  [/^(ch|py)_\w+$/, (sdk, id) => sdk.charges.retrieve(id)],
  [/^cs_\w+$/, (sdk, id) => sdk.checkout.sessions.retrieve(id)],
  [/^(du|dp)_\w+$/, (sdk, id) => sdk.disputes.retrieve(id)],
  [/^(re|pyr)_\w+$/, (sdk, id) => sdk.refunds.retrieve(id)],
  [/^pi_\w+$/, (sdk, id) => sdk.paymentIntents.retrieve(id)],
];

const locatedSchema = paymentLinkSchema.extend({
  metadata: metadataSchema,
  client_reference_id: z.string().nullish(),
  invoice: z.unknown().optional(),
  mode: z.string().nullish(),
});

export async function locate(api: StripeApi, markers: StripeMarkers, id: string): Promise<IdOwner | null> {
  if (isBillingId(id)) return locateBilling(api, markers, id);
  // A client secret starts with its PaymentIntent's id, and must not be put in a URL.
  const retrieve = id.includes("_secret_") ? undefined : RETRIEVERS.find(([shape]) => shape.test(id))?.[1];
  const object = retrieve && (await api.find(locatedSchema, id, (sdk) => retrieve(sdk, id)));
  if (!object) return null;
  if (object.mode === "subscription")
    return { orderId: marksOf(object, markers).orderId ?? linkSchema.safeParse(object.invoice).data ?? undefined };
  const owner = ownerOf(object, markers);
  return {
    paymentId: object.payment_intent ?? object.charge ?? id,
    orderId: owner.kind === "ours" ? owner.orderId : undefined,
  };
}
