import { yookassaSubject } from "../../src/testing/fakes/yookassa/provider-under-test.js";
import { minorUnits } from "./decimal.js";
import { CLOUDPAYMENTS_ALONE, DISPUTES, PAYPAL_ALONE, type Profile, STRIPE_ALONE } from "./profile.js";

interface RefundBody {
  payment_id: string;
  amount: { value: string };
  metadata: { tillbook_refund: string };
}

export const yookassa: Profile = {
  subject: yookassaSubject,
  lacks: [
    ...STRIPE_ALONE,
    ...CLOUDPAYMENTS_ALONE,
    ...PAYPAL_ALONE,
    ...DISPUTES,
    "question asked",
    "event replayed",
    "turned away at a page",
  ],
  // Only polling finds how a pending refund ends, so the first one is often pending.
  prepare: ({ account, random }) => account.setRefundOutcome(random.pick(["succeeded", "pending"] as const)),
  listsReceipts: true,
  sendsFrom: "185.71.76.1",
  unannounced: { payment: ["pending"], refund: ["pending", "failed"] },
  refundAskedBy({ headers, body }) {
    const { payment_id: paymentId, amount, metadata } = JSON.parse(body) as RefundBody;
    return {
      id: metadata.tillbook_refund,
      key: headers["idempotence-key"],
      paymentId,
      amount: minorUnits(amount.value),
    };
  },
  holdEndedBy({ path, headers, body }) {
    const [, , , paymentId = "", action] = path.split("/");
    const key = headers["idempotence-key"];
    if (action === "cancel") return { kind: "release", key, paymentId, amount: 0 };
    const { amount } = JSON.parse(body) as Partial<RefundBody>;
    return { kind: "capture", key, paymentId, amount: minorUnits(amount?.value) };
  },
  paymentReadBy: ({ method, path }) => (method === "GET" && /^\/v3\/payments\/([\w-]+)$/.exec(path)?.[1]) || null,
  refundsReadBy: ({ method, path, query }) =>
    method === "GET" && path === "/v3/refunds" ? new URLSearchParams(query).get("payment_id") : null,
};
