import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import type { Case, NewOrder, Notice, Order, Refund, SweepStatus } from "../../index.js";
import type { Which } from "../fake/webhook-queue.js";
import { listAll, must, type Reply, type Rig, settle, sweep } from "./rig.js";
import type { FakeAccount, PaymentTruth, Purchase, RefundOutcome, Subject } from "./subject.js";

export const SHOP = "acme";
export const ORDER_ID = "A-1001";
export const AMOUNT = 4900;

type Event = { type: string };

/** The till's answer to one delivery. */
export interface Heard {
  status: number;
  body: string;
  /** Whether it makes the provider stop sending. */
  acknowledged: boolean;
}

/**
 * A till and a fake account that share one clock. No webhook goes until it is told to. Unless told otherwise,
 * everything is about the whole of one order, in the subject's usual currency. The functions are bound.
 */
export class Stand<Account extends FakeAccount = FakeAccount> {
  readonly currency: string;

  constructor(
    readonly subject: Subject,
    readonly account: Account,
    readonly rig: Rig,
  ) {
    this.currency = subject.currencies[0];
    account.webhooks.receiver = async (request) => {
      const heard = await this.post(request);
      this.#heard.push(heard);
      return new Response(heard.body, { status: heard.acknowledged ? 200 : 503 });
    };
  }

  #heard: Heard[] = [];

  readonly createOrder = (fields: Partial<NewOrder> = {}): Promise<Order> =>
    must(this.rig, "POST", "/v1/orders", { id: ORDER_ID, amount: AMOUNT, currency: this.currency, ...fields });

  readonly purchase = (fields: Partial<Purchase> = {}): Purchase => ({
    shop: SHOP,
    orderId: ORDER_ID,
    amount: AMOUNT,
    currency: this.currency,
    ...fields,
  });

  /** A customer pays, and the webhooks wait. Answers with the payment's id. */
  readonly pay = (fields: Partial<Purchase> = {}): string => this.account.pay(this.purchase(fields));

  /** Creates an order, has it paid and delivers the webhooks. Answers with the payment's id. */
  readonly paidOrder = async (fields: Partial<NewOrder> = {}): Promise<string> => {
    const { id: orderId, amount, currency } = await this.createOrder(fields);
    const paymentId = this.pay({ orderId, amount, currency });
    await this.deliver();
    return paymentId;
  };

  /** Hands one request to the till as it is, whatever its host, and does not settle. */
  readonly post = async (request: Request): Promise<Heard> => {
    const { pathname, search } = new URL(request.url);
    const { method, headers } = request;
    const sent = request.body ? await request.arrayBuffer() : undefined;
    const response = await this.rig.fetch(pathname + search, { method, headers, body: sent });
    const body = await response.text();
    return { status: response.status, body, acknowledged: this.account.acknowledges(response.status, body) };
  };

  /** Delivers waiting webhooks and settles. Those that were not acknowledged stay queued. */
  readonly deliver = async (which?: Which<Event>, how: { together?: boolean } = {}): Promise<Heard[]> => {
    const heard: Heard[] = [];
    this.#heard = heard;
    for (const { event, error } of await this.account.webhooks.deliver(which, how)) {
      if (error !== undefined) throw new Error(`${event.type} got no answer`, { cause: error });
    }
    this.#heard = [];
    await this.settle();
    return heard;
  };

  readonly settle = (span?: number): Promise<void> => settle(this.rig, span);

  /** Moves the clock by `ms` at a stroke, as if the till had been down, and settles. */
  readonly skip = async (ms: number): Promise<void> => {
    await this.rig.advance(ms);
    await this.settle();
  };

  readonly sweep = (input?: { since?: string }): Promise<SweepStatus> => sweep(this.rig, this.subject.name, input);

  /** What a return page does. */
  readonly sync = (paymentId: string, orderId = ORDER_ID): Promise<Reply<Order>> =>
    this.rig.api("POST", `/v1/orders/${orderId}/sync`, { source: this.subject.name, paymentId });

  readonly checkout = (fields: object = {}, orderId = ORDER_ID): Promise<Reply<{ url: string; code?: string }>> =>
    this.rig.api("POST", `/v1/orders/${orderId}/checkout`, {
      source: this.subject.name,
      successUrl: "https://shop.example/thanks",
      cancelUrl: "https://shop.example/cart",
      ...fields,
    });

  /** Asks tillbook for a refund, with a new idempotency key unless given. */
  readonly requestRefund = (amount: number, fields: object = {}, key: string = randomUUID()): Promise<Reply<Refund>> =>
    this.rig.api("POST", "/v1/refunds", { orderId: ORDER_ID, amount, ...fields }, { "idempotency-key": key });

  readonly order = (id = ORDER_ID): Promise<Order> => must(this.rig, "GET", `/v1/orders/${id}`);

  readonly refund = (id: string): Promise<Refund> => must(this.rig, "GET", `/v1/refunds/${id}`);

  readonly noticeTypes = async (orderId = ORDER_ID): Promise<string[]> =>
    (await listAll<Notice>(this.rig, "/v1/notices", { orderId })).map(({ type }) => type);

  /** Of every order, in alphabetical order. */
  readonly openCaseKinds = async (): Promise<string[]> =>
    (await listAll<Case>(this.rig, "/v1/cases", { state: "open" })).map(({ kind }) => kind).sort();

  /** The order's totals are the fake's own. */
  readonly expectInStep = async (orderId = ORDER_ID): Promise<void> => {
    const { currency, totals } = await this.order(orderId);
    const ours = (truth: PaymentTruth): boolean =>
      truth.shop === SHOP && truth.orderId === orderId && truth.currency === currency;
    assert.deepEqual(totals, totalsOf(this.account.payments().filter(ours)));
  };
}

function totalsOf(truths: readonly PaymentTruth[]): Order["totals"] {
  const sum = (part: (truth: PaymentTruth) => number): number => truths.reduce((all, truth) => all + part(truth), 0);
  const refunds = (wanted: RefundOutcome): number =>
    sum((truth) => truth.refunds.reduce((all, { status, amount }) => all + (status === wanted ? amount : 0), 0));
  const paid = sum((truth) => truth.captured);
  const disputed = sum((truth) => truth.disputed);
  const [refunded, refundPending] = [refunds("succeeded"), refunds("pending")];
  const refundable = Math.max(0, paid - refunded - refundPending - disputed);
  return { authorized: sum((truth) => truth.held), paid, refunded, refundPending, disputed, refundable };
}
