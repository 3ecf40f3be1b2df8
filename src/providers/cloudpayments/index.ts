import { SettingsError } from "../../base/errors.js";
import { MINUTE } from "../../base/time.js";
import { signedByAny } from "../../http/signatures.js";
import { readServiceUrl } from "../../http/url.js";
import { readMarkers } from "../markers.js";
import type { Provider } from "../provider.js";
import { readRate } from "../rest.js";
import { readSecrets, type Secrets } from "../secrets.js";
import { CloudPaymentsApi } from "./api.js";
import { checkup } from "./checkup.js";
import { sweepLists } from "./lists.js";
import { ACKNOWLEDGEMENT, answerCheck, KINDS, parseNotification } from "./notifications.js";
import { invoicePages } from "./pages.js";
import { readPayment } from "./read.js";
import { receipts } from "./receipts.js";
import { RefundSearch } from "./refund-search.js";
import { createCheckout, refunder } from "./writes.js";

export interface CloudPaymentsOptions {
  publicId: string;
  /** It signs notifications too. During a rotation give several: the first calls the API, and any may sign. */
  apiSecret: Secrets;
  /** For a stand-in or a relay. Plain `http:` is accepted only on loopback. */
  apiUrl?: string;
  /** For an account that this shop alone uses: `InvoiceId`, or its own key in `Data` for the order id. */
  orderKey?: string;
  /** The most that one process reads from CloudPayments in a second. Default 20. */
  readsPerSecond?: number;
}

/** CloudPayments limits only how many calls run at once. */
const DEFAULT_READS_PER_SECOND = 20;

export function cloudpayments(options: CloudPaymentsOptions): Provider {
  return ({ mode, shop, formerShops, host }) => {
    const publicId = readPublicId(options.publicId);
    const secrets = readSecrets("apiSecret", options.apiSecret);
    const [apiSecret = ""] = secrets;
    const baseUrl = readServiceUrl("apiUrl", options.apiUrl ?? "https://api.cloudpayments.ru").href.replace(/\/$/, "");
    const readsPerSecond = readRate(options.readsPerSecond ?? DEFAULT_READS_PER_SECOND);
    const api = new CloudPaymentsApi(host, { baseUrl, publicId, apiSecret, mode, readsPerSecond });
    const search = new RefundSearch(api);
    const markers = readMarkers(shop, options.orderKey, formerShops);
    return {
      secrets,
      provider: "cloudpayments",
      account: { option: "publicId", value: publicId, stable: true },
      kinds: KINDS,
      acknowledgement: ACKNOWLEDGEMENT,
      answer: answerCheck,
      verify: ({ header, body }) =>
        signedByAny(secrets, [header("content-hmac") ?? ""], { prefix: "", body, encoding: "base64" })
          ? "valid"
          : "bad_signature",
      parse: (body, _now, kind = "pay") => parseNotification(body, kind, markers),
      clock: api.rest.clock,
      read: (reference, known) => readPayment(api, search, markers, reference, known),
      // The docs do not clearly promise a notification of a refund that fails.
      pollAfter: 5 * MINUTE,
      lists: sweepLists(api, markers),
      checkout: (request) => createCheckout(api, shop, request),
      pages: invoicePages(api),
      refunds: refunder(api, search, shop),
      receipts,
      checkup: (webhookPath) => checkup(api, mode, webhookPath),
    };
  };
}

function readPublicId(given: string | undefined): string {
  if (given === undefined) throw new SettingsError("publicId", "is missing");
  const publicId = given.trim();
  if (!/^[\w-]+$/.test(publicId)) throw new SettingsError("publicId", "must be the site's Public ID, such as pk_…");
  return publicId;
}
