import { SettingsError } from "../../base/errors.js";
import type { Host } from "../../base/host.js";
import type { Mode } from "../../base/input.js";
import { readServiceUrl } from "../../http/url.js";
import { readAccountId, readSecrets, type Secrets } from "../options.js";
import { readRate } from "../rest-client.js";
import { CloudPaymentsApi } from "./api-client.js";

export interface CloudPaymentsOptions {
  publicId: string;
  /** It signs notifications too. During a rotation give several: the first calls the API, and any may sign. */
  apiSecret: Secrets;
  /** For a stand-in or a relay. Plain `http:` is accepted only on loopback. */
  apiUrl?: string;
  /** For an account that this shop alone uses: `InvoiceId`, or its own key in `Data` for the order id. */
  orderKey?: string;
  /** The seller's taxpayer number. CloudKassir needs it for a closing receipt, unless that has an `Inn` of its own. */
  inn?: string;
  /** The most that one process reads from CloudPayments in a second. Default 20. */
  readsPerSecond?: number;
}

/** CloudPayments limits only how many calls run at once. */
export const DEFAULT_READS_PER_SECOND = 20;

/** Checks the options that reach the API. It calls nothing. */
export function connect(
  options: CloudPaymentsOptions,
  mode: Mode,
  host: Host,
): { api: CloudPaymentsApi; publicId: string; secrets: string[] } {
  const publicId = readAccountId("publicId", options.publicId, "must be the site's Public ID, such as pk_…");
  const secrets = readSecrets("apiSecret", options.apiSecret);
  const [apiSecret = ""] = secrets;
  const baseUrl = readServiceUrl("apiUrl", options.apiUrl ?? "https://api.cloudpayments.ru").href.replace(/\/$/, "");
  const readsPerSecond = readRate(options.readsPerSecond ?? DEFAULT_READS_PER_SECOND);
  return { api: new CloudPaymentsApi(host, { baseUrl, publicId, apiSecret, mode, readsPerSecond }), publicId, secrets };
}

export const INN = { form: /^(\d{10}|\d{12})$/, rule: "must be the seller's INN, of 10 or 12 digits" };

export function readInn(given: string | undefined): string | undefined {
  const inn = given === undefined ? undefined : String(given).trim();
  if (inn === undefined || INN.form.test(inn)) return inn;
  throw new SettingsError("inn", INN.rule);
}
