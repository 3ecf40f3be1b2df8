import * as z from "zod";
import { type Money, sumOf } from "../../../money/money.js";
import { moneyFrom } from "../../../providers/decimal-amounts.js";
import type { PayPalApi } from "../../../providers/paypal/api-client.js";
import {
  AUTHORIZATIONS_PATH,
  CAPTURES_PATH,
  DISPUTES_PATH,
  ORDERS_PATH,
  REFUNDS_PATH,
} from "../../../providers/paypal/api-client.js";
import type { PaymentTruth, RefundOutcome } from "../../conformance/provider-under-test.js";
import { markersIn, refundTagIn } from "../../fakes/paypal/tillbook-markers.js";

// What PayPal's sandbox says, read without the adapter's schemas and rules.

/** It goes into a path. */
export const idSchema = z.string().regex(/^[\w-]+$/);
const moneySchema = z
  .object({ currency_code: z.string(), value: z.string() })
  .transform(({ currency_code, value }) => moneyFrom(value, currency_code, "an amount"));

export const paymentSchema = z.object({
  id: idSchema,
  status: z.string(),
  status_details: z.object({ reason: z.string().optional() }).optional(),
  amount: moneySchema,
  custom_id: z.string().optional(),
});
const ofOrderSchema = paymentSchema.extend({
  supplementary_data: z.object({ related_ids: z.object({ order_id: idSchema }) }),
});
const authorizationSchema = ofOrderSchema.extend({ expiration_time: z.string() });
const captureSchema = ofOrderSchema.extend({
  seller_receivable_breakdown: z.object({ paypal_fee: moneySchema.optional() }).optional(),
});
const paymentsSchema = z.object({
  authorizations: z.array(paymentSchema).default([]),
  captures: z.array(paymentSchema).default([]),
  refunds: z.array(paymentSchema).default([]),
});
export const orderSchema = z.object({
  status: z.string(),
  purchase_units: z.tuple([
    z.object({
      amount: moneySchema,
      custom_id: z.string().optional(),
      payee: z.object({ merchant_id: z.string().optional() }).optional(),
      payments: paymentsSchema.prefault({}),
    }),
  ]),
});
const disputesSchema = z.object({ items: z.array(z.object({ dispute_id: idSchema })).default([]) });
const disputeSchema = z.object({
  dispute_amount: moneySchema,
  dispute_life_cycle_stage: z.string(),
  dispute_outcome: z.object({ outcome_code: z.string() }).optional(),
});

const TAKEN = ["COMPLETED", "PARTIALLY_REFUNDED", "REFUNDED"];
/** A capture that is pending for one of these was paid, and a dispute holds it. */
const DISPUTE_REASONS = ["BUYER_COMPLAINT", "CHARGEBACK"];
const REFUND_OUTCOMES: Record<string, RefundOutcome> = {
  COMPLETED: "succeeded",
  FAILED: "failed",
  CANCELLED: "failed",
};

export function isTaken({ status, status_details }: z.infer<typeof paymentSchema>): boolean {
  return TAKEN.includes(status) || (status === "PENDING" && DISPUTE_REASONS.includes(status_details?.reason ?? ""));
}

/** Once the hold is captured, this is its capture's record. */
export async function readHold(api: PayPalApi, id: string, seesDisputes: boolean): Promise<PaymentTruth> {
  const hold = await api.get(authorizationSchema, `${AUTHORIZATIONS_PATH}/${id}`);
  const { status, amount, custom_id, expiration_time, supplementary_data } = hold;
  if (status.endsWith("CAPTURED")) {
    const order = await api.get(orderSchema, `${ORDERS_PATH}/${supplementary_data.related_ids.order_id}`);
    const capture = order.purchase_units[0].payments.captures.at(-1);
    if (capture) return readCapture(api, capture.id, seesDisputes);
  }
  const holding = status === "CREATED" ? { held: amount.amount, heldUntil: Date.parse(expiration_time) } : { held: 0 };
  const nothingTaken = { captured: 0, fee: null, refunds: [], disputed: 0 };
  return { id, ...markersIn(custom_id), currency: amount.currency, ...holding, ...nothingTaken };
}

export async function readCapture(api: PayPalApi, id: string, seesDisputes: boolean): Promise<PaymentTruth> {
  const capture = await api.get(captureSchema, `${CAPTURES_PATH}/${id}`);
  const order = await api.get(orderSchema, `${ORDERS_PATH}/${capture.supplementary_data.related_ids.order_id}`);
  const [unit] = order.purchase_units;
  const disputes = seesDisputes ? await disputesOf(api, id) : [];
  const chargebacks = disputes.filter(
    ({ dispute_life_cycle_stage: stage, dispute_outcome: outcome }) =>
      stage !== "INQUIRY" && (!outcome || outcome.outcome_code === "RESOLVED_BUYER_FAVOUR"),
  );
  const refunds = await Promise.all(unit.payments.refunds.map((copy) => refundOf(api, copy)));
  const taken = isTaken(capture);
  return {
    id,
    ...markersIn(capture.custom_id ?? unit.custom_id),
    currency: capture.amount.currency,
    captured: taken ? capture.amount.amount : 0,
    held: 0,
    // A declined capture also shows a fee, which is not charged.
    fee: (taken && capture.seller_receivable_breakdown?.paypal_fee) || null,
    // The sandbox lists a dispute's hold, and then its reversal, as refunds. Those of a rehearsal are all tagged.
    refunds: refunds.filter(({ requestId }) => requestId !== null || disputes.length === 0),
    disputed: sumOf(chargebacks, ({ dispute_amount }) => dispute_amount.amount),
  };
}

export async function readPage(api: PayPalApi, url: string): Promise<Money & { payable: boolean }> {
  const id = idSchema.safeParse(new URL(url).searchParams.get("token")).data;
  if (!id) throw new Error("The page's URL names no PayPal order.");
  const { status, purchase_units } = await api.get(orderSchema, `${ORDERS_PATH}/${id}`);
  return { ...purchase_units[0].amount, payable: status !== "COMPLETED" && status !== "VOIDED" };
}

async function disputesOf(api: PayPalApi, captureId: string): Promise<z.infer<typeof disputeSchema>[]> {
  const { items } = await api.get(disputesSchema, DISPUTES_PATH, { disputed_transaction_id: captureId });
  return Promise.all(items.map(({ dispute_id }) => api.get(disputeSchema, `${DISPUTES_PATH}/${dispute_id}`)));
}

/** The order's copy may lack the tag, and a hold may not be found as a refund. */
async function refundOf(api: PayPalApi, copy: z.infer<typeof paymentSchema>): Promise<PaymentTruth["refunds"][number]> {
  const { id, status, amount, custom_id } = (await api.find(paymentSchema, REFUNDS_PATH, copy.id)) ?? copy;
  const requestId = refundTagIn(custom_id);
  return { id, requestId, amount: Math.abs(amount.amount), status: REFUND_OUTCOMES[status] ?? "pending" };
}
