import { sumOf } from "../../../money/money.js";
import type { DisputeState } from "../../../providers/payment-states.js";
import type { PageRecord, PaymentTruth } from "../../conformance/provider-under-test.js";
import { CHARGEBACK_FEE, NOWHERE, pagePath, stillHeld } from "./api-objects.js";
import type { Authorization, Capture, Dispute, Order, Refund } from "./records.js";
import { markersIn, refundTagIn } from "./tillbook-markers.js";

const OUTCOMES = { COMPLETED: "succeeded", PENDING: "pending", FAILED: "failed" } as const;
const STATUSES = { COMPLETED: "succeeded", PENDING: "pending", DECLINED: "failed" } as const;

function disputeStatus({ stage, outcome, hold, reversal }: Dispute): DisputeState["status"] {
  if (stage === "INQUIRY" && !(hold && reversal)) return outcome ? "inquiry_closed" : "inquiry";
  return outcome ? (outcome === "RESOLVED_SELLER_FAVOUR" ? "won" : "lost") : "open";
}

export function pageOf(order: Order, lapsed: boolean): PageRecord {
  const { amount, currency, authorization, capture } = order;
  const holdId = authorization && authorization.status !== "DENIED" ? authorization.id : null;
  return {
    url: NOWHERE + pagePath(order),
    orderId: markersIn(order.customId).orderId,
    amount,
    currency,
    payable: order.status !== "COMPLETED" && !lapsed,
    paymentId: capture && capture.status !== "DECLINED" ? capture.id : holdId,
  };
}

function refundRecordOf({ id, customId, amount, status }: Refund): PaymentTruth["refunds"][number] {
  return { id, requestId: refundTagIn(customId), amount, status: OUTCOMES[status] };
}

export function recordOf({ id, order, status, amount, currency, fee, refunds, disputes }: Capture): PaymentTruth {
  const chargebacks = disputes.filter((one) => ["open", "lost"].includes(disputeStatus(one)));
  const bareReversals = refunds.filter((one) => one.reversal && !disputes.some(({ reversal }) => reversal === one));
  return {
    id,
    ...markersIn(order.customId),
    currency,
    captured: status === "COMPLETED" ? amount : 0,
    held: 0,
    fee: status === "COMPLETED" ? { amount: fee, currency } : null,
    refunds: refunds.filter(({ reversal }) => !reversal).map(refundRecordOf),
    disputed: sumOf([...chargebacks, ...bareReversals], (taken) => taken.amount),
    status: STATUSES[status],
    disputes: disputes.map((one) => ({
      id: one.id,
      status: disputeStatus(one),
      amount: one.amount,
      fee: one.stage === "CHARGEBACK" ? CHARGEBACK_FEE : null,
    })),
  };
}

/** The capture that has taken a hold's place, once nothing more is held. */
export function captureEnding(authorization: Authorization): Capture | undefined {
  const taken = authorization.captures.findLast(({ status }) => status !== "DECLINED");
  const failedLater = authorization.status === "CAPTURED" ? authorization.captures.at(-1) : undefined;
  return stillHeld(authorization) > 0 ? undefined : (taken ?? failedLater);
}

export function holdRecordOf(authorization: Authorization): PaymentTruth {
  const { id, order, currency, status, expiresAt } = authorization;
  const held = stillHeld(authorization);
  const ended = status === "PENDING" ? "pending" : status === "DENIED" ? "failed" : "canceled";
  const nothingTaken = { captured: 0, fee: null, refunds: [], disputed: 0, disputes: [] };
  const state = held > 0 ? ({ status: "authorized", heldUntil: expiresAt } as const) : ({ status: ended } as const);
  return { id, ...markersIn(order.customId), currency, held, ...nothingTaken, ...state };
}
