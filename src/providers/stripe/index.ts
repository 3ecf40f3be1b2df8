import { SettingsError } from "../../base/errors.js";
import type { Mode } from "../../base/input.js";
import { NOT_JSON, parseJson } from "../../http/body.js";
import { readServiceUrl } from "../../http/url.js";
import { readMarkers } from "../markers.js";
import type { Provider } from "../provider.js";
import { readRate } from "../rest.js";
import { readSecrets, type Secrets } from "../secrets.js";
import { StripeApi } from "./api.js";
import { checkup } from "./checkup.js";
import { parseStripeEvent } from "./events.js";
import { sweepLists } from "./lists.js";
import { sessionPages } from "./pages.js";
import { readPayment } from "./read.js";
import { checkStripeSignature } from "./signature.js";
import { createCheckout, refunder } from "./writes.js";

export interface StripeOptions {
  /** The endpoint's `whsec_…`; several during a rotation. */
  webhookSecret: Secrets;
  /** A secret or restricted key of the same mode as tillbook. */
  secretKey: string;
  /** For a stand-in. Plain `http:` is accepted only on loopback. */
  apiUrl?: string;
  /** For an account that this shop alone uses: its own metadata key for the order id, or `client_reference_id`. */
  orderKey?: string;
  /** The most that one process reads from Stripe in a second. Default 50 in live mode and 15 in test mode. */
  readsPerSecond?: number;
}

/** Stripe allows an account 100 and 25 requests a second. The rest is left for the shop's own calls. */
const DEFAULT_READS_PER_SECOND: Record<Mode, number> = { live: 50, test: 15 };

export function stripe(options: StripeOptions): Provider {
  return ({ mode, shop, formerShops, host }) => {
    const webhookSecrets = readSecrets("webhookSecret", options.webhookSecret);
    const secretKey = readSecretKey(options.secretKey, mode);
    const { href } = readServiceUrl("apiUrl", options.apiUrl ?? "https://api.stripe.com");
    const readsPerSecond = readRate(options.readsPerSecond ?? DEFAULT_READS_PER_SECOND[mode]);
    const api = new StripeApi(host, href.replace(/\/(v1\/?)?$/, ""), secretKey, readsPerSecond);
    const markers = readMarkers(shop, options.orderKey, formerShops);
    return {
      secrets: [...webhookSecrets, secretKey],
      provider: "stripe",
      account: { option: "secretKey", value: secretKey },
      verify: ({ header, body }, now) => checkStripeSignature(webhookSecrets, header("stripe-signature"), body, now),
      parse(body, now) {
        const json = parseJson(body);
        return json === undefined ? { problem: NOT_JSON } : parseStripeEvent(json, markers, now);
      },
      read: (reference, context) => readPayment(api, markers, reference, context),
      clock: api.rest.clock,
      lists: sweepLists(api, markers, host),
      checkout: (request) => createCheckout(api, shop, request),
      pages: sessionPages(api),
      refunds: refunder(api, shop),
      checkup: (webhookPath) => checkup(api, mode, webhookPath),
    };
  };
}

function readSecretKey(given: string | undefined, mode: Mode): string {
  const [key = "", ...more] = readSecrets("secretKey", given);
  const keyMode = /^[sr]k_(test|live)_[!-~]+$/.exec(key)?.[1];
  if (!keyMode || more.length > 0) {
    throw new SettingsError("secretKey", `must be one secret or restricted key: sk_${mode}_… or rk_${mode}_…`);
  }
  if (keyMode !== mode) throw new SettingsError("secretKey", `is a ${keyMode} key, but the mode is ${mode}`);
  return key;
}
