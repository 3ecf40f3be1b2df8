import type { Mode } from "../../../base/input.js";
import { type Money, sumOf } from "../../../money/money.js";
import type { Receipt } from "../../../providers/capabilities.js";
import type { CloudPaymentsOptions } from "../../../providers/cloudpayments/index.js";
import { ORDER_KEY, REFUND_KEY, SHOP_KEY } from "../../../providers/ownership.js";
import type {
  FakeAccount,
  PageRecord,
  PaymentTruth,
  Purchase,
  RefundOutcome,
} from "../../conformance/provider-under-test.js";
import type { World } from "../clock-and-random.js";
import type { FakeClosingReceipts } from "../closing-receipts.js";
import { FakeServer } from "../fake-server.js";
import type { Call } from "../faults.js";
import type { WebhookQueue } from "../webhook-queue.js";
import { Account, HOLD_LIFETIME, type Invoice, type InvoicePage, isAcknowledgement, type Settings } from "./account.js";
import { Api, usualError } from "./api.js";
import { notificationOf, requestOf } from "./notifications.js";
import { hasIssuableReceipt, sampleReceipt } from "./receipts.js";
import { cardOf } from "./test-cards.js";
import { type Draft, refundedOf, type Transaction, Transactions } from "./transactions.js";

const STATUSES = {
  AwaitingAuthentication: "pending",
  Authorized: "authorized",
  Completed: "succeeded",
  Cancelled: "canceled",
  Declined: "failed",
} as const;

const OUTCOMES = { succeeded: "Completed", declined: "Declined", held: "Authorized", released: "Cancelled" } as const;

/** One CloudPayments site in memory. */
export class FakeCloudPayments extends FakeServer implements FakeAccount<CloudPaymentsOptions> {
  readonly webhooks: WebhookQueue<{ type: string }>;
  readonly settings: Settings;
  readonly #account: Account;
  readonly closing: FakeClosingReceipts = {
    receiptFor: (money: Money): Receipt => sampleReceipt(money, "advancePayment"),
    isCall: ({ path }: Call): boolean => path === "/kkt/receipt",
    made: () => this.#account.register.receipts.map(({ issuable: _, ...receipt }) => receipt),
    finish: (id: string, outcome: "succeeded" | "failed"): void => this.#account.finishReceipt(id, outcome),
  };

  constructor(world: World, mode: Mode) {
    const account = new Account(world, mode === "test");
    const api = new Api(account);
    super(world, usualError, (_, exchange) => api.serve(exchange));
    this.#account = account;
    this.webhooks = account.webhooks as unknown as WebhookQueue<{ type: string }>;
    this.settings = account.settings;
  }

  options(origin: string): CloudPaymentsOptions {
    const { publicId, apiSecret, register } = this.#account;
    return { publicId, apiSecret, inn: register.inn, apiUrl: origin };
  }

  isRefundCall({ path }: Call): boolean {
    return path === "/payments/refund";
  }

  isHoldCall({ path }: Call): boolean {
    return path === "/payments/confirm" || path === "/payments/void";
  }

  acknowledges(status: number, body: string): boolean {
    return isAcknowledgement(status, body);
  }

  /** Asks no Check, as on a site that has it switched off. */
  pay(purchase: Purchase): string {
    const { id } = this.#account.transactions.begin(this.#draftOf(purchase));
    const { outcome = "succeeded" } = purchase;
    if (outcome !== "pending") this.finishPayment(id, outcome);
    return id;
  }

  hold(purchase: Purchase): string {
    const id = this.pay({ ...purchase, outcome: "pending" });
    this.finishPayment(id, "held");
    return id;
  }

  captureHold(paymentId: string, amount: number): void {
    this.#account.confirm(this.#transaction(paymentId), amount);
  }

  releaseHold(paymentId: string): void {
    this.finishPayment(paymentId, "released");
  }

  lapseHold(paymentId: string): void {
    this.#account.lapse(this.#transaction(paymentId));
  }

  /** Somebody pays 10.00 RUB in the widget, with no markers, and lets the site keep the card. Asks no Check. */
  saveCard(number: string): string {
    const account = this.#account;
    const card = { ...cardOf(number), token: account.newId("tk"), accountId: "tester@example.com" };
    const invoice = { amount: 1000, currency: "RUB", invoiceId: null, data: null };
    const payment = account.transactions.begin({ ...invoice, card, test: account.test, original: null });
    if (card.pays) account.cards.set(card.token, card);
    account.settle(payment, card.pays ? "Completed" : "Declined");
    return payment.id;
  }

  /** The site keeps its credentials and its test transactions. */
  goLive(): void {
    this.#account.test = false;
  }

  /** A customer submits the widget with whatever the page gave it. The payment waits for `finishPayment`. */
  begin(invoice: Invoice): string {
    return this.#account.transactions.begin({ ...invoice, test: this.#account.test, original: null }).id;
  }

  /** The signed Check request for a payment or a refund. */
  check(paymentId: string): Request {
    return this.#account.checkRequest(this.#transaction(paymentId));
  }

  /** `held` is the first half of a two-stage payment, which then ends as `succeeded` or `released`. */
  finishPayment(paymentId: string, outcome: "succeeded" | "declined" | "held" | "released"): void {
    this.#account.settle(this.#transaction(paymentId), OUTCOMES[outcome]);
  }

  /** Asks Check first, if the webhooks have a receiver. Anything but code 0 declines the payment. */
  async payAt(url: string): Promise<boolean> {
    const page = this.#account.pages.get(url.slice(url.lastIndexOf("/") + 1));
    if (!page) throw new Error(`The fake CloudPayments has no invoice at ${url}.`);
    if (!isPayable(page)) return false;
    const id = this.begin(page.invoice);
    const allowed = (await this.#account.passesCheck(this.#transaction(id))) && isPayable(page);
    if (allowed) page.payment = this.#transaction(id);
    this.finishPayment(id, allowed ? (page.invoice.twoStage ? "held" : "succeeded") : "declined");
    return allowed;
  }

  pages(): PageRecord[] {
    return Array.from(this.#account.pages.values(), (page) => ({
      url: page.url,
      orderId: markerOf(page.invoice, ORDER_KEY),
      amount: page.invoice.amount,
      currency: page.invoice.currency,
      payable: isPayable(page),
      paymentId: page.payment?.id ?? null,
    }));
  }

  hideRefunds(hidden: boolean): void {
    this.settings.listsRefunds = !hidden;
  }

  refund(paymentId: string, amount: number): string {
    return this.#account.refund(this.#transaction(paymentId), amount, null).id;
  }

  setRefundOutcome(outcome: RefundOutcome): void {
    this.settings.refundOutcome = outcome;
  }

  finishRefund(refundId: string, outcome: "succeeded" | "failed"): void {
    this.#account.finishRefund(this.#transaction(refundId), outcome);
  }

  openChargeback(paymentId: string, fine = 0): string {
    const account = this.#account;
    const payment = this.#transaction(paymentId);
    const claim = { id: account.newId("claim"), payment, operation: "Presentment" } as const;
    const amount = payment.amount - refundedOf(payment);
    account.claim({ ...claim, type: "Chargeback", amount });
    payment.chargebacks.push({ id: claim.id, status: "open", amount, fee: fine || null });
    if (fine > 0) account.claim({ ...claim, id: account.newId("claim"), type: "Fee", amount: fine });
    return claim.id;
  }

  /** A lost one leaves no trace: the claim is only never withdrawn. */
  closeChargeback(disputeId: string, outcome: "won" | "lost"): void {
    const account = this.#account;
    const claim = account.claims.find(({ id }) => id === disputeId);
    const chargeback = claim?.payment.chargebacks.find(({ id }) => id === disputeId);
    if (!claim || !chargeback) throw new Error(`The fake CloudPayments has no chargeback ${disputeId}.`);
    if (outcome === "lost") return;
    chargeback.status = "won";
    account.claim({ ...claim, id: account.newId("claim"), operation: "Representment" });
  }

  receiptFor(money: Money): Receipt {
    return sampleReceipt(money, "electronic");
  }

  /** The cash register issues a payment's or a refund's receipt. Nothing reports one that it cannot issue. */
  issueReceipt(transactionId: string): void {
    const transaction = this.#transaction(transactionId);
    if (hasIssuableReceipt(transaction.data)) this.#account.notify("receipt", transaction);
  }

  spoil(paymentId: string, how: "too_many_decimals" | "unknown_currency"): void {
    this.#transaction(paymentId).spoiled = how;
  }

  forge(purchase: Purchase, paymentId?: string): Request {
    const invented = new Transactions(this.#account.world).begin(this.#draftOf(purchase));
    const claimed = { ...invented, id: paymentId ?? invented.id, status: "Completed" } as const;
    return requestOf(notificationOf("pay", claimed, this.#account.world.now()), this.settings.bodyFormat, "a guess");
  }

  payments(): PaymentTruth[] {
    return this.#account.transactions.all.flatMap(({ id, original }) => (original ? [] : this.truth(id)));
  }

  truth(paymentId: string): PaymentTruth {
    const payment = this.#transaction(paymentId);
    const { id, status, amount, currency } = payment;
    const disputes = payment.chargebacks.map((chargeback) => ({ ...chargeback }));
    return {
      id,
      shop: markerOf(payment, SHOP_KEY),
      orderId: markerOf(payment, ORDER_KEY),
      currency,
      captured: status === "Completed" ? amount : 0,
      held: status === "Authorized" ? amount : 0,
      ...(status === "Authorized" ? { heldUntil: (payment.authorizedAt ?? 0) + HOLD_LIFETIME } : {}),
      fee: status === "Completed" ? { amount: payment.fee, currency } : null,
      refunds: payment.refunds.map((refund) => ({
        id: refund.id,
        requestId: markerOf({ data: refund.sentData ?? null }, REFUND_KEY),
        amount: refund.amount,
        status: refund.status === "Completed" ? "succeeded" : refund.status === "Declined" ? "failed" : "pending",
      })),
      disputed: sumOf(disputes, (dispute) => (dispute.status === "open" ? dispute.amount : 0)),
      status: STATUSES[status],
      disputes,
    };
  }

  #draftOf({ shop, orderId, amount, currency, otherMode = false, unmarked }: Purchase): Draft {
    const data = unmarked ? null : JSON.stringify({ [SHOP_KEY]: shop, [ORDER_KEY]: orderId });
    return {
      amount,
      currency,
      invoiceId: unmarked ? null : orderId,
      data,
      test: this.#account.test !== otherMode,
      original: null,
    };
  }

  #transaction(id: string): Transaction {
    return this.#account.transactions.get(id);
  }
}

function isPayable({ cancelled, payment }: InvoicePage): boolean {
  return !cancelled && !payment;
}

function markerOf({ data }: Pick<Transaction, "data">, key: string): string | null {
  return (JSON.parse(data ?? "{}") as Record<string, string>)[key] ?? null;
}
