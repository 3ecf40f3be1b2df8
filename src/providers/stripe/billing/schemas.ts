import * as z from "zod";
import { idSchema, textSchema } from "../../../base/input.js";
import { currencySchema } from "../../../money/schemas.js";
import { metadataSchema } from "../../ownership.js";
import { linkSchema, secondsSchema, unitsSchema } from "../schemas.js";

/** The first page of a list, inside the object that it belongs to. */
function embedded<Schema extends z.ZodType>(schema: Schema) {
  return z.object({ data: z.array(schema), has_more: z.boolean().nullish() });
}

/** Words must not keep money out of the books. */
const wordsSchema = textSchema.nullish().catch(null);
const amountsSchema = z.array(z.object({ amount: z.int() })).nullish();
const prorationSchema = z.object({ proration: z.boolean().nullish() }).nullish();
const timeSchema = secondsSchema.nullish();
const transitionsSchema = z.object({ finalized_at: timeSchema, paid_at: timeSchema, voided_at: timeSchema }).nullish();

/** Enough to tell whose an invoice is. Events carry it in any API version, so it has both forms of each link. */
export const invoiceHeadSchema = z.looseObject({
  id: idSchema,
  status: z.string().nullish(),
  created: timeSchema,
  billing_reason: z.string().nullish(),
  status_transitions: transitionsSchema,
  livemode: z.boolean().optional(),
  metadata: metadataSchema,
  parent: z
    .object({
      type: z.string().nullish(),
      subscription_details: z.object({ subscription: z.unknown().optional(), metadata: metadataSchema }).nullish(),
    })
    .nullish(),
  // Before basil.
  subscription: z.unknown().optional(),
  subscription_details: z.object({ metadata: metadataSchema }).nullish(),
});
export type InvoiceHead = z.infer<typeof invoiceHeadSchema>;

export const lineSchema = z.object({
  amount: z.int(),
  description: wordsSchema,
  period: z.object({ start: secondsSchema, end: secondsSchema }),
  discount_amounts: amountsSchema,
  parent: z.object({ invoice_item_details: prorationSchema, subscription_item_details: prorationSchema }).nullish(),
});
export type Line = z.infer<typeof lineSchema>;

export const invoicePaymentSchema = z.object({
  status: z.string(),
  is_default: z.boolean().nullish(),
  amount_paid: unitsSchema.nullish(),
  payment: z.object({ payment_intent: linkSchema, charge: linkSchema }),
});

/** An invoice as the API gives it, in the version that the SDK pins. */
export const invoiceSchema = z.object({
  id: idSchema,
  status: z.enum(["open", "uncollectible", "void", "paid"]),
  created: secondsSchema,
  currency: currencySchema,
  amount_due: unitsSchema,
  total: z.int(),
  starting_balance: z.int().nullish(),
  pre_payment_credit_notes_amount: unitsSchema.nullish(),
  total_discount_amounts: amountsSchema,
  total_pretax_credit_amounts: amountsSchema,
  attempt_count: z.int().nullish(),
  attempted: z.boolean().nullish(),
  description: wordsSchema,
  number: wordsSchema,
  status_transitions: transitionsSchema,
  lines: embedded(lineSchema),
  payments: embedded(invoicePaymentSchema).nullish(),
});
export type Invoice = z.infer<typeof invoiceSchema>;

export const itemSchema = z.object({ price: linkSchema, current_period_end: timeSchema });
export const itemsSchema = embedded(itemSchema);

export const subscriptionHeadSchema = z.looseObject({
  id: idSchema,
  livemode: z.boolean().optional(),
  metadata: metadataSchema,
});

export const subscriptionSchema = z.object({
  ...subscriptionHeadSchema.shape,
  status: idSchema,
  created: secondsSchema,
  customer: linkSchema,
  cancel_at: timeSchema,
  cancel_at_period_end: z.boolean().nullish(),
  ended_at: timeSchema,
  trial_start: timeSchema,
  trial_end: timeSchema,
  items: itemsSchema,
  // Before basil. It is on each item since.
  current_period_end: timeSchema,
});
export type Subscription = z.infer<typeof subscriptionSchema>;

/** A credit note, or an InvoicePayment. */
export const ofInvoiceSchema = z.object({ id: idSchema, invoice: linkSchema, is_default: z.boolean().nullish() });
