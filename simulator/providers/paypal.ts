import type { FakePayPal } from "../../src/testing/fakes/paypal/fake-paypal.js";
import { paypalSubject } from "../../src/testing/fakes/paypal/provider-under-test.js";
import { DAY } from "../world/clock.js";
import { minorUnits } from "./decimal.js";
import { leaveAtReviewPage } from "./paypal-actors.js";
import { CLOUDPAYMENTS_ALONE, type Profile, RECEIPTS, STRIPE_ALONE } from "./profile.js";

const CAPTURE = /^\/v2\/payments\/captures\/(\w+)/;
const paymentReadBy: Profile["paymentReadBy"] = ({ method, path }) =>
  (method === "GET" && CAPTURE.exec(path)?.[1]) || null;

export const paypal: Profile = {
  subject: paypalSubject,
  lacks: [...STRIPE_ALONE, ...CLOUDPAYMENTS_ALONE, ...RECEIPTS, "possible repeat held", "question asked"],
  prepare({ account, history, plan, random }) {
    const { settings } = (account as FakePayPal).account;
    settings.disputeHolds = { pendingCapture: random.chance(0.5), pendingRefund: random.chance(0.5) };
    settings.movements = [random.chance(0.5) ? "fund_movements" : "money_movements"];
    settings.disputeHolds.endsAs = random.pick([undefined, "CANCELLED", "FAILED", "COMPLETED"] as const);
    history.note("plan", `disputes show as ${JSON.stringify(settings.disputeHolds)}`);
    // A blackout outlasts an approval.
    if (plan.theme !== "pages" || plan.blackout || !random.chance(0.35)) return;
    settings.captureOutcome = "DUPLICATE_INVOICE_ID";
    history.note("plan", "every capture is refused");
  },
  refusedCaptures({ account }) {
    if ((account as FakePayPal).account.settings.captureOutcome === "COMPLETED") return [];
    const ids = account.calls.flatMap(({ path }) => /orders\/(\w+)\/(?:capture|authorize)$/.exec(path)?.[1] ?? []);
    return account.pages?.().flatMap(({ url }) => (ids.some((id) => url.endsWith(id)) ? [url] : [])) ?? [];
  },
  actors: { useOwnPage: leaveAtReviewPage },
  asksFirst: true,
  modeInSignature: true,
  keyIsFetched: true,
  retriesLast: 3 * DAY,
  refundAskedBy({ path, headers, body }) {
    const { custom_id: tag, amount } = JSON.parse(body) as { custom_id: string; amount?: { value: string } };
    return {
      id: tag.replace("tillbook_refund:", ""),
      key: headers["paypal-request-id"],
      paymentId: CAPTURE.exec(path)?.[1] ?? "",
      amount: minorUnits(amount?.value),
    };
  },
  holdEndedBy({ path, headers, body }) {
    const [paymentId = "", action] = path.split("/").slice(-2);
    if (action === "void") return { kind: "release", key: null, paymentId, amount: 0 };
    const { amount } = JSON.parse(body) as { amount?: { value: string } };
    return { kind: "capture", key: headers["paypal-request-id"], paymentId, amount: minorUnits(amount?.value) };
  },
  paymentReadBy,
  refundsReadBy: paymentReadBy,
};
