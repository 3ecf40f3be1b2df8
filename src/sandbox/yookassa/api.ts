import { DAY } from "../../base/time.js";
import type { Call } from "../fake/faults.js";
import type { Exchange } from "../fake/wire.js";
import type { Account } from "./account.js";
import { Rejection } from "./errors.js";
import { type Refund, renderPayment, renderRefund, SHOP_ID } from "./objects.js";
import { accepted, listRequestSchema, paymentRequestSchema, rangeIn, refundRequestSchema } from "./requests.js";
import { Timeline } from "./timeline.js";

export const KEY_LIFETIME = DAY;
const ALL_TIME = { from: 0, to: Infinity };

interface KeyUse {
  at: number;
  request: string;
  /** Absent while the first call is under way. */
  result?: object;
}

/** YooKassa's API, version 3, for one shop. */
export class Api {
  readonly #account: Account;
  readonly #authorization: string;
  readonly #keys = new Map<string, KeyUse>();

  constructor(account: Account, secretKey: string) {
    this.#account = account;
    this.#authorization = `Basic ${btoa(`${SHOP_ID}:${secretKey}`)}`;
  }

  async serve({ call, inside }: Exchange): Promise<Response> {
    try {
      if (call.headers.authorization !== this.#authorization) {
        throw new Rejection(401, "Wrong shop id or secret key", "Authorization");
      }
      if (call.method === "POST") return await this.#once(call, inside);
      if (call.method !== "GET") throw new Rejection(405, "The method is not allowed");
      return await inside(async () => Response.json(this.#read(call)));
    } catch (error) {
      if (error instanceof Rejection) return error.response(this.#account.newId());
      throw error;
    }
  }

  async #once(call: Call, inside: Exchange["inside"]): Promise<Response> {
    const key = call.headers["idempotence-key"] ?? "";
    if (!/^[\w+.-]{1,64}$/.test(key)) throw new Rejection(400, "Idempotence key is invalid", "Idempotence-Key");
    if (!call.headers["content-type"]?.startsWith("application/json")) throw new Rejection(415, "Send JSON");
    const use: KeyUse = { at: this.#account.world.now(), request: `${call.path} ${call.body}` };
    const earlier = this.#keys.get(key);
    if (earlier && use.at - earlier.at < KEY_LIFETIME) {
      if (earlier.request !== use.request) throw new Rejection(400, "Idempotence key duplicated", "Idempotence-Key");
      if (earlier.result) return Response.json(earlier.result);
      return Response.json({ type: "processing", description: "Request accepted", retry_after: 1800 }, { status: 202 });
    }
    this.#keys.set(key, use);
    try {
      return await inside(async () => {
        use.result = this.#write(call);
        return Response.json(use.result);
      });
    } finally {
      if (!use.result) this.#keys.delete(key);
    }
  }

  #write({ path, body }: Call): object {
    const account = this.#account;
    if (path === "/v3/payments") {
      const { amount, metadata = {}, confirmation: _, ...rest } = accepted(paymentRequestSchema, jsonOf(body));
      return renderPayment(account.createPayment({ ...amount, metadata, ...rest }));
    }
    if (path !== "/v3/refunds") throw new Rejection(404, "No such method");
    const { payment_id: paymentId, amount: money, metadata, receipt } = accepted(refundRequestSchema, jsonOf(body));
    const payment = account.payment(paymentId);
    if (money.currency !== payment.currency) throw new Rejection(400, "Not the payment's currency", "amount.currency");
    if (payment.receipt && !receipt && money.amount !== payment.amount) {
      throw new Rejection(400, "Receipt is missing or illegal", "receipt");
    }
    return renderRefund(account.createRefund(paymentId, { amount: money.amount, metadata, receipt }));
  }

  #read({ path, query }: Call): object {
    const account = this.#account;
    if (path === "/v3/me") return { account_id: SHOP_ID, test: account.test, status: "enabled" };
    const [, kind, id] = /^\/v3\/(payments|refunds)(?:\/([^/]+))?$/.exec(path) ?? [];
    if (kind === undefined) throw new Rejection(404, "No such method");
    if (id === undefined) return this.#list(kind, new URLSearchParams(query));
    return kind === "payments" ? renderPayment(account.payment(id)) : renderRefund(account.refund(id));
  }

  #list(kind: string, query: URLSearchParams): object {
    const account = this.#account;
    const { status, payment_id: paymentId, ...paging } = accepted(listRequestSchema, Object.fromEntries(query));
    const created = rangeIn(query, "created_at") ?? ALL_TIME;
    const fits = (item: { status: string; createdAt: number }): boolean =>
      (status === undefined || item.status === status) &&
      item.createdAt >= created.from &&
      item.createdAt <= created.to;
    if (kind === "refunds") {
      const refunds = paymentId === undefined ? account.refundsByCreation : account.refundsByPayment.get(paymentId);
      const hidden = paymentId !== undefined && !account.listsRefunds;
      const shown = (refund: Refund): boolean => fits(refund) && !(hidden && refund.status === "succeeded");
      const { items, next } = (refunds ?? new Timeline<never>()).page(created, paging, shown);
      return { type: "list", items: items.map(renderRefund), next_cursor: next };
    }
    const captured = rangeIn(query, "captured_at");
    const payments = captured ? account.paymentsByCapture : account.paymentsByCreation;
    const { items, next } = payments.page(captured ?? created, paging, fits);
    return { type: "list", items: items.map(renderPayment), next_cursor: next };
  }
}

function jsonOf(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new Rejection(400, "The body is not JSON");
  }
}
