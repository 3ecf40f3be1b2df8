import type { Mode } from "../../../base/input.js";
import type { Money } from "../../../money/money.js";
import type { Receipt } from "../../../providers/capabilities.js";
import { ORDER_KEY, REFUND_KEY, SHOP_KEY } from "../../../providers/ownership.js";
import { type YookassaOptions, yookassa } from "../../../providers/yookassa/index.js";
import type {
  FakeAccount,
  PageRecord,
  PaymentTruth,
  Purchase,
  Subject,
} from "../../conformance/provider-under-test.js";
import type { World } from "../clock-and-random.js";
import type { FakeClosingReceipts } from "../closing-receipts.js";
import { FakeServer } from "../fake-server.js";
import { Account, SMALLEST_REFUND } from "./account.js";
import { Api, KEY_LIFETIME } from "./api.js";
import { Rejection } from "./errors.js";
import { amountOf, CONFIRMATION_URL, type Payment, renderPayment, SHOP_ID } from "./objects.js";

export interface FakeYookassa extends FakeAccount<YookassaOptions> {
  /** The shop's own records and controls, for holds and whatever else is particular to YooKassa. */
  readonly shop: Account;
  readonly closing: FakeClosingReceipts;
}

export const yookassaSubject = {
  name: "yookassa",
  provider: yookassa,
  currencies: ["RUB", "USD"],
  signed: false,
  keyLifetime: KEY_LIFETIME,
  listLag: 0,
  outdatedPages: "payable",
  smallestRefund: SMALLEST_REFUND,
  open: openAccount,
} satisfies Subject<YookassaOptions>;

function openAccount(world: World, mode: Mode): FakeYookassa {
  const secretKey = `${mode}_keyOfTheFakeYookassaShop`;
  const shop = new Account(world, mode === "test");
  const api = new Api(shop, secretKey);
  const refusal = (status: number): Response => new Rejection(status, "The request failed").response(shop.newId());
  const spelled = <Status>(status: Status | "failed"): Status | "canceled" =>
    status === "failed" ? "canceled" : status;
  return {
    ...new FakeServer(world, refusal, (_request, exchange) => api.serve(exchange)),
    shop,
    options: (origin) => ({ apiUrl: `${origin}/v3`, shopId: SHOP_ID, secretKey, readsPerSecond: 1_000_000 }),
    webhooks: shop.webhooks as unknown as FakeAccount["webhooks"],
    isRefundCall: ({ method, path }) => method === "POST" && path === "/v3/refunds",
    acknowledges: (status) => status === 200,
    pay: (purchase) => pay(shop, purchase).id,
    finishPayment: (paymentId, outcome) => finish(shop, paymentId, outcome),
    hold: (purchase) => pay(shop, { ...purchase, outcome: "succeeded" }, false).id,
    captureHold: (paymentId, amount) => shop.capture(paymentId, amount),
    releaseHold: (paymentId) => shop.release(paymentId),
    lapseHold: (paymentId) => shop.lapse(paymentId),
    isHoldCall: ({ method, path }) => method === "POST" && /^\/v3\/payments\/[^/]+\/(capture|cancel)$/.test(path),
    async payAt(url) {
      const payment = shop.payment(url.slice(CONFIRMATION_URL.length));
      const { payable } = pageOf(payment);
      if (payable) shop.confirm(payment.id);
      return payable;
    },
    pages: () => [...shop.payments.values()].filter(({ unattended }) => !unattended).map(pageOf),
    hideRefunds(hidden) {
      shop.listsRefunds = !hidden;
    },
    refund: (paymentId, amount) => shop.createRefund(paymentId, { amount }).id,
    setRefundOutcome(outcome) {
      shop.refundStatus = spelled(outcome);
    },
    finishRefund: (refundId, outcome) => shop.finishRefund(refundId, spelled(outcome)),
    receiptFor,
    closing: {
      receiptFor: (money) => receiptFor(money, { payment_mode: "full_payment" }),
      isCall: ({ method, path }) => method === "POST" && path === "/v3/receipts",
      made: () =>
        [...shop.receipts.values()].map(({ id, paymentId, settlements, status }) => ({
          id,
          orderId: shop.payment(paymentId).metadata[ORDER_KEY] ?? null,
          amount: settlements.reduce((sum, { type, amount }) => sum + (type === "prepayment" ? amount : 0), 0),
          status: status === "canceled" ? "failed" : status,
        })),
      finish(id, status) {
        shop.receipt(id).status = spelled(status);
      },
    },
    finishReceipt(id, status) {
      (shop.refunds.get(id) ?? shop.payment(id)).registration = spelled(status);
    },
    spoil(paymentId, how) {
      const payment = shop.payment(paymentId);
      const { value, currency } = amountOf(payment.amount, payment.currency);
      payment.spoiled = how === "unknown_currency" ? { value, currency: "QQQ" } : { value: `${value}5`, currency };
    },
    forge(purchase, paymentId) {
      // Nothing is signed, so a stranger's notification looks just like a real one.
      const object = renderPayment(pay(new Account(world, shop.test), { ...purchase, outcome: "succeeded" }));
      return shop.webhooks.request({ type: "payment.succeeded", object: { ...object, id: paymentId ?? shop.newId() } });
    },
    payments() {
      shop.lapseHolds();
      return [...shop.payments.values()].map(recordOf);
    },
    truth: (paymentId) => recordOf(shop.payment(paymentId)),
  };
}

function receiptFor({ amount, currency }: Money, ofEachItem: object = {}): Receipt {
  const price = Math.floor(amount / 3);
  const items = [
    { description: "Чай", quantity: 2, amount: amountOf(price, currency) },
    { description: "Доставка", quantity: 1, amount: amountOf(amount - 2 * price, currency) },
  ].map((item) => ({ ...item, measure: "piece", vat_code: 11, ...ofEachItem }));
  return { customer: { email: "buyer@example.com" }, items };
}

function pay(account: Account, purchase: Purchase, capture = true): Payment {
  const { shop, orderId, amount, currency, outcome = "succeeded" } = purchase;
  const metadata: Record<string, string> = purchase.unmarked ? {} : { [SHOP_KEY]: shop, [ORDER_KEY]: orderId };
  const payment = account.createPayment({ amount, currency, capture, metadata });
  payment.method = "bank_card";
  payment.unattended = true;
  if (purchase.otherMode) payment.test = !payment.test;
  if (outcome !== "pending") finish(account, payment.id, outcome);
  return payment;
}

function finish(account: Account, paymentId: string, outcome: "succeeded" | "declined"): void {
  if (outcome === "succeeded") account.confirm(paymentId);
  else account.cancel(paymentId, { party: "payment_network", reason: "insufficient_funds" });
}

function statusOf({ status, method, cancellation }: Payment): PaymentTruth["status"] {
  if (status === "pending") return method ? "pending" : "created";
  if (status === "canceled") return cancellation?.party === "payment_network" ? "failed" : "canceled";
  return status === "succeeded" ? status : "authorized";
}

function pageOf({ id, status, amount, currency, metadata }: Payment): PageRecord {
  return {
    url: CONFIRMATION_URL + id,
    orderId: metadata[ORDER_KEY] ?? null,
    amount,
    currency,
    payable: status === "pending",
    paymentId: status === "pending" || status === "canceled" ? null : id,
  };
}

function recordOf(payment: Payment): PaymentTruth {
  const { id, status, amount, currency, fee, metadata, refunds } = payment;
  return {
    id,
    shop: metadata[SHOP_KEY] ?? null,
    orderId: metadata[ORDER_KEY] ?? null,
    currency,
    captured: status === "succeeded" ? amount : 0,
    held: status === "waiting_for_capture" ? amount : 0,
    heldUntil: status === "waiting_for_capture" ? payment.expiresAt : undefined,
    fee: fee === null ? null : { amount: fee, currency },
    refunds: refunds.map((refund) => ({
      id: refund.id,
      requestId: refund.metadata?.[REFUND_KEY] ?? null,
      amount: refund.amount,
      status: refund.status === "canceled" ? "failed" : refund.status,
    })),
    disputed: 0,
    status: statusOf(payment),
  };
}
