import { textSchema } from "../../../base/input.js";
import type { Order } from "../../../books/order-view.js";
import { exponentOf } from "../../../money/money.js";
import { readTypedAmount, type TypedAmountProblem } from "../../../money/typed.js";
import type { NewRefund } from "../../../refunds/desk.js";
import type { RefundablePayment } from "../../../refunds/outlook.js";
import type { Query } from "../../visit.js";

/** The reason travels in the confirmation's address, which servers keep short. */
export const MAX_REASON_LENGTH = 500;

/** One filling-in of the refund form, as typed. */
export type Filling = {
  /** Made when the form is first opened, and kept in its address, so that the back button finds the same one. */
  key: string;
  /** How many refunds the order had when the person last looked. */
  seen?: string;
  payment?: string;
  amount?: string;
  /** The decimal mark that the form showed. */
  mark?: string;
  reason?: string;
};

export interface Refundable {
  order: Order;
  payments: RefundablePayment[];
}

export interface Mistakes {
  /** The order has had a refund since the form was opened. */
  overtaken?: boolean;
  payment?: boolean;
  amount?: TypedAmountProblem | "zero" | "exceeds_refundable";
  reason?: boolean;
}

export type Reading = { ok: true; request: NewRefund; payment: RefundablePayment } | { ok: false; mistakes: Mistakes };

/** Null without a key of the form's own making. */
export function fillingOf({ key = "", seen, payment, amount, mark, reason }: Query): Filling | null {
  return /^[\da-f-]{36}$/.test(key) ? { key, seen, payment, amount, mark, reason } : null;
}

export function idempotencyKeyOf({ key }: Filling): string {
  return `console:${key}`;
}

export function choiceOf({ source, id }: RefundablePayment): string {
  return `${source}:${id}`;
}

export function readFilling(filling: Filling, { order, payments }: Refundable): Reading {
  const mistakes: Mistakes = {};
  if (filling.seen !== String(order.refunds.length)) mistakes.overtaken = true;
  // A browser posts line breaks as CR LF.
  const reason = filling.reason?.replaceAll("\r\n", "\n").trim() || null;
  if (reason && !textSchema.max(MAX_REASON_LENGTH).safeParse(reason).success) mistakes.reason = true;
  const payment = payments.find((one) => !one.obstacle && choiceOf(one) === filling.payment);
  if (!payment) return { ok: false, mistakes: { ...mistakes, payment: true } };
  const amount = readAmount(filling, payment);
  if (typeof amount === "string") return { ok: false, mistakes: { ...mistakes, amount } };
  if (Object.keys(mistakes).length > 0) return { ok: false, mistakes };
  const { source, id: paymentId, currency } = payment;
  return { ok: true, payment, request: { orderId: order.id, source, paymentId, amount, currency, reason } };
}

function readAmount(
  { amount = "", mark }: Filling,
  { currency, refundable }: RefundablePayment,
): number | NonNullable<Mistakes["amount"]> {
  // With three decimals, every amount under a thousand would be ambiguous.
  const settles = exponentOf(currency) === 3 && (mark === "." || mark === ",");
  const typed = readTypedAmount(amount, currency, settles ? mark : undefined);
  if (!typed.ok) return typed.code;
  if (typed.amount === 0) return "zero";
  return typed.amount > refundable ? "exceeds_refundable" : typed.amount;
}
