import type { Mode } from "../../../base/input.js";
import { HOUR, SECOND } from "../../../base/time.js";
import type { Exchange } from "../fake-network.js";
import type { Call } from "../faults.js";
import type { PayPalAccount, PayPalSettings } from "./account.js";
import { authorizationView, captureView, disputeView, holdViews, orderView, refundView } from "./api-objects.js";
import { type CertificateFields, selfSignedCertificate } from "./certificate.js";
import { errorAnswer, existing, oauthError, PayPalRefusal } from "./errors.js";
import { listDisputes, listEvents, listTransactions } from "./list-endpoints.js";
import { signingKey } from "./webhook-signature.js";
import { Writes } from "./write-endpoints.js";

const TOKEN_LIFETIME = 9 * HOUR;

/** Every sandbox app has the same id. */
const APP_IDS: Record<Mode, string> = { test: "APP-80W284485P519543T", live: "APP-2LV00000AA000000B" };

/** The scope that each feature brings, and the calls that need it. */
const FEATURES: { name: keyof PayPalSettings["features"]; scope: string; calls: RegExp }[] = [
  { name: "refunds", scope: "payments/refund", calls: /^\/v2\/payments\/(refunds\/|.*\/refund$)/ },
  { name: "payments", scope: "payments/payment/authcapture", calls: /^\/v2\/(payments|checkout)\// },
  { name: "disputes", scope: "disputes/read-seller", calls: /^\/v\d\/customer/ },
  { name: "transactionSearch", scope: "reporting/search/read", calls: /^\/v1\/reporting\// },
];

const WITHOUT_TOKEN = ["POST /v1/oauth2/token", "GET /v1/notifications/certs/*"];

type Handler = (exchange: Exchange, id: string) => Response | Promise<Response>;

const queryOf = ({ call }: Exchange): URLSearchParams => new URLSearchParams(call.query);

export interface Credentials {
  clientId: string;
  clientSecret: string;
  webhookId: string;
}

/** Authenticates calls and routes them. */
export class PayPalApi {
  /** When each access token lapses. Clear it to revoke them. */
  readonly tokens = new Map<string, number>();
  /** What is served under /v1/notifications/certs/, by name. */
  readonly certificates = new Map<string, CertificateFields>();
  /** All that is served. A star stands for an id. */
  readonly routes: Readonly<Record<string, Handler>> = {
    "POST /v1/oauth2/token": ({ call }) => this.#issueToken(call),
    "POST /v2/checkout/orders": (exchange) => this.#writes.createOrder(exchange),
    "GET /v2/checkout/orders/*": (_, id) => this.#showOrder(id),
    "POST /v2/checkout/orders/*/capture": (exchange, id) => this.#writes.capture(exchange, id),
    "POST /v2/checkout/orders/*/authorize": (exchange, id) => this.#writes.authorize(exchange, id),
    "GET /v2/payments/authorizations/*": (_, id) =>
      Response.json(authorizationView(existing(this.account.authorizations.get(id)), id)),
    "POST /v2/payments/authorizations/*/capture": (exchange, id) => this.#writes.captureAuthorization(exchange, id),
    "POST /v2/payments/authorizations/*/void": (exchange, id) => this.#writes.voidAuthorization(exchange, id),
    "GET /v2/payments/captures/*": (_, id) => Response.json(captureView(existing(this.account.captures.get(id)))),
    "POST /v2/payments/captures/*/refund": (exchange, id) => this.#writes.refund(exchange, id),
    "GET /v2/payments/refunds/*": (_, id) => this.#showRefund(id),
    "POST /v2/customer-support/process-chargeback": (exchange) =>
      this.mode === "test" ? this.#writes.processChargeback(exchange) : new Response(null, { status: 404 }),
    "GET /v1/customer/disputes": (exchange) => listDisputes(this.account, queryOf(exchange)),
    "GET /v1/customer/disputes/*": (_, id) =>
      Response.json(disputeView(existing(this.account.disputes.get(id)), this.account.settings.movements)),
    "GET /v1/reporting/transactions": (exchange) => listTransactions(this.account, queryOf(exchange)),
    "GET /v1/notifications/webhooks-events": (exchange) => listEvents(this.account, queryOf(exchange)),
    "GET /v1/notifications/webhooks/*": (_, id) => this.#showWebhook(id),
    "GET /v1/notifications/certs/*": (_, name) => this.#showCertificate(name),
  };
  readonly #writes: Writes;

  constructor(
    private readonly account: PayPalAccount,
    private readonly credentials: Credentials,
    private readonly mode: Mode,
  ) {
    this.#writes = new Writes(account, mode);
  }

  async serve(exchange: Exchange): Promise<Response> {
    this.account.voidLapsed();
    try {
      return await this.#route(exchange);
    } catch (error) {
      if (error instanceof PayPalRefusal) return errorAnswer(error.status, error.issue);
      throw error;
    }
  }

  #route(exchange: Exchange): Response | Promise<Response> {
    const { method, path, headers, at } = exchange.call;
    const [, version, group, collection, id = "", action] = path.split("/");
    const route = `${method} /${version}/${group}/${collection}${id && "/*"}${action ? `/${action}` : ""}`;
    const token = headers.authorization?.replace(/^Bearer /, "") ?? "";
    if (!WITHOUT_TOKEN.includes(route) && (this.tokens.get(token) ?? 0) <= at) {
      if (!token) return errorAnswer(401);
      return oauthError(401, "invalid_token", "The token is not valid");
    }
    const needed = FEATURES.find(({ calls }) => calls.test(path));
    if (needed && this.account.settings.features[needed.name] === false) {
      throw new PayPalRefusal(403, "PERMISSION_DENIED");
    }
    return this.routes[route]?.(exchange, id) ?? new Response(null, { status: 404 });
  }

  #showOrder(id: string): Response {
    const order = this.account.order(id);
    return Response.json(orderView(existing(order.capture && !this.account.settings.keepsOrders ? undefined : order)));
  }

  #showRefund(id: string): Response {
    const refund = this.account.refunds.get(id);
    if (refund) return Response.json(refundView(refund));
    const holds = [...this.account.disputes.values()].flatMap(({ capture }) => holdViews(capture));
    return Response.json(existing(holds.find((hold) => hold.id === id)));
  }

  #showWebhook(id: string): Response {
    const { url, eventTypes } = existing(id === this.credentials.webhookId ? this.account.settings.webhook : undefined);
    return Response.json({ id, url, event_types: eventTypes.map((name) => ({ name })) });
  }

  #showCertificate(name: string): Response {
    const pem = selfSignedCertificate(signingKey(), existing(this.certificates.get(name)));
    return new Response(pem, { headers: { "content-type": "application/x-pem-file" } });
  }

  #issueToken({ headers, body, at }: Call): Response {
    const { clientId, clientSecret } = this.credentials;
    if (headers.authorization !== `Basic ${btoa(`${clientId}:${clientSecret}`)}`) {
      return oauthError(401, "invalid_client", "Client Authentication failed");
    }
    const grantType = new URLSearchParams(body).get("grant_type");
    if (grantType !== "client_credentials") return oauthError(400, "unsupported_grant_type");
    const token = `A21AA${this.account.newId()}`;
    this.tokens.set(token, at + TOKEN_LIFETIME);
    const granted = FEATURES.filter(({ name }) => this.account.settings.features[name] !== false);
    const scopes = [...granted.map(({ scope }) => scope), "applications/webhooks"];
    return Response.json({
      scope: scopes.map((name) => `https://uri.paypal.com/services/${name}`).join(" "),
      app_id: APP_IDS[this.mode],
      access_token: token,
      token_type: "Bearer",
      expires_in: TOKEN_LIFETIME / SECOND,
    });
  }
}
