import * as z from "zod";
import { textSchema, timeSchema } from "../../base/input.js";
import { decimalMoneySchema } from "../decimal-amounts.js";
import { metadataSchema } from "../ownership.js";

// Only the fields that tillbook uses. What money depends on is required, so a missing value is an error, never 0.

/** An id must be safe in a URL's path, because anybody can put one in a notification. */
export const objectIdSchema = z.string().regex(/^[\w-]{1,64}$/, "must be an id of YooKassa's");

const timestampSchema = timeSchema.transform(Date.parse);

/** Enough to tell who owns a payment, before its amounts are validated. */
export const ownershipSchema = z.looseObject({ id: objectIdSchema, metadata: metadataSchema });

/** The fields that link a refund to its payment. */
export const paymentLinkSchema = ownershipSchema.extend({ payment_id: objectIdSchema });

const common = {
  id: objectIdSchema,
  status: z.string(),
  amount: decimalMoneySchema,
  created_at: timestampSchema,
  cancellation_details: z.object({ party: z.string().nullish(), reason: textSchema.nullish() }).nullish(),
  receipt_registration: z.string().nullish(),
};

export const paymentSchema = z.object({
  ...common,
  income_amount: decimalMoneySchema.nullish(),
  refunded_amount: decimalMoneySchema.nullish(),
  paid: z.boolean().nullish(),
  metadata: metadataSchema,
  captured_at: timestampSchema.nullish(),
  expires_at: timestampSchema.nullish(),
  test: z.boolean().nullish(),
  payment_method: z.unknown().optional(),
  confirmation: z.unknown().optional(),
});
export type Payment = z.infer<typeof paymentSchema>;

export const refundSchema = z.object({ ...common, payment_id: objectIdSchema, metadata: metadataSchema });
export type Refund = z.infer<typeof refundSchema>;
