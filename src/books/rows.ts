import { groupBy } from "../base/collections.js";
import type { Money } from "../money/money.js";
import type { ReceiptStatus } from "../providers/facts.js";
import { updating, upserting } from "../store/bulk.js";
import { prepared } from "../store/prepared.js";
import type { Flag, Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";
import type { Book, Dispute, Payment, Refund, Terms } from "./book.js";
import { statusOf } from "./totals.js";

/** A book with the number of its order's row. */
export interface StoredBook {
  seq: number;
  book: Book;
}

const paymentsOf = prepared((db, orders: number[]) =>
  db.selectFrom("tillbook_payments").selectAll().where("order_seq", "in", orders).orderBy("position"),
);
const refundsOf = prepared((db, orders: number[]) =>
  db.selectFrom("tillbook_refunds").selectAll().where("order_seq", "in", orders).orderBy("seq"),
);
const disputesOf = prepared((db, orders: number[]) =>
  db.selectFrom("tillbook_disputes").selectAll().where("order_seq", "in", orders).orderBy("id"),
);

/** Loads the rest of each order's book, in the rows' order. */
export async function loadBooks(tx: Tx, orders: readonly Row<"tillbook_orders">[]): Promise<StoredBook[]> {
  const seqs = orders.filter(({ touched }) => touched).map(({ seq }) => seq);
  return toBooks(orders, ...(await Promise.all([paymentsOf(tx, seqs), refundsOf(tx, seqs), disputesOf(tx, seqs)])));
}

/** An order's payments must come by `position`, its refunds by `seq` and its disputes by `id`. */
export function toBooks(
  orders: readonly Row<"tillbook_orders">[],
  paymentRows: Row<"tillbook_payments">[],
  refundRows: Row<"tillbook_refunds">[],
  disputeRows: Row<"tillbook_disputes">[],
): StoredBook[] {
  const byOrder = <Item extends { order_seq: number }>(rows: Item[]): Map<number, Item[]> =>
    groupBy(rows, (row) => row.order_seq);
  const [payments, refunds, disputes] = [byOrder(paymentRows), byOrder(refundRows), byOrder(disputeRows)];
  return orders.map((row) => ({
    seq: row.seq,
    book: {
      id: row.id,
      terms: toTerms(row),
      paidNoticed: row.paid_noticed === 1,
      overdue: row.overdue === 1,
      paidAtCancel: row.paid_at_cancel,
      pointsRate: row.points_rate,
      payments: payments.get(row.seq)?.map(toPayment) ?? [],
      refunds: refunds.get(row.seq)?.map(toRefund) ?? [],
      disputes: disputes.get(row.seq)?.map(toDispute) ?? [],
    },
  }));
}

function toTerms(row: Row<"tillbook_orders">): Terms | null {
  const { amount, currency, customer, description, created_at: createdAt } = row;
  if (amount === null || currency === null || createdAt === null) return null;
  const amountFrom = row.amount_from as Terms["amountFrom"];
  return { amount, currency, customer, description, amountFrom, fulfilled: row.fulfilled === 1, createdAt };
}

interface FeeColumns {
  fee: number | null;
  fee_currency: string | null;
}

function toFee({ fee, fee_currency }: FeeColumns): Money | null {
  return fee === null || fee_currency === null ? null : { amount: fee, currency: fee_currency };
}

function feeColumns(fee: Money | null): FeeColumns {
  return { fee: fee?.amount ?? null, fee_currency: fee?.currency ?? null };
}

function toReceipt({ receipt }: { receipt: string | null }): ReceiptStatus | undefined {
  return (receipt as ReceiptStatus | null) ?? undefined;
}

function toPayment(row: Row<"tillbook_payments">): Payment {
  const { source, id, amount, currency, held, captured, at } = row;
  const status = row.status as Payment["status"];
  return {
    source,
    id,
    status,
    amount,
    currency,
    held,
    captured,
    checkoutTotal: row.checkout_total,
    receipt: toReceipt(row),
    fee: toFee(row),
    at,
  };
}

export function toRefund(row: Row<"tillbook_refunds">): Refund {
  const { id, source, payment_id: paymentId, provider_id: providerId, amount, currency, reason, code, at } = row;
  const status = row.status as Refund["status"];
  const replaced = row.replaced === 1;
  return {
    id,
    source,
    paymentId,
    providerId,
    status,
    amount,
    currency,
    reason,
    code,
    fee: toFee(row),
    replaced,
    at,
    failedAt: row.failed_at,
    receipt: toReceipt(row),
  };
}

function toDispute(row: Row<"tillbook_disputes">): Dispute {
  const { source, id, payment_id: paymentId, amount, currency, reason, at } = row;
  return {
    source,
    id,
    paymentId,
    status: row.status as Dispute["status"],
    amount,
    currency,
    reason,
    fee: toFee(row),
    at,
  };
}

const STATE_COLUMNS = ["status", "paid_noticed", "overdue", "paid_at_cancel", "touched", "points_rate"] as const;
const MONEY_COLUMNS = ["status", "amount", "currency", "fee", "fee_currency", "at"] as const;
const savingState = updating("tillbook_orders", ["seq"], STATE_COLUMNS);
const savingTerms = updating(
  "tillbook_orders",
  ["seq"],
  [...STATE_COLUMNS, "amount", "currency", "customer", "description", "amount_from", "fulfilled", "created_at"],
);
// A payment that another order took meanwhile breaks the unique index on its id, and the transaction is run again.
const savingPayment = upserting(
  "tillbook_payments",
  ["order_seq", "source", "id"],
  [...MONEY_COLUMNS, "position", "held", "captured", "checkout_total", "receipt"],
);
const savingRefund = upserting(
  "tillbook_refunds",
  ["id"],
  [
    ...MONEY_COLUMNS,
    "order_seq",
    "source",
    "payment_id",
    "provider_id",
    "reason",
    "code",
    "replaced",
    "failed_at",
    "receipt",
  ],
);
const savingDispute = upserting(
  "tillbook_disputes",
  ["order_seq", "source", "id"],
  [...MONEY_COLUMNS, "payment_id", "reason"],
);

const flag = (value: boolean): Flag => (value ? 1 : 0);

/** Writes the rows that differ between two states of a book. What `decide` left alone is the same object. */
export function saveBook(tx: Tx, order_seq: number, before: Book, after: Book): void {
  const { terms } = after;
  const state = {
    seq: order_seq,
    status: terms && statusOf(after),
    paid_noticed: flag(after.paidNoticed),
    overdue: flag(after.overdue),
    paid_at_cancel: after.paidAtCancel,
    points_rate: after.pointsRate,
    touched: flag(after.payments.length + after.refunds.length > 0),
  };
  if (terms && terms !== before.terms) {
    const { amountFrom: amount_from, createdAt: created_at } = terms;
    tx.write(savingTerms, { ...state, ...terms, amount_from, fulfilled: flag(terms.fulfilled), created_at });
  } else {
    tx.write(savingState, state);
  }
  for (const [position, payment] of after.payments.entries()) {
    if (payment === before.payments[position]) continue;
    const { checkoutTotal: checkout_total, receipt = null } = payment;
    tx.write(savingPayment, { ...payment, ...feeColumns(payment.fee), order_seq, position, checkout_total, receipt });
  }
  for (const [position, refund] of after.refunds.entries()) {
    if (refund === before.refunds[position]) continue;
    const ids = { order_seq, payment_id: refund.paymentId, provider_id: refund.providerId };
    tx.write(savingRefund, {
      ...refund,
      ...feeColumns(refund.fee),
      ...ids,
      replaced: flag(refund.replaced),
      failed_at: refund.failedAt,
      receipt: refund.receipt ?? null,
    });
  }
  for (const [position, dispute] of after.disputes.entries()) {
    if (dispute === before.disputes[position]) continue;
    tx.write(savingDispute, { ...dispute, ...feeColumns(dispute.fee), order_seq, payment_id: dispute.paymentId });
  }
}
