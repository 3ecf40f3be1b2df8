import { scoped } from "../../base/collections.js";
import { invariant } from "../../base/errors.js";
import { formatMoney } from "../../money/money.js";
import { type Book, findPayment, mayYetShip, type Payment, replaceOrAppend } from "../model/book.js";
import { type HoldFailure, type HoldOperation, isUnderWay, operationUnderWay } from "../model/hold.js";
import { dueOf, keptOf, totalsOf } from "../model/totals.js";
import { repriceOrder } from "./change-order.js";
import { type HoldRefusal, refuseHold } from "./hold-refusals.js";
import { amendPayment } from "./merge-provider-state.js";

export interface HoldOperationToStart {
  id: string;
  operation: HoldOperation["kind"];
  source: string;
  paymentId: string;
  /** For a capture. Left out, it takes all that is held. */
  amount?: number;
}

export type HoldTransition = Pick<HoldOperation, "id" | "status" | "failure" | "code">;

export function findOperation(book: Book, id: string): { payment: Payment; operation: HoldOperation } | undefined {
  for (const payment of book.payments) {
    const operation = payment.hold?.operations?.find((one) => one.id === id);
    if (operation) return { payment, operation };
  }
  return undefined;
}

function withOperation(book: Book, payment: Payment, old: HoldOperation | undefined, next: HoldOperation): Book {
  const operations = replaceOrAppend(payment.hold?.operations ?? [], old, next);
  return amendPayment(book, payment, { hold: { ...payment.hold, operations } });
}

/** Why the money of a hold must not be taken as the books now stand. */
function reasonNotToCapture(book: Book, payment: Payment): "order_canceled" | "under_review" | undefined {
  if (book.paidAtCancel !== null) return "order_canceled";
  // A provider may take a capture as the approval of its review, and the shop's code must not approve one unawares.
  const isOverridden = book.acceptance?.reviews.includes(scoped(payment.source, payment.id));
  return payment.underReview && !isOverridden ? "under_review" : undefined;
}

/** Why an operation that the provider may not have must not be sent. */
export function reasonNotToSendOperation(
  book: Book,
  payment: Payment,
  { kind, orderId, held, captured }: HoldOperation,
): HoldFailure | undefined {
  if (orderId !== book.id) return "payment_moved";
  if (kind === "release") return undefined;
  // Where a capture has its own id, one that leaves the rest held shows only in the smaller hold.
  const isPartTaken = payment.captured !== captured || (payment.held > 0 && payment.held < held);
  return isPartTaken ? "captured_elsewhere" : reasonNotToCapture(book, payment);
}

/** A hold has one operation at a time, so of two that race the second is refused. */
export function startHoldOperation(book: Book, fact: HoldOperationToStart): { ok: true; book: Book } | HoldRefusal {
  const { id, operation: kind } = fact;
  const payment = findPayment(book, fact.source, fact.paymentId);
  invariant(payment, "an operation is asked of the book that has its payment");
  const { held, captured, currency, status } = payment;
  if (!book.terms) return refuseHold("no_order");
  if (operationUnderWay(payment)) return refuseHold("under_way");
  const made = captureAlreadyMade(book, payment, fact);
  if (made) return { ok: true, book: withOperation(book, payment, undefined, made) };
  if (held === 0)
    return refuseHold(captured > 0 ? "captured_elsewhere" : status === "canceled" ? "hold_ended" : "not_held");
  const amount = kind === "capture" ? (fact.amount ?? held) : 0;
  if (amount > held)
    return refuseHold("above_hold", `amount: is more than the ${formatMoney({ amount: held, currency })} that is held`);
  if (kind === "capture") {
    const ground = currency === book.terms.currency ? reasonNotToCapture(book, payment) : "other_currency";
    if (ground) return refuseHold(ground);
  }
  const operation: HoldOperation = { id, kind, orderId: book.id, amount, held, captured, status: "queued" };
  return { ok: true, book: withOperation(book, payment, undefined, operation) };
}

/**
 * The request as an operation that needs no call, if it asks for just the smaller capture that has left the order short.
 * Books that were restored have forgotten that it was asked for before.
 */
function captureAlreadyMade(book: Book, payment: Payment, fact: HoldOperationToStart): HoldOperation | undefined {
  const { lastHeld, operations = [] } = payment.hold ?? {};
  const { id, operation: kind, amount } = fact;
  if (!lastHeld || !amount || !hasEnded(payment) || payment.captured - lastHeld.captured !== amount) return undefined;
  if (!mayYetShip(book) || payment.currency !== book.terms?.currency) return undefined;
  if (operations.some(({ status }) => status === "succeeded")) return undefined;
  const operation: HoldOperation = { id, kind, orderId: book.id, amount, ...lastHeld, status: "queued" };
  return withLoweredAmount(book, operation, 0) === book ? undefined : operation;
}

export function setHoldOperationStatus(book: Book, { id, status, failure, code }: HoldTransition): Book {
  const found = findOperation(book, id);
  invariant(found && isUnderWay(found.operation), "only an operation that is under way changes its status");
  return withOperation(book, found.payment, found.operation, { ...found.operation, status, failure, code });
}

/**
 * Ends the operations whose outcome the payments now show. It runs after every fact, so the order's amount falls in the
 * very decision that books a smaller capture, whether an event, a read or the operation's own job brought that.
 */
export function withSettledHolds(book: Book, now: number): Book {
  let settled = book;
  const made: HoldOperation[] = [];
  for (const payment of book.payments) {
    const operation = awaitedOperationOf(payment);
    const outcome = operation && outcomeOf(book, payment, operation);
    if (!outcome) continue;
    const end = outcome === "succeeded" ? { status: outcome, failure: undefined } : failedBy(outcome);
    settled = withOperation(settled, payment, operation, { ...operation, ...end });
    if (outcome === "succeeded") made.push(operation);
  }
  for (const operation of made) settled = withLoweredAmount(settled, operation, now);
  return withLastHeld(settled);
}

const failedBy = (failure: HoldFailure) => ({ status: "failed", failure }) as const;

/** Not `failed`, which a late event about an earlier attempt also says. The job reads, and decides on that. */
const hasEnded = ({ held, status }: Payment): boolean =>
  held === 0 && (status === "succeeded" || status === "canceled");

/** One that was given up for want of an answer may still have been carried out, which is why later ones were refused. */
function awaitedOperationOf(payment: Payment): HoldOperation | undefined {
  const operations = payment.hold?.operations;
  const underWay = operationUnderWay(payment);
  if (underWay || !operations || operations.some(({ status }) => status === "succeeded")) return underWay;
  const isShown = ({ failure, captured, amount }: HoldOperation): boolean =>
    failure === "no_answer" && hasEnded(payment) && payment.captured - captured === amount;
  return operations.find(isShown);
}

function outcomeOf(book: Book, payment: Payment, operation: HoldOperation): "succeeded" | HoldFailure | undefined {
  if (!hasEnded(payment))
    return operation.status === "queued" ? reasonNotToSendOperation(book, payment, operation) : undefined;
  const taken = payment.captured - operation.captured;
  // Also if it is unsent here: books that were restored may have forgotten sending it.
  if (taken === operation.amount) return "succeeded";
  return taken > 0 ? "captured_elsewhere" : "hold_ended";
}

function withLastHeld(before: Book): Book {
  let book = before;
  for (const payment of before.payments) {
    const { held, captured, hold } = payment;
    if (held > 0 && (hold?.lastHeld?.held !== held || hold.lastHeld.captured !== captured))
      book = amendPayment(book, payment, { hold: { ...hold, lastHeld: { held, captured } } });
  }
  return book;
}

/** What the order's amount would be once a capture of so much was confirmed. */
export function amountAfterCapture(book: Book, payment: Payment, amount: number): number | null {
  const { held, captured } = payment;
  const after = amendPayment(book, payment, { status: "succeeded", held: 0, captured: captured + amount });
  return dueOf(withLoweredAmount(after, { kind: "capture", orderId: book.id, held, amount }, 0));
}

/** The shop has chosen to sell less, so an order that was covered is not short by what a capture let go. */
function withLoweredAmount(
  book: Book,
  { kind, orderId, held, amount }: Pick<HoldOperation, "kind" | "orderId" | "held" | "amount">,
  now: number,
): Book {
  const due = dueOf(book);
  if (kind !== "capture" || orderId !== book.id || due === null || book.terms?.partPayments) return book;
  const released = held - amount;
  const totals = totalsOf(book);
  if (keptOf(totals) + totals.authorized + released < due) return book;
  // What was held beyond the price was never a part of it.
  const lowered = Math.max(due - released, keptOf(totals), amount);
  if (lowered >= due) return book;
  const repriced = repriceOrder(book, lowered, now);
  return repriced.ok ? repriced.book : book;
}
