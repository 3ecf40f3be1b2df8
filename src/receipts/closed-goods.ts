import type { Changes } from "../access/action-log.js";
import { type Book, countedRefunds, findPayment, type Refund } from "../books/model/book.js";
import type { ClosingReceipt } from "../books/model/closing-receipt.js";
import { mayStillHappen } from "../books/model/totals.js";
import { type ClosingContext, leftToClose, prepaymentsOf } from "../books/rules/closing-receipts.js";
import { readBooks } from "../books/storage/load.js";
import { sumOf } from "../money/money.js";
import type { Receipt } from "../providers/capabilities.js";
import type { ClosingReceipts, SettledLine } from "../providers/closing-receipts.js";
import type { Tx } from "../store/tx.js";
import type { ReceiptRules } from "./refund-rules.js";
import { type ReturnableItem, receiptForReturn, returnableItems } from "./returnable-items.js";

// How closing receipts, refunds and moved payments bear on each other.

type Sources = ReadonlyMap<string, { closingReceipts?: ClosingReceipts }>;

function standingIn({ closingReceipts = [] }: Book): ClosingReceipt[] {
  return closingReceipts.filter(({ status }) => status !== "failed");
}

/** A receipt that is no longer kept has none. */
function linesOf(
  sources: Sources,
  { source, currency }: Pick<ClosingReceipt, "source" | "currency">,
  stored: string | null | undefined,
): SettledLine[] {
  const receipts = sources.get(source)?.closingReceipts;
  return receipts && stored ? receipts.lines(JSON.parse(stored) as Receipt, currency) : [];
}

export async function readClosingContext(tx: Tx, sources: Sources, book: Book): Promise<ClosingContext> {
  return { formerOrders: await readFormerOrders(tx, book), returned: await readReturned(tx, sources, book) };
}

/** A payment remembers only its first order, so the moves in between are followed back through the action log. */
async function readFormerOrders(tx: Tx, book: Book): Promise<ClosingContext["formerOrders"]> {
  const moved = new Map<string, number>();
  for (const { id, captured, movedFrom } of prepaymentsOf(book)) {
    if (movedFrom === undefined) continue;
    const visited = new Set([book.id, movedFrom]);
    for (const orderId of visited) {
      if (orderId !== book.id) moved.set(orderId, (moved.get(orderId) ?? 0) + captured);
      const moves = await tx.db
        .selectFrom("tillbook_actions")
        .select("changes")
        .where("order_id", "=", orderId)
        .where("action", "=", "payments.move")
        .where("subject", "=", id)
        .execute();
      for (const { changes } of moves) visited.add((JSON.parse(changes ?? "{}") as Changes).before?.orderId ?? orderId);
    }
  }
  const books = moved.size === 0 ? [] : [...(await readBooks(tx, [...moved.keys()])).values()];
  return books.map((former) => ({ book: former, moved: moved.get(former.id) ?? 0 }));
}

/** Only a refund's own receipt tells returned goods from a returned prepayment. */
async function readReturned(tx: Tx, sources: Sources, book: Book): Promise<number> {
  const standing = standingIn(book);
  const refunds = countedRefunds(book).filter(
    ({ status, currency }) => currency === standing[0]?.currency && (status === "succeeded" || mayStillHappen(status)),
  );
  if (refunds.length === 0) return 0;
  const requests = await tx.db
    .selectFrom("tillbook_refund_requests")
    .select(["refund_id", "receipt", "requested_at"])
    .where(
      "refund_id",
      "in",
      refunds.map(({ id }) => id),
    )
    .orderBy("requested_at")
    .execute();
  return requests.reduce((returned, { refund_id, receipt, requested_at }) => {
    const lines = refunds.flatMap((refund) => (refund.id === refund_id ? linesOf(sources, refund, receipt) : []));
    const closedByThen = sumOf(standing, ({ at, amount }) => (at <= requested_at ? amount : 0));
    return Math.min(closedByThen, returned + sumOf(lines, ({ amount, paidInFull }) => (paidInFull ? amount : 0)));
  }, 0);
}

/**
 * A refund's receipt, copied from the payment's, with the goods that have been handed over as paid in full. Null if it
 * has none of those. Of a line that was handed over in part, what is still prepaid goes back first.
 * @param left the payment's lines, before this refund
 */
export async function afterHandover(
  tx: Tx,
  sources: Sources,
  book: Book,
  { source, currency }: Pick<ClosingReceipt, "source" | "currency">,
  receipt: Receipt,
  left: readonly ReturnableItem[],
): Promise<Receipt | null> {
  const receipts = sources.get(source)?.closingReceipts;
  const standing = standingIn(book);
  if (!receipts || standing.length === 0) return null;
  const requests = await tx.db
    .selectFrom("tillbook_closing_requests")
    .select(["id", "receipt"])
    .where(
      "id",
      "in",
      standing.map(({ id }) => id),
    )
    .execute();
  const closed = standing.flatMap((one) => linesOf(sources, one, requests.find(({ id }) => id === one.id)?.receipt));
  // Then the names do not matter: an instalment's line is not named as the goods are.
  const isAllClosed = leftToClose(book, await readClosingContext(tx, sources, book)) <= 0;
  const returning = receipts.lines(receipt, currency);
  const positions = returning.flatMap((line, at) => {
    const named = <Line extends { description: string }>(lines: readonly Line[]): Line[] =>
      lines.filter(({ description }) => description.trim() === line.description.trim());
    const shipped = sumOf(named(closed), ({ amount }) => amount);
    const prepaid = sumOf(named(left), ({ amountLeft }) => amountLeft) - shipped;
    return isAllClosed || (shipped > 0 && sumOf(named(returning), ({ amount }) => amount) > prepaid) ? at : [];
  });
  return positions.length > 0 ? receipts.handedOver(receipt, positions) : null;
}

/**
 * The receipt for a refund of a whole payment that was asked for without one. Null where the provider's copy of the
 * payment's receipt will do, or that receipt is not known.
 * @param book as it was before this refund
 */
export async function receiptOfWholeRefund(
  tx: Tx,
  sources: Sources,
  book: Book,
  rules: ReceiptRules,
  { source, paymentId, amount, currency }: Refund,
): Promise<Receipt | null> {
  const payment = findPayment(book, source, paymentId);
  const original = payment?.captured === amount && standingIn(book).length > 0 && rules.original(payment);
  if (!original) return null;
  const items = returnableItems(original.receipts, original.receipt, [], currency);
  const quantities = items.map(({ quantity }) => quantity);
  const { receipt } = receiptForReturn(original, items, { quantities, amount, currency });
  return afterHandover(tx, sources, book, { source, currency }, receipt, items);
}
