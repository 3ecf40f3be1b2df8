import { scoped } from "../base/collections.js";
import { awaitingReceipts } from "../books/model/book.js";
import { isUnfinished } from "../books/model/closing-receipt.js";
import { operationUnderWay } from "../books/model/hold.js";
import { mayStillHappen } from "../books/model/totals.js";
import type { StoredBook } from "../books/storage/load.js";
import { effectId } from "../effects/effect-view.js";
import type { Tx } from "../store/tx.js";

export function describeWaitingEffect(
  effect: { notice_id: string; channel: string; state: string },
  of: string,
): string {
  return `Effect ${effectId(effect.notice_id, effect.channel)} of ${of} is ${effect.state}.`;
}

/** Says what still needs the customer's data, if anything does. */
export async function findUnfinished({ db }: Tx, orders: readonly StoredBook[]): Promise<string | undefined> {
  if (orders.length === 0) return undefined;
  const seqs = orders.map(({ seq }) => seq);
  const [effects, cases] = await Promise.all([
    db
      .selectFrom("tillbook_effects")
      .select(["order_seq", "notice_id", "channel", "state"])
      .where("order_seq", "in", seqs)
      .execute(),
    db.selectFrom("tillbook_cases").select(["kind", "subject", "state"]).where("order_seq", "in", seqs).execute(),
  ]);
  const waiting = effects.filter(({ state }) => state === "queued" || state === "failed");
  const owed = new Set(
    cases.flatMap((row) => (row.kind === "receipt_failed" && row.state === "open" ? row.subject : [])),
  );
  for (const { seq, book } of orders) {
    const refund = book.refunds.find(({ status }) => mayStillHappen(status));
    if (refund) return `Refund ${refund.id} of order ${book.id} is ${refund.status}.`;
    const held = book.payments.find(operationUnderWay);
    if (held) return `A capture or release of payment ${held.id}, of order ${book.id}, is under way.`;
    // A failed one stays so for good, and has been dealt with once its case is resolved.
    const item = awaitingReceipts(book).find(
      ({ receipt, source, id }) => receipt === "pending" || owed.has(scoped(source, id)),
    );
    if (item) {
      const state = item.receipt === "pending" ? "is pending" : "has failed, and its case is open";
      return `The receipt of ${item.id}, of order ${book.id}, ${state}.`;
    }
    const closing = book.closingReceipts?.find((one) => (isUnfinished(one) && !one.stuck) || owed.has(one.id));
    if (closing) {
      const andCase = owed.has(closing.id) ? ", and its case is open" : "";
      return `Closing receipt ${closing.id} of order ${book.id} is ${closing.status}${andCase}.`;
    }
    const effect = waiting.find(({ order_seq }) => order_seq === seq);
    if (effect) return describeWaitingEffect(effect, `order ${book.id}`);
  }
  return undefined;
}
