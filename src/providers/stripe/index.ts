import { SettingsError } from "../../base/errors.js";
import type { Mode } from "../../base/input.js";
import { parseJson } from "../../http/body.js";
import { readServiceUrl } from "../../http/url.js";
import type { Provider } from "../provider.js";
import { readSecrets, type Secrets } from "../secrets.js";
import { parseStripeEvent } from "./events.js";
import { checkStripeSignature } from "./signature.js";

export interface StripeOptions {
  /** The endpoint's `whsec_…`; several during a rotation. */
  webhookSecret: Secrets;
  /** A secret or restricted key of the same mode as tillbook. */
  secretKey: string;
  /** For a stand-in. Plain `http:` is accepted only on loopback. */
  apiUrl?: string;
  /** For an account that this shop alone uses: its own metadata key for the order id, or `client_reference_id`. */
  orderKey?: string;
}

export function stripe(options: StripeOptions): Provider {
  return ({ mode, shop }) => {
    const webhookSecrets = readSecrets("webhookSecret", options.webhookSecret);
    const secretKey = readSecretKey(options.secretKey, mode);
    readServiceUrl("apiUrl", options.apiUrl ?? "https://api.stripe.com");
    const markers = { shop, orderKey: options.orderKey?.trim() };
    if (markers.orderKey === "") throw new SettingsError("orderKey", "is empty");
    return {
      secrets: [...webhookSecrets, secretKey],
      verify: ({ header, body }, now) => checkStripeSignature(webhookSecrets, header("stripe-signature"), body, now),
      parse(body, now) {
        const json = parseJson(body);
        return json === undefined ? { problem: "the body is not JSON in UTF-8" } : parseStripeEvent(json, markers, now);
      },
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
