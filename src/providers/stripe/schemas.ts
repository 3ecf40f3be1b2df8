import * as z from "zod";
import { idSchema, textSchema } from "../../base/input.js";
import { currencySchema } from "../../money/schemas.js";
import { metadataSchema } from "../ownership.js";

// Only the fields that tillbook uses. What money depends on is required, so a missing value is an error, never 0.

export const secondsSchema = z.int().min(0).max(1e11);
export const unitsSchema = z.int().min(0);

/** An id, which Stripe replaces by the whole object where it is expanded. */
export const linkSchema = z.union([idSchema, z.object({ id: idSchema }).transform(({ id }) => id)]).nullish();

/** A `last_payment_error`. It has no charge after a failed authentication. */
export const failureSchema = z.object({ charge: linkSchema, payment_method: linkSchema });

export const intentSchema = z.object({
  id: idSchema,
  status: z.string(),
  amount: unitsSchema,
  amount_received: unitsSchema.nullish(),
  amount_capturable: unitsSchema.nullish(),
  currency: currencySchema,
  livemode: z.boolean().optional(),
  created: secondsSchema,
  last_payment_error: z.unknown().optional(),
  metadata: metadataSchema,
  invoice: z.unknown().optional(),
  review: linkSchema,
});
export type Intent = z.infer<typeof intentSchema>;

/** A field that was not expanded holds only an id, which is read as null. */
function expanded<Schema extends z.ZodType>(schema: Schema) {
  return z.union([schema, z.string().transform(() => null)]).nullish();
}

export const balanceTransactionSchema = z.object({
  amount: z.int(),
  fee: z.int().nullish(),
  currency: currencySchema,
  exchange_rate: z.number().nullish(),
  reporting_category: z.string().nullish(),
  created: secondsSchema.nullish(),
});
export type BalanceTransaction = z.infer<typeof balanceTransactionSchema>;

export const methodSchema = z
  .object({
    type: z.string().nullish(),
    card: z
      .object({ multicapture: z.object({ status: z.string() }).nullish(), capture_before: secondsSchema.nullish() })
      .nullish(),
    card_present: z.object({ capture_before: secondsSchema.nullish() }).nullish(),
  })
  .nullish();

/** Each capture of such a charge has its own balance transaction and fee, but the charge links to only one. */
export function isMulticapture(charge: { payment_method_details?: z.infer<typeof methodSchema> }): boolean {
  return charge.payment_method_details?.card?.multicapture?.status === "available";
}

const chargeFields = {
  id: idSchema,
  amount: unitsSchema.nullish(),
  created: secondsSchema.nullish(),
  balance_transaction: expanded(balanceTransactionSchema),
  metadata: metadataSchema,
  payment_method_details: methodSchema,
  review: linkSchema,
};
export const expandedIntentSchema = intentSchema.extend({
  latest_charge: expanded(
    z.object({
      ...chargeFields,
      disputed: z.boolean().nullish(),
      refunds: z.object({ data: z.array(z.unknown()) }).nullish(),
    }),
  ),
});

export const chargeSchema = z.object({
  ...chargeFields,
  amount: unitsSchema,
  created: secondsSchema,
  status: z.string(),
  captured: z.boolean(),
  amount_captured: unitsSchema.nullish(),
  amount_refunded: unitsSchema.nullish(),
  refunded: z.boolean().nullish(),
  currency: currencySchema,
  livemode: z.boolean().optional(),
  invoice: z.unknown().optional(),
  payment_intent: linkSchema,
  disputed: z.boolean().nullish(),
  dispute: linkSchema,
});
export type Charge = z.infer<typeof chargeSchema>;

export const sessionSchema = z.object({
  id: idSchema,
  mode: z.string().nullish(),
  status: z.string().nullish(),
  amount_subtotal: unitsSchema.nullish(),
  amount_total: unitsSchema.nullish(),
  currency: currencySchema.nullish(),
  livemode: z.boolean().optional(),
  created: secondsSchema,
  metadata: metadataSchema,
  client_reference_id: z.string().nullish(),
  payment_intent: linkSchema,
  subscription: linkSchema,
});
export type Session = z.infer<typeof sessionSchema>;

/** The fields that link a refund, a dispute, a review or a warning to its payment. */
export const paymentLinkSchema = z.object({ id: idSchema, payment_intent: linkSchema, charge: linkSchema });

const refundOrDisputeSchema = paymentLinkSchema.extend({
  amount: unitsSchema,
  currency: currencySchema,
  created: secondsSchema,
  reason: textSchema.nullish(),
});

export const refundSchema = refundOrDisputeSchema.extend({
  status: z.string().nullish(),
  failure_reason: textSchema.nullish(),
  failure_balance_transaction: expanded(balanceTransactionSchema),
  metadata: metadataSchema,
  balance_transaction: expanded(balanceTransactionSchema),
});
export type Refund = z.infer<typeof refundSchema>;

export const disputeSchema = refundOrDisputeSchema.extend({
  status: z.string(),
  balance_transactions: z.array(balanceTransactionSchema).nullish(),
  livemode: z.boolean().optional(),
  // A deadline that cannot be read must not keep the chargeback out of the books.
  evidence_details: z.object({ due_by: secondsSchema.nullish() }).nullish().catch(null),
});
export type Dispute = z.infer<typeof disputeSchema>;
