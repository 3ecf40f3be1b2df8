import type { Account } from "./account.js";
import type { Dispute, Ref, Refund, RefundStatus } from "./objects.js";

/** The truth about one payment, in minor units of `currency`. */
export interface Totals {
  currency: string;
  captured: number;
  /** Authorised, and neither captured nor released. */
  held: number;
  refunded: number;
  /** Refunds that are `pending` or `requires_action`. */
  refundPending: number;
  /** Withdrawn by chargebacks, open or lost, and not given back. */
  disputed: number;
  /** The charge's own fee; null until it is known. */
  fee: { amount: number; currency: string } | null;
}

/** Oldest first, without those that only stand for a released hold. */
export function refundsOf(account: Account, payment: Ref): Refund[] {
  return account.refunds.all(account.intentOf(payment)).filter(({ id }) => !account.releases.has(id));
}

/** Withdrawals and reinstatements alternate. */
export function isWithdrawn(dispute: Dispute): boolean {
  return dispute.balance_transactions.length % 2 === 1;
}

export function totalsOf(account: Account, payment: Ref): Totals {
  const intent = account.intentOf(payment);
  const sum = (items: { amount: number }[]): number => items.reduce((total, { amount }) => total + amount, 0);
  const refunds = refundsOf(account, intent);
  const refunded = (wanted: RefundStatus): number => sum(refunds.filter(({ status }) => status === wanted));
  const transaction = account.transactions.find(account.chargeOf(intent)?.balance_transaction ?? "");
  return {
    currency: intent.currency,
    captured: intent.amount_received,
    held: intent.amount_capturable,
    refunded: refunded("succeeded"),
    refundPending: refunded("pending") + refunded("requires_action"),
    disputed: sum(account.disputes.all(intent).filter(isWithdrawn)),
    fee: transaction ? { amount: transaction.fee, currency: transaction.currency } : null,
  };
}
