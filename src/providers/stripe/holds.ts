import * as z from "zod";
import { idSchema } from "../../base/input.js";
import { DAY, SECOND } from "../../base/time.js";
import type { Holds } from "../holds.js";
import { type StripeApi, write } from "./api-client.js";
import { isChargeId } from "./object-kinds.js";

const answerSchema = z.object({ id: idSchema });
const MADE = { kind: "made" } as const;

interface ChargeOfHold {
  payment_method_details?: { card?: { capture_before?: number | null } | null } | null;
}

/** Only a card's charge says when its hold lapses. */
export function heldUntilOf(charge: ChargeOfHold | null | undefined): number | undefined {
  const seconds = charge?.payment_method_details?.card?.capture_before;
  return seconds ? seconds * SECOND : undefined;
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
