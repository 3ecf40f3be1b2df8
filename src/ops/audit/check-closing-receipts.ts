import { scoped } from "../../base/collections.js";
import type { Book } from "../../books/model/book.js";
import { CLOSING_STATUSES, type ClosingReceipt, isUnfinished, needsPerson } from "../../books/model/closing-receipt.js";
import type { StoredBook } from "../../books/storage/load.js";
import { type ClosingRequest, closingQueue } from "../../closing-receipts/requests.js";
import { findJobs } from "../../jobs/queue.js";
import type { Tx } from "../../store/tx.js";
import { parseJsonObject } from "./parse-json-object.js";
import { type KeyRange, within } from "./table-scan.js";
import type { Violation } from "./violations.js";

/** What is stored about an order's closing receipts beside its book. */
export interface ClosingRows {
  requests: Map<string, ClosingRequest>;
  /** As `scoped(queue, key)`. */
  jobs: Set<string>;
}

/** Makes no query for orders that have no closing receipt. */
export async function readClosingRows(tx: Tx, books: readonly StoredBook[]): Promise<ClosingRows | undefined> {
  const receipts = books.flatMap(({ book }) => book.closingReceipts ?? []);
  if (receipts.length === 0) return undefined;
  const ids = receipts.map(({ id }) => id);
  const [requests, jobs] = await Promise.all([
    tx.db.selectFrom("tillbook_closing_requests").selectAll().where("id", "in", ids).execute(),
    findJobs(tx, [...new Set(receipts.map(({ source }) => closingQueue(source)))], ids),
  ]);
  return {
    requests: new Map(requests.map((request) => [request.id, request])),
    jobs: new Set(jobs.map(({ queue, key }) => scoped(queue, key))),
  };
}

function isPossible({ status, amount, providerId }: ClosingReceipt): boolean {
  if (!CLOSING_STATUSES.includes(status) || !Number.isSafeInteger(amount) || amount <= 0) return false;
  return status === "failed" || (providerId !== null) === (status === "pending" || status === "succeeded");
}

export function* checkClosingReceipts(
  book: Book,
  rows: ClosingRows | undefined,
  cases: readonly { kind: string; subject: string }[],
): Generator<Violation> {
  for (const receipt of book.closingReceipts ?? []) {
    const { id, source, status, providerId } = receipt;
    const name = `Closing receipt ${id} of order ${book.id}`;
    const violation = (what: string): Violation => ({ check: "closing_receipt", summary: `${name} ${what}.` });
    const request = rows?.requests.get(id);
    if (!isPossible(receipt)) yield { check: "value", summary: `${name} has an impossible state or amount.` };
    if (request?.order_id !== book.id) yield violation("has no request");
    else if (providerId === null && isUnfinished(receipt) && parseJsonObject(request.receipt ?? "") === null)
      yield violation(`is ${status}, and its contents are lost`);
    const sharesId = (other: ClosingReceipt): boolean => other !== receipt && other.providerId === providerId;
    if (providerId !== null && book.closingReceipts?.some(sharesId))
      yield violation(`has the provider's receipt ${providerId} in common with another`);
    if (needsPerson(receipt)) {
      if (!cases.some(({ kind, subject }) => kind === "receipt_failed" && subject === id))
        yield violation(`is ${status}, and no case tells of it`);
    } else if (isUnfinished(receipt) && !rows?.jobs.has(scoped(closingQueue(source), id))) {
      yield { check: "job", summary: `${name} is ${status}, and has no job.` };
    }
  }
}

/** A receipt that its order has lost would let the same money be set off again. */
export async function checkClosingRequests(tx: Tx, page: KeyRange<string>): Promise<Violation[]> {
  const requests = await tx.db
    .selectFrom("tillbook_closing_requests as q")
    .leftJoin("tillbook_orders as o", "o.id", "q.order_id")
    .select(["q.id", "q.order_id", "o.closing_receipts"])
    .where(within("q.id", page))
    .execute();
  return requests
    .filter(({ id, closing_receipts }) => !closing_receipts?.includes(`"id":${JSON.stringify(id)}`))
    .map(({ id, order_id }) => ({
      check: "closing_receipt",
      summary: `Request ${id} of order ${order_id} has no closing receipt.`,
    }));
}
