import { randomUUID } from "node:crypto";
import type { Case, NewOrder, Notice, Order, Refund } from "../../index.js";
import { callOrThrow, listAll, type Reply, type Rig } from "./till-under-test.js";

export const AMOUNT = 4900;

/** The till's API as a shop calls it. Unless told otherwise, it is about the whole of one order. The functions are bound. */
export class TillClient {
  constructor(
    readonly rig: Rig,
    readonly sourceName: string,
    readonly orderId: string,
    readonly currency: string,
  ) {}

  readonly createOrder = (fields: Partial<NewOrder> = {}): Promise<Order> =>
    callOrThrow(this.rig, "POST", "/v1/orders", {
      id: this.orderId,
      amount: AMOUNT,
      currency: this.currency,
      ...fields,
    });

  /** What a return page does. */
  readonly sync = (paymentId: string, orderId = this.orderId): Promise<Reply<Order>> =>
    this.rig.api("POST", `/v1/orders/${orderId}/sync`, { source: this.sourceName, paymentId });

  readonly checkout = (fields: object = {}, orderId = this.orderId): Promise<Reply<{ url: string; code?: string }>> =>
    this.rig.api("POST", `/v1/orders/${orderId}/checkout`, {
      source: this.sourceName,
      successUrl: "https://example.com/thanks",
      cancelUrl: "https://example.com/cart",
      ...fields,
    });

  /** Asks tillbook for a refund, with a new idempotency key unless given. */
  readonly requestRefund = (amount: number, fields: object = {}, key: string = randomUUID()): Promise<Reply<Refund>> =>
    this.rig.api("POST", "/v1/refunds", { orderId: this.orderId, amount, ...fields }, { "idempotency-key": key });

  /** Asks tillbook to capture a hold, with a new idempotency key unless given. */
  readonly capture = (paymentId: string, fields: object = {}, key: string = randomUUID()): Promise<Reply<Order>> =>
    this.rig.api("POST", `/v1/payments/${this.sourceName}/${paymentId}/capture`, fields, { "idempotency-key": key });

  readonly release = (paymentId: string): Promise<Reply<Order>> =>
    this.rig.api("POST", `/v1/payments/${this.sourceName}/${paymentId}/release`);

  readonly order = (id = this.orderId): Promise<Order> => callOrThrow(this.rig, "GET", `/v1/orders/${id}`);

  readonly refund = (id: string): Promise<Refund> => callOrThrow(this.rig, "GET", `/v1/refunds/${id}`);

  readonly noticeTypes = async (orderId = this.orderId): Promise<string[]> =>
    (await listAll<Notice>(this.rig, "/v1/notices", { orderId })).map(({ type }) => type);

  /** Of every order, unless one is named. */
  readonly openCases = (orderId?: string): Promise<Case[]> =>
    listAll(this.rig, "/v1/cases", { state: "open", orderId });

  /** In alphabetical order. */
  readonly openCaseKinds = async (orderId?: string): Promise<string[]> =>
    (await this.openCases(orderId)).map(({ kind }) => kind).sort();
}
