import { sql } from "kysely";
import { groupBy } from "../../base/collections.js";
import type { Book } from "../../books/model/book.js";
import { type StoredBook, toBooks } from "../../books/storage/load.js";
import { findJobs } from "../../jobs/queue.js";
import { refundQueue } from "../../refunds/job-and-request-rows.js";
import { NO_ORDER, type Row } from "../../store/schema.js";
import type { Tx } from "../../store/tx.js";
import { type ClosingRows, readClosingRows } from "./check-closing-receipts.js";
import { type RecordedCorrection, readCorrections } from "./check-corrections.js";
import { type AuditedRequest, withRequesterAndApprover } from "./check-refund-rights.js";
import { parseJsonObject } from "./parse-json-object.js";
import { type KeyRange, type ScanKeys, within } from "./table-scan.js";

/** Scans by each row's own `order_seq`, so that rows whose order is missing are found too. */
export const BY_ORDER: ScanKeys<number> = {
  start: Number.MIN_SAFE_INTEGER,
  columns: {
    tillbook_orders: "seq",
    tillbook_payments: "order_seq",
    tillbook_refunds: "order_seq",
    tillbook_disputes: "order_seq",
    tillbook_pages: "order_seq",
    tillbook_transfers: "order_seq",
    tillbook_notices: "order_seq",
    tillbook_cases: "order_seq",
  },
};

/** All that is stored under one `order_seq`. */
export interface OrderRows {
  seq: number;
  /** Absent if the order's own row is missing. */
  stored?: { order: Row<"tillbook_orders">; book: Book };
  payments: Row<"tillbook_payments">[];
  refunds: Row<"tillbook_refunds">[];
  disputes: Row<"tillbook_disputes">[];
  pages: Row<"tillbook_pages">[];
  transfers: Row<"tillbook_transfers">[];
  /** `data` is null when it is not a JSON object. */
  notices: { id: string; type: string; data: Record<string, unknown> | null }[];
  cases: Pick<Row<"tillbook_cases">, "id" | "kind" | "subject" | "state">[];
  requests: AuditedRequest[];
  /** What people have done to it, and to the orders that its payments came from. */
  corrections: RecordedCorrection[];
  closing?: ClosingRows;
  /** The jobs that are keyed by its refunds. */
  jobs: Pick<Row<"tillbook_jobs">, "queue" | "key">[];
}

export async function readOrderRows(tx: Tx, page: KeyRange): Promise<OrderRows[]> {
  const { db } = tx;
  const inPage = within("order_seq", page);
  const ofAnOrder = sql<boolean>`${inPage} and order_seq > ${NO_ORDER}`;
  const [orders, payments, refunds, disputes, pages, transfers, notices, cases, requests] = await Promise.all([
    db.selectFrom("tillbook_orders").selectAll().where(within("seq", page)).execute(),
    db.selectFrom("tillbook_payments").selectAll().where(inPage).orderBy("order_seq").orderBy("position").execute(),
    db.selectFrom("tillbook_refunds").selectAll().where(inPage).orderBy("order_seq").orderBy("seq").execute(),
    db.selectFrom("tillbook_disputes").selectAll().where(inPage).orderBy("order_seq").orderBy("id").execute(),
    db.selectFrom("tillbook_pages").selectAll().where(inPage).execute(),
    db.selectFrom("tillbook_transfers").selectAll().where(inPage).execute(),
    db.selectFrom("tillbook_notices").select(["order_seq", "id", "type", "data"]).where(ofAnOrder).execute(),
    db.selectFrom("tillbook_cases").select(["order_seq", "id", "kind", "subject", "state"]).where(ofAnOrder).execute(),
    db
      .selectFrom("tillbook_refunds as r")
      .innerJoin("tillbook_refund_requests as q", "q.refund_id", "r.id")
      .selectAll("q")
      .select("r.order_seq")
      .where(inPage)
      .execute(),
  ]);
  const queues = [...new Set(refunds.map(({ source }) => refundQueue(source)))];
  const refundIds = requests.map(({ refund_id }) => refund_id);
  const jobs = await findJobs(tx, queues, refundIds);
  const books = toBooks(orders, payments, refunds, disputes, pages);

  const rowsBySeq = new Map<number, OrderRows>();
  const rowsOf = (seq: number): OrderRows => {
    const rows = rowsBySeq.get(seq) ?? noRows(seq);
    rowsBySeq.set(seq, rows);
    return rows;
  };
  for (const [index, order] of orders.entries())
    rowsOf(order.seq).stored = { order, book: (books[index] as StoredBook).book };
  for (const row of payments) rowsOf(row.order_seq).payments.push(row);
  for (const row of refunds) rowsOf(row.order_seq).refunds.push(row);
  for (const row of disputes) rowsOf(row.order_seq).disputes.push(row);
  for (const row of pages) rowsOf(row.order_seq).pages.push(row);
  for (const row of transfers) rowsOf(row.order_seq).transfers.push(row);
  for (const row of notices) rowsOf(row.order_seq).notices.push({ ...row, data: parseJsonObject(row.data) });
  for (const row of cases) rowsOf(row.order_seq).cases.push(row);
  for (const row of await withRequesterAndApprover(tx, requests)) rowsOf(row.order_seq).requests.push(row);
  for (const [seq, found] of await readCorrections(tx, books)) rowsOf(seq).corrections = found;
  const closing = await readClosingRows(tx, books);
  for (const { seq } of books) rowsOf(seq).closing = closing;
  const jobsByRefund = groupBy(jobs, ({ key }) => key);
  for (const { id, order_seq } of refunds) rowsOf(order_seq).jobs.push(...(jobsByRefund.get(id) ?? []));
  return [...rowsBySeq.values()];
}

function noRows(seq: number): OrderRows {
  const booked = { payments: [], refunds: [], disputes: [], pages: [], transfers: [] };
  return { seq, ...booked, notices: [], cases: [], requests: [], corrections: [], jobs: [] };
}
