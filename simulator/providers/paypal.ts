import { paypalSubject } from "../../src/sandbox/paypal/subject.js";
import { DAY } from "../world/clock.js";
import { minorUnits } from "./decimal.js";
import { type Profile, STRIPE_ALONE } from "./profile.js";

const CAPTURE = /^\/v2\/payments\/captures\/(\w+)/;

export const paypal: Profile = {
  subject: paypalSubject,
  lacks: [...STRIPE_ALONE, "question asked"],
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
  refundsReadBy: ({ method, path }) => (method === "GET" && CAPTURE.exec(path)?.[1]) || null,
};
