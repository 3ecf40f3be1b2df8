import type { CapturedHold, PaymentState } from "../../providers/payment-states.js";
import { type Book, findPayment, type Payment } from "../model/book.js";
import { amendPayment } from "./merge-provider-state.js";

// Some providers give a capture another id than its hold. Money is booked only under the capture's id, and the hold is a
// payment of its own until a capture has ended it.

/** The payment with this id, or the capture that has taken the place of the hold with this id. */
export function findPaymentOrCapture(book: Book, source: string, id: string): Payment | undefined {
  return findPayment(book, source, id) ?? book.payments.find((one) => one.holdId === id && one.source === source);
}

/** Whether this is a hold as it was before a capture that is already booked. Reads of two ids can come in any order. */
export function isEndedHold(book: Book, source: string, { id, captured }: PaymentState): boolean {
  if (captured > 0) return false;
  const found = findPaymentOrCapture(book, source, id);
  return found !== undefined && found.id !== id && found.status !== "failed";
}

/** Gives a hold the id of the capture that ends it, so that the capture is booked as the hold's next state. */
export function withHoldRenamed(book: Book, source: string, { id, capturedFrom }: PaymentState): Book {
  const hold = capturedFrom?.endsHold ? findPayment(book, source, capturedFrom.holdId) : undefined;
  return hold && !findPayment(book, source, id) ? amendPayment(book, hold, { id }) : book;
}

/** Leaves of a hold what a capture has left, where the capture does not take its place. Nothing was cancelled. */
export function shrinkHold(
  book: Book,
  { source, holdId, stillHeld, endsHold }: CapturedHold & { source: string },
): { ok: true; book: Book; afterMove?: Book } {
  const hold = findPayment(book, source, holdId);
  if (!hold) return { ok: true, book };
  // An emptied hold stays until its last capture is read, which takes its place.
  if (!endsHold)
    return {
      ok: true,
      book: stillHeld > 0 && stillHeld < hold.held ? amendPayment(book, hold, { held: stillHeld }) : book,
    };
  const rest = { ...book, payments: book.payments.filter((other) => other !== hold) };
  return { ok: true, book: rest, afterMove: rest };
}
