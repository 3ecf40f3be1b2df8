import type { Cause } from "../base/derived-id.js";
import type { Money } from "../money/money.js";
import type { DisputeState } from "../providers/payment-states.js";

export const CASE_KINDS = [
  "underpaid",
  "overpaid",
  "currency_mismatch",
  "paid_after_cancel",
  "unmatched_payment",
  "invoice_unpaid",
  "wrong_mode",
  "bad_signature",
  "refund_unknown",
  "refund_failed",
  "refund_returned",
  "receipt_failed",
  "provider_mismatch",
  "fraud_review",
  "fraud_warning",
  "capture_failed",
  "dispute",
  "effect_failed",
  "event_failed",
  "missed_webhooks",
  "source_unreachable",
] as const;
export type CaseKind = (typeof CASE_KINDS)[number];

/** How many cases can be settled with one note. */
export const MAX_CASES_AT_ONCE = 100;

/** What a provider now says that cannot be squared with what was stored. */
export interface Difference {
  field: string;
  stored: string | number | null;
  seen: string | number | null;
  /** Set where the numbers among `stored` and `seen` are amounts. */
  currency?: string;
}

/** The provider shows money given back, and does not say by which refunds. */
export const UNLISTED_RETURNS: Difference = { field: "the list of refunds", stored: null, seen: "incomplete" };

/** The `field` of a payment of which only a part has gone to its order's invoice. */
export const SHARED_PAYMENT = "the amount for this order's invoice";

type ClosingReceiptCase = {
  kind: "receipt_failed";
  money: Money;
  source: string;
  paymentId: string;
  refundId: null;
  /** `code` is tillbook's own cause. Where the provider refused the receipt, there is an `error` instead. */
  closing: { id: string; status: string; code?: string };
  error?: string;
};

/** The facts of a case. They are stored as they are, and put into words when read. */
export type CaseDetails =
  | { kind: "underpaid"; money: Money; due: Money | null }
  | { kind: "overpaid"; money: Money; due: Money }
  | { kind: "currency_mismatch"; money: Money; due: Money }
  | { kind: "paid_after_cancel"; money: Money }
  | { kind: "unmatched_payment"; money: Money; source: string; paymentId: string }
  | {
      kind: "invoice_unpaid";
      money: Money;
      source: string;
      invoiceId: string;
      code: "outside" | "no_money" | "other_payment";
    }
  | { kind: "wrong_mode"; source: string; seen: string }
  | { kind: "bad_signature"; source: string; stale: boolean }
  | { kind: "refund_unknown"; money: Money; source: string; refundId: string }
  | { kind: "refund_failed"; money: Money; source: string; refundId: string; code: string | null }
  | { kind: "refund_returned"; money: Money; source: string; refundId: string }
  | { kind: "receipt_failed"; money: Money; source: string; paymentId: string; refundId: string | null }
  | ClosingReceiptCase
  | { kind: "provider_mismatch"; source: string; paymentId: string; difference: Difference }
  | { kind: "fraud_review"; money: Money; source: string; paymentId: string }
  | { kind: "fraud_warning"; money: Money; source: string; paymentId: string; reason: string }
  | {
      kind: "capture_failed";
      money: Money;
      source: string;
      reference: string;
      error: string;
      buyersFault?: boolean;
      /** Set for the capture of a hold: the provider refused it, or it was given up before the provider made it. */
      hold?: "declined" | "unmade";
    }
  | ({ kind: "dispute"; money: Money; source: string; disputeId: string; status: string; reason: string | null } & Pick<
      DisputeState,
      "dueBy" | "answered" | "url"
    >)
  | { kind: "effect_failed"; channel: string; error: string }
  | { kind: "event_failed"; source: string; reference: string; error: string }
  | { kind: "missed_webhooks"; source: string; count: number }
  | { kind: "source_unreachable"; source: string; during: "read" | "sweep"; error: string };

/**
 * Whether a refund failed because its payment is disputed, so that another could pay the customer twice. Every such code
 * says so: `charge_for_pending_refund_disputed`, `charge_disputed`, `REFUND_NOT_PERMITTED_DUE_TO_CHARGEBACK`.
 */
export function blamesDispute(code: string | null): boolean {
  return /dispute|chargeback/i.test(code ?? "");
}

export function awaitsAnswer({ status, answered }: { status: string; answered?: boolean }): boolean {
  return !answered && (status === "inquiry" || status === "open");
}

type Failing = "Event" | "Payment" | "Refund" | "Receipt" | "Hold" | "Page";

/** The facts of an `event_failed` case. Its `reference` is both shown to people and read back by `failingId`. */
export function failureOf(source: string, what: Failing, id: string, error: string): CaseDetails {
  return { kind: "event_failed", source, reference: `${what} ${id}`, error };
}

export function failingId(details: CaseDetails, what: Failing): string | null {
  const isAbout = details.kind === "event_failed" && details.reference.startsWith(`${what} `);
  return isAbout ? details.reference.slice(what.length + 1) : null;
}

/** One case can be open for each kind and subject. */
export interface CaseRef {
  kind: CaseKind;
  subject: string;
}

export interface NewCase {
  subject: string;
  details: CaseDetails;
  /** What the case's id follows from. Left out where it could be taken for an earlier case that was forgotten. */
  cause?: Cause;
}

export interface CaseText {
  summary: string;
  advice: string;
  /** An error or a code as it came, which is not translated. */
  detail: string | null;
}
