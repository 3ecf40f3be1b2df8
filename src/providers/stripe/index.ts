import { runCheckup } from "../doctor-checks.js";
import { readSecrets, type Secrets } from "../options.js";
import { readMarkers } from "../ownership.js";
import type { Provider } from "../provider.js";
import { readCustomerKey } from "./billing/ownership.js";
import { createCheckout, sessionPages } from "./checkout.js";
import { checkAccount, checkKey } from "./doctor-checks.js";
import { holds } from "./holds.js";
import { locate } from "./locate.js";
import { type ConnectionOptions, connect } from "./options.js";
import { parseWebhook } from "./parse-webhook.js";
import { readPayment } from "./read-payment.js";
import { refunder } from "./send-refund.js";
import { sessionParams } from "./session-params.js";
import { sweepLists } from "./sweep-lists.js";
import { checkStripeSignature } from "./webhook-signature.js";

export interface StripeOptions extends ConnectionOptions {
  /** The endpoint's `whsec_…`; several during a rotation. */
  webhookSecret: Secrets;
  /** For an account that this shop alone uses: its own metadata key for the order id, or `client_reference_id`. */
  orderKey?: string;
  /** Likewise for the customer's id, on a subscription or on the Session that made it. */
  customerKey?: string;
}

export function stripe(options: StripeOptions): Provider {
  return ({ mode, shop, formerShops, host }) => {
    const webhookSecrets = readSecrets("webhookSecret", options.webhookSecret);
    const api = connect(options, mode, host);
    const customerKey = readCustomerKey(options.customerKey);
    const markers = { ...readMarkers(shop, options.orderKey, formerShops), customerKey };
    return {
      secrets: [...webhookSecrets, api.secretKey],
      provider: "stripe",
      account: { option: "secretKey", value: api.secretKey },
      verify: ({ header, body }, now) => checkStripeSignature(webhookSecrets, header("stripe-signature"), body, now),
      parse: (body, now) => parseWebhook(body, markers, now),
      read: (reference, context) => readPayment(api, markers, reference, context),
      locate: (id) => locate(api, markers, id),
      clock: api.rest.clock,
      lists: sweepLists(api, markers, host),
      checkout: (request) => createCheckout(api, shop, request),
      checkCheckout: (request) => void sessionParams(shop, request),
      pages: sessionPages(api),
      holds: holds(api),
      refunds: refunder(api, shop),
      checkup: (path, use) => {
        const billing = use?.billing === true || customerKey !== undefined;
        return runCheckup({ api, mode, path, billing }, checkKey, checkAccount);
      },
    };
  };
}
