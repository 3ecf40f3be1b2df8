import type { Money } from "../../money/money.js";
import { inserting, updating, upserting } from "../../store/bulk-writes.js";
import type { Flag } from "../../store/schema.js";
import type { Tx } from "../../store/tx.js";
import type { Book, OrderTerms, Payment } from "../model/book.js";
import { statusOf } from "../model/order-status.js";
import type { MovedPayment } from "../rules/move-payment.js";
import type { FeeColumns } from "./load.js";

function feeColumns(fee: Money | null): FeeColumns {
  return { fee: fee?.amount ?? null, fee_currency: fee?.currency ?? null };
}

const STATE_COLUMNS = [
  "status",
  "paid_noticed",
  "overdue",
  "paid_at_cancel",
  "touched",
  "points_rate",
  "capture_failure",
  "told",
] as const;
const MONEY_COLUMNS = ["status", "amount", "currency", "fee", "fee_currency", "at"] as const;
/** An ordinary payment changes none of these, so their columns are written only when one has changed. */
const RARELY_CHANGED = ["terms", "acceptance", "paidInvoices", "closingReceipts"] as const;
const savingState = updating("tillbook_orders", ["seq"], STATE_COLUMNS);
const savingTerms = updating(
  "tillbook_orders",
  ["seq"],
  [
    ...STATE_COLUMNS,
    "amount",
    "currency",
    "customer",
    "description",
    "amount_from",
    "fulfilled",
    "created_at",
    "repriced_at",
    "erased_at",
    "part_payments",
    "subscription_id",
    "acceptance",
    "paid_invoices",
    "closing_receipts",
  ],
);
// A payment that another order took meanwhile breaks the unique index on its id, and the transaction is run again.
const savingPayment = upserting(
  "tillbook_payments",
  ["order_seq", "source", "id"],
  [
    ...MONEY_COLUMNS,
    "position",
    "held",
    "captured",
    "receipt",
    "checkout_total",
    "checkout_subtotal",
    "checkout_outdated",
    "awaits_buyer",
    "under_review",
    "fraud_warning",
    "unlisted_returns",
    "mismatch",
    "moved_from",
    "moved_by_hand",
    "page_id",
    "part_noticed",
    "held_until",
    "hold",
    "hold_id",
    "method",
    "reference",
  ],
);
const REFUND_COLUMNS = [
  ...MONEY_COLUMNS,
  "order_seq",
  "source",
  "payment_id",
  "provider_id",
  "reason",
  "code",
  "replaced",
  "replaces",
  "adopted",
  "names_payment",
  "failed_at",
  "receipt",
] as const;
// No `on conflict`: if another order took the id meanwhile, this transaction must fail and be run again.
const addingRefund = inserting("tillbook_refunds", ["id", ...REFUND_COLUMNS]);
const savingRefund = upserting("tillbook_refunds", ["id"], REFUND_COLUMNS);
const savingDispute = upserting(
  "tillbook_disputes",
  ["order_seq", "source", "id"],
  [...MONEY_COLUMNS, "payment_id", "reason", "due_by", "answered", "url", "reminded_at_hours"],
);
const savingPage = upserting(
  "tillbook_pages",
  ["order_seq", "id"],
  ["source", "provider_id", "url", "fingerprint", "amount", "state", "outdated", "paid_before", "expires_at", "at"],
);

/** Stored as `touched`, so that loading an order without payments, refunds or pages takes no further query. */
export function hasChildRows({ payments, refunds, pages }: Book): boolean {
  return payments.length + refunds.length + pages.length > 0;
}

const flag = (value: boolean | undefined): Flag => (value ? 1 : 0);
const json = (value: object | null | undefined): string | null => (value ? JSON.stringify(value) : null);

function termsColumns(terms: OrderTerms | null) {
  return {
    amount: terms?.amount ?? null,
    currency: terms?.currency ?? null,
    customer: terms?.customer ?? null,
    description: terms?.description ?? null,
    amount_from: terms?.amountFrom ?? null,
    fulfilled: flag(terms?.fulfilled),
    part_payments: flag(terms?.partPayments),
    subscription_id: terms?.subscriptionId ?? null,
    created_at: terms?.createdAt ?? null,
    repriced_at: terms?.repricedAt ?? null,
    erased_at: terms?.erasedAt ?? null,
  };
}

/** Writes the rows that differ between two states of a book. What `decide` left alone is the same object. */
export function saveBook(
  tx: Tx,
  order_seq: number,
  before: Book,
  after: Book,
  isNewRefund: (id: string) => boolean,
): void {
  const { terms, acceptance, paidInvoices, closingReceipts } = after;
  const state = {
    seq: order_seq,
    status: terms && statusOf(after),
    paid_noticed: flag(after.paidNoticed),
    overdue: flag(after.overdue),
    paid_at_cancel: after.paidAtCancel,
    points_rate: after.pointsRate,
    told: after.usedIdSuffixes ?? null,
    touched: flag(hasChildRows(after)),
    capture_failure: json(after.captureFailure),
  };
  if (RARELY_CHANGED.every((part) => after[part] === before[part])) tx.write(savingState, state);
  else
    tx.write(savingTerms, {
      ...state,
      ...termsColumns(terms),
      acceptance: json(acceptance),
      paid_invoices: json(paidInvoices),
      closing_receipts: json(closingReceipts),
    });
  for (const [position, payment] of after.payments.entries()) {
    if (payment !== before.payments[position]) savePayment(tx, order_seq, position, payment);
  }
  for (const [position, refund] of after.refunds.entries()) {
    if (refund === before.refunds[position]) continue;
    const ids = { order_seq, payment_id: refund.paymentId, provider_id: refund.providerId };
    tx.write(isNewRefund(refund.id) ? addingRefund : savingRefund, {
      ...refund,
      ...feeColumns(refund.fee),
      ...ids,
      replaced: flag(refund.replaced),
      replaces: refund.replaces ?? null,
      adopted: flag(refund.adopted),
      names_payment: flag(refund.namesPayment),
      failed_at: refund.failedAt,
      receipt: refund.receipt ?? null,
    });
  }
  for (const [position, dispute] of after.disputes.entries()) {
    if (dispute === before.disputes[position]) continue;
    tx.write(savingDispute, {
      ...dispute,
      ...feeColumns(dispute.fee),
      order_seq,
      payment_id: dispute.paymentId,
      due_by: dispute.dueBy ?? null,
      answered: flag(dispute.answered),
      url: dispute.url ?? null,
      reminded_at_hours: dispute.remindedAtHours ?? null,
    });
  }
  for (const [position, page] of after.pages.entries()) {
    if (page === before.pages[position]) continue;
    const { providerId: provider_id, expiresAt: expires_at } = page;
    tx.write(savingPage, {
      ...page,
      order_seq,
      provider_id,
      expires_at,
      outdated: flag(page.outdated),
      paid_before: page.paidBefore ?? null,
    });
  }
}

function savePayment(tx: Tx, order_seq: number, position: number, payment: Payment): void {
  // Field by field, since adding to a spread is slow on Node 20.
  tx.write(savingPayment, {
    order_seq,
    position,
    source: payment.source,
    id: payment.id,
    status: payment.status,
    amount: payment.amount,
    currency: payment.currency,
    held: payment.held,
    captured: payment.captured,
    at: payment.at,
    receipt: payment.receipt ?? null,
    checkout_total: payment.checkoutTotal,
    checkout_subtotal: payment.checkoutSubtotal ?? null,
    checkout_outdated: flag(payment.checkoutOutdated),
    awaits_buyer: flag(payment.awaitsBuyer),
    under_review: flag(payment.underReview),
    fraud_warning: payment.fraudWarning ?? null,
    unlisted_returns: flag(payment.unlistedReturns),
    mismatch: json(payment.mismatch),
    moved_from: payment.movedFrom ?? null,
    moved_by_hand: flag(payment.movedByHand),
    page_id: payment.pageId ?? null,
    part_noticed: flag(payment.partNoticed),
    held_until: payment.heldUntil ?? null,
    hold: json(payment.hold),
    hold_id: payment.holdId ?? null,
    method: payment.manual?.method ?? null,
    reference: payment.manual?.reference ?? null,
    ...feeColumns(payment.fee),
  });
}

/** Deletes the row of a hold that a capture has ended. */
export async function deleteHold({ db }: Tx, orderSeq: number, { source, id }: Payment): Promise<void> {
  const rows = db.deleteFrom("tillbook_payments").where("order_seq", "=", orderSeq);
  await rows.where("source", "=", source).where("id", "=", id).execute();
}

/** Takes a moved payment's rows from the order that it left. It must come before its new order is saved. */
export async function saveMove({ db }: Tx, fromSeq: number, moved: MovedPayment): Promise<void> {
  const { source, id } = moved.payment;
  await db.deleteFrom("tillbook_payments").where("id", "=", id).where("source", "=", source).execute();
  await db
    .deleteFrom("tillbook_disputes")
    .where("order_seq", "=", fromSeq)
    .where("source", "=", source)
    .where("payment_id", "=", id)
    .execute();
}
