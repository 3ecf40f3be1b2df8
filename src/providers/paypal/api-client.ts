import * as z from "zod";
import type { Host } from "../../base/host.js";
import { MINUTE, SECOND } from "../../base/time.js";
import { Unreachable } from "../../http/outbound.js";
import { formatMoney, type Money, toDecimal } from "../../money/money.js";
import { ApiClient } from "../base-api-client.js";
import type { Declined } from "../capabilities.js";
import { declined, TurnedAway, Unreadable, understood } from "../errors.js";
import { ErrorStatus, type RestCall } from "../rest-client.js";
import { type Amount, isPayPalId } from "./schemas.js";

export const ORDERS_PATH = "/v2/checkout/orders";
export const AUTHORIZATIONS_PATH = "/v2/payments/authorizations";
export const CAPTURES_PATH = "/v2/payments/captures";
export const REFUNDS_PATH = "/v2/payments/refunds";
export const DISPUTES_PATH = "/v1/customer/disputes";
export const EVENTS_PATH = "/v1/notifications/webhooks-events";

/** With PayPal's own error, these statuses say that a call that moves or asks for money was refused. */
export const REFUSALS = [400, 401, 403, 404, 422];

const RENEW_BEFORE = 5 * MINUTE;
/** OAuth lets a token come without its lifetime. */
const UNSTATED_LIFETIME = 10 * MINUTE;
/** PayPal refuses decimals in these currencies, although ISO 4217 gives them to HUF and TWD. */
const WITHOUT_DECIMALS = new Set(["HUF", "JPY", "TWD"]);
/** These errors refer to an earlier call, which may have been carried out. */
const EARLIER_CALL_CODES = /IN_PROGRESS|DUPLICATE_(REQUEST|TRANSACTION)/;

const tokenSchema = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  expires_in: z
    .number()
    .positive()
    .default(UNSTATED_LIFETIME / SECOND),
});
const restErrorSchema = z.object({
  name: z.string(),
  message: z.string().nullish(),
  details: z.array(z.object({ issue: z.string() })).catch([]),
});
const oauthErrorSchema = z.object({ error: z.string() });

export interface PayPalError {
  /** PayPal's most specific name for the error, such as REFUND_AMOUNT_EXCEEDED. */
  code: string;
}

export interface Connection {
  baseUrl: string;
  /** The Authorization header that gets a token. */
  basic: string;
  readsPerSecond: number;
}

export type Query = Record<string, string>;

/** PayPal's REST API, behind an access token that is fetched once and renewed before it lapses. */
export class PayPalApi extends ApiClient<PayPalError> {
  private token: { value: string; renewAt: number } | undefined;
  private renewal: Promise<string> | undefined;

  constructor(
    host: Host,
    private readonly connection: Connection,
  ) {
    super(host, { name: "PayPal", baseUrl: connection.baseUrl, readsPerSecond: connection.readsPerSecond, errorIn });
  }

  async get<Schema extends z.ZodType>(schema: Schema, path: string, query?: Query): Promise<z.output<Schema>> {
    const target = query ? `${path}?${new URLSearchParams(query)}` : path;
    const answer = await this.sendWithTokenRetry({ method: "GET", path: target, headers: {}, purpose: "read" });
    return understood(schema, answer);
  }

  /** Null when PayPal has no such object. */
  async find<Schema extends z.ZodType<{ id: string }>>(
    schema: Schema,
    collection: string,
    id: string,
  ): Promise<z.output<Schema> | null> {
    if (!isPayPalId(id)) return null;
    return this.findById(id, [404], () => this.get(schema, `${collection}/${id}`));
  }

  /** With `once`, the call is not repeated even if the token is refused. */
  post(path: string, requestId: string | null, body: object | undefined, { once = false } = {}): Promise<object> {
    const headers = {
      "content-type": "application/json",
      ...(requestId !== null && { "paypal-request-id": requestId }),
      prefer: "return=representation",
    };
    const call: RestCall = { method: "POST", path, headers, body: JSON.stringify(body), purpose: "write" };
    return once ? this.sendWithToken(call) : this.sendWithTokenRetry(call);
  }

  /** Asks for a token even if one is held. Calls that need one meanwhile share the request. */
  renewToken(): Promise<string> {
    this.renewal ??= this.fetchToken().finally(() => {
      this.renewal = undefined;
    });
    return this.renewal;
  }

  /** Retries once with a new token, because PayPal can revoke a token before it expires. */
  private async sendWithTokenRetry(call: RestCall): Promise<object> {
    const cachedToken = this.token;
    try {
      return await this.sendWithToken(call);
    } catch (error) {
      if (cachedToken && this.rest.refused(error, 401)) return this.sendWithToken(call);
      throw error;
    }
  }

  private async sendWithToken(call: RestCall): Promise<object> {
    const token = this.token && this.host.monotonic() < this.token.renewAt ? this.token.value : await this.renewToken();
    try {
      return (await this.rest.send({ ...call, headers: { ...call.headers, authorization: `Bearer ${token}` } })).json;
    } catch (error) {
      if (this.rest.refused(error, 401) && this.token?.value === token) this.token = undefined;
      // The token is not among the source's fixed secrets, so it is redacted here.
      if (error instanceof Error) error.message = error.message.replaceAll(token, "[token]");
      if (call.purpose === "write") this.checkRateLimit(error);
      throw error;
    }
  }

  /** PayPal does not process a call over its rate limit. If that was the token's call, the main one is never made. */
  private checkRateLimit(error: unknown): void {
    if (this.rest.refused(error, 429) && error.error.code === "RATE_LIMIT_REACHED") throw new TurnedAway(error.message);
  }

  private async fetchToken(): Promise<string> {
    const askedAt = this.host.monotonic();
    const { json } = await this.rest
      .send({
        method: "POST",
        path: "/v1/oauth2/token",
        headers: { authorization: this.connection.basic, "content-type": "application/x-www-form-urlencoded" },
        body: "grant_type=client_credentials",
        purpose: "read",
      })
      .catch((error: unknown) => {
        this.checkRateLimit(error);
        // Callers would mistake an error status for PayPal's answer about the object that they asked for.
        throw error instanceof ErrorStatus && error.status !== 401 ? new Unreachable(error.message) : error;
      });
    const token = tokenSchema.safeParse(json).data;
    if (!token) throw new Unreachable("PayPal's answer holds no access token");
    const lifetime = token.expires_in * SECOND;
    this.token = { value: token.access_token, renewAt: askedAt + Math.max(lifetime / 2, lifetime - RENEW_BEFORE) };
    return token.access_token;
  }
}

function errorIn(json: unknown): { error: PayPalError; message: string } | undefined {
  const rest = restErrorSchema.safeParse(json).data;
  const code = rest ? (rest.details[0]?.issue ?? rest.name) : oauthErrorSchema.safeParse(json).data?.error;
  if (code === undefined) return undefined;
  return { error: { code }, message: rest?.message ? `${code}. ${rest.message}` : code };
}

/** The query of a list's next page. The link itself is not followed, so the token goes to no other host. */
export function nextQuery(links: readonly { rel: string; href: string }[], cursor: string | null): string | null {
  const next = links.find(({ rel }) => rel.toLowerCase() === "next");
  if (!next) return null;
  const [, query] = next.href.split("?");
  if (!query || query === cursor) throw new Unreadable("a list does not advance");
  return query;
}

export function queryOf(text: string): Query {
  return Object.fromEntries(new URLSearchParams(text));
}

/** PayPal's own error with one of these statuses proves that the call was not carried out. Others are rethrown. */
export function declinedOrThrow(api: PayPalApi, thrown: unknown, ...statuses: number[]): Declined {
  if (!api.rest.refused(thrown, ...statuses) || EARLIER_CALL_CODES.test(thrown.error.code)) throw thrown;
  return declined(thrown.error.code, thrown.message);
}

export function amountOf(money: Money): Amount {
  const value = toDecimal(money);
  return {
    currency_code: money.currency,
    value: WITHOUT_DECIMALS.has(money.currency) ? value.replace(/\.00$/, "") : value,
  };
}

/** Refuses an amount that has decimals in a currency where PayPal takes none. */
export function refusalOfDecimals(money: Money): Declined | undefined {
  if (!WITHOUT_DECIMALS.has(money.currency) || !amountOf(money).value.includes(".")) return undefined;
  return declined("amount_not_representable", `PayPal takes no decimals in ${formatMoney(money)}`);
}

/** Runs a call that moves or asks for money, and turns a definite refusal into `Declined`. */
export async function write<Made>(
  api: PayPalApi,
  money: Money,
  send: (amount: Amount) => Promise<Made>,
): Promise<Made | Declined> {
  try {
    return refusalOfDecimals(money) ?? (await send(amountOf(money)));
  } catch (thrown) {
    return declinedOrThrow(api, thrown, ...REFUSALS);
  }
}
