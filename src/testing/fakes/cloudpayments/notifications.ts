import { createHmac } from "node:crypto";
import { LosslessNumber, stringify } from "lossless-json";
import { toDecimal } from "../../../money/money.js";
import { isoTime, reasonOf, shownCard, shownMoney } from "./api-objects.js";
import type { Transaction } from "./transactions.js";

export type Kind = "check" | "pay" | "fail" | "confirm" | "refund" | "cancel" | "receipt";
export type BodyFormat = "form" | "json";

export interface Notification {
  type: Kind;
  fields: Record<string, string>;
}

const NUMBERS = /^(TransactionId|PaymentTransactionId|Amount|TotalFee|VatAboveTotalFee|TestMode|ReasonCode)$/;

/** The fields that the docs list for the kind, as the transaction stands now. */
export function notificationOf(type: Kind, transaction: Transaction, now: number): Notification {
  const { id, original, status } = transaction;
  const { amount, currency } = shownMoney(transaction);
  const common = {
    TransactionId: id,
    Amount: amount,
    DateTime: isoTime(type === "cancel" ? now : transaction.createdAt).replace("T", " "),
    InvoiceId: transaction.invoiceId ?? "",
    AccountId: transaction.card?.accountId ?? "",
  };
  const data = transaction.data === null ? undefined : { Data: transaction.data };
  const card = {
    Currency: currency,
    PaymentAmount: amount,
    PaymentCurrency: currency,
    SubscriptionId: "",
    IpCity: "Москва",
    ...shownCard(transaction),
    CardType: "Visa",
    CardExpDate: "12/30",
    TestMode: transaction.test ? "1" : "0",
    ...data,
  };
  const { Reason, ReasonCode } = reasonOf(transaction);
  const fee = {
    TotalFee: toDecimal({ amount: transaction.fee, currency: transaction.currency }),
    VatAboveTotalFee: toDecimal({ amount: transaction.feeVat, currency: transaction.currency }),
  };
  const own: Record<Kind, Record<string, string>> = {
    // It names the status that the payment will have if it goes through.
    check: {
      ...card,
      OperationType: original ? "Refund" : "Payment",
      Status: transaction.twoStage ? "Authorized" : "Completed",
    },
    pay: { ...card, OperationType: "Payment", Status: status, GatewayName: "Test", AuthCode: "A1B2C3", ...fee },
    fail: { ...card, OperationType: "Payment", Reason, ReasonCode: String(ReasonCode) },
    confirm: { ...card, Status: status, AuthCode: "A1B2C3" },
    refund: { PaymentTransactionId: original?.id ?? "", OperationType: "Refund", ...data },
    cancel: { ...data },
    receipt: { DocumentNumber: id.slice(-4), FiscalSign: id.slice(-10), Type: original ? "IncomeReturn" : "Income" },
  };
  return { type, fields: { ...common, ...own[type] } };
}

/** A receipt that was sent straight to the cash register has no `TransactionId`. */
export function closingNotificationOf(
  receipt: { id: string; orderId: string; amount: number },
  now: number,
): Notification {
  const fields = {
    Id: receipt.id,
    FiscalSign: String(now).slice(-10),
    Type: "Income",
    Amount: toDecimal({ amount: receipt.amount, currency: "RUB" }),
    DateTime: isoTime(now).replace("T", " "),
    InvoiceId: receipt.orderId,
  };
  return { type: "receipt", fields };
}

export function requestOf({ type, fields }: Notification, format: BodyFormat, secret: string): Request {
  const sign = (text: string): string => createHmac("sha256", secret).update(text).digest("base64");
  const entries = Object.entries(fields);
  const json = format === "json";
  const typed = entries.map(([name, text]) => [name, json && NUMBERS.test(name) ? new LosslessNumber(text) : text]);
  // A form's escapes are in lower case, so a receiver that encodes it again gets other bytes.
  const form = String(new URLSearchParams(fields)).replace(/%[0-9A-F]{2}/g, (escaped) => escaped.toLowerCase());
  const body = json ? (stringify(Object.fromEntries(typed)) ?? "") : form;
  return new Request(`http://shop.invalid/webhooks/cloudpayments/${type}`, {
    method: "POST",
    headers: {
      "content-type": json ? "application/json" : "application/x-www-form-urlencoded; charset=utf-8",
      "content-hmac": sign(body),
      "x-content-hmac": sign(json ? body : entries.map((entry) => entry.join("=")).join("&")),
    },
    body,
  });
}
