import { MINUTE } from "../../base/time.js";
import { signedByAny } from "../../http/signatures.js";
import { runCheckup } from "../doctor-checks.js";
import { readMarkers } from "../ownership.js";
import type { Provider } from "../provider.js";
import { createCheckout, invoicePages, invoiceParams } from "./checkout.js";
import { closingReceipts } from "./closing-receipts.js";
import { checkKey, checkWebhook } from "./doctor-checks.js";
import { holds } from "./holds.js";
import { type CloudPaymentsOptions, connect, readInn } from "./options.js";
import { ACKNOWLEDGEMENT, answerCheck, KINDS, parseWebhook } from "./parse-webhook.js";
import { readPayment } from "./read-payment.js";
import { receipts } from "./receipts.js";
import { RefundSearch } from "./refund-search.js";
import { refunder } from "./send-refund.js";
import { sweepLists } from "./sweep-lists.js";

export type { CloudPaymentsOptions };

export function cloudpayments(options: CloudPaymentsOptions): Provider {
  return ({ mode, shop, formerShops, host }) => {
    const { api, publicId, secrets } = connect(options, mode, host);
    const inn = readInn(options.inn);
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
      parse: (body, _now, kind = "pay") => parseWebhook(body, kind, markers),
      clock: api.rest.clock,
      read: (reference, context) => readPayment(api, search, markers, reference, context),
      // The docs do not clearly promise a notification of a refund that fails.
      pollAfter: 5 * MINUTE,
      lists: sweepLists(api, markers),
      checkout: (request) => createCheckout(api, shop, request),
      checkCheckout: (request) => void invoiceParams(shop, request),
      pages: invoicePages(api),
      refunds: refunder(api, search, shop),
      holds: holds(api, shop),
      receipts,
      closingReceipts: closingReceipts(api, inn),
      checkup: (path) => runCheckup({ api, mode, path }, checkKey, checkWebhook),
    };
  };
}
