import { type Money, sumOf } from "../../money/money.js";
import { moneyFrom } from "../decimal-amounts.js";
import { Unreadable } from "../errors.js";
import { simplePayment } from "../normalize.js";
import type { DisputeState, PaymentState, RefundState } from "../payment-states.js";
import { requestIdIn } from "./ownership.js";
import { type Amount, type Capture, type Dispute, type Refund, unsigned } from "./schemas.js";

const PAYMENT_STATUSES = new Map<string, PaymentState["status"]>([
  ["PENDING", "pending"],
  ["DECLINED", "failed"],
  ["DENIED", "failed"],
  ["FAILED", "failed"],
  ["COMPLETED", "succeeded"],
  ["PARTIALLY_REFUNDED", "succeeded"],
  ["REFUNDED", "succeeded"],
  ["REVERSED", "succeeded"],
]);
const REFUND_STATUSES = new Map<string, RefundState["status"]>([
  ["COMPLETED", "succeeded"],
  ["FAILED", "failed"],
  ["CANCELLED", "canceled"],
]);
const OUTCOMES = new Map<string, DisputeState["status"]>([
  ["RESOLVED_BUYER_FAVOUR", "lost"],
  ["ACCEPTED", "lost"],
  ["RESOLVED_SELLER_FAVOUR", "won"],
  // PayPal pays the buyer out of its own pocket.
  ["RESOLVED_WITH_PAYOUT", "won"],
  ["CANCELED_BY_BUYER", "won"],
  ["DENIED", "won"],
  // It was closed because another dispute of the same payment replaces it.
  ["NONE", "inquiry_closed"],
]);
/** In any other status, an unknown one too, the shop may still have to answer. */
const NOT_THE_SELLERS_TURN = new Set(["WAITING_FOR_BUYER_RESPONSE", "UNDER_REVIEW", "RESOLVED"]);

export function moneyOf({ value, currency_code }: Amount, field: string): Money {
  return moneyFrom(value, currency_code, field);
}

/** For amounts that PayPal writes with a minus where money leaves the account. */
export function absoluteMoneyOf(amount: Amount, field: string): Money {
  return moneyOf(unsigned(amount), field);
}

type CaptureStatus = Pick<Capture, "status" | "status_details">;

/** Why a dispute holds the capture's money, if the capture says that one does. */
export function holdReason({ status, status_details: details }: CaptureStatus): string | undefined {
  const reason = status === "PENDING" ? details?.reason : undefined;
  return reason === "BUYER_COMPLAINT" || reason === "CHARGEBACK" ? reason : undefined;
}

/** PayPal also says PENDING for money that was paid and has since been held or refunded. */
export function captureStatusOf(capture: CaptureStatus): string {
  if (holdReason(capture)) return "COMPLETED";
  return capture.status === "PENDING" && capture.status_details?.reason === "REFUNDED" ? "REFUNDED" : capture.status;
}

export function holdsMoney({ status }: DisputeState): boolean {
  return status === "open" || status === "lost";
}

export function holdsCapture({ status, disputed_transactions: transactions }: Dispute, captureId: string): boolean {
  return (
    status !== "RESOLVED" &&
    transactions.some((one) => one.seller_transaction_id === captureId && one.transaction_status === "HELD")
  );
}

/** How it was resolved, whatever its stage. */
export function outcomeOf({ status, dispute_outcome: outcome }: Dispute): DisputeState["status"] | undefined {
  return status === "RESOLVED" ? OUTCOMES.get(outcome?.outcome_code ?? "") : undefined;
}

/** What the buyer got back, where the outcome says. */
export function awardedAmount({ dispute_outcome: outcome }: Dispute): number | undefined {
  return outcome?.amount_refunded ? moneyOf(outcome.amount_refunded, "the dispute's amount").amount : undefined;
}

export function paymentOf(capture: Omit<Capture, "links">): PaymentState {
  const status = PAYMENT_STATUSES.get(captureStatusOf(capture));
  if (!status) throw new Unreadable("the capture has a status that is not known");
  const money = moneyOf(capture.amount, "the capture's amount");
  const charged = status === "succeeded" && capture.seller_receivable_breakdown?.paypal_fee;
  const fee = charged ? absoluteMoneyOf(charged, "the capture's fee") : null;
  // It has no `checkoutTotal`: a browser can create an order of any amount with only the public client id.
  return { ...simplePayment(capture.id, status, money, fee), at: capture.create_time };
}

export function refundOf(refund: Refund, paymentId: string): RefundState {
  // An unknown status counts as pending, since the refund may still happen.
  const status = REFUND_STATUSES.get(refund.status) ?? "pending";
  const returned = refund.seller_payable_breakdown?.paypal_fee;
  const fee = returned && absoluteMoneyOf(returned, "the refund's fee");
  return {
    id: refund.id,
    requestId: requestIdIn(refund.custom_id),
    orderId: null,
    paymentId,
    status,
    ...absoluteMoneyOf(refund.amount, "the refund's amount"),
    code: status === "failed" ? (refund.status_details?.reason ?? null) : null,
    // This is the part of the payment's fee that PayPal gives back.
    fee: fee ? { ...fee, amount: 0 - fee.amount } : null,
    at: refund.create_time,
  };
}

export function disputeOf(dispute: Dispute): DisputeState {
  const stage = dispute.dispute_life_cycle_stage;
  const inquiry = dispute.status === "RESOLVED" ? "inquiry_closed" : "inquiry";
  const status = stage === "INQUIRY" ? inquiry : (outcomeOf(dispute) ?? "open");
  const amount = (status === "lost" && dispute.dispute_outcome?.amount_refunded) || dispute.dispute_amount;
  return {
    id: dispute.id,
    status,
    round: stage === "PRE_ARBITRATION" || stage === "ARBITRATION" ? stage : undefined,
    ...moneyOf(amount, "the dispute's amount"),
    reason: dispute.reason?.toLowerCase() ?? null,
    dueBy: dispute.seller_response_due_date ?? undefined,
    answered: NOT_THE_SELLERS_TURN.has(dispute.status),
    url: dispute.url,
    fee: disputeFee(dispute),
    at: dispute.create_time,
  };
}

/** Counts only the dispute's fees. The other fees among the movements are the payment's, and are already booked. */
function disputeFee({ movements }: Dispute): Money | null {
  const fees = movements.flatMap(({ party, reason, type, amount }) => {
    if (party !== "SELLER" || !amount || (reason !== "DISPUTE_FEE" && reason !== "CHARGEBACK_FEE")) return [];
    const fee = absoluteMoneyOf(amount, "the dispute's fee");
    return type === "CREDIT" ? { ...fee, amount: -fee.amount } : fee;
  });
  const currency = fees[0]?.currency;
  if (!currency || fees.some((fee) => fee.currency !== currency)) return null;
  return { amount: sumOf(fees, ({ amount }) => amount), currency };
}

export function isDeclined({ status }: { status?: string | null }): boolean {
  return PAYMENT_STATUSES.get(status ?? "") === "failed";
}

export function isPending({ status }: RefundState): boolean {
  return status === "pending";
}
