import { scoped } from "../../base/collections.js";
import type { Explain } from "../../base/errors.js";
import type { Book } from "../../books/model/book.js";
import { readBooksOfPayments } from "../../books/storage/find-by-provider-id.js";
import { newestPaymentIds } from "../../books/storage/load.js";
import { findJobs } from "../../jobs/queue.js";
import type { Abilities } from "../../providers/abilities.js";
import type { Remark } from "../../providers/capabilities.js";
import { readContexts } from "../../reconcile/load-read-context.js";
import { rereadQueue } from "../../reconcile/reread-queues.js";
import type { Database } from "../../store/database-transactions.js";
import type { Tx } from "../../store/tx.js";
import { failed, passed, warning } from "../findings.js";
import { compareWithBooks } from "./compare-payment.js";

/** At about three calls each, the whole doctor stays within the 50 that a Worker on the Free plan may make. */
const PAYMENTS_TO_COMPARE = 10;

interface Snapshot {
  books: Map<string, Book>;
  awaitingReread: Set<string>;
}

/** Reads the payments of the newest orders from the provider, and compares them with the books. */
export async function checkRecentPayments(
  database: Database,
  source: string,
  read: NonNullable<Abilities["read"]>,
  explain: Explain,
): Promise<Remark[]> {
  const ids = await database.read((tx) => newestPaymentIds(tx, source, PAYMENTS_TO_COMPARE));
  if (ids.length === 0) return [passed("There are no payments to compare yet.")];
  const before = await database.read((tx) => readSnapshot(tx, source, ids));
  const contexts = await database.read((tx) => readContexts(tx, source, ids));
  const readings = await Promise.all(
    ids.map(async (id, index) => ({ id, reading: await read(id, contexts[index]).catch(explain) })),
  );
  const after = await database.read((tx) => readSnapshot(tx, source, ids));

  const remarks = readings.flatMap(({ id, reading }): Remark | [] => {
    const key = scoped(source, id);
    const book = after.books.get(key);
    const name = `Payment ${id} of order ${book?.id}`;
    if (typeof reading === "string") {
      return failed(`${name} cannot be read: ${reading}`, "Check the key's rights, and run the doctor again.");
    }
    const difference = book && compareWithBooks(book, source, id, reading);
    if (!difference) return [];
    // Books that changed during the read may be newer than what it returned.
    const isChanging = after.awaitingReread.has(id) || JSON.stringify(before.books.get(key)) !== JSON.stringify(book);
    return isChanging
      ? warning(`${name} is being brought up to date: ${difference}.`, "Run the doctor again in a minute.")
      : failed(
          `${name} differs: ${difference}.`,
          `Run \`tillbook orders sync\` on it, and \`tillbook reconcile\` for others like it. Then see \`tillbook cases\`.`,
        );
  });
  return remarks.length > 0 ? remarks : [passed(`Recent payments agree with the provider: ${ids.length} compared.`)];
}

async function readSnapshot(tx: Tx, source: string, ids: string[]): Promise<Snapshot> {
  const jobs = await findJobs(tx, [rereadQueue(source)], ids);
  return { books: await readBooksOfPayments(tx, ids), awaitingReread: new Set(jobs.map(({ key }) => key)) };
}
