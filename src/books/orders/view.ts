import * as z from "zod";
import { timeSchema } from "../../base/input.js";
import { rfc3339, rfc3339OrNull } from "../../base/time.js";
import { moneySchema } from "../../money/schemas.js";
import { ORDER_KEY, SHOP_KEY } from "../../providers/ownership.js";
import { DISPUTE_STATUSES, PAYMENT_STATUSES, RECEIPT_STATUSES } from "../../providers/payment-states.js";
import {
  type Book,
  type Dispute,
  hasShipped,
  MANUAL_METHODS,
  type Payment,
  REFUND_STATUSES,
  type Refund,
} from "../model/book.js";
import { ORDER_STATUSES, statusOf } from "../model/order-status.js";
import { dueOf, totalsOf, waivedOf } from "../model/totals.js";
import { closingReceiptSchema, viewClosingReceipt } from "./closing-receipt-view.js";
import { holdSchema, viewHold } from "./hold-view.js";

const money = { amount: z.int(), currency: z.string(), fee: moneySchema.nullable(), at: timeSchema };

const receipt = z
  .enum(RECEIPT_STATUSES)
  .nullable()
  .describe("Null if it has no fiscal receipt, or the provider does not say");

export const orderRefundSchema = z.object({
  id: z.string(),
  source: z.string(),
  providerId: z.string().nullable(),
  paymentId: z.string(),
  status: z.enum(REFUND_STATUSES),
  reason: z.string().nullable(),
  code: z.string().nullable(),
  replaces: z.string().nullable().describe("The failed refund that it was asked for in place of"),
  adopted: z.boolean().describe("The provider already had it under the request's key, so nothing was sent"),
  receipt,
  ...money,
});

export const orderSchema = z.object({
  id: z.string(),
  amount: z.int(),
  currency: z.string(),
  customer: z.string().nullable(),
  description: z.string().nullable(),
  status: z.enum(ORDER_STATUSES),
  fulfilled: z.boolean(),
  shipped: z.boolean().describe("It has raised order.paid, or is fulfilled. This stays true if its payment leaves it"),
  canceled: z.boolean().describe("The shop has cancelled it, also while its status is `disputed` or `refunded`"),
  amountFrom: z.literal("checkout").nullable(),
  partPayments: z.boolean().describe("It is paid in agreed parts"),
  subscriptionId: z.string().nullable().describe("The subscription whose invoice it is"),
  createdAt: timeSchema,
  totals: z.object({
    authorized: z.int(),
    paid: z.int(),
    refunded: z.int(),
    refundPending: z.int(),
    disputed: z.int(),
    refundable: z.int(),
    waived: z.int().describe("The part of the amount that a person gave up when they accepted the order"),
  }),
  metadata: z
    .object({ [SHOP_KEY]: z.string(), [ORDER_KEY]: z.string() })
    .describe("Put this on the provider's payment"),
  payments: z.array(
    z.object({
      source: z.string(),
      id: z.string(),
      holdId: z.string().optional().describe("The id that it had as a hold, if its capture has given it another"),
      status: z.enum(PAYMENT_STATUSES),
      receipt,
      method: z
        .enum(MANUAL_METHODS)
        .optional()
        .describe("This and `reference` are set for a payment that a person recorded"),
      reference: z.string().nullable().optional(),
      hold: holdSchema,
      ...money,
    }),
  ),
  closingReceipts: z.array(closingReceiptSchema).describe("The fiscal receipts that set its prepayment off"),
  refunds: z.array(orderRefundSchema),
  disputes: z.array(
    z.object({
      source: z.string(),
      id: z.string(),
      paymentId: z.string(),
      status: z.enum(DISPUTE_STATUSES),
      reason: z.string().nullable(),
      dueBy: timeSchema.nullable().describe("When the shop's answer is due"),
      answered: z.boolean().describe("The provider waits for nothing more from the shop"),
      url: z.string().nullable().describe("The provider's page where it is answered"),
      ...money,
    }),
  ),
});
export type Order = z.infer<typeof orderSchema>;

export function viewOrderPayment(payment: Payment): Order["payments"][number] {
  const { source, id, status, amount, currency, fee, receipt = null, at } = payment;
  return {
    source,
    id,
    status,
    amount,
    currency,
    fee,
    receipt,
    at: rfc3339(at),
    ...payment.manual,
    ...viewHold(payment),
    ...(payment.holdId && { holdId: payment.holdId }),
  };
}

export function viewOrderRefund(stored: Refund): z.infer<typeof orderRefundSchema> {
  const { replaced: _replaced, failedAt: _failedAt, namesPayment: _namesPayment, at, ...refund } = stored;
  return {
    ...refund,
    adopted: refund.adopted ?? false,
    replaces: refund.replaces ?? null,
    receipt: refund.receipt ?? null,
    at: rfc3339(at),
  };
}

function viewDispute(stored: Dispute): Order["disputes"][number] {
  const { round: _round, remindedAtHours: _reminded, dueBy, answered = false, url, at, ...dispute } = stored;
  return { ...dispute, dueBy: rfc3339OrNull(dueBy ?? null), answered, url: url ?? null, at: rfc3339(at) };
}

/** Null until the shop has created the order. */
export function viewOrder(book: Book, shop: string): Order | null {
  if (!book.terms) return null;
  const { amount, currency, customer, description, fulfilled, amountFrom, createdAt } = book.terms;
  const totals = totalsOf(book);
  return {
    id: book.id,
    amount: dueOf(book) ?? amount,
    currency,
    customer,
    description,
    status: statusOf(book, totals),
    fulfilled,
    shipped: hasShipped(book),
    canceled: book.paidAtCancel !== null,
    amountFrom,
    partPayments: book.terms.partPayments ?? false,
    subscriptionId: book.terms.subscriptionId ?? null,
    createdAt: rfc3339(createdAt),
    totals: { ...totals, waived: waivedOf(book) },
    metadata: { [SHOP_KEY]: shop, [ORDER_KEY]: book.id },
    // A free checkout is stored like a payment, but is not shown as one.
    payments: book.payments.filter(({ checkoutTotal }) => checkoutTotal !== 0).map(viewOrderPayment),
    closingReceipts: book.closingReceipts?.map(viewClosingReceipt) ?? [],
    refunds: book.refunds.map(viewOrderRefund),
    disputes: book.disputes.map(viewDispute),
  };
}
