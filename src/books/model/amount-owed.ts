import { type Money, sumOf } from "../../money/money.js";
import type { Payability } from "../../providers/provider.js";
import { type Book, isInProgress, mayYetShip } from "./book.js";
import { type OrderStatus, statusOf } from "./order-status.js";
import { dueOf, keptOf, totalsOf } from "./totals.js";

const TAKES_MONEY = new Set<OrderStatus>(["unpaid", "processing", "authorized", "underpaid"]);

/** The amount that the order still lacks. Null if it accepts no payment. */
export function owedBy(book: Book): number | null {
  const { terms } = book;
  const totals = totalsOf(book);
  if (!terms || !mayYetShip(book)) return null;
  const due = dueOf(book);
  const status = statusOf(book, totals);
  // Staff refund an underpayment so that the buyer can start again.
  const wasShort = status === "refunded" && due !== null && book.payments.every(({ captured }) => captured < due);
  if (!TAKES_MONEY.has(status) && !wasShort) return null;
  // Money has come, and until its checkout is read nobody knows whether it is enough.
  if (due === null && totals.paid > 0) return null;
  return (due ?? terms.amount) - keptOf(totals);
}

/** The amount expected from holds, and from pending payments that need nothing more from the buyer. */
export function amountInProgress({ terms, payments }: Book): number {
  return sumOf(payments, (payment) => {
    if (!isInProgress(payment) || payment.currency !== terms?.currency) return 0;
    return payment.status === "authorized" ? payment.held : payment.amount;
  });
}

/** What the order has kept or is about to get. It stays the same when a hold is captured or a pending payment clears. */
export function paidSoFar(book: Book): number {
  return keptOf(totalsOf(book)) + amountInProgress(book);
}

/** The amount that the buyer may be asked for now, or the reason why there is none. */
export function chargeableOf(book: Book): number | "not_payable" | "in_progress" {
  const owed = owedBy(book);
  if (owed === null) return "not_payable";
  const coming = amountInProgress(book);
  // If the checkout sets the price, a page for a part of it could not tell the whole.
  return coming > 0 && (coming >= owed || dueOf(book) === null) ? "in_progress" : owed - coming;
}

export function payabilityOf(book: Book | undefined, { amount, currency }: Money, pageId?: string): Payability {
  if (!book?.terms) return "no_such_order";
  const chargeable = chargeableOf(book);
  // The buyer may have chosen this amount, so it cannot set the price, and the order would stay unpaid.
  if (typeof chargeable === "string" || dueOf(book) === null) return "not_payable";
  if (currency !== book.terms.currency) return "other_currency";
  // An open page names the part that is due. Without one, as at the shop's own widget, an order in parts takes any.
  const open = book.pages.find(({ state }) => state === "open");
  const isAgreedPart = open ? open.amount === amount : book.terms.partPayments && amount < chargeable;
  if (amount !== chargeable && !isAgreedPart) return "other_amount";
  return isPageClosed(book, pageId) ? "not_payable" : "payable";
}

/** A page that the books do not know, as after a restore, is not closed. Only its amount is checked. */
export function isPageClosed({ pages }: Book, pageId: string | undefined): boolean {
  return pages.some(({ id, state }) => id === pageId && state !== "open");
}
