import { type Money, toDecimal } from "../../money/money.js";
import { simplePayment } from "../normalize.js";
import { pageIdIn, refundTags } from "../ownership.js";
import type { PaymentState, PaymentStatus, ReceiptStatus, RefundState } from "../payment-states.js";
import type { Payment, Refund } from "./schemas.js";

// Converts between YooKassa's objects and tillbook's provider-neutral states.

/** These cancellations are not declines: the shop released the payment, or the customer never came. */
const NOT_DECLINES = new Set(["canceled_by_merchant", "expired_on_capture", "expired_on_confirmation"]);

export function toYookassaAmount(money: Money): { value: string; currency: string } {
  return { value: toDecimal(money), currency: money.currency };
}

function statusOf(payment: Payment): PaymentStatus {
  switch (payment.status) {
    case "succeeded":
      return "succeeded";
    case "waiting_for_capture":
      return "authorized";
    case "canceled": {
      const reason = payment.cancellation_details?.reason;
      return reason && !NOT_DECLINES.has(reason) ? "failed" : "canceled";
    }
    default:
      // A payment page on which the customer has not chosen how to pay is no attempt yet.
      return awaitsBuyer(payment) && !payment.payment_method ? "created" : "pending";
  }
}

/** A payment by a saved method has nothing to confirm, and a `paid` one only waits for its receipt. */
export function awaitsBuyer({ status, confirmation, paid }: Payment): boolean {
  return status === "pending" && Boolean(confirmation) && !paid;
}

function feeOf({ amount: { amount, currency }, income_amount: income }: Payment): Money | null {
  return income?.currency === currency && income.amount <= amount ? { amount: amount - income.amount, currency } : null;
}

export function receiptStatusOf(registration: string): ReceiptStatus {
  return registration === "succeeded" ? registration : registration === "canceled" ? "failed" : "pending";
}

function receiptOf({ receipt_registration: registration }: Payment | Refund): { receipt?: ReceiptStatus } {
  return registration ? { receipt: receiptStatusOf(registration) } : {};
}

export function paymentOf(payment: Payment): PaymentState {
  const status = statusOf(payment);
  return {
    ...simplePayment(payment.id, status, payment.amount, status === "succeeded" ? feeOf(payment) : null),
    pageId: pageIdIn(payment.metadata),
    ...(status === "pending" && awaitsBuyer(payment) ? { awaitsBuyer: true } : {}),
    ...(status === "authorized" && payment.expires_at ? { heldUntil: payment.expires_at } : {}),
    ...receiptOf(payment),
    at: payment.captured_at ?? payment.created_at,
  };
}

export function refundOf(refund: Refund): RefundState {
  // Nobody can cancel a refund, so YooKassa's `canceled` means that it could not be paid.
  const status = refund.status === "succeeded" ? "succeeded" : refund.status === "canceled" ? "failed" : "pending";
  return {
    id: refund.id,
    ...refundTags(refund.metadata),
    paymentId: refund.payment_id,
    status,
    ...refund.amount,
    code: status === "failed" ? (refund.cancellation_details?.reason ?? "canceled") : null,
    fee: { amount: 0, currency: refund.amount.currency },
    ...receiptOf(refund),
    at: refund.created_at,
  };
}
