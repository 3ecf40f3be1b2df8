import * as z from "zod";
import { idSchema } from "../../base/input.js";
import { SECOND } from "../../base/time.js";
import { Unreachable } from "../../http/outbound.js";
import type { CheckoutRequest, Declined, MadePage, PageState, Pages } from "../capabilities.js";
import { pageUrlSchema } from "../checkout.js";
import { type StripeApi, write } from "./api-client.js";
import { linkSchema, secondsSchema } from "./schemas.js";
import { sessionParams } from "./session-params.js";

const createdSessionSchema = z.object({ id: idSchema, url: pageUrlSchema, expires_at: secondsSchema });
const pageSchema = z.object({
  id: idSchema,
  status: z.enum(["open", "complete", "expired"]),
  payment_intent: linkSchema,
});

export function createCheckout(api: StripeApi, shop: string, request: CheckoutRequest): Promise<MadePage | Declined> {
  return write(api, request, async () => {
    const { id, url, expires_at } = await api.call(createdSessionSchema, (sdk) =>
      sdk.checkout.sessions.create(sessionParams(shop, request)),
    );
    return { kind: "made", id, url, expiresAt: expires_at * SECOND } as const;
  });
}

function stateOf(session: z.infer<typeof pageSchema> | null): PageState {
  if (!session || session.status === "expired") return { kind: "closed" };
  // After a decline or an unanswered 3-D Secure a Session has a PaymentIntent, and is still open.
  if (session.status === "open") return { kind: "open" };
  return { kind: "used", reference: session.payment_intent ?? session.id };
}

/** A page is a Checkout Session. Expiring one also cancels the PaymentIntent that it may have begun. */
export function sessionPages(api: StripeApi): Required<Pages> {
  const check = async (id: string): Promise<PageState> =>
    stateOf(await api.find(pageSchema, id, (sdk) => sdk.checkout.sessions.retrieve(id)));
  return {
    check,
    async withdraw(id) {
      let state: PageState;
      let refusal = "Stripe left the Checkout Session open";
      try {
        state = stateOf(await api.find(pageSchema, id, (sdk) => sdk.checkout.sessions.expire(id)));
      } catch (error) {
        // Stripe answers the same 400 for a Session that was paid and for one that has already expired.
        if (!api.rest.refused(error, 400)) throw error;
        refusal = error.message;
        state = await check(id);
      }
      if (state.kind === "open") throw new Unreachable(refusal);
      return state;
    },
  };
}
