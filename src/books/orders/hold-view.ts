import * as z from "zod";
import { timeSchema } from "../../base/input.js";
import { rfc3339OrNull } from "../../base/time.js";
import type { Payment } from "../model/book.js";
import { HOLD_FAILURES, HOLD_OPERATION_STATUSES, isUnderWay, lastOperationOf } from "../model/hold.js";

export const holdSchema = z
  .object({
    amount: z.int().describe("What is held now, which is 0 once the hold has ended"),
    until: timeSchema.nullable().describe("When it lapses. Null once it has ended, or if the provider does not say"),
    operation: z
      .object({
        kind: z.enum(["capture", "release"]),
        amount: z.int().describe("What it captures, or releases"),
        status: z.enum(HOLD_OPERATION_STATUSES).describe("It is under way until it has `succeeded` or `failed`"),
        failure: z.enum(HOLD_FAILURES).nullable(),
        code: z.string().nullable().describe("Why it was `declined`, in the provider's terms"),
      })
      .nullable()
      .describe("The latest capture or release that tillbook was asked for"),
  })
  .optional()
  .describe("Left out unless the payment holds money, or tillbook was asked to capture or release it");

export function viewHold(payment: Payment): { hold?: z.infer<typeof holdSchema> } {
  const last = lastOperationOf(payment);
  if (payment.held === 0 && !last) return {};
  const operation = last && {
    kind: last.kind,
    amount: last.kind === "capture" ? last.amount : last.held,
    status: last.status,
    failure: last.failure ?? null,
    code: last.code ?? null,
  };
  return {
    hold: { amount: payment.held, until: rfc3339OrNull(payment.heldUntil ?? null), operation: operation ?? null },
  };
}

/** Whether a capture or a release of this hold is under way. If the hold is not there, its capture has another id. */
export function awaitsProvider(
  payments: readonly { id: string; hold?: z.infer<typeof holdSchema> }[],
  holdId: string,
): boolean {
  const named = payments.filter(({ id }) => id === holdId);
  return (named.length > 0 ? named : payments).some(({ hold }) => hold?.operation && isUnderWay(hold.operation));
}
