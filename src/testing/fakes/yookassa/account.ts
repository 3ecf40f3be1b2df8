import { DAY } from "../../../base/time.js";
import type { World } from "../clock-and-random.js";
import { WebhookQueue } from "../webhook-queue.js";
import { Rejection } from "./errors.js";
import type { Cancellation, Notification, Payment, Refund, SeparateReceipt } from "./objects.js";
import { refundedOf, renderPayment, renderRefund } from "./objects.js";
import { PagedList } from "./paged-list.js";
import type { Fiscalization } from "./receipts.js";

export const SMALLEST_REFUND = 100;
const HOLD_LASTS = 7 * DAY;
const MAX_RECEIPTS_OF_PAYMENT = 30;
const FEE_PER_THOUSAND = 35n;

export type NewPayment = Pick<Payment, "amount" | "currency" | "capture" | "metadata" | "description" | "receipt">;
export type NewRefund = Pick<Refund, "amount" | "metadata" | "receipt">;

/** One shop at YooKassa: its payments and refunds, their rules, and the notifications that they cause. */
export class Account {
  /** How refunds begin. */
  refundStatus: Refund["status"] = "succeeded";
  /** Whether a payment's list of refunds has those that succeeded. The docs do not say how soon it does. */
  listsRefunds = true;
  /** Once it is set, every payment needs a receipt. Until then, a receipt that is sent must be valid in FFD 1.2. */
  fiscalization: Fiscalization | null = null;
  readonly webhooks: WebhookQueue<Notification>;
  readonly payments = new Map<string, Payment>();
  readonly refunds = new Map<string, Refund>();
  readonly paymentsByCreation = new PagedList<Payment>();
  readonly paymentsByCapture = new PagedList<Payment>();
  readonly refundsByCreation = new PagedList<Refund>();
  readonly refundsByPayment = new Map<string, PagedList<Refund>>();
  /** Oldest first. */
  readonly receipts = new Map<string, SeparateReceipt>();
  readonly #holds = new Set<Payment>();
  #ids = 0;

  constructor(
    readonly world: World,
    readonly test: boolean,
  ) {
    this.webhooks = new WebhookQueue(world, ({ type, object }) => {
      const body = JSON.stringify({ type: "notification", event: type, object });
      const headers = { "content-type": "application/json" };
      return new Request("http://shop.invalid/webhooks/yookassa", { method: "POST", headers, body });
    });
  }

  /** 36 characters, shaped like a UUID. The count keeps ids apart however poor `random` is. */
  newId(): string {
    const noise = Math.floor(this.world.random() * 2 ** 32).toString(16);
    return `${noise.padStart(8, "0")}-000f-5000-8000-${(++this.#ids).toString(16).padStart(12, "0")}`;
  }

  payment(id: string): Payment {
    this.lapseHolds();
    const payment = this.payments.get(id);
    if (!payment) throw new Rejection(404, "The payment does not exist, or is another shop's", "payment_id");
    return payment;
  }

  refund(id: string): Refund {
    const refund = this.refunds.get(id);
    if (!refund) throw new Rejection(404, "The refund does not exist, or is another shop's", "refund_id");
    return refund;
  }

  receipt(id: string): SeparateReceipt {
    const receipt = this.receipts.get(id);
    if (!receipt) throw new Rejection(404, "The receipt does not exist, or is another shop's", "receipt_id");
    return receipt;
  }

  receiptsOf(paymentId: string): SeparateReceipt[] {
    return [...this.receipts.values()].filter((receipt) => receipt.paymentId === paymentId);
  }

  /** Nothing announces it, nor the end of its registration. */
  createReceipt(fields: Pick<SeparateReceipt, "paymentId" | "items" | "settlements">): SeparateReceipt {
    const { id } = this.#paymentIn(fields.paymentId, "waiting_for_capture", "succeeded");
    if (this.receiptsOf(id).length >= MAX_RECEIPTS_OF_PAYMENT)
      throw new Rejection(400, "The payment has too many receipts", "payment_id");
    const begun = { id: `rt-${this.newId()}`, createdAt: this.world.now() };
    const receipt: SeparateReceipt = { ...fields, ...begun, status: "pending" };
    this.receipts.set(receipt.id, receipt);
    return receipt;
  }

  /** Cancels the holds whose time is over. The fake has no timer, so this runs whenever its payments are looked at. */
  lapseHolds(): void {
    for (const hold of this.#holds) if ((hold.expiresAt ?? 0) <= this.world.now()) this.#lapse(hold);
  }

  /** A hold runs out before its time. */
  lapse(id: string): void {
    this.#lapse(this.#paymentIn(id, "waiting_for_capture"));
  }

  #lapse(hold: Payment): void {
    hold.cancellation = { party: "yoo_money", reason: "expired_on_capture" };
    this.#move(hold, "canceled");
  }

  /** Nothing announces it. */
  createPayment(fields: NewPayment): Payment {
    const begun = { id: this.newId(), createdAt: this.world.now(), test: this.test };
    const payment: Payment = { ...fields, ...begun, status: "pending", fee: null, refunds: [] };
    this.payments.set(payment.id, payment);
    this.paymentsByCreation.add(payment, payment.createdAt);
    return payment;
  }

  /** The customer pays. */
  confirm(id: string): void {
    const payment = this.#paymentIn(id, "pending");
    payment.method = "bank_card";
    if (payment.receipt) payment.registration = "pending";
    if (payment.capture) {
      this.#succeed(payment);
    } else {
      payment.expiresAt = this.world.now() + HOLD_LASTS;
      this.#move(payment, "waiting_for_capture");
    }
  }

  /** The shop takes a hold, or a part of it. The rest is let go. */
  capture(id: string, amount?: number): void {
    const payment = this.#paymentIn(id, "waiting_for_capture");
    if (amount !== undefined && amount > payment.amount) throw new Rejection(400, "More than is held", "amount");
    payment.amount = amount ?? payment.amount;
    this.#succeed(payment);
  }

  cancel(id: string, cancellation: Cancellation): void {
    const payment = this.#paymentIn(id, "pending", "waiting_for_capture");
    payment.cancellation = cancellation;
    this.#move(payment, "canceled");
  }

  /** The shop lets a hold go. It cannot cancel a payment in any other state. */
  release(id: string): void {
    this.cancel(this.#paymentIn(id, "waiting_for_capture").id, { party: "merchant", reason: "canceled_by_merchant" });
  }

  createRefund(paymentId: string, fields: NewRefund): Refund {
    const payment = this.#paymentIn(paymentId, "succeeded");
    const left = payment.amount - refundedOf(payment, "succeeded", "pending") - fields.amount;
    if (left < 0) throw new Rejection(400, "The amount is more than is left of the payment", "amount");
    if (left > 0 && Math.min(left, fields.amount) < SMALLEST_REFUND) {
      throw new Rejection(400, "A partial refund must be at least 1.00, and leave at least 1.00", "amount");
    }
    const begun = { id: this.newId(), createdAt: this.world.now(), currency: payment.currency };
    const refund: Refund = { ...fields, ...begun, paymentId, status: "pending" };
    payment.refunds.push(refund);
    this.refunds.set(refund.id, refund);
    const ofPayment = this.refundsByPayment.get(paymentId) ?? new PagedList();
    this.refundsByPayment.set(paymentId, ofPayment);
    for (const list of [this.refundsByCreation, ofPayment]) list.add(refund, refund.createdAt);
    if (this.refundStatus !== "pending") this.finishRefund(refund.id, this.refundStatus);
    return refund;
  }

  /** Only success is announced. */
  finishRefund(id: string, status: "succeeded" | "canceled"): void {
    const refund = this.refund(id);
    if (refund.status !== "pending") throw new Rejection(400, `The refund is ${refund.status}, which is final`);
    refund.status = status;
    if (status === "canceled") {
      refund.cancellation = { party: "yoo_money", reason: "insufficient_funds" };
      return;
    }
    if (refund.receipt ?? this.payment(refund.paymentId).receipt) refund.registration = "pending";
    this.webhooks.push({ type: "refund.succeeded", object: renderRefund(refund) });
  }

  #succeed(payment: Payment): void {
    payment.fee = Number((BigInt(payment.amount) * FEE_PER_THOUSAND + 500n) / 1000n);
    payment.capturedAt = this.world.now();
    this.paymentsByCapture.add(payment, payment.capturedAt);
    this.#move(payment, "succeeded");
  }

  #move(payment: Payment, status: Payment["status"]): void {
    payment.status = status;
    if (status === "waiting_for_capture") this.#holds.add(payment);
    else this.#holds.delete(payment);
    this.webhooks.push({ type: `payment.${status}`, object: renderPayment(payment) });
  }

  #paymentIn(id: string, ...statuses: Payment["status"][]): Payment {
    const payment = this.payment(id);
    if (!statuses.includes(payment.status)) throw new Rejection(400, `The payment is ${payment.status}`, "payment_id");
    return payment;
  }
}
