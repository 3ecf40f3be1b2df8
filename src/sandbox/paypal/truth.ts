import { sumOf } from "../../money/money.js";
import type { DisputeState } from "../../providers/facts.js";
import type { PaymentTruth } from "../conformance/subject.js";
import type { Capture, Dispute } from "./records.js";
import { CHARGEBACK_FEE } from "./views.js";

const OUTCOMES = { COMPLETED: "succeeded", PENDING: "pending", FAILED: "failed" } as const;
const STATUSES = { COMPLETED: "succeeded", PENDING: "pending", DECLINED: "failed" } as const;

/** The `custom_id` that docs/paypal.md asks a shop to set. */
export function customIdFor(shop: string, orderId: string): string {
  return `tillbook:${encodeURIComponent(shop)}:${orderId}`;
}

function disputeStatus({ stage, outcome }: Dispute): DisputeState["status"] {
  if (stage === "INQUIRY") return outcome ? "inquiry_closed" : "inquiry";
  return outcome ? (outcome === "RESOLVED_SELLER_FAVOUR" ? "won" : "lost") : "open";
}

export function truthOf({ id, order, status, amount, currency, fee, refunds, disputes }: Capture): PaymentTruth {
  const [, shop, orderId] = /^tillbook:([^:]+):(.+)$/s.exec(order.customId ?? "") ?? [];
  const chargebacks = disputes.filter(
    ({ stage, outcome }) => stage === "CHARGEBACK" && outcome !== "RESOLVED_SELLER_FAVOUR",
  );
  const bareReversals = refunds.filter((one) => one.reversal && !disputes.some(({ reversal }) => reversal === one));
  return {
    id,
    shop: shop === undefined ? null : decodeURIComponent(shop),
    orderId: orderId ?? null,
    currency,
    captured: status === "COMPLETED" ? amount : 0,
    held: 0,
    fee: status === "COMPLETED" ? { amount: fee, currency } : null,
    refunds: refunds
      .filter(({ reversal }) => !reversal)
      .map((refund) => ({
        id: refund.id,
        requestId: /^tillbook_refund:(.+)$/.exec(refund.customId ?? "")?.[1] ?? null,
        amount: refund.amount,
        status: OUTCOMES[refund.status],
      })),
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
