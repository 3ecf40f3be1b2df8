import { BILLING_EVENT_TYPES } from "../../../src/providers/stripe/billing/event-types.js";
import { EVENT_TYPES } from "../../../src/providers/stripe/event-types.js";
import { stripeSubject } from "../../../src/testing/fakes/stripe/provider-under-test.js";
import { CLOUDPAYMENTS_ALONE, PAYPAL_ALONE, type Profile, RECEIPTS } from "../profile.js";
import { stripeOf } from "./account.js";
import { dispute, returnRefund, warnOfFraud } from "./banks.js";
import { pay, payAt, payUnderReview } from "./customers.js";
import { sendFalseEvent } from "./forged-webhooks.js";
import { sendInvoice } from "./invoices.js";
import { subscribe } from "./subscriptions.js";

const paymentReadBy: Profile["paymentReadBy"] = ({ method, path }) =>
  (method === "GET" && /^\/v1\/payment_intents\/(\w+)$/.exec(path)?.[1]) || null;

export const stripe: Profile = {
  subject: stripeSubject,
  lacks: [
    ...PAYPAL_ALONE,
    ...CLOUDPAYMENTS_ALONE,
    ...RECEIPTS,
    "possible repeat held",
    "question asked",
    "refunds hidden",
  ],
  prepare(world) {
    const { history, plan, random } = world;
    const fake = stripeOf(world);
    fake.settings.eventForm = random.pick(["snapshot", "snapshot", "snapshot", "snapshot", "thin", "both"] as const);
    if (random.chance(0.15)) fake.settings.apiVersion = "2020-08-27";
    const allEvents = random.chance(0.25);
    const bills = plan.flow === "invoices" || plan.flow === "subscriptions";
    if (!allEvents) fake.setEndpoint({ enabled_events: [...EVENT_TYPES, ...(bills ? BILLING_EVENT_TYPES : [])] });
    history.note("plan", JSON.stringify({ ...fake.settings, allEvents }));
  },
  actors: { pay, payAt, payUnderReview, dispute, returnRefund, warnOfFraud, sendFalseEvent, sendInvoice, subscribe },
  hasCoupons: true,
  namesReview: /"prv_/,
  snapshotType: "payment_intent.succeeded",
  refundsBounce: true,
  refundAskedBy({ headers, body }) {
    const form = new URLSearchParams(body);
    return {
      id: form.get("metadata[tillbook_refund]") ?? "",
      key: headers["idempotency-key"],
      paymentId: form.get("payment_intent") ?? "",
      amount: Number(form.get("amount")),
    };
  },
  holdEndedBy({ path, headers, body }) {
    const [paymentId = "", action] = path.split("/").slice(-2);
    const key = headers["idempotency-key"];
    if (action === "cancel") return { kind: "release", key, paymentId, amount: 0 };
    return { kind: "capture", key, paymentId, amount: Number(new URLSearchParams(body).get("amount_to_capture")) };
  },
  paymentReadBy,
  refundsReadBy(call) {
    const query = new URLSearchParams(call.query);
    if (call.method === "GET" && call.path === "/v1/refunds") return query.get("payment_intent");
    return [...query.values()].includes("latest_charge.refunds") ? paymentReadBy(call) : null;
  },
};
