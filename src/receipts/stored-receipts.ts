import { sha256Hex } from "../base/derived-id.js";
import type { Payment } from "../books/model/book.js";
import type { Money } from "../money/money.js";
import type { Receipt, Receipts } from "../providers/capabilities.js";
import { upserting } from "../store/bulk-writes.js";
import { ERASED } from "../store/erased.js";
import { prepared } from "../store/prepared-query.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";

// The receipts that checkouts were made with. They name the customer, so they are no part of a book: no view, notice
// or case can come by one.

export type StoredReceipt = Row<"tillbook_receipts">;

const saving = upserting(
  "tillbook_receipts",
  ["order_id", "source", "basket"],
  ["amount", "currency", "receipt", "at"],
);

export const storedReceipts = prepared((db, orderId: string) =>
  db.selectFrom("tillbook_receipts").selectAll().where("order_id", "=", orderId),
);

/** A later checkout of the same items replaces the earlier one's receipt. With `partPageId` it is kept apart. */
export function saveReceipt(
  tx: Tx,
  receipts: Receipts,
  receipt: Receipt,
  { orderId, source, amount, currency }: Money & { orderId: string; source: string },
  partPageId?: string,
): void {
  const basket = partPageId ?? sha256Hex(JSON.stringify(receipts.items(receipt, currency)));
  const key = { order_id: orderId, source, basket };
  tx.write(saving, { ...key, amount, currency, receipt: JSON.stringify(receipt), at: tx.now });
}

/**
 * Those that the payment may have been made with; null for one that has been dropped.
 * Parts of an order may be equal, so theirs are found by the page.
 */
export function receiptsFitting(kept: readonly StoredReceipt[], payment: Payment): (Receipt | null)[] {
  const ofPage = kept.filter(({ basket }) => basket === payment.pageId);
  return (ofPage.length > 0 ? ofPage : kept)
    .filter(({ source, currency }) => source === payment.source && currency === payment.currency)
    .filter(({ amount }) => amount === payment.captured)
    .map(({ receipt }) => (receipt === null ? null : (JSON.parse(receipt) as Receipt)));
}

/** Drops the receipts up to a time. The rows stay, and still tell that a payment had one. */
export async function dropCheckoutReceipts({ db }: Tx, upTo: number): Promise<void> {
  await db
    .updateTable("tillbook_receipts")
    .set({ receipt: null })
    .where("receipt", "is not", null)
    .where("at", "<=", upTo)
    .execute();
}

/** The rows stay here too. Answers with how many it changes. */
export async function eraseReceipts(tx: Tx, orderIds: string[]): Promise<number> {
  const rows = await tx.db
    .selectFrom("tillbook_receipts")
    .select(["order_id", "source", "basket"])
    .where("order_id", "in", orderIds)
    .execute();
  const kept = rows.filter(({ basket }) => !basket.startsWith(ERASED));
  for (const { order_id, source, basket } of kept) {
    await tx.db
      .updateTable("tillbook_receipts")
      .set({ receipt: null, basket: tx.newId(ERASED) })
      .where("order_id", "=", order_id)
      .where("source", "=", source)
      .where("basket", "=", basket)
      .execute();
  }
  return kept.length;
}
