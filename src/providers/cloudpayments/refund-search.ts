import { DAY, HOUR, MINUTE } from "../../base/time.js";
import { sumOf } from "../../money/money.js";
import type { ReadContext } from "../abilities.js";
import type { RefundState } from "../facts.js";
import type { CloudPaymentsApi, Period } from "./api.js";
import { refundsIn } from "./leads.js";
import { getTransaction, type Payment, refundedBy, refundOf, TRANSACTIONS, transactionOf } from "./transactions.js";

// The API cannot list a payment's refunds, so they are gathered from what is known and from the account's list.

/** A refund under way may be missing from the list, and the docs do not say how long one takes. */
export const SLOWEST_REFUND = DAY;
/** How far a list may lag behind what has happened, or one clock behind the other. */
export const MARGIN = 10 * MINUTE;
/** A call may wait for its turn here, and CloudPayments may then take five minutes over it. */
const LONGEST_CALL = 10 * MINUTE;
/** Older refunds are left to the sweep. */
const RECENT = HOUR;

type Unanswered = ReadContext["unanswered"][number];

export async function listRefunds(api: CloudPaymentsApi, paymentId: string, period: Period): Promise<RefundState[]> {
  const rows = await api.search(TRANSACTIONS, period, (row) => row.OriginalTransactionId === paymentId);
  return rows.map(transactionOf).flatMap((row) => (refundedBy(row) ? refundOf(row, paymentId) : []));
}

export class RefundSearch {
  /** Whether a refund has been seen to keep its tag. The docs imply that each does, but show none. */
  private tagsAreKept = false;

  constructor(private readonly api: CloudPaymentsApi) {}

  /** Null when CloudPayments has no such refund of this payment. */
  async get(id: string, paymentId: string): Promise<RefundState | null> {
    const transaction = await getTransaction(this.api, id);
    return transaction && refundedBy(transaction) === paymentId ? this.noted(refundOf(transaction, paymentId)) : null;
  }

  /** Oldest first. A `late` read looks as hard as one before a refund. */
  async all(payment: Payment, known: ReadContext, late: boolean): Promise<RefundState[]> {
    const { api } = this;
    const paymentId = payment.state.id;
    const found = new Map<string, RefundState>();
    const search = async (period: Period): Promise<void> => {
      for (const refund of await listRefunds(api, paymentId, period)) found.set(refund.id, this.noted(refund));
    };
    const refunded = (): number =>
      sumOf([...found.values()], ({ status, amount }) => (status === "succeeded" || status === "pending" ? amount : 0));

    for (const id of new Set([...known.refundIds, ...refundsIn(known.leads)])) {
      const refund = await this.get(id, paymentId);
      if (refund) found.set(id, refund);
    }
    for (const send of known.unanswered) {
      if (![...found.values()].some(({ requestId }) => requestId === send.id))
        await search(this.periodOf(send, MARGIN));
    }
    if (refunded() < payment.state.captured && (known.refunding || late || payment.flaggedRefunded)) {
      const latest = await this.latestOperation(payment);
      const news = typeof latest === "object" && !found.has(latest.id);
      if (news) found.set(latest.id, latest);
      const now = api.theirTime();
      if (news || (payment.flaggedRefunded && refunded() === 0)) {
        // Notifications have been lost, so there may be more.
        const to = (news ? latest.at : now) + MARGIN;
        if (refunded() < payment.state.captured) await search({ from: payment.createdAt - MARGIN, to });
      } else if (latest !== "the_payment" || payment.flaggedRefunded) {
        await search({ from: Math.max(payment.createdAt, now - RECENT) - MARGIN, to: now + MARGIN });
      }
    }
    return [...found.values()].sort((a, b) => a.at - b.at || Number(BigInt(a.id) - BigInt(b.id)));
  }

  /** The unanswered refunds that one of these, with no tag, could be. */
  undecided(refunds: readonly RefundState[], { unanswered }: ReadContext): string[] {
    if (this.tagsAreKept) return [];
    const couldBe = (send: Unanswered): boolean => {
      const { from, to } = this.periodOf(send, MINUTE);
      return refunds.some(({ amount, at }) => amount === send.amount && at >= from && at <= to);
    };
    return unanswered.filter(couldBe).map(({ id }) => id);
  }

  /** The newest transaction under the payment's `InvoiceId`, if it is a refund of this payment. */
  private async latestOperation({ invoiceId, state }: Payment): Promise<RefundState | "the_payment" | "other"> {
    const row = invoiceId === null ? null : await this.api.find("/v2/payments/find", { InvoiceId: invoiceId });
    if (row === null) return "other";
    const latest = transactionOf(row);
    if (latest.TransactionId === state.id) return "the_payment";
    return refundedBy(latest) === state.id ? this.noted(refundOf(latest, state.id)) : "other";
  }

  private periodOf({ firstSentAt, lastSentAt }: Unanswered, margin: number): Period {
    const { api } = this;
    return { from: api.theirTime(firstSentAt) - margin, to: api.theirTime(lastSentAt) + LONGEST_CALL + margin };
  }

  private noted(refund: RefundState): RefundState {
    this.tagsAreKept ||= refund.requestId !== null;
    return refund;
  }
}
