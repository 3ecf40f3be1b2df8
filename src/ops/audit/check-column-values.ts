import { TRANSFER_KINDS } from "../../books/ledger/transfers.js";
import { MANUAL_METHODS, PAGE_STATES, REFUND_STATUSES } from "../../books/model/book.js";
import { POINTS_RATE } from "../../books/notices/loyalty-points.js";
import { NOTICE_TYPES } from "../../outbox/notice.js";
import { DISPUTE_STATUSES, PAYMENT_STATUSES, RECEIPT_STATUSES } from "../../providers/payment-states.js";
import type { Row } from "../../store/schema.js";
import type { OrderRows } from "./read-order-rows.js";
import type { Violation } from "./violations.js";

type Rule = (value: unknown) => boolean;

const whole: Rule = Number.isSafeInteger;
const amount: Rule = (value) => whole(value) && (value as number) >= 0;
const currency: Rule = (value) => typeof value === "string" && /^[A-Z]{3}$/.test(value);
const oneOf =
  (values: readonly unknown[]): Rule =>
  (value) =>
    values.includes(value);
const orNull =
  (rule: Rule): Rule =>
  (value) =>
    value === null || rule(value);
const flag = oneOf([0, 1]);
const receipt = orNull(oneOf(RECEIPT_STATUSES));

// A fee that the provider gave back can be negative.
const MONEY = { amount, currency, fee: orNull(whole), fee_currency: orNull(currency) };

/** What each column may hold, by the kind of row. */
const RULES = {
  Order: {
    amount: orNull(amount),
    currency: orNull(currency),
    fulfilled: flag,
    paid_noticed: flag,
    part_payments: flag,
    paid_at_cancel: orNull(amount),
    points_rate: orNull((value) => typeof value === "string" && POINTS_RATE.test(value)),
  },
  Payment: {
    ...MONEY,
    status: oneOf(PAYMENT_STATUSES),
    held: amount,
    held_until: orNull(whole),
    captured: amount,
    checkout_total: orNull(amount),
    checkout_subtotal: orNull(amount),
    under_review: flag,
    unlisted_returns: flag,
    moved_by_hand: flag,
    part_noticed: flag,
    method: orNull(oneOf(MANUAL_METHODS)),
    receipt,
  },
  Refund: { ...MONEY, status: oneOf(REFUND_STATUSES), receipt },
  Dispute: { ...MONEY, status: oneOf(DISPUTE_STATUSES), due_by: orNull(whole), answered: flag },
  Page: { amount, paid_before: orNull(whole), state: oneOf(PAGE_STATES) },
  Transfer: { amount: (value) => amount(value) && value !== 0, currency, kind: oneOf(TRANSFER_KINDS) },
  Notice: { type: oneOf(NOTICE_TYPES), data: (value) => value !== null },
  Case: { state: oneOf(["open", "resolved"]) },
} satisfies Record<string, Record<string, Rule>>;

interface LabelledRow {
  kind: keyof typeof RULES;
  id: string | number;
  row: object;
}

function childRowsOf({ payments, refunds, disputes, pages, transfers, notices, cases }: OrderRows): LabelledRow[] {
  const label = (kind: LabelledRow["kind"], rows: { id: string }[]): LabelledRow[] =>
    rows.map((row) => ({ kind, id: row.id, row }));
  return [
    ...label("Payment", payments),
    ...label("Refund", refunds),
    ...label("Dispute", disputes),
    ...label("Page", pages),
    ...transfers.map((row): LabelledRow => ({ kind: "Transfer", id: row.seq, row })),
    ...label("Notice", notices),
    ...label("Case", cases),
  ];
}

export function checkOrphans(rows: OrderRows): Violation[] {
  return childRowsOf(rows).map(({ kind, id }) => ({
    check: "orphan",
    summary: `${kind} ${id} belongs to order row ${rows.seq}, which does not exist.`,
  }));
}

/** Finds values that their column may not hold. The other checks cannot compute with those. */
export function* checkValues(order: Row<"tillbook_orders">, rows: OrderRows): Generator<Violation> {
  for (const { kind, id, row } of [{ kind: "Order", id: order.id, row: order } as const, ...childRowsOf(rows)]) {
    const rules: Record<string, Rule> = RULES[kind];
    for (const column in rules) {
      const value = (row as Record<string, unknown>)[column];
      if (rules[column]?.(value)) continue;
      const name = kind === "Order" ? `Order ${id}` : `${kind} ${id} of order ${order.id}`;
      yield { check: "value", summary: `${name} has an impossible ${column}: ${String(value).slice(0, 40)}.` };
    }
  }
}

/** A value that is unknown must be null in all its columns. It is never stored as 0, and never stored in part. */
export function* checkUnknownValues(order: Row<"tillbook_orders">, rows: OrderRows): Generator<Violation> {
  const violation = (summary: string): Violation => ({ check: "unknown", summary });
  const terms = [order.amount, order.currency, order.created_at];
  if (terms.includes(null) && terms.some((value) => value !== null))
    yield violation(`Order ${order.id} has only part of its amount, currency and time of creation.`);
  for (const { kind, id, row } of childRowsOf(rows)) {
    if ("fee" in row && "fee_currency" in row && (row.fee === null) !== (row.fee_currency === null))
      yield violation(`${kind} ${id} of order ${order.id} has half a fee: an amount or a currency, and not both.`);
  }
  for (const { id, status, amount, captured, fee } of rows.payments) {
    if (captured > 0) continue;
    const name = `Payment ${id} of order ${order.id}`;
    if (fee !== null) yield violation(`${name} has a fee, though nothing was captured.`);
    if (status === "succeeded" && amount > 0) yield violation(`${name} has succeeded with 0 captured.`);
  }
}
