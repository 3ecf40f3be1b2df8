import { scoped } from "../base/collections.js";
import type { Book, Payment } from "../books/model/book.js";
import { findPaymentOrCapture } from "../books/rules/capture-of-hold.js";
import { findOrdersOf } from "../books/storage/find-by-provider-id.js";
import { readBook } from "../books/storage/load.js";
import type { Books, OpenBooks } from "../books/unit-of-work.js";
import type { Tx } from "../store/tx.js";

export interface LocatedPayment {
  book: Book;
  payment: Payment;
}

/** A hold is still found by its id once a capture with another id has taken its place. */
export async function orderOfHold(tx: Tx, source: string, id: string) {
  const among = async (kind: "payments" | "holds") => (await findOrdersOf(tx, kind, [id])).get(scoped(source, id));
  return (await among("payments")) ?? among("holds");
}

/** A smaller capture needs a receipt just where a refund of a part would, had the whole hold been taken. */
export function asIfCaptured(payment: Payment): Payment {
  return { ...payment, captured: payment.held };
}

/** The payment and its order's book, without locking them. */
export async function readHold(tx: Tx, source: string, id: string): Promise<LocatedPayment | undefined> {
  const order = await orderOfHold(tx, source, id);
  const book = order && (await readBook(tx, order.orderId))?.book;
  const payment = book && findPaymentOrCapture(book, source, id);
  return payment && { book, payment };
}

/** The same with the order locked, so that nothing about the payment changes until the commit. */
export async function lockHold(
  tx: Tx,
  books: Books,
  source: string,
  id: string,
): Promise<(LocatedPayment & { open: OpenBooks }) | undefined> {
  const order = await orderOfHold(tx, source, id);
  if (!order) return undefined;
  const open = await books.open(tx, [order.orderId], false);
  const book = open.find(order.orderId)?.book;
  const payment = book && findPaymentOrCapture(book, source, id);
  if (payment) return { open, book, payment };
  const hasMoved = (await orderOfHold(tx, source, id))?.orderId !== order.orderId;
  return hasMoved ? lockHold(tx, books, source, id) : undefined;
}
