import { invariant } from "../../base/errors.js";
import type { PaymentState } from "../../providers/payment-states.js";
import { type Book, belongsTo, type Dispute, findPayment, type Payment, type Refund } from "../model/book.js";
import { type CorrectionRefusal, misfit } from "./correction-refusals.js";
import { amendPayment, differencesOf, isCountable } from "./merge-provider-state.js";
import { isUnsent, setRefundStatus } from "./unsent-refunds.js";

/** A payment with its refunds and disputes, on its way from one order to another. */
export interface MovedPayment {
  payment: Payment;
  refunds: Refund[];
  disputes: Dispute[];
}

export function takePayment(book: Book, source: string, paymentId: string): { rest: Book; moved: MovedPayment } {
  const payment = findPayment(book, source, paymentId);
  invariant(payment, "only a booked payment can be moved");
  const isMoved = (item: Refund | Dispute): boolean => belongsTo(payment, item);
  return {
    rest: {
      ...book,
      payments: book.payments.filter((other) => other !== payment),
      refunds: book.refunds.filter((refund) => !isMoved(refund)),
      disputes: book.disputes.filter((dispute) => !isMoved(dispute)),
    },
    moved: {
      payment: { ...payment, movedFrom: payment.movedFrom ?? book.id, partNoticed: false },
      refunds: book.refunds.filter(isMoved),
      disputes: book.disputes.filter(isMoved),
    },
  };
}

export function withMovedPayment(book: Book, { payment, refunds, disputes }: MovedPayment): Book {
  // A hold arrives as pending, so that the read raises `payment.authorized`. The shop may be waiting to capture it.
  const isHold = payment.status === "authorized" && payment.captured === 0;
  // The read that moves it compares it with the new order afresh.
  const fresh = { ...payment, checkoutTotal: null, checkoutOutdated: false, mismatch: undefined };
  return {
    ...book,
    payments: [...book.payments, isHold ? { ...fresh, status: "pending" } : fresh],
    refunds: [...book.refunds, ...refunds],
    disputes: [...book.disputes, ...disputes],
  };
}

/** Unsent refunds do not follow the payment, because they were requested and approved for another order. */
export function refusingUnsent(book: Book, { refunds }: MovedPayment, now: number): Book {
  const refused = { status: "refused", code: "payment_moved" } as const;
  return refunds.filter(isUnsent).reduce((current, { id }) => setRefundStatus(current, { id, ...refused }, now), book);
}

/** The differences that are only about which order a payment is for. A person's word settles them. */
const ABOUT_ORDER = /^the (checkout's )?order( of refund |$)/;

export interface Placement {
  source: string;
  paymentId: string;
  /** A read of it follows, which decides anew whether its refunds are all known. */
  willBeRead: boolean;
}

/** Keeps the payment in this order for good, whichever order the provider names. */
export function keepPayment(book: Book, placement: Placement): Book {
  const payment = findPayment(book, placement.source, placement.paymentId);
  invariant(payment, "a payment is kept in the book that has it");
  return payment.movedByHand || payment.manual ? book : amendPayment(book, payment, placed(payment, placement));
}

function placed(payment: Payment, { willBeRead }: Pick<Placement, "willBeRead">): Payment {
  if (payment.manual) return payment;
  const [difference, ...others] = differencesOf(payment).filter(({ field }) => !ABOUT_ORDER.test(field));
  const unlistedReturns = payment.unlistedReturns && !willBeRead;
  return { ...payment, movedByHand: true, mismatch: difference && { difference, others }, unlistedReturns };
}

/** For a payment that a person books to an order, and whose checkout was thus not made for it. */
export function placeUnbooked(book: Book, source: string, { id, capturedFrom }: PaymentState): Book {
  const payment = findPayment(book, source, id);
  invariant(payment, "a read books its payment first");
  const hold = capturedFrom && !capturedFrom.endsHold ? { followed: capturedFrom.holdId } : payment.hold;
  return amendPayment(book, payment, { movedByHand: true, checkoutOutdated: true, hold });
}

/** Puts a payment that a person has moved into its new order. */
export function receivePayment(
  before: Book,
  { moved, willBeRead }: { moved: MovedPayment; willBeRead: boolean },
  now: number,
): { ok: true; book: Book; afterMove: Book } | CorrectionRefusal {
  const { payment, refunds } = moved;
  // It could not be sent again under another order's name, and would stay unknown.
  if (refunds.some(({ status }) => status === "unknown")) return misfit("refund_unanswered");
  const afterMove = withMovedPayment(before, moved);
  if (!isCountable(afterMove.payments, payment.currency)) return misfit("too_large");
  // A checkout sets only the price of the order that it was made for.
  const checkoutOutdated = payment.movedFrom !== before.id || before.terms?.repricedAt !== undefined;
  const payments = [...before.payments, { ...placed(payment, { willBeRead }), checkoutOutdated }];
  return { ok: true, book: refusingUnsent({ ...afterMove, payments }, moved, now), afterMove };
}
