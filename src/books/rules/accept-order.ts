import { scoped } from "../../base/collections.js";
import { formatMoney } from "../../money/money.js";
import { type Book, orphanRefunds, type Payment } from "../model/book.js";
import { blocksShipping, statusOf } from "../model/order-status.js";
import { dueOf, isCovered, keptOf, totalsOf } from "../model/totals.js";
import { type CorrectionRefusal, misfit } from "./correction-refusals.js";
import { type PendingReads, withUnreadPayments } from "./flag-payments-before-shipping.js";
import { unpaidInvoiceCases } from "./invoices.js";
import { differencesOf } from "./merge-provider-state.js";

export interface AcceptFact {
  /** The total that the order's refunds and its shortfall may reach, for the person who accepts. */
  limitIn(currency: string): number;
}

/** The differences that kept a refund or a dispute out of the books. */
const ABOUT_RETURN = / of (refund|dispute) |^a refund that /;

function hasUnbookedReturns(payment: Payment): boolean {
  return payment.unlistedReturns || differencesOf(payment).some(({ field }) => ABOUT_RETURN.test(field));
}

/** Waives what the order lacks, and overrides a review or a mismatch. Money that may have gone back is never overridden. */
export function acceptOrder(
  book: Book,
  { limitIn }: AcceptFact,
  reads: PendingReads,
): { ok: true; book: Book } | CorrectionRefusal {
  const { terms } = book;
  if (!terms) return misfit("no_order");
  const totals = totalsOf(book);
  const status = statusOf(book, totals);
  if (status === "canceled") return misfit("order_canceled");
  if (status !== "underpaid" && status !== "in_review" && unpaidInvoiceCases(book).length === 0) {
    if (book.acceptance && (status === "paid" || status === "partially_refunded")) return { ok: true, book };
    return misfit(
      "nothing_to_accept",
      `The order is ${status}. Only one that is underpaid or in review can be accepted.`,
    );
  }
  const flagged = withUnreadPayments(book, book, reads);
  const isUnlisted = flagged.payments.some(
    (payment) => hasUnbookedReturns(payment) && blocksShipping(flagged, payment),
  );
  if (isUnlisted || orphanRefunds(book).length > 0) return misfit("unlisted_refunds");

  const { currency } = terms;
  const due = dueOf(book);
  const isShort = !isCovered(book, totals);
  if (isShort && totals.refundPending > 0) return misfit("refund_under_way");
  const waived = isShort ? Math.max(0, (due ?? terms.amount) - keptOf(totals)) : 0;
  if (waived > 0 && waived + totals.refunded > limitIn(currency)) {
    const [shortfall, limit] = [waived, limitIn(currency)].map((amount) => formatMoney({ amount, currency }));
    return misfit(
      "over_limit",
      `The shortfall of ${shortfall}, with the order's refunds, would pass the limit of ${limit}.`,
    );
  }
  const reviews = book.payments.flatMap(({ source, id, underReview }) => (underReview ? scoped(source, id) : []));
  const paid = book.payments.flatMap((one) =>
    one.currency === currency && one.captured > 0 ? [[scoped(one.source, one.id), one.captured] as const] : [],
  );
  // A checkout that is read later must not change the price that was accepted.
  const priced = due === null ? { ...terms, amountFrom: null } : terms;
  return {
    ok: true,
    book: { ...book, terms: priced, acceptance: { waived, paid: Object.fromEntries(paid), reviews } },
  };
}
