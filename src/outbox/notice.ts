import * as z from "zod";
import { timeSchema } from "../base/input.js";
import { rfc3339 } from "../base/time.js";

export const NOTICE_TYPES = [
  "order.paid",
  "order.part_paid",
  "order.refunded",
  "payment.authorized",
  "payment.expiring",
  "payment.failed",
  "payment.canceled",
  "payment.moved",
  "refund.awaiting_approval",
  "refund.refused",
  "refund.succeeded",
  "refund.failed",
  "refund.canceled",
  "dispute.opened",
  "dispute.due",
  "dispute.closed",
  "subscription.started",
  "subscription.changed",
  "subscription.ended",
  "case.opened",
  "points.adjusted",
] as const;
export type NoticeType = (typeof NOTICE_TYPES)[number];

const noticeDataSchema = z.object({
  amount: z.int().nullable(),
  currency: z.string().nullable(),
  customer: z.string().nullable().optional(),
  source: z.string().optional(),
  paymentId: z.string().optional(),
  refundId: z.string().optional(),
  providerId: z.string().nullable().optional(),
  disputeId: z.string().optional(),
  reason: z.string().nullable().optional().describe("Why a payment is disputed, in the provider's terms"),
  dueBy: timeSchema.nullable().optional().describe("When the answer to a dispute is due"),
  url: z.string().nullable().optional().describe("The provider's page for a dispute"),
  waived: z.int().optional().describe("The part of the amount that a person waived when they accepted the order"),
  escalated: z.boolean().optional().describe("The chargeback began as an inquiry"),
  movedTo: z.string().optional().describe("The order that a payment was moved to"),
  status: z.string().optional(),
  code: z.string().nullable().optional(),
  owed: z.int().optional().describe("What the order still lacks after a part payment"),
  heldUntil: timeSchema.optional().describe("When a hold lapses"),
  subscriptionId: z.string().optional(),
  active: z.boolean().optional().describe("This and the next three are as on the subscription"),
  paidThrough: timeSchema.nullable().optional(),
  cancelAt: timeSchema.nullable().optional(),
  prices: z.array(z.string()).optional(),
  caseId: z.string().optional(),
  kind: z.string().optional(),
  summary: z.string().optional(),
  facts: z.record(z.string(), z.unknown()).optional().describe("What a case is about; its fields depend on `kind`"),
  channel: z.string().optional(),
  points: z.int().optional(),
  adjustmentId: z.string().optional().describe("The id of the change of points, where that is not the notice's own"),
});
export type NoticeData = z.infer<typeof noticeDataSchema>;

export const noticeSchema = z.object({
  id: z.string(),
  type: z.enum(NOTICE_TYPES),
  orderId: z.string().nullable(),
  at: timeSchema,
  data: noticeDataSchema,
});

/** What tillbook tells the shop. A notice about a subscription has no order, and one about a case may have none. */
export interface Notice<Type extends NoticeType = NoticeType> {
  /** The same on every try, and when it is raised again after a restore. */
  id: string;
  type: Type;
  orderId: Type extends "case.opened" | `subscription.${string}` ? string | null : string;
  at: string;
  data: NoticeData;
}

export interface NoticeRow {
  id: string;
  type: string;
  order_id: string | null;
  at: number;
  data: string;
}

export function viewNotice(row: NoticeRow): Notice {
  return {
    id: row.id,
    type: row.type as NoticeType,
    orderId: row.order_id,
    at: rfc3339(row.at),
    data: JSON.parse(row.data) as NoticeData,
  };
}
