import * as z from "zod";
import { recordAction } from "../../access/action-log.js";
import { type Refusal, refuse } from "../../base/errors.js";
import { textSchema } from "../../base/input.js";
import { pageQuerySchema } from "../../base/pagination.js";
import { updating } from "../../store/bulk-writes.js";
import { prepared } from "../../store/prepared-query.js";
import type { Row } from "../../store/schema.js";
import type { Tx } from "../../store/tx.js";
import type { Book } from "../model/book.js";
import { isErased } from "../rules/erase-order.js";
import { readBooks } from "../storage/load.js";
import type { Books } from "../unit-of-work.js";
import { findImport, findRepeats } from "./history.js";

/** Small enough that no payment waits long for the locks on the orders. */
const UNDONE_AT_ONCE = 1000;

export const undoOptionsSchema = z.strictObject({
  note: textSchema.optional().describe("Why it is undone"),
  dryRun: z.boolean().optional().describe("Only says what it would do"),
  after: pageQuerySchema.shape.after.describe("The `next` of the call before"),
});
export type UndoOptions = z.input<typeof undoOptionsSchema>;

const keptSchema = z.object({
  id: z.string(),
  reason: z
    .enum(["money", "page", "changed", "erased", "confirmed", "imported"])
    .describe(
      "A payment or refund names it; it has had a payment page or an invoice; it was repriced, cancelled or " +
        "marked fulfilled since; its customer was erased; somebody has since given it again, and relies on it; or a later import lists it",
    ),
  markedFulfilled: z.boolean().describe("The import did not create it but marked it fulfilled, which it stays"),
  laterImport: z.string().optional().describe("For `imported`: undo that import, and then this one again"),
});
export type KeptOrder = z.infer<typeof keptSchema>;

export const undoReportSchema = z.object({
  removed: z.int(),
  released: z.int().describe("An earlier import created them, and this one no longer keeps them from its undo"),
  unmarked: z.array(z.string()).describe("The import had marked them fulfilled, and they can raise order.paid again"),
  kept: z.array(keptSchema),
  next: z
    .string()
    .nullable()
    .describe(`One call takes ${UNDONE_AT_ONCE} orders. Until this is null, call again with it as \`after\``),
});
export type UndoReport = z.infer<typeof undoReportSchema>;
export type UndoResult = { ok: true; report: UndoReport } | Refusal<"not_found">;

export const noSuchImport = (): Refusal<"not_found"> => refuse("not_found", "There is no such import.");

const saving = updating("tillbook_imports", ["seq"], ["removed", "unmarked", "undone_at", "undone_by"]);

const invoicedOrders = prepared((db, orderIds: string[]) =>
  db.selectFrom("tillbook_invoices").select("order_id").where("order_id", "in", orderIds),
);

/** Undoes the next batch of an import. The orders that it keeps stay on record, so a second undo checks them again. */
export async function undoImport(
  tx: Tx,
  books: Books,
  importId: string,
  { note, dryRun, after }: UndoOptions,
  by: string,
): Promise<UndoResult> {
  const record = await findImport(tx, importId, !dryRun);
  if (!record) return noSuchImport();
  const ofImport = tx.db
    .selectFrom("tillbook_imported_orders as i")
    .where("i.import_seq", "=", record.seq)
    .where("i.order_seq", ">", Number(after ?? 0))
    .orderBy("i.order_seq");
  // The limit comes before the join, or a planner without statistics may join the whole import for each batch.
  const ahead = ofImport.select("i.order_seq").limit(UNDONE_AT_ONCE + 1);
  const found = await tx.db
    .selectFrom(ahead.as("ahead"))
    .innerJoin("tillbook_orders as o", "o.seq", "ahead.order_seq")
    .select(["o.id", "o.seq"])
    .orderBy("ahead.order_seq")
    .execute();
  const batch = found.slice(0, UNDONE_AT_ONCE);
  const ids = batch.map(({ id }) => id);
  const seqs = batch.map(({ seq }) => seq);
  const last = seqs.at(-1) ?? 0;

  const open = dryRun ? undefined : await books.open(tx, ids, false);
  const dryRunBooks = open ? undefined : await readBooks(tx, ids);
  // Read after the locks are taken, since a confirmation or a capture may have been committed during the wait.
  const entries = await ofImport
    .innerJoin("tillbook_orders as o", "o.seq", "i.order_seq")
    .leftJoin("tillbook_captures as c", "c.order_seq", "i.order_seq")
    .selectAll("i")
    .select(["o.id", "c.reference as capture"])
    .where("i.order_seq", "<=", last)
    .execute();

  const repeats = await findRepeats(tx, seqs);
  const invoiced = new Set((await invoicedOrders(tx, ids)).map(({ order_id }) => order_id));

  const next = found.length > ids.length ? `${last}` : null;
  const report: UndoReport = { removed: 0, released: 0, unmarked: [], kept: [], next };
  const undone: number[] = [];
  for (const entry of entries) {
    const { id } = entry;
    if (entry.repeated) {
      undone.push(entry.order_seq);
      report.released += 1;
      continue;
    }
    const book = open?.find(id)?.book ?? dryRunBooks?.get(id);
    if (!book) continue;
    const reason = reasonToKeep(book, entry, invoiced.has(id));
    if (reason) {
      report.kept.push({ id, reason, markedFulfilled: entry.marked === 1 });
      continue;
    }
    const laterImport = entry.marked ? undefined : repeats.get(entry.order_seq);
    if (laterImport) {
      report.kept.push({ id, reason: "imported", markedFulfilled: false, laterImport });
      continue;
    }
    undone.push(entry.order_seq);
    if (entry.marked) report.unmarked.push(id);
    else report.removed += 1;
    open?.apply(id, { kind: entry.marked ? "unfulfil" : "remove" });
  }
  if (!open) return { ok: true, report };

  if (!after || record.undone_at === null) recordAction(tx, by, "orders.undoImport", record.id, null, note);
  for (const id of report.unmarked) recordAction(tx, by, "orders.unfulfil", id, id, note);
  tx.write(saving, {
    seq: record.seq,
    removed: record.removed + report.removed,
    unmarked: record.unmarked + report.unmarked.length,
    undone_at: record.undone_at ?? tx.now,
    undone_by: record.undone_by ?? by,
  });
  await open.save();
  await tx.db
    .deleteFrom("tillbook_imported_orders")
    .where("import_seq", "=", record.seq)
    .where("order_seq", "in", undone)
    .execute();
  return { ok: true, report };
}

function reasonToKeep(
  book: Book,
  { marked, fulfilled, confirmed, capture }: Row<"tillbook_imported_orders"> & { capture: string | null },
  isInvoiced: boolean,
): KeptOrder["reason"] | undefined {
  // A capture is money on its way. An order that has shipped counts too, though its payment has moved to another.
  if (book.payments.length + book.refunds.length > 0 || capture !== null || book.captureFailure || book.paidNoticed) {
    return "money";
  }
  // An invoice may have been paid outside the provider, and a closing receipt stays when its payment moves.
  if (book.paidInvoices?.length || book.closingReceipts?.length) return "money";
  if (!marked) {
    // Only the order remembers its erasure, and keeps another import from bringing the data back.
    if (isErased(book)) return "erased";
    // Even a closed page may have been paid, with its event still to come.
    if (book.pages.length > 0 || isInvoiced) return "page";
    const { terms, paidAtCancel } = book;
    if (terms?.repricedAt !== undefined || paidAtCancel !== null || terms?.fulfilled !== (fulfilled === 1)) {
      return "changed";
    }
  }
  return confirmed ? "confirmed" : undefined;
}
