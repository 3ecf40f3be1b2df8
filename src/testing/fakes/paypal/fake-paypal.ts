import type { Mode } from "../../../base/input.js";
import type { PayPalOptions } from "../../../providers/paypal/index.js";
import type {
  FakeAccount,
  PageRecord,
  PaymentTruth,
  Purchase,
  RefundOutcome,
} from "../../conformance/provider-under-test.js";
import { type World, worldOf } from "../clock-and-random.js";
import { FakeServer } from "../fake-server.js";
import type { Call } from "../faults.js";
import { WebhookQueue } from "../webhook-queue.js";
import { PayPalAccount } from "./account.js";
import { type Credentials, PayPalApi } from "./api.js";
import { captureView, NOWHERE } from "./api-objects.js";
import { COMMON_NAMES } from "./certificate.js";
import { errorAnswer, existing } from "./errors.js";
import type { Authorization, Capture, Order, PayPalEvent } from "./records.js";
import { captureEnding, holdRecordOf, pageOf, recordOf } from "./records-for-comparison.js";
import { customIdFor } from "./tillbook-markers.js";
import { signatureHeaders } from "./webhook-signature.js";

const CERTIFICATE = "CERT-360caa42-fca2a594-fa4e0000";
const CAPTURE_STATUSES = { succeeded: "COMPLETED", pending: "PENDING", declined: "DECLINED" } as const;
const REFUND_STATUSES = { succeeded: "COMPLETED", pending: "PENDING", failed: "FAILED" } as const;

/** A PayPal merchant account with its REST API, its late report and its signed webhooks. */
export class FakePayPal extends FakeServer implements FakeAccount<PayPalOptions> {
  readonly account: PayPalAccount;
  readonly api: PayPalApi;
  readonly credentials: Credentials;
  readonly webhooks: WebhookQueue<{ type: string }>;
  /** Webhooks name a certificate only where `options` was told that the fake is, so never one at PayPal by itself. */
  #origin = NOWHERE;

  constructor(given: Partial<World> = {}, mode: Mode = "test") {
    const world = worldOf(given);
    super(world, errorAnswer, (_, exchange) => this.api.serve(exchange));
    this.webhooks = new WebhookQueue(world, (event) => this.#request(event as PayPalEvent));
    this.account = new PayPalAccount(world, (event) => this.webhooks.push(event));
    const id = this.account.newId();
    this.credentials = { clientId: `A${mode}-${id}`, clientSecret: `E${mode}-${this.account.newId()}`, webhookId: id };
    this.api = new PayPalApi(this.account, this.credentials, mode);
    this.api.certificates.set(CERTIFICATE, { commonName: COMMON_NAMES[mode] });
  }

  options(origin: string): PayPalOptions {
    this.#origin = origin;
    return { ...this.credentials, apiUrl: origin, readsPerSecond: 100_000 };
  }

  isRefundCall({ method, path }: Call): boolean {
    return method === "POST" && path.endsWith("/refund");
  }

  isHoldCall({ method, path }: Call): boolean {
    return method === "POST" && path.startsWith("/v2/payments/authorizations/");
  }

  acknowledges(status: number): boolean {
    return status >= 200 && status < 300;
  }

  pay(purchase: Purchase): string {
    if (!purchase.otherMode) return sell(this.account, purchase).id;
    // The other mode is another account, which this one's API knows nothing of.
    const { id, event } = this.#saleElsewhere(purchase);
    this.webhooks.push(event);
    return id;
  }

  finishPayment(paymentId: string, outcome: "succeeded" | "declined"): void {
    this.account.settleCapture(this.capture(paymentId), CAPTURE_STATUSES[outcome]);
  }

  hold(purchase: Purchase): string {
    return this.account.authorize(orderFor(this.account, purchase, "AUTHORIZE"), "CREATED").id;
  }

  /** Unless it is `final`, the rest stays held. */
  captureHold(paymentId: string, amount: number, final = true): string {
    return this.account.captureAuthorization(this.authorization(paymentId), amount, final).id;
  }

  releaseHold(paymentId: string): void {
    this.account.voidAuthorization(this.authorization(paymentId));
  }

  lapseHold(paymentId: string): void {
    this.authorization(paymentId).expiresAt = this.account.world.now();
    this.account.voidLapsed();
  }

  /** The customer only approves. No money moves until the order is captured or authorized. */
  async payAt(url: string): Promise<boolean> {
    const order = existing(this.account.orders.get(new URL(url).searchParams.get("token") ?? ""));
    const { payable } = pageOf(order, this.account.hasLapsed(order));
    if (payable) this.account.approve(order);
    return payable;
  }

  pages(): PageRecord[] {
    const orders = [...this.account.orders.values()].filter(({ hasPage }) => hasPage);
    return orders.map((order) => pageOf(order, this.account.hasLapsed(order)));
  }

  hideRefunds(hidden: boolean): void {
    this.account.settings.keepsOrders = !hidden;
  }

  refund(paymentId: string, amount: number): string {
    return this.account.refund(this.capture(paymentId), amount).id;
  }

  setRefundOutcome(outcome: RefundOutcome): void {
    this.account.settings.refundOutcome = REFUND_STATUSES[outcome];
  }

  finishRefund(refundId: string, outcome: "succeeded" | "failed"): void {
    this.account.settleRefund(existing(this.account.refunds.get(refundId)), REFUND_STATUSES[outcome]);
  }

  openChargeback(paymentId: string): string {
    return this.account.openDispute(this.capture(paymentId), "CHARGEBACK").id;
  }

  moveDisputeDeadline(disputeId: string, dueBy: number): void {
    this.account.updateDispute(existing(this.account.disputes.get(disputeId)), { dueBy });
  }

  answerDispute(disputeId: string): void {
    this.account.updateDispute(existing(this.account.disputes.get(disputeId)), { status: "UNDER_REVIEW" });
  }

  closeChargeback(disputeId: string, outcome: "won" | "lost"): void {
    const dispute = existing(this.account.disputes.get(disputeId));
    this.account.resolveDispute(dispute, outcome === "won" ? "RESOLVED_SELLER_FAVOUR" : "RESOLVED_BUYER_FAVOUR");
  }

  spoil(paymentId: string, how: NonNullable<Capture["spoiled"]>): void {
    this.capture(paymentId).spoiled = how;
  }

  /** Anybody with a PayPal account can have an event signed, but only for a webhook of their own. */
  forge(purchase: Purchase, paymentId?: string): Request {
    const { id, event } = this.#saleElsewhere({ ...purchase, outcome: "succeeded" });
    return this.#request({ ...event, body: event.body.replaceAll(id, paymentId ?? id) });
  }

  payments(): PaymentTruth[] {
    this.account.voidLapsed();
    const holds = [...new Set(this.account.authorizations.values())].filter((one) => !captureEnding(one));
    const all = [...this.account.captures.values(), ...holds].sort((a, b) => a.at - b.at);
    return all.map((one) => ("captures" in one ? holdRecordOf(one) : recordOf(one)));
  }

  truth(paymentId: string): PaymentTruth {
    if (!this.account.authorizations.has(paymentId)) return recordOf(this.capture(paymentId));
    const authorization = this.authorization(paymentId);
    const capture = captureEnding(authorization);
    return capture ? recordOf(capture) : holdRecordOf(authorization);
  }

  authorization(paymentId: string): Authorization {
    this.account.voidLapsed();
    return existing(this.account.authorizations.get(paymentId));
  }

  /** A hold's id stands for its latest capture. */
  capture(paymentId: string): Capture {
    return existing(
      this.account.captures.get(paymentId) ?? this.account.authorizations.get(paymentId)?.captures.at(-1),
    );
  }

  #saleElsewhere(purchase: Purchase): { id: string; event: PayPalEvent } {
    const capture = { ...sell(new PayPalAccount(this.account.world, () => {}), purchase), id: this.account.newId() };
    const event = this.account.event(`PAYMENT.CAPTURE.${capture.status}`, "capture", captureView(capture));
    return { id: capture.id, event: { ...event, webhookId: "ANOTHERWEBHOOK000" } };
  }

  #request(event: PayPalEvent): Request {
    const headers = {
      ...signatureHeaders(event, event.webhookId ?? this.credentials.webhookId),
      "paypal-cert-url": `${this.#origin}/v1/notifications/certs/${CERTIFICATE}`,
      "content-type": "application/json",
    };
    return new Request("http://localhost/webhooks/paypal", { method: "POST", headers, body: event.body });
  }
}

function orderFor(account: PayPalAccount, purchase: Purchase, intent: Order["intent"]): Order {
  const { shop, orderId, amount, currency, unmarked } = purchase;
  return account.createOrder({ amount, currency, intent, customId: unmarked ? undefined : customIdFor(shop, orderId) });
}

function sell(account: PayPalAccount, purchase: Purchase): Capture {
  return account.capture(orderFor(account, purchase, "CAPTURE"), CAPTURE_STATUSES[purchase.outcome ?? "succeeded"]);
}
