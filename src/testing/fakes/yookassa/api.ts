import { DAY } from "../../../base/time.js";
import type { Exchange } from "../fake-network.js";
import type { Call } from "../faults.js";
import type { Account } from "./account.js";
import { Rejection } from "./errors.js";
import type { Cancellation, Payment, Refund, SeparateReceipt } from "./objects.js";
import { amountOf, isMethodSaved, renderPayment, renderReceipt, renderRefund, SHOP_ID } from "./objects.js";
import { PagedList } from "./paged-list.js";
import { checkReceipt, missingReceipt } from "./receipts.js";
import {
  type CardData,
  captureRequestSchema,
  listRequestSchema,
  parseOrReject,
  paymentRequestSchema,
  rangeIn,
  receiptRequestSchema,
  refundRequestSchema,
} from "./request-schemas.js";
import { outcomeOfCard } from "./test-cards.js";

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
  readonly #authorization: string;
  readonly #keys = new Map<string, KeyUse>();

  constructor(
    private readonly account: Account,
    secretKey: string,
  ) {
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
      if (error instanceof Rejection) return error.response(this.account.newId());
      throw error;
    }
  }

  async #once(call: Call, inside: Exchange["inside"]): Promise<Response> {
    const key = call.headers["idempotence-key"] ?? "";
    if (!/^[\w+.-]{1,64}$/.test(key)) throw new Rejection(400, "Idempotence key is invalid", "Idempotence-Key");
    if (!call.headers["content-type"]?.startsWith("application/json")) throw new Rejection(415, "Send JSON");
    const use: KeyUse = { at: this.account.world.now(), request: `${call.path} ${call.body}` };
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
    if (path === "/v3/payments") return renderPayment(this.#createPayment(jsonOf(body)));
    if (path === "/v3/refunds") return renderRefund(this.#createRefund(jsonOf(body)));
    if (path === "/v3/receipts") return renderReceipt(this.#createReceipt(jsonOf(body)));
    const [, id, action] = /^\/v3\/payments\/([^/]+)\/(capture|cancel)$/.exec(path) ?? [];
    if (id === undefined) throw new Rejection(404, "No such method");
    const payment = this.account.payment(id);
    if (action === "capture") this.#capture(payment, jsonOf(body || "{}"));
    else this.account.release(id);
    return renderPayment(payment);
  }

  #createPayment(json: unknown): Payment {
    const account = this.account;
    const request = parseOrReject(paymentRequestSchema, json);
    const { amount, metadata = {}, confirmation, capture, description, receipt } = request;
    const { payment_method_data: method, payment_method_id: savedId } = request;
    this.#checkReceipt(receipt, amount.amount, account.fiscalization !== null);
    const outcome = savedId ? this.#outcomeOfSaved(savedId) : method?.card && this.#outcomeOf(method.card);
    const needsBuyer = outcome === undefined || outcome === "3d_secure";
    if (needsBuyer && !confirmation) throw new Rejection(400, "The payment must be confirmed", "confirmation");
    const payment = account.createPayment({ ...amount, metadata, capture, description, receipt });
    payment.savesMethod = request.save_payment_method;
    payment.method = method?.type;
    if (needsBuyer) return payment;
    payment.unattended = true;
    if (outcome === "accepted") account.confirm(payment.id);
    else account.cancel(payment.id, outcome);
    return payment;
  }

  #outcomeOf(card: CardData): "accepted" | "3d_secure" | Cancellation {
    const { test, world } = this.account;
    if (!test) throw new Rejection(403, "A live shop needs PCI DSS to send card data");
    const outcome = outcomeOfCard(card.number);
    if (!outcome) throw new Rejection(400, "Not a test card", "payment_method_data.card.number");
    const expired = Date.UTC(Number(card.expiry_year), Number(card.expiry_month)) <= world.now();
    return expired ? { party: "payment_network", reason: "card_expired" } : outcome;
  }

  #outcomeOfSaved(methodId: string): "accepted" {
    const first = this.account.payments.get(methodId);
    if (!first || !isMethodSaved(first)) throw new Rejection(400, "The method is not saved", "payment_method_id");
    return "accepted";
  }

  #createReceipt(json: unknown): SeparateReceipt {
    const request = parseOrReject(receiptRequestSchema, json);
    const settlements = request.settlements.map(({ type, amount }) => ({ type, ...amount }));
    const settled = settlements.reduce((sum, { amount }) => sum + amount, 0);
    this.#checkReceipt(json as object, settled, true);
    const items = request.items.map((item) => ({
      ...item,
      amount: amountOf(item.amount.amount, item.amount.currency),
    }));
    return this.account.createReceipt({ paymentId: request.payment_id, items, settlements });
  }

  #capture(payment: Payment, json: unknown): void {
    const { amount: money = payment, receipt } = parseOrReject(captureRequestSchema, json);
    this.#checkPart(payment, money, receipt);
    this.account.capture(payment.id, money.amount);
    payment.receipt = receipt ?? payment.receipt;
  }

  #createRefund(json: unknown): Refund {
    const { payment_id: paymentId, amount: money, metadata, receipt } = parseOrReject(refundRequestSchema, json);
    this.#checkPart(this.account.payment(paymentId), money, receipt);
    return this.account.createRefund(paymentId, { amount: money.amount, metadata, receipt });
  }

  /** Less than the whole of a payment that had a receipt needs one of its own. */
  #checkPart(payment: Payment, money: { amount: number; currency: string }, receipt: object | undefined): void {
    if (money.currency !== payment.currency) throw new Rejection(400, "Not the payment's currency", "amount.currency");
    this.#checkReceipt(receipt, money.amount, payment.receipt !== undefined && money.amount !== payment.amount);
  }

  #checkReceipt(receipt: object | undefined, amount: number, required: boolean): void {
    if (receipt) checkReceipt(receipt, amount, this.account.fiscalization ?? "ffd_1.2");
    else if (required) throw missingReceipt();
  }

  #settings(): object {
    const { test, fiscalization } = this.account;
    const provider = fiscalization === "yoo_receipt" ? fiscalization : "evotor";
    return {
      account_id: SHOP_ID,
      test,
      status: "enabled",
      fiscalization: fiscalization ? { enabled: true, provider } : undefined,
      fiscalization_enabled: fiscalization !== null,
    };
  }

  #read({ path, query }: Call): object {
    const account = this.account;
    if (path === "/v3/me") return this.#settings();
    const [, kind, id] = /^\/v3\/(payments|refunds|receipts)(?:\/([^/]+))?$/.exec(path) ?? [];
    if (kind === undefined) throw new Rejection(404, "No such method");
    if (id === undefined) return this.#list(kind, new URLSearchParams(query));
    if (kind === "receipts") return renderReceipt(account.receipt(id));
    return kind === "payments" ? renderPayment(account.payment(id)) : renderRefund(account.refund(id));
  }

  #list(kind: string, query: URLSearchParams): object {
    const account = this.account;
    const { status, payment_id: paymentId, ...paging } = parseOrReject(listRequestSchema, Object.fromEntries(query));
    const created = rangeIn(query, "created_at") ?? ALL_TIME;
    const fits = (item: { status: string; createdAt: number }): boolean =>
      (status === undefined || item.status === status) &&
      item.createdAt >= created.from &&
      item.createdAt <= created.to;
    if (kind === "receipts") {
      const receipts = new PagedList<SeparateReceipt>();
      for (const receipt of paymentId === undefined ? account.receipts.values() : account.receiptsOf(paymentId))
        receipts.add(receipt, receipt.createdAt);
      const { items, next } = receipts.page(created, paging, fits);
      return { type: "list", items: items.map(renderReceipt), next_cursor: next };
    }
    if (kind === "refunds") {
      const refunds = paymentId === undefined ? account.refundsByCreation : account.refundsByPayment.get(paymentId);
      const hidden = paymentId !== undefined && !account.listsRefunds;
      const shown = (refund: Refund): boolean => fits(refund) && !(hidden && refund.status === "succeeded");
      const { items, next } = (refunds ?? new PagedList<never>()).page(created, paging, shown);
      return { type: "list", items: items.map(renderRefund), next_cursor: next };
    }
    account.lapseHolds();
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
