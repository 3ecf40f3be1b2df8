import type { Refunder } from "../capabilities.js";
import { understood } from "../errors.js";
import { refundMetadata } from "../ownership.js";
import { KEY_LIFETIME, write, type YookassaApi } from "./api-client.js";
import { refundOf, toYookassaAmount } from "./normalize.js";
import { refundSchema } from "./schemas.js";

export function refunder(api: YookassaApi, shop: string): Refunder {
  return {
    keyLifetime: KEY_LIFETIME,
    send: (request) =>
      write(api, async () => {
        const refund = await api.post("/refunds", request.id, {
          payment_id: request.paymentId,
          amount: toYookassaAmount(request),
          metadata: refundMetadata(shop, request),
          receipt: request.receipt,
        });
        return { kind: "made", refund: refundOf(understood(refundSchema, refund)) } as const;
      }),
  };
}
