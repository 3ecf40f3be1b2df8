import { DAY } from "../../base/time.js";
import type { Money } from "../../money/money.js";
import { moneyFrom } from "../decimal-amounts.js";
import { Unreadable, understood } from "../errors.js";
import { simplePayment } from "../normalize.js";
import { pageIdIn, refundTags } from "../ownership.js";
import type { PaymentState, RefundState } from "../payment-states.js";
import { type Details, detailsSchema, TRANSACTION_TYPES, type Transaction } from "./schemas.js";

function creationOf({ CreatedDate, CreatedDateIso }: Details): number {
  const at = CreatedDate ?? CreatedDateIso;
  if (at == null) throw new Unreadable("the transaction has no CreatedDate");
  return at;
}

/** The docs give "up to 7 days, depending on the card", and no transaction has a deadline of its own. */
const LONGEST_HOLD = 7 * DAY;

function holdEndOf(fields: Details): number {
  return (fields.AuthDate ?? fields.AuthDateIso ?? creationOf(fields)) + LONGEST_HOLD;
}

const PAYMENT_STATUSES = new Map<string, PaymentState["status"]>([
  ["Created", "pending"],
  ["Pending", "pending"],
  ["AwaitingAuthentication", "pending"],
  ["Authorized", "authorized"],
  ["Completed", "succeeded"],
  ["Cancelled", "canceled"],
  ["Declined", "failed"],
]);
const REFUND_STATUSES = new Map<string, RefundState["status"]>([
  ["Completed", "succeeded"],
  ["Declined", "failed"],
  ["Cancelled", "canceled"],
]);

/** The id of the payment that a refund belongs to, or null if the transaction is not a refund. */
export function refundedPaymentId({ TransactionId, Type, OriginalTransactionId }: Transaction): string | null {
  if (Type === TRANSACTION_TYPES.payment || Type === TRANSACTION_TYPES.payout) return null;
  if (Type === TRANSACTION_TYPES.refund && OriginalTransactionId) return OriginalTransactionId;
  throw new Unreadable(`transaction ${TransactionId} is neither a payment, a payout nor a payment's refund`);
}

export interface Payment {
  state: PaymentState;
  test: boolean;
  /** The docs do not say whether a partial refund sets it. */
  flaggedRefunded: boolean;
  createdAt: number;
  invoiceId: string | null;
}

export function paymentOf(transaction: Transaction): Payment {
  const fields = understood(detailsSchema, transaction);
  const money = moneyFrom(fields.Amount, fields.Currency, "Amount");
  const status = PAYMENT_STATUSES.get(fields.Status);
  if (!status) throw new Unreadable(`payment ${transaction.TransactionId} has a status that is not known`);
  const captured = status === "succeeded";
  return {
    state: {
      ...simplePayment(transaction.TransactionId, status, money, captured ? feeOf(fields) : null),
      pageId: pageIdIn(transaction.JsonData),
      // It waits for 3-D Secure, or for the buyer's bank app. No method settles later by itself.
      ...(status === "pending" ? { awaitsBuyer: true } : {}),
      ...(status === "authorized" ? { heldUntil: holdEndOf(fields) } : {}),
      at: (captured ? (fields.ConfirmDate ?? fields.ConfirmDateIso) : null) ?? creationOf(fields),
    },
    test: fields.TestMode,
    flaggedRefunded: fields.Refunded ?? false,
    createdAt: creationOf(fields),
    invoiceId: transaction.InvoiceId || null,
  };
}

export function refundOf(transaction: Transaction, paymentId: string): RefundState {
  const fields = understood(detailsSchema, transaction);
  // The docs name no status for a refund under way. Whatever it is, the money stays reserved.
  const status = REFUND_STATUSES.get(fields.Status) ?? "pending";
  const fee = status === "succeeded" ? feeOf(fields) : null;
  return {
    id: transaction.TransactionId,
    ...refundTags(transaction.JsonData),
    paymentId,
    status,
    ...moneyFrom(fields.Amount, fields.Currency, "Amount"),
    code: status === "failed" ? (fields.Reason ?? "Declined") : null,
    fee,
    at: creationOf(fields),
  };
}

/** In percent, since 2026. `VatAboveTotalFee` is younger than that. */
const VAT_RATE = 22;

/**
 * CloudPayments describes the VAT as charged on top of the fee, but in the one live notification that is known it is
 * 22/122 of `TotalFee`, and so a part of it. It is added only where the figures can only mean that it comes on top.
 */
function feeOf({ TotalFee, VatAboveTotalFee, Currency }: Details): Money | null {
  if (TotalFee == null) return null;
  const { amount, currency } = moneyFrom(TotalFee, Currency, "TotalFee");
  const vat = moneyFrom(VatAboveTotalFee ?? "0", Currency, "VatAboveTotalFee").amount;
  const isVatOn = (net: number): boolean => Math.abs(net * VAT_RATE - vat * 100) < 100;
  return { amount: isVatOn(amount) && !isVatOn(amount - vat) ? amount + vat : amount, currency };
}
