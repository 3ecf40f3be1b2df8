import { type Action, selectActions, viewAction } from "../../access/action-log.js";
import { groupBy } from "../../base/collections.js";
import { type Book, MANUAL, type Payment } from "../../books/model/book.js";
import type { StoredBook } from "../../books/storage/load.js";
import { formatMoney } from "../../money/money.js";
import type { Tx } from "../../store/tx.js";
import type { Violation } from "./violations.js";

export type RecordedCorrection = Pick<Action, "action" | "subject" | "orderId" | "after">;

const ACTIONS = ["orders.accept", "payments.move", "payments.record", "payments.void"];

/** The orders whose log must account for this book. Most books need none. */
function ordersToRead({ id, acceptance, payments }: Book): string[] {
  const corrected = payments.filter(({ manual, movedByHand }) => manual || movedByHand);
  if (!acceptance && corrected.length === 0) return [];
  return [...new Set([id, ...corrected.flatMap(({ movedFrom }) => movedFrom ?? [])])];
}

/** By the order's `seq`, oldest first. */
export async function readCorrections(
  tx: Tx,
  books: readonly StoredBook[],
): Promise<Map<number, RecordedCorrection[]>> {
  const orderIds = books.flatMap(({ book }) => ordersToRead(book));
  if (orderIds.length === 0) return new Map();
  const rows = await selectActions(tx)
    .where("a.order_id", "in", orderIds)
    .where("a.action", "in", ACTIONS)
    .orderBy("a.seq")
    .execute();
  const byOrder = groupBy(rows.map(viewAction), ({ orderId }) => orderId);
  return new Map(books.map(({ seq, book }) => [seq, ordersToRead(book).flatMap((id) => byOrder.get(id) ?? [])]));
}

/** Whatever no provider vouches for must be in the log of who did what, with the same amount. */
export function* checkCorrections(book: Book, log: readonly RecordedCorrection[]): Generator<Violation> {
  for (const payment of book.payments) {
    for (const what of checkPayment(book.id, payment, log))
      yield { check: "correction", summary: `Payment ${payment.id} of order ${book.id} ${what}.` };
  }
  const { acceptance, terms } = book;
  if (!acceptance) return;
  const accepted = log.findLast(({ action, orderId }) => action === "orders.accept" && orderId === book.id);
  if (accepted && (accepted.after?.waived?.amount ?? 0) === acceptance.waived) return;
  const waived = formatMoney({ amount: acceptance.waived, currency: terms?.currency ?? "" });
  yield { check: "correction", summary: `Order ${book.id} is accepted with ${waived} waived, and nobody did that.` };
}

function* checkPayment(orderId: string, payment: Payment, log: readonly RecordedCorrection[]): Generator<string> {
  const { id, holdId, hold, source, manual, movedByHand, movedFrom, status, amount, captured } = payment;
  const find = (action: string, ofOrder: string): RecordedCorrection | undefined =>
    log.find(
      (one) =>
        one.action === action && [id, holdId, hold?.followed].includes(one.subject ?? "") && one.orderId === ofOrder,
    );
  const isPlaced = movedByHand || (manual && movedFrom !== undefined);
  if (isPlaced && !find("payments.move", orderId)) yield "is marked as moved there by a person, and nobody moved it";
  if (!manual) return;
  if (source !== MANUAL) yield `has a method, though it came through ${source}`;
  if (find("payments.record", movedFrom ?? orderId)?.after?.money?.amount !== amount)
    yield `is for ${formatMoney(payment)}, and nobody recorded that`;
  const isVoided = find("payments.void", orderId) !== undefined;
  if (status !== (isVoided ? "canceled" : "succeeded") || captured !== (isVoided ? 0 : amount))
    yield isVoided ? "was voided, and still counts" : "was never voided, and does not count in full";
}
