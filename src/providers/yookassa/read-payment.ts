import { sumOf } from "../../money/money.js";
import type { ReadContext, Reading } from "../capabilities.js";
import { understood } from "../errors.js";
import { claimIn, type Markers, orderLinkOf } from "../ownership.js";
import type { RefundTagSupport } from "../refund-tag-support.js";
import { readPurpose } from "../rest-client.js";
import type { YookassaApi } from "./api-client.js";
import { paymentOf, refundOf } from "./normalize.js";
import { REFUND_REFERENCE } from "./parse-webhook.js";
import { ownershipSchema, paymentLinkSchema, paymentSchema, refundSchema } from "./schemas.js";

/** A successful payment takes two calls to read, and any other takes one. */
export async function readPayment(
  api: YookassaApi,
  markers: Markers,
  tagSupport: RefundTagSupport,
  reference: string,
  context: ReadContext | undefined,
): Promise<Reading> {
  const purpose = readPurpose(context);
  if (reference.startsWith(REFUND_REFERENCE)) {
    const refund = await api.find(paymentLinkSchema, "refunds", reference.slice(REFUND_REFERENCE.length), purpose);
    return refund ? { kind: "alias", paymentId: refund.payment_id } : { kind: "missing" };
  }
  const found = await api.find(ownershipSchema, "payments", reference, purpose);
  if (!found) return { kind: "missing" };
  const order = orderLinkOf(claimIn(found.metadata, markers), context);
  if (!order) return { kind: "foreign" };
  const payment = understood(paymentSchema, found);
  const mode = typeof payment.test === "boolean" ? (payment.test ? "test" : "live") : null;
  // The refunds are always listed, because `refunded_amount` leaves out the pending ones.
  const refunds =
    payment.status === "succeeded" ? (await api.allOf(refundSchema, "refunds", payment.id, purpose)).map(refundOf) : [];
  const reading = { kind: "payment", ...order, mode, payment: paymentOf(payment), refunds } as const;
  const listed = sumOf(refunds, ({ status, amount }) => (status === "succeeded" ? amount : 0));
  const moneyMissing = listed < (payment.refunded_amount?.amount ?? 0);
  const mayHaveLostTag = tagSupport.idsThatMayLackTag(refunds.map((refund) => tagSupport.observe(refund)));
  return { ...reading, mayHaveLostTag, disputes: [], completeness: { kind: moneyMissing ? "partial" : "complete" } };
}
