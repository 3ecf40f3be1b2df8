import * as z from "zod";
import { Unreachable } from "../../http/outbound.js";
import type { Refunder } from "../capabilities.js";
import { decimalNumber } from "../decimal-amounts.js";
import { understood } from "../errors.js";
import { refundMetadata } from "../ownership.js";
import { type CloudPaymentsApi, declinedOrThrow, KEY_LIFETIME, NOT_A_TRANSACTION, write } from "./api-client.js";
import { jsonData } from "./ownership.js";
import { type RefundSearch, SLOWEST_REFUND } from "./refund-search.js";
import { isTransactionId, transactionIdSchema } from "./schemas.js";

const refundAnswerSchema = z.object({ TransactionId: transactionIdSchema });

export function refunder(api: CloudPaymentsApi, search: RefundSearch, shop: string): Refunder {
  return {
    keyLifetime: KEY_LIFETIME,
    provableAfter: SLOWEST_REFUND,
    async send(request) {
      const { id: requestId, orderId, paymentId, amount, currency } = request;
      if (!isTransactionId(paymentId)) return NOT_A_TRANSACTION;
      const sentAt = api.providerTime();
      const params = {
        TransactionId: BigInt(paymentId),
        Amount: decimalNumber(request),
        JsonData: jsonData(refundMetadata(shop, request), request.receipt),
      };
      const answer = await write(api, "/payments/refund", params, requestId);
      if ("kind" in answer) return answer;
      if (!answer.Success && answer.Model == null) {
        const refused = declinedOrThrow(answer);
        // The docs do not promise that a refusal has done nothing.
        const refund = await search.madeDespiteRefusal(request, sentAt);
        return refund ? { kind: "made", refund } : refused;
      }
      // The answer has only the id, and an SBP refund can still fail. If this read of it fails, a later one will tell.
      const id = understood(refundAnswerSchema, answer.Model).TransactionId;
      // A key that was used before is answered with that refund, which may be of another payment.
      const read = await search.get(id).catch(() => null);
      if (!read && !answer.Success) throw new Unreachable("CloudPayments refused, naming no refund that can be read");
      const sent = { id, requestId, orderId, paymentId, amount, currency, code: null, fee: null, at: sentAt };
      return { kind: "made", refund: read ?? { ...sent, status: "pending" } };
    },
  };
}
