import type { Declined } from "../capabilities.js";
import { understood } from "../errors.js";
import type { HoldRequest, Holds } from "../holds.js";
import { KEY_LIFETIME, write, type YookassaApi } from "./api-client.js";
import { toYookassaAmount } from "./normalize.js";
import { paymentSchema } from "./schemas.js";

export function holds(api: YookassaApi): Holds {
  const end = (action: string, { id, paymentId }: HoldRequest, fields: object): Promise<{ kind: "made" } | Declined> =>
    write(api, async () => {
      understood(paymentSchema, await api.post(`/payments/${paymentId}/${action}`, id, fields));
      return { kind: "made" } as const;
    });
  return {
    keyLifetime: KEY_LIFETIME,
    capture: (request) => end("capture", request, { amount: toYookassaAmount(request), receipt: request.receipt }),
    release: (request) => end("cancel", request, {}),
  };
}
