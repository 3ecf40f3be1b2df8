// What the account holds, and how YooKassa's API writes it.

export type Metadata = Record<string, string>;
export type Registration = "pending" | "succeeded" | "canceled";

export interface Cancellation {
  party: "merchant" | "yoo_money" | "payment_network" | "refund_network";
  reason: string;
}

interface Operation {
  id: string;
  /** In hundredths, as every currency of YooKassa's is. */
  amount: number;
  currency: string;
  createdAt: number;
  cancellation?: Cancellation;
  /** As the shop sent it. */
  receipt?: object;
  registration?: Registration;
}

export interface Payment extends Operation {
  status: "pending" | "waiting_for_capture" | "succeeded" | "canceled";
  fee: number | null;
  /** False makes it a hold first. */
  capture: boolean;
  test: boolean;
  capturedAt?: number;
  expiresAt?: number;
  /** It is made by a saved method or with card data, so there is no page on which to confirm it. */
  unattended?: boolean;
  /** Chosen by the customer. */
  method?: "bank_card";
  /** Its method is kept for later payments, under the payment's own id. */
  savesMethod?: boolean;
  description?: string;
  metadata: Metadata;
  refunds: Refund[];
  /** Written in place of `amount`. */
  spoiled?: Amount;
}

export interface Refund extends Operation {
  paymentId: string;
  status: "pending" | "succeeded" | "canceled";
  metadata?: Metadata;
}

/** A receipt that was sent on its own. */
export interface SeparateReceipt {
  id: string;
  paymentId: string;
  status: Registration;
  createdAt: number;
  items: object[];
  settlements: { type: string; amount: number; currency: string }[];
}

export interface Amount {
  value: string;
  currency: string;
}

export interface Notification {
  /** Its `event`. */
  type: string;
  object: { id: string };
}

export const CONFIRMATION_URL = "https://yoomoney.invalid/checkout/payments/v2/contract?orderId=";
export const SHOP_ID = "100500";

export function amountOf(hundredths: number, currency: string): Amount {
  const digits = String(hundredths).padStart(3, "0");
  return { value: `${digits.slice(0, -2)}.${digits.slice(-2)}`, currency };
}

export function refundedOf(payment: Payment, ...statuses: Refund["status"][]): number {
  return payment.refunds.reduce((sum, { status, amount }) => sum + (statuses.includes(status) ? amount : 0), 0);
}

export function isMethodSaved({ savesMethod, status }: Payment): boolean {
  return savesMethod === true && (status === "succeeded" || status === "waiting_for_capture");
}

function timeOf(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : new Date(ms).toISOString();
}

export function renderPayment(payment: Payment): { id: string } & Record<string, unknown> {
  const { id, status, amount, currency, fee, method } = payment;
  const succeeded = status === "succeeded";
  return {
    id,
    status,
    amount: payment.spoiled ?? amountOf(amount, currency),
    income_amount: fee === null ? undefined : amountOf(amount - fee, currency),
    description: payment.description,
    recipient: { account_id: SHOP_ID, gateway_id: "100700" },
    payment_method: method && { type: method, id, saved: isMethodSaved(payment) },
    captured_at: timeOf(payment.capturedAt),
    created_at: timeOf(payment.createdAt),
    expires_at: status === "waiting_for_capture" ? timeOf(payment.expiresAt) : undefined,
    confirmation:
      status === "pending" && !payment.unattended
        ? { type: "redirect", confirmation_url: CONFIRMATION_URL + id }
        : undefined,
    test: payment.test,
    refunded_amount: succeeded ? amountOf(refundedOf(payment, "succeeded"), currency) : undefined,
    paid: succeeded || status === "waiting_for_capture",
    refundable: succeeded && refundedOf(payment, "succeeded", "pending") < amount,
    receipt_registration: payment.registration,
    metadata: { ...payment.metadata },
    cancellation_details: payment.cancellation,
  };
}

export function renderRefund(refund: Refund): { id: string } & Record<string, unknown> {
  return {
    id: refund.id,
    payment_id: refund.paymentId,
    status: refund.status,
    cancellation_details: refund.cancellation,
    receipt_registration: refund.registration,
    created_at: timeOf(refund.createdAt),
    amount: amountOf(refund.amount, refund.currency),
    metadata: refund.metadata && { ...refund.metadata },
  };
}

/** It shows neither the customer nor the idempotence key, and has no metadata. */
export function renderReceipt({ id, paymentId, status, items, settlements }: SeparateReceipt): object {
  return {
    id,
    type: "payment",
    payment_id: paymentId,
    status,
    items,
    settlements: settlements.map(({ type, amount, currency }) => ({ type, amount: amountOf(amount, currency) })),
  };
}
