import { MANUAL, type Payment, type Refund } from "../books/model/book.js";
import type { Receipts, Refunder } from "../providers/capabilities.js";
import type { ClosingReceipts } from "../providers/closing-receipts.js";
import type { RefundState } from "../providers/payment-states.js";
import type { ReadOutcome } from "../reconcile/apply-reads.js";
import type { Rereads } from "../reconcile/reread-job.js";

export interface RefundSource {
  /** Null for payments that staff recorded, whose refunds are only recorded too. */
  refunder: Refunder | null;
  receipts?: Receipts;
  closingReceipts?: ClosingReceipts;
  rereads: Pick<Rereads, "readNow" | "readBeforeRefund" | "providerNow">;
}

export type RefundSources = ReadonlyMap<string, RefundSource>;

/** A shop may have a source of its own under the name that recorded payments have. Neither serves the other's. */
export function canRefund(sources: RefundSources, payment: Payment): boolean {
  const source = sources.get(payment.source);
  return source !== undefined && (source.refunder === null) === (payment.manual !== undefined);
}

/** The books are the only record of such a payment, so a read of it finds nothing new. */
export function manualSource(now: () => number): RefundSource {
  const read = async (): Promise<ReadOutcome> => ({ kind: "booked", orderSeq: undefined, notable: false });
  return { refunder: null, rereads: { readNow: read, readBeforeRefund: read, providerNow: now } };
}

/** What takes the place of a provider's answer. */
export function recordedRefund({ id, paymentId, amount, currency }: Refund, at: number): RefundState {
  const outcome = { status: "succeeded", code: null, fee: { amount: 0, currency }, at } as const;
  return { id, requestId: id, orderId: null, paymentId, amount, currency, ...outcome };
}

/** It is of a payment that staff recorded. A shop's own source of that name gives its refunds other ids. */
export function isManual({ id, source, providerId }: Pick<Refund, "id" | "source" | "providerId">): boolean {
  return source === MANUAL && (providerId ?? id) === id;
}
