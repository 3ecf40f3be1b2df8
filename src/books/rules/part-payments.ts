import { type Book, findPayment, mayYetShip, type Payment } from "../model/book.js";
import { blocksShipping } from "../model/order-status.js";
import { dueOf, isCovered, keptOf, paymentTotals, totalsOf } from "../model/totals.js";

/** The shop has agreed to be paid in parts for an order that it had already created. */
export function allowParts(book: Book): Book {
  return { ...book, terms: book.terms && { ...book.terms, partPayments: true } };
}

/**
 * The payments that leave the order short, and that the shop may act on. Like `order.paid`, a part waits while its money
 * is in doubt. It also waits while the rest of its hold may still be captured, since its amount is not final.
 */
function partsOf(book: Book): Payment[] {
  const due = dueOf(book);
  if (due === null || !mayYetShip(book)) return [];
  const totals = totalsOf(book);
  if (keptOf(totals) >= due || isCovered(book, totals)) return [];
  return book.payments.filter(
    (payment) =>
      payment.currency === book.terms?.currency &&
      payment.held === 0 &&
      paymentTotals(book, payment).refundable > 0 &&
      !blocksShipping(book, payment),
  );
}

/** The payments that came before their order, and must be read again before the shop is told of them. */
export function unreadAtCreation(before: Book, book: Book): Payment[] {
  if (before.terms || !book.terms || !mayYetShip(book)) return [];
  return book.payments.filter((payment) => payment.unlistedReturns && blocksShipping(book, payment));
}

/** Marks the payments that raise `order.part_paid` now. One that was a part before that notice existed raises none. */
export function withNoticedParts(before: Book, book: Book): Book {
  if (!mayYetShip(book) || book.payments.every(({ captured, partNoticed }) => captured === 0 || partNoticed))
    return book;
  const earlier = new Set(partsOf(before).map(({ source, id }) => findPayment(book, source, id)));
  const fresh = partsOf(book).filter((payment) => !payment.partNoticed && !earlier.has(payment));
  if (fresh.length === 0) return book;
  return { ...book, payments: book.payments.map((one) => (fresh.includes(one) ? { ...one, partNoticed: true } : one)) };
}
