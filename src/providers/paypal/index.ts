import { SettingsError } from "../../base/errors.js";
import { runCheckup } from "../doctor-checks.js";
import { readOneSecret } from "../options.js";
import type { Provider } from "../provider.js";
import { basicAuthorization, readRate } from "../rest-client.js";
import { PayPalApi } from "./api-client.js";
import { RecentEventIds } from "./check-event-is-listed.js";
import { captureOrder, checkCheckout, checkPage, createCheckout } from "./checkout.js";
import { checkKey, checkWebhook } from "./doctor-checks.js";
import { holdEnder } from "./end-hold.js";
import { locate } from "./locate.js";
import type { PayPalOptions } from "./options.js";
import { CAPTURE_UPGRADE_QUESTION, DEFAULT_READS_PER_SECOND, readApiUrl, readPayPalMarkers } from "./options.js";
import { parseWebhook } from "./parse-webhook.js";
import { readPayment } from "./read-payment.js";
import { isPayPalId } from "./schemas.js";
import { refunder } from "./send-refund.js";
import { SigningCertificates } from "./signing-certificates.js";
import { sweepLists } from "./sweep-lists.js";
import { signatureChecker } from "./webhook-signature.js";

export type { PayPalOptions };

export function paypal(options: PayPalOptions): Provider {
  return (context) => {
    const { mode, shop, host } = context;
    const clientId = readOneSecret("clientId", options.clientId, "must be one value");
    const clientSecret = readOneSecret("clientSecret", options.clientSecret, "must be one value");
    const webhookId = readOneSecret("webhookId", options.webhookId, "must be one value");
    if (!isPayPalId(webhookId)) throw new SettingsError("webhookId", "must be the webhook's id, and not its URL");
    const url = readApiUrl(options.apiUrl, mode);
    const markers = readPayPalMarkers(context, options);
    const basic = basicAuthorization(clientId, clientSecret);
    const readsPerSecond = readRate(options.readsPerSecond ?? DEFAULT_READS_PER_SECOND);
    const api = new PayPalApi(host, { baseUrl: url.href.replace(/\/$/, ""), basic, readsPerSecond });
    return {
      secrets: [clientSecret, basic.slice("Basic ".length)],
      provider: "paypal",
      account: { option: "clientId", value: clientId },
      upgradeQuestion: options.capture === undefined ? CAPTURE_UPGRADE_QUESTION : undefined,
      verify: signatureChecker(webhookId, new SigningCertificates(host, mode, url.origin), new RecentEventIds(api)),
      parse: (body) => parseWebhook(body, markers),
      clock: api.rest.clock,
      read: (reference, readContext) => readPayment(api, mode, markers, reference, readContext),
      locate: (id) => locate(api, markers, id),
      capture: (reference, approved) => captureOrder(api, reference, approved?.hold),
      lists: sweepLists(api, markers),
      checkout: (request) => createCheckout(api, shop, request),
      checkCheckout: (request) => checkCheckout(shop, request),
      takesShipping: true,
      // PayPal cannot void an order. A withdrawn one is never captured.
      pages: { check: (id) => checkPage(api, id) },
      refunds: refunder(api),
      holds: holdEnder(api),
      checkup: (path) => runCheckup({ api, mode, path, webhookId }, checkKey, checkWebhook),
    };
  };
}
