import type { Money } from "../money/money.js";

// The provider-neutral states that an adapter reports. Amounts are ISO 4217 minor units, currencies are upper case, and
// times are by the provider's clock, in milliseconds.

/** In rising rank. A `created` payment has had no attempt yet. */
export const PAYMENT_STATUSES = ["created", "pending", "authorized", "failed", "canceled", "succeeded"] as const;
export type PaymentStatus = (typeof PAYMENT_STATUSES)[number];

/** A fiscal receipt's status is independent of the status of its payment or refund. */
export const RECEIPT_STATUSES = ["pending", "succeeded", "failed"] as const;
export type ReceiptStatus = (typeof RECEIPT_STATUSES)[number];

/** The hold that a payment was captured from, at a provider that gives the two different ids. */
export interface CapturedHold {
  holdId: string;
  stillHeld: number;
  /** It is the last capture of a hold that has ended. It takes the hold's place, and the hold must read as its alias. */
  endsHold: boolean;
}

export interface PaymentState {
  id: string;
  status: PaymentStatus;
  /** The amount requested, or the amount captured once the payment has succeeded. */
  amount: number;
  currency: string;
  /** Authorised, and not yet captured or released. */
  held: number;
  /** When the hold lapses. Left out where the provider does not say. */
  heldUntil?: number;
  captured: number;
  /** Only a read may say so. Left out for a capture that has failed. */
  capturedFrom?: CapturedHold;
  /** Null while it is not known. */
  fee: Money | null;
  /** The total of the completed checkout that made this payment, where that has been read. */
  checkoutTotal: number | null;
  /** That checkout's sum before discounts, tax and shipping. The default is the total. */
  checkoutSubtotal?: number;
  /** When that checkout was made. */
  checkoutAt?: number;
  /** tillbook's id of the page where it was paid, from the page's metadata. */
  pageId?: string;
  /** It is `pending` because the buyer has something left to do, such as 3-D Secure, and may never do it. */
  awaitsBuyer?: boolean;
  /** The provider's id of the failed attempt, where one payment can fail more than once. It is not stored. */
  attempt?: string;
  /** The provider's fraud review is open. Only a read can say that it has closed. */
  underReview?: boolean;
  /** The issuer has reported it as fraud, for this reason. Once booked, it stays. */
  fraudWarning?: string;
  /** Left out where there is none, or the provider does not say. */
  receipt?: ReceiptStatus;
  /** When the money was taken; before that, when the payment began. */
  at: number;
}

/** In rising rank: a refund can fail after it has succeeded. */
export const PROVIDER_REFUND_STATUSES = ["pending", "succeeded", "canceled", "failed"] as const;

/** The `code` of a `canceled` entry that was booked as a refund but was a dispute's hold. No money is owed for it. */
export const NOT_A_REFUND = "not_a_refund";

export interface RefundState extends Money {
  /** The provider's id. */
  id: string;
  /** tillbook's own id, from the metadata of a refund that it sent. */
  requestId: string | null;
  /** The order that the refund's own metadata names, if any. */
  orderId: string | null;
  paymentId: string;
  status: (typeof PROVIDER_REFUND_STATUSES)[number];
  /** Why it failed, in the provider's terms. */
  code: string | null;
  fee: Money | null;
  at: number;
  /** When it failed, if it did and the provider says when. */
  failedAt?: number;
  receipt?: ReceiptStatus;
}

/** `open` and `lost` are chargebacks that hold money. Inquiries move none. */
export const DISPUTE_STATUSES = ["inquiry", "inquiry_closed", "open", "won", "lost"] as const;

export interface DisputeState extends Money {
  id: string;
  status: (typeof DISPUTE_STATUSES)[number];
  /** Identifies the round of a chargeback that was reopened. It is left out in the first round, and not stored. */
  round?: string;
  reason: string | null;
  /** When the shop's answer is due. Left out if the provider names no time. */
  dueBy?: number;
  /** The provider waits for nothing more from the shop. */
  answered?: boolean;
  /** The provider's page where it is answered. */
  url?: string;
  fee: Money | null;
  at: number;
}

/** The state of one object as one event reports it. It is applied only if it outranks the stored state. */
export type Snapshot = { kind: "payment"; payment: PaymentState } | { kind: "refund"; refund: RefundState };

export function paymentIdOf(snapshot: Snapshot): string {
  return snapshot.kind === "payment" ? snapshot.payment.id : snapshot.refund.paymentId;
}
