import type { Database } from "../store/database-transactions.js";
import { GroupCommit } from "../store/group-commit.js";
import type { Tx } from "../store/tx.js";

export type Transact = Database["transact"];

/**
 * How the steps of operations are committed. Each database has the way that is faster on it (docs/performance.md).
 * SQLite has one writer, so waiting steps run one after another and share a commit: 19% more refunds a second.
 * On PostgreSQL each step has its own transaction, locks only its order and runs beside the others: 6% more.
 */
export function stepCommits(database: Database): Transact {
  if (database.store.dialect.name === "postgres") return (step) => database.transact(step);
  const commits = new GroupCommit<(tx: Tx) => Promise<unknown>, unknown>(database, async (tx, steps) => {
    const results: unknown[] = [];
    for (const step of steps) results.push(await step(tx));
    return results;
  });
  return <Result>(step: (tx: Tx) => Promise<Result>) => commits.submit(step) as Promise<Result>;
}
