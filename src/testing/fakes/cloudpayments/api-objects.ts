import { LosslessNumber } from "lossless-json";
import { toDecimal } from "../../../money/money.js";
import { USUAL_CARD } from "./test-cards.js";
import { type Claim, refundedOf, type Transaction } from "./transactions.js";

// Transactions and claims as the API words them.

const STATUS_CODES = { AwaitingAuthentication: 1, Authorized: 2, Completed: 3, Cancelled: 4, Declined: 5 };

export function shownMoney({ amount, currency, spoiled }: Transaction): { amount: string; currency: string } {
  return {
    amount: toDecimal({ amount, currency }) + (spoiled === "too_many_decimals" ? "5" : ""),
    currency: spoiled === "unknown_currency" ? "ZZZ" : currency,
  };
}

export function reasonOf({ status, original, stoppedBy }: Transaction): { Reason: string; ReasonCode: number } {
  if (status !== "Declined") return { Reason: "Approved", ReasonCode: 0 };
  if (stoppedBy === "refusal") return { Reason: "NotAccepted", ReasonCode: 3008 };
  if (stoppedBy === "silence") return { Reason: "CheckResponseServiceUnavailable", ReasonCode: 3006 };
  return original ? { Reason: "SystemError", ReasonCode: 5096 } : { Reason: "InsufficientFunds", ReasonCode: 5051 };
}

export function shownCard({ card }: Transaction): { CardFirstSix: string; CardLastFour: string } {
  const digits = card?.number ?? USUAL_CARD;
  return { CardFirstSix: digits.slice(0, 6), CardLastFour: digits.slice(-4) };
}

/** In UTC, with no mark of the zone. */
export const isoTime = (at: number): string => new Date(at).toISOString().slice(0, 19);

const dotNetTime = (at: number): string => `/Date(${at})/`;

/** The API writes 159 for 159.00. */
const number = (decimal: string): LosslessNumber => new LosslessNumber(decimal.replace(/\.00$/, ""));

export function transactionModel(transaction: Transaction, publicId: string): object {
  const { id, status, original, createdAt, authorizedAt, confirmedAt } = transaction;
  const { amount, currency } = shownMoney(transaction);
  return {
    PublicId: publicId,
    TransactionId: BigInt(id),
    Amount: number(amount),
    Currency: currency,
    PaymentAmount: number(amount),
    PaymentCurrency: currency,
    InvoiceId: transaction.invoiceId,
    AccountId: transaction.card?.accountId ?? null,
    JsonData: transaction.data,
    CreatedDate: dotNetTime(createdAt),
    CreatedDateIso: isoTime(createdAt),
    AuthDate: authorizedAt === null ? null : dotNetTime(authorizedAt),
    AuthDateIso: authorizedAt === null ? null : isoTime(authorizedAt),
    ConfirmDate: confirmedAt === null ? null : dotNetTime(confirmedAt),
    ConfirmDateIso: confirmedAt === null ? null : isoTime(confirmedAt),
    TestMode: transaction.test,
    OriginalTransactionId: original && BigInt(original.id),
    ...shownCard(transaction),
    Token: transaction.card?.token ?? null,
    Status: status,
    StatusCode: STATUS_CODES[status],
    ...reasonOf(transaction),
    Type: original ? 1 : 0,
    // The docs do not say whether a partial refund sets it. This is the reading that tells a client less.
    Refunded: refundedOf(transaction) === transaction.amount,
    SubscriptionId: null,
    GatewayName: "Test",
    TotalFee: number(toDecimal({ amount: transaction.fee, currency: transaction.currency })),
    VatAboveTotalFee: number(toDecimal({ amount: transaction.feeVat, currency: transaction.currency })),
  };
}

export function claimModel({ id, payment, type, operation, amount, date }: Claim): object {
  return {
    ChargeBackId: id,
    TransactionId: BigInt(payment.id),
    Amount: number(toDecimal({ amount, currency: payment.currency })),
    Currency: payment.currency,
    Type: type,
    Operation: operation,
    Card: "424242*******4242",
    Gateway: "Test",
    Date: dotNetTime(date),
  };
}
