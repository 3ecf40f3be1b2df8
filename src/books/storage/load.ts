import { groupBy } from "../../base/collections.js";
import { isId } from "../../base/input.js";
import type { Money } from "../../money/money.js";
import type { ReceiptStatus } from "../../providers/payment-states.js";
import { prepared } from "../../store/prepared-query.js";
import type { Row } from "../../store/schema.js";
import type { Tx } from "../../store/tx.js";
import type { Book, Dispute, ManualEntry, OrderTerms, Payment, PaymentPage, Refund } from "../model/book.js";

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
const pagesOf = prepared((db, orders: number[]) =>
  db.selectFrom("tillbook_pages").selectAll().where("order_seq", "in", orders).orderBy("id"),
);

export const orderRow = prepared((db, id: string) => db.selectFrom("tillbook_orders").selectAll().where("id", "=", id));
const orderRows = prepared((db, ids: string[]) => db.selectFrom("tillbook_orders").selectAll().where("id", "in", ids));

export async function readBook(tx: Tx, orderId: string): Promise<StoredBook | undefined> {
  return isId(orderId) ? (await loadBooks(tx, await orderRow(tx, orderId)))[0] : undefined;
}

/** Reads books by their orders' ids, without locking them. */
export async function readBooks(tx: Tx, orderIds: string[]): Promise<Map<string, Book>> {
  return new Map((await loadBooks(tx, await orderRows(tx, orderIds))).map(({ book }) => [book.id, book]));
}

/** Loads the rest of each order's book, in the rows' order. */
export async function loadBooks(tx: Tx, orders: readonly Row<"tillbook_orders">[]): Promise<StoredBook[]> {
  const seqs = orders.filter(({ touched }) => touched).map(({ seq }) => seq);
  const parts = await Promise.all([paymentsOf(tx, seqs), refundsOf(tx, seqs), disputesOf(tx, seqs), pagesOf(tx, seqs)]);
  return toBooks(orders, ...parts);
}

/** An order's payments must come by `position`, its refunds by `seq` and its disputes by `id`. */
export function toBooks(
  orders: readonly Row<"tillbook_orders">[],
  paymentRows: Row<"tillbook_payments">[],
  refundRows: Row<"tillbook_refunds">[],
  disputeRows: Row<"tillbook_disputes">[],
  pageRows: Row<"tillbook_pages">[],
): StoredBook[] {
  const byOrder = <Item extends { order_seq: number }>(rows: Item[]): Map<number, Item[]> =>
    groupBy(rows, (row) => row.order_seq);
  const [payments, refunds, disputes] = [byOrder(paymentRows), byOrder(refundRows), byOrder(disputeRows)];
  const pages = byOrder(pageRows);
  return orders.map(
    (row): StoredBook => ({
      seq: row.seq,
      book: {
        id: row.id,
        terms: toTerms(row),
        paidNoticed: row.paid_noticed === 1,
        overdue: row.overdue === 1,
        paidAtCancel: row.paid_at_cancel,
        pointsRate: row.points_rate,
        usedIdSuffixes: row.told ?? undefined,
        payments: payments.get(row.seq)?.map(toPayment) ?? [],
        refunds: refunds.get(row.seq)?.map(toRefund) ?? [],
        disputes: disputes.get(row.seq)?.map(toDispute) ?? [],
        pages: pages.get(row.seq)?.map(toPaymentPage) ?? [],
        captureFailure: fromJson(row.capture_failure) ?? null,
        acceptance: fromJson(row.acceptance),
        paidInvoices: fromJson(row.paid_invoices),
        closingReceipts: fromJson(row.closing_receipts),
      },
    }),
  );
}

function fromJson<Value>(column: string | null): Value | undefined {
  return column === null ? undefined : (JSON.parse(column) as Value);
}

function toTerms(row: Row<"tillbook_orders">): OrderTerms | null {
  const { amount, currency, customer, description, created_at: createdAt } = row;
  if (amount === null || currency === null || createdAt === null) return null;
  const amountFrom = row.amount_from as OrderTerms["amountFrom"];
  return {
    amount,
    currency,
    customer,
    description,
    amountFrom,
    fulfilled: row.fulfilled === 1,
    partPayments: row.part_payments === 1,
    subscriptionId: row.subscription_id ?? undefined,
    createdAt,
    repricedAt: row.repriced_at ?? undefined,
    erasedAt: row.erased_at ?? undefined,
  };
}

export interface FeeColumns {
  fee: number | null;
  fee_currency: string | null;
}

function toFee({ fee, fee_currency }: FeeColumns): Money | null {
  return fee === null || fee_currency === null ? null : { amount: fee, currency: fee_currency };
}

function toReceipt({ receipt }: { receipt: string | null }): ReceiptStatus | undefined {
  return (receipt as ReceiptStatus | null) ?? undefined;
}

function toPayment(row: Row<"tillbook_payments">): Payment {
  const { source, id, amount, currency, held, captured, at } = row;
  return {
    source,
    id,
    status: row.status as Payment["status"],
    amount,
    currency,
    held,
    captured,
    checkoutTotal: row.checkout_total,
    checkoutSubtotal: row.checkout_subtotal ?? undefined,
    checkoutOutdated: row.checkout_outdated === 1,
    awaitsBuyer: row.awaits_buyer === 1,
    underReview: row.under_review === 1,
    fraudWarning: row.fraud_warning ?? undefined,
    unlistedReturns: row.unlisted_returns === 1,
    mismatch: fromJson(row.mismatch),
    movedFrom: row.moved_from ?? undefined,
    movedByHand: row.moved_by_hand === 1,
    pageId: row.page_id ?? undefined,
    partNoticed: row.part_noticed === 1,
    heldUntil: row.held_until ?? undefined,
    hold: fromJson(row.hold),
    holdId: row.hold_id ?? undefined,
    manual: row.method === null ? undefined : { method: row.method as ManualEntry["method"], reference: row.reference },
    receipt: toReceipt(row),
    fee: toFee(row),
    at,
  };
}

export function toRefund(row: Row<"tillbook_refunds">): Refund {
  const { id, source, payment_id: paymentId, provider_id: providerId, amount, currency, reason, code, at } = row;
  return {
    id,
    source,
    paymentId,
    providerId,
    status: row.status as Refund["status"],
    amount,
    currency,
    reason,
    code,
    fee: toFee(row),
    replaced: row.replaced === 1,
    replaces: row.replaces ?? undefined,
    adopted: row.adopted === 1,
    namesPayment: row.names_payment === 1,
    at,
    failedAt: row.failed_at,
    receipt: toReceipt(row),
  };
}

function toDispute(row: Row<"tillbook_disputes">): Dispute {
  const { source, id, payment_id: paymentId, amount, currency, reason, at } = row;
  const status = row.status as Dispute["status"];
  const deadline = {
    dueBy: row.due_by ?? undefined,
    answered: row.answered === 1,
    url: row.url ?? undefined,
    remindedAtHours: row.reminded_at_hours ?? undefined,
  };
  return { source, id, paymentId, status, amount, currency, reason, fee: toFee(row), at, ...deadline };
}

function toPaymentPage(row: Row<"tillbook_pages">): PaymentPage {
  const { id, source, provider_id: providerId, url, fingerprint, amount, expires_at: expiresAt, at } = row;
  const state = row.state as PaymentPage["state"];
  const validity = { outdated: row.outdated === 1, paidBefore: row.paid_before ?? undefined };
  return { id, source, providerId, url, fingerprint, amount, state, ...validity, expiresAt, at };
}

/** The ids of a source's payments, from the newest orders. */
export async function newestPaymentIds({ db }: Tx, source: string, limit: number): Promise<string[]> {
  const rows = await db
    .selectFrom("tillbook_payments")
    .select("id")
    .where("source", "=", source)
    .orderBy("order_seq", "desc")
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}
