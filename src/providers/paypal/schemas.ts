import * as z from "zod";

// Only the fields that tillbook uses. Amounts stay text here, so that another shop's malformed amount causes no error.

const ID = /^\w[\w-]{0,127}$/;

/** Whether it can go into a URL as it is. */
export function isPayPalId(text: string): boolean {
  return ID.test(text);
}

export const paypalIdSchema = z.string().regex(ID, "must be an id of PayPal's");
export const amountSchema = z.object({ currency_code: z.string(), value: z.string() });
export type Amount = z.infer<typeof amountSchema>;

export function unsigned(amount: Amount): Amount {
  return { ...amount, value: amount.value.replace(/^-/, "") };
}

/** The report writes its zone without a colon, which `z.iso` refuses. */
export const timestampSchema = z
  .string()
  .regex(/^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:?\d\d)$/, "must be a time with its zone")
  .transform(Date.parse)
  .pipe(z.number().min(0));

export const linksSchema = z.array(z.object({ rel: z.string(), href: z.string() })).default([]);

export const ownershipSchema = z.object({ custom_id: z.string().nullish(), invoice_id: z.string().nullish() });
export type OwnershipFields = z.infer<typeof ownershipSchema>;

const statusDetailsSchema = z.object({ reason: z.string().nullish() }).nullish();

const relatedIdsSchema = z
  .object({
    related_ids: z.object({ order_id: z.string().nullish(), authorization_id: z.string().nullish() }).nullish(),
  })
  .nullish();

export const authorizationSchema = ownershipSchema.extend({
  id: paypalIdSchema,
  status: z.string(),
  amount: amountSchema,
  create_time: timestampSchema,
  expiration_time: timestampSchema.nullish(),
  supplementary_data: relatedIdsSchema,
  links: linksSchema,
});
export type Authorization = z.infer<typeof authorizationSchema>;

export const captureSchema = ownershipSchema.extend({
  id: paypalIdSchema,
  status: z.string(),
  status_details: statusDetailsSchema,
  amount: amountSchema,
  create_time: timestampSchema,
  update_time: timestampSchema.nullish().catch(null),
  seller_receivable_breakdown: z.object({ paypal_fee: amountSchema.nullish() }).nullish(),
  supplementary_data: relatedIdsSchema,
  links: linksSchema,
});
export type Capture = z.infer<typeof captureSchema>;

export const refundSchema = z.object({
  id: paypalIdSchema,
  status: z.string(),
  status_details: statusDetailsSchema,
  amount: amountSchema,
  custom_id: z.string().nullish(),
  create_time: timestampSchema,
  seller_payable_breakdown: z
    .object({ paypal_fee: amountSchema.nullish(), total_refunded_amount: amountSchema.nullish() })
    .nullish(),
  links: linksSchema,
});
export type Refund = z.infer<typeof refundSchema>;

const listedCaptureSchema = z.object({
  id: paypalIdSchema,
  status: z.string().nullish(),
  amount: amountSchema.nullish(),
  final_capture: z.boolean().nullish(),
});

const unitSchema = ownershipSchema.extend({
  reference_id: z.string().nullish(),
  amount: amountSchema.nullish(),
  payments: z
    .object({
      // An odd authorization must not keep its capture out of the books.
      authorizations: z.array(authorizationSchema).catch([]),
      captures: z.array(listedCaptureSchema).default([]),
      refunds: z.array(z.looseObject({ id: paypalIdSchema })).default([]),
    })
    .default({ authorizations: [], captures: [], refunds: [] }),
});
export type PurchaseUnit = z.infer<typeof unitSchema>;

export const orderSchema = z.object({
  id: paypalIdSchema,
  status: z.string(),
  intent: z.string().nullish(),
  purchase_units: z.array(unitSchema).default([]),
  links: linksSchema,
});
export type Order = z.infer<typeof orderSchema>;

export const disputeLinksSchema = z.object({
  dispute_id: paypalIdSchema,
  disputed_transactions: z
    .array(z.object({ seller_transaction_id: paypalIdSchema.nullish(), transaction_status: z.string().nullish() }))
    .default([]),
});

const movementSchema = z.object({
  type: z.string().nullish(),
  reason: z.string().nullish(),
  amount: amountSchema.nullish(),
});

export const disputeSchema = disputeLinksSchema
  .extend({
    status: z.string(),
    reason: z.string().nullish(),
    dispute_life_cycle_stage: z.string().nullish(),
    dispute_amount: amountSchema,
    dispute_outcome: z
      .object({ outcome_code: z.string().nullish(), amount_refunded: amountSchema.nullish() })
      .nullish(),
    fund_movements: z.array(movementSchema.extend({ party: z.string().nullish() })).nullish(),
    money_movements: z.array(movementSchema.extend({ affected_party: z.string().nullish() })).nullish(),
    create_time: timestampSchema,
    update_time: timestampSchema.nullish(),
    // A deadline that cannot be read must not keep the dispute out of the books.
    seller_response_due_date: timestampSchema.nullish().catch(null),
  })
  .transform(({ fund_movements: current, money_movements: deprecated, ...dispute }) => ({
    ...dispute,
    id: dispute.dispute_id,
    // When both lists are present, they describe the same money.
    movements: current?.length ? current : (deprecated ?? []).map((one) => ({ ...one, party: one.affected_party })),
  }));
/** `url` is its page in the Resolution Center, which the API does not give. */
export type Dispute = z.infer<typeof disputeSchema> & { url?: string };

/** The id at the end of the `up` link, if that leads into the collection. */
export function parentIn(
  links: z.infer<typeof linksSchema>,
  collection: "authorizations" | "captures" | "orders",
): string | undefined {
  const up = links.find(({ rel }) => rel === "up");
  const [name, id = ""] = up?.href.split("/").slice(-2) ?? [];
  return name === collection && isPayPalId(id) ? id : undefined;
}
