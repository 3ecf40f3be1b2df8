import { messageOf } from "../../base/errors.js";
import { DAY } from "../../base/time.js";
import { declined, TurnedAway } from "../errors.js";
import type { Holds } from "../holds.js";
import { AUTHORIZATIONS_PATH, declinedOrThrow, type PayPalApi, REFUSALS, write } from "./api-client.js";
import { holdIn, unitOfAuthorization } from "./authorizations.js";
import { isDeclined } from "./normalize.js";
import { authorizationSchema, isPayPalId } from "./schemas.js";

const INVALID_ID = declined("invalid_payment_id", "The payment's id is not one of PayPal's");

export function holdEnder(api: PayPalApi): Holds {
  return {
    keyLifetime: 45 * DAY,
    async capture({ id, paymentId, ...money }) {
      if (!isPayPalId(paymentId)) return INVALID_ID;
      const latestId = await latestAuthorizationId(api, paymentId);
      return write(api, money, async (amount) => {
        // Unless it is final, the rest stays held.
        const body = { amount, final_capture: true };
        const answer = await api.post(`${AUTHORIZATIONS_PATH}/${latestId}/capture`, id, body, { once: true });
        if (!isDeclined(answer)) return { kind: "made" } as const;
        return { ...declined("DECLINED", "PayPal could not take the money from the buyer"), buyersFault: true };
      });
    },
    async release({ paymentId }) {
      if (!isPayPalId(paymentId)) return INVALID_ID;
      try {
        // PayPal voids a reauthorization only through the first one. A hold is voided once, so this needs no key.
        await api.post(`${AUTHORIZATIONS_PATH}/${paymentId}/void`, null, undefined, { once: true });
      } catch (thrown) {
        const isVoided = api.rest.refused(thrown, 422) && thrown.error.code === "PREVIOUSLY_VOIDED";
        if (!isVoided) return declinedOrThrow(api, thrown, ...REFUSALS);
      }
      return { kind: "made" };
    },
  };
}

async function latestAuthorizationId(api: PayPalApi, holdId: string): Promise<string> {
  try {
    const first = await api.find(authorizationSchema, AUTHORIZATIONS_PATH, holdId);
    return (first && holdIn(await unitOfAuthorization(api, first), first)?.latest.id) ?? holdId;
  } catch (error) {
    // Nothing has been sent, so the outcome is not in doubt.
    throw new TurnedAway(messageOf(error));
  }
}
