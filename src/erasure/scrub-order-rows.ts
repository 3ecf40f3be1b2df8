import { eraseActionNotes } from "../access/action-log.js";
import type { DeriveId } from "../base/derived-id.js";
import type { StoredBook } from "../books/storage/load.js";
import { eraseCaseNotes } from "../cases/erase.js";
import { eraseClosingRequests } from "../closing-receipts/requests.js";
import { eraseEffectErrors } from "../effects/erase.js";
import { eraseHoldRequests } from "../holds/requests.js";
import { dropBodiesOfOrders } from "../inbox/events/update-bodies-and-references.js";
import { eraseJobErrors } from "../jobs/flag-drop-and-erase-jobs.js";
import { eraseReceipts } from "../receipts/stored-receipts.js";
import { eraseReadErrors } from "../reconcile/reread-log.js";
import { eraseRequests } from "../refunds/erase.js";
import type { Tx } from "../store/tx.js";
import { eraseTexts } from "./error-texts.js";
import { traceMovedPayments } from "./moved-payments.js";

// What is stored about orders beside their books, which `decide` erases.

function idsOf(orders: readonly StoredBook[]): { seqs: number[]; ids: string[]; refundIds: string[] } {
  return {
    seqs: orders.map(({ seq }) => seq),
    ids: orders.map(({ book }) => book.id),
    refundIds: orders.flatMap(({ book }) => book.refunds.map(({ id }) => id)),
  };
}

/** The orders must be locked, and have nothing unfinished. Answers with how many rows it changes. */
export async function eraseRows(tx: Tx, orders: readonly StoredBook[], deriveId: DeriveId): Promise<number> {
  if (orders.length === 0) return 0;
  const { seqs, ids, refundIds } = idsOf(orders);
  const references = await referencesOf(tx, orders);
  const receiptIds = orders.flatMap(({ book }) => book.closingReceipts?.map(({ id }) => id) ?? []);
  let changed = await eraseJobErrors(tx, [...receiptIds, ...seqs.map(String), ...ids, ...refundIds, ...references]);
  changed += await eraseEffectErrors(tx, seqs);
  changed += await eraseReadErrors(tx, seqs);
  const [cases, notices] = await Promise.all([
    tx.db.selectFrom("tillbook_cases").select(["seq", "id", "detail"]).where("order_seq", "in", seqs).execute(),
    tx.db.selectFrom("tillbook_notices").select(["seq", "data"]).where("order_seq", "in", seqs).execute(),
  ]);
  changed += eraseTexts(tx, cases, notices);
  changed += await eraseBodiesOf(tx, orders, references);
  changed += await eraseReceipts(tx, ids);
  changed += await eraseClosingRequests(tx, receiptIds);
  changed += await eraseHoldRequests(
    tx,
    orders.map(({ book }) => book),
  );
  return changed + (await eraseRequests(tx, refundIds, deriveId));
}

/** For orders whose other rows are still needed. */
export async function eraseBodiesOf(tx: Tx, orders: readonly StoredBook[], references?: string[]): Promise<number> {
  const { formerOrders } = await traceMovedPayments(tx, orders);
  return dropBodiesOfOrders(
    tx,
    [...idsOf(orders).seqs, ...formerOrders],
    references ?? (await referencesOf(tx, orders)),
  );
}

export async function eraseNotes(tx: Tx, orders: readonly StoredBook[]): Promise<void> {
  if (orders.length === 0) return;
  const { seqs, ids } = idsOf(orders);
  await eraseCaseNotes(tx, "order_seq", seqs);
  await eraseActionNotes(tx, "order_id", ids);
  await eraseActionNotes(tx, "seq", (await traceMovedPayments(tx, orders)).actions);
}

/** All that an event may have named, be it a payment, one that has moved away, an invoice, or a checkout that made none. */
async function referencesOf({ db }: Tx, orders: readonly StoredBook[]): Promise<string[]> {
  const { seqs, ids } = idsOf(orders);
  const [reads, captures, invoices] = await Promise.all([
    db.selectFrom("tillbook_reads").select("payment_id as id").where("order_seq", "in", seqs).execute(),
    db.selectFrom("tillbook_captures").select("reference as id").where("order_seq", "in", seqs).execute(),
    db.selectFrom("tillbook_invoices").select("reference as id").where("order_id", "in", ids).execute(),
  ]);
  const ofBooks = orders.flatMap(({ book }) => [
    ...book.payments.map(({ id }) => id),
    ...book.refunds.map(({ paymentId }) => paymentId),
    ...book.pages.flatMap(({ providerId }) => providerId ?? []),
  ]);
  return [...new Set([...ofBooks, ...[...reads, ...captures, ...invoices].map(({ id }) => id)])];
}
