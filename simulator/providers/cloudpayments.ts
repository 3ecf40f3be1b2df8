import { parse } from "lossless-json";
import type { FakeCloudPayments } from "../../src/testing/fakes/cloudpayments/fake-cloudpayments.js";
import { cloudpaymentsSubject } from "../../src/testing/fakes/cloudpayments/provider-under-test.js";
import { minorUnits } from "./decimal.js";
import { PAYPAL_ALONE, type Profile, STRIPE_ALONE } from "./profile.js";

/** Its ids are numbers too long for a float. */
const fieldsOf = (body: string): Record<string, unknown> => parse(body, null, String) as Record<string, unknown>;

const paymentReadBy: Profile["paymentReadBy"] = ({ path, body }) =>
  path === "/payments/get" ? String(fieldsOf(body).TransactionId) : null;

export const cloudpayments: Profile = {
  subject: cloudpaymentsSubject,
  // Abandoning takes a day after the last try, and its blackout lasts two hours. The conformance suite has it.
  // Its API names no deadline for a chargeback.
  lacks: [...STRIPE_ALONE, ...PAYPAL_ALONE, "refund abandoned", "dispute.due"],
  prepare({ account, history, plan, random }) {
    const { settings } = account as FakeCloudPayments;
    settings.bodyFormat = random.pick(["form", "json"] as const);
    history.note("plan", `bodies as ${settings.bodyFormat}`);
    settings.echoesRefundData = !(plan.restores && random.chance(0.3));
    if (!settings.echoesRefundData) history.record("plan", "refunds lose their tags");
  },
  unannounced: { payment: ["pending"], refund: ["pending"], dispute: ["open", "won"] },
  refundsBeginPending: true,
  unlisted: { payment: ["pending"], refund: ["pending"] },
  unread: { dispute: ["open"] },
  asksFirst: true,
  refundAskedBy({ headers, body }) {
    const { TransactionId, Amount, JsonData } = fieldsOf(body);
    const data = typeof JsonData === "string" ? fieldsOf(JsonData) : (JsonData as Record<string, unknown>);
    const paymentId = String(TransactionId);
    return { id: String(data.tillbook_refund), key: headers["x-request-id"], paymentId, amount: minorUnits(Amount) };
  },
  holdEndedBy({ path, headers, body }) {
    const { TransactionId, Amount } = fieldsOf(body);
    const hold = { key: headers["x-request-id"], paymentId: String(TransactionId) };
    return path === "/payments/void"
      ? { ...hold, kind: "release", amount: 0 }
      : { ...hold, kind: "capture", amount: minorUnits(Amount) };
  },
  paymentReadBy,
  refundsReadBy: paymentReadBy,
};
