import * as z from "zod";
import { idSchema } from "../../base/input.js";
import { DAY, SECOND } from "../../base/time.js";
import type { Holds } from "../holds.js";
import { type StripeApi, write } from "./api-client.js";
import { isChargeId } from "./object-kinds.js";
import type { methodSchema } from "./schemas.js";

const answerSchema = z.object({ id: idSchema });
const MADE = { kind: "made" } as const;

/** The methods for which Stripe's guide to holds states another time than its usual one. It may extend PayPal's. */
const DAYS_BY_METHOD = new Map([
  ["affirm", 30],
  ["afterpay_clearpay", 13],
  ["klarna", 28],
  ["paypal", 10],
]);
const USUAL_DAYS = 7;

interface ChargeOfHold {
  created?: number | null;
  payment_method_details?: z.infer<typeof methodSchema>;
}

/** Only a card's charge says when its hold lapses. Any other is taken to last for its method's usual time. */
export function heldUntilOf(charge: ChargeOfHold | null | undefined): number | undefined {
  const { type, card, card_present: terminal } = charge?.payment_method_details ?? {};
  const stated = (card ?? terminal)?.capture_before;
  if (stated) return stated * SECOND;
  if (!charge?.created) return undefined;
  const until = charge.created * SECOND + (DAYS_BY_METHOD.get(type ?? "") ?? USUAL_DAYS) * DAY;
  // Klarna counts calendar days, in UTC.
  return type === "klarna" ? until - (until % DAY) : until;
}

/** A hold is a PaymentIntent that requires capture, or an uncaptured Charge of the older API. */
export function holds(api: StripeApi): Holds {
  return {
    keyLifetime: DAY,
    capture: ({ id: idempotencyKey, paymentId, ...money }) =>
      write(api, money, async (amount) => {
        await api.call(answerSchema, (sdk) =>
          isChargeId(paymentId)
            ? sdk.charges.capture(paymentId, { amount }, { idempotencyKey })
            : sdk.paymentIntents.capture(paymentId, { amount_to_capture: amount }, { idempotencyKey }),
        );
        return MADE;
      }),
    release: ({ id: idempotencyKey, paymentId, currency }) =>
      write(api, { amount: 0, currency }, async () => {
        await api.call(answerSchema, (sdk) =>
          // An uncaptured Charge is let go by refunding it.
          isChargeId(paymentId)
            ? sdk.refunds.create({ charge: paymentId }, { idempotencyKey })
            : sdk.paymentIntents.cancel(paymentId, {}, { idempotencyKey }),
        );
        return MADE;
      }),
  };
}
