import { SettingsError } from "../../base/errors.js";
import { MINUTE } from "../../base/time.js";
import { type AddressRange, isWithin, readRanges } from "../../http/ip-ranges.js";
import { runCheckup } from "../doctor-checks.js";
import { checkKeyMode } from "../options.js";
import { readMarkers } from "../ownership.js";
import type { Provider, Source } from "../provider.js";
import { RefundTagSupport } from "../refund-tag-support.js";
import { YookassaApi } from "./api-client.js";
import { checkPage, createCheckout, pageBody } from "./checkout.js";
import { closingReceipts } from "./closing-receipts.js";
import { checkKey } from "./doctor-checks.js";
import { holds } from "./holds.js";
import { type ConnectionOptions, modeOfKey, readConnection } from "./options.js";
import { PUBLISHED_SENDERS, parseWebhook } from "./parse-webhook.js";
import { readPayment } from "./read-payment.js";
import { receipts } from "./receipts.js";
import { refunder } from "./send-refund.js";
import { sweepLists } from "./sweep-lists.js";

export interface YookassaOptions extends ConnectionOptions {
  /** For an account that this shop alone uses: its own metadata key for the order id. */
  orderKey?: string;
  /** Addresses and ranges, as a list or with commas between. If given, notifications from anywhere else are refused. */
  allowedIps?: string | readonly string[];
}

export function yookassa(options: YookassaOptions): Provider {
  return (context) => {
    const { mode, shop, formerShops, host } = context;
    const connection = readConnection(options);
    const { shopId, secretKey } = connection;
    checkKeyMode(modeOfKey(secretKey), mode);
    const api = new YookassaApi(host, connection);
    const markers = readMarkers(shop, options.orderKey, formerShops);
    const allowed = readAllowedIps(options.allowedIps);
    // Some of YooKassa's documentation shows a refund without `metadata`.
    const tagSupport = new RefundTagSupport();
    return {
      secrets: [secretKey],
      provider: "yookassa",
      account: { option: "shopId", value: shopId, stable: true },
      usualSenders: allowed ?? PUBLISHED_SENDERS,
      verify: senderFilter(allowed),
      parse: parseWebhook,
      clock: api.rest.clock,
      read: (reference, readContext) => readPayment(api, markers, tagSupport, reference, readContext),
      // No webhook announces a cancelled refund, or the outcome of a receipt.
      pollAfter: MINUTE,
      lists: sweepLists(api, markers),
      checkout: (request) => createCheckout(api, markers, request),
      checkCheckout: (request) => void pageBody(markers, request),
      // YooKassa cancels only holds, and not a payment that is still pending.
      pages: { check: (id) => checkPage(api, id) },
      refunds: refunder(api, shop),
      holds: holds(api),
      receipts,
      closingReceipts: closingReceipts(api),
      checkup: (path) => runCheckup({ api, mode, path }, checkKey),
    };
  };
}

function readAllowedIps(given: YookassaOptions["allowedIps"]): readonly AddressRange[] | undefined {
  const allowed = given === undefined ? undefined : readRanges("allowedIps", given);
  if (allowed?.length === 0) throw new SettingsError("allowedIps", "is empty");
  return allowed;
}

function senderFilter(allowed: readonly AddressRange[] | undefined): Source["verify"] {
  if (!allowed) return () => "unsigned";
  return (delivery) => {
    const sender = delivery.sender?.();
    return sender && isWithin(sender, allowed) ? "unsigned" : "bad_signature";
  };
}
