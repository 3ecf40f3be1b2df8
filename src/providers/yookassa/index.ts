import { SettingsError } from "../../base/errors.js";
import type { Mode } from "../../base/input.js";
import { MINUTE } from "../../base/time.js";
import { type AddressRange, isWithin, readRanges } from "../../http/addresses.js";
import { readServiceUrl } from "../../http/url.js";
import { readMarkers } from "../markers.js";
import type { Provider, Source } from "../provider.js";
import { readRate } from "../rest.js";
import { readSecrets } from "../secrets.js";
import { YookassaApi } from "./api.js";
import { checkup } from "./checkup.js";
import { sweepLists } from "./lists.js";
import { PUBLISHED_SENDERS, parseNotification } from "./notifications.js";
import { checkPage, readPayment } from "./read.js";
import { receipts } from "./receipts.js";
import { createCheckout, refunder } from "./writes.js";

export interface YookassaOptions {
  shopId: string;
  /** Of a shop of the same mode as tillbook. */
  secretKey: string;
  /** For a stand-in or a relay; it ends in `/v3`. Plain `http:` is accepted only on loopback. */
  apiUrl?: string;
  /** For an account that this shop alone uses: its own metadata key for the order id. */
  orderKey?: string;
  /** Addresses and ranges, as a list or with commas between. If given, notifications from anywhere else are refused. */
  allowedIps?: string | readonly string[];
  /** The most that one process reads in a second, and as many again for notifications not yet confirmed. Default 20. */
  readsPerSecond?: number;
}

/** YooKassa publishes no limit. */
const DEFAULT_READS_PER_SECOND = 20;

export function yookassa(options: YookassaOptions): Provider {
  return (context) => {
    const { mode, shop, formerShops, host } = context;
    const shopId = readShopId(options.shopId);
    const secretKey = readSecretKey(options.secretKey, mode);
    const { href } = readServiceUrl("apiUrl", options.apiUrl ?? "https://api.yookassa.ru/v3");
    const baseUrl = href.replace(/\/(v3\/?)?$/, "").concat("/v3");
    const readsPerSecond = readRate(options.readsPerSecond ?? DEFAULT_READS_PER_SECOND);
    const api = new YookassaApi(host, { baseUrl, shopId, secretKey, readsPerSecond });
    const markers = readMarkers(shop, options.orderKey, formerShops);
    const allowed = readAllowedIps(options.allowedIps);
    return {
      secrets: [secretKey],
      provider: "yookassa",
      account: { option: "shopId", value: shopId, stable: true },
      usualSenders: allowed ?? PUBLISHED_SENDERS,
      verify: senderFilter(allowed),
      parse: parseNotification,
      clock: api.rest.clock,
      read: (reference, known) => readPayment(api, markers, reference, known),
      // Nothing announces a refund that is cancelled, or a receipt's fate.
      pollAfter: MINUTE,
      lists: sweepLists(api, markers),
      checkout: (request) => createCheckout(api, context, request),
      // YooKassa cancels only holds, and not a payment that is still pending.
      pages: { check: (id) => checkPage(api, id) },
      refunds: refunder(api, shop),
      receipts,
      checkup: (webhookPath) => checkup(api, mode, webhookPath),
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

function readShopId(given: string | undefined): string {
  if (given === undefined) throw new SettingsError("shopId", "is missing");
  const shopId = String(given).trim();
  if (!/^[\w-]+$/.test(shopId)) throw new SettingsError("shopId", "must be the shopId from YooKassa's dashboard");
  return shopId;
}

/** The prefix is customary but not documented, so a key without one is taken. */
function readSecretKey(given: string | undefined, mode: Mode): string {
  const [key = "", ...more] = readSecrets("secretKey", given);
  if (more.length > 0 || !/^[!-~]+$/.test(key)) throw new SettingsError("secretKey", "must be one secret key");
  const keyMode = /^(test|live)_/.exec(key)?.[1] ?? mode;
  if (keyMode !== mode) throw new SettingsError("secretKey", `is a ${keyMode} key, but the mode is ${mode}`);
  return key;
}
