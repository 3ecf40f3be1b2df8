import type { Declined } from "../capabilities.js";
import { decimalNumber } from "../decimal-amounts.js";
import type { HoldRequest, Holds } from "../holds.js";
import { paymentMetadata } from "../ownership.js";
import { type CloudPaymentsApi, declinedOrThrow, KEY_LIFETIME, NOT_A_TRANSACTION, write } from "./api-client.js";
import { jsonData } from "./ownership.js";
import { isTransactionId } from "./schemas.js";

export function holds(api: CloudPaymentsApi, shop: string): Holds {
  async function end(path: string, request: HoldRequest, params: object = {}): Promise<{ kind: "made" } | Declined> {
    if (!isTransactionId(request.paymentId)) return NOT_A_TRANSACTION;
    const answer = await write(api, path, { TransactionId: BigInt(request.paymentId), ...params }, request.id);
    if ("kind" in answer) return answer;
    return answer.Success ? { kind: "made" } : declinedOrThrow(answer);
  }
  return {
    keyLifetime: KEY_LIFETIME,
    capture: (request) =>
      end("/payments/confirm", request, {
        Amount: decimalNumber(request),
        // This may replace the payment's own `JsonData`, so it is sent only for a receipt, and has the markers again.
        JsonData: request.receipt && jsonData(paymentMetadata(shop, request.orderId), request.receipt),
      }),
    release: (request) => end("/payments/void", request),
  };
}
