import { sqlite } from "../../src/store/sqlite/index.js";
import type { Connection, Store, WriteOptions } from "../../src/store/store.js";
import { createEarlierSchema } from "./earlier-schema.js";
import type { Process } from "./process.js";
import { copySqlite } from "./sqlite-copy.js";

/** One process's way to the database. */
export interface DatabaseLink
  extends Pick<Store, "dialect" | "connections" | "concurrentBatches" | "read" | "settledNotices"> {
  /** @param witness the transaction's last act. It sees the rows as the commit will leave them, and takes no time. */
  write<T, Seen>(
    work: (connection: Connection) => Promise<T>,
    witness: (connection: Connection, result: T) => Promise<Seen>,
    options?: WriteOptions,
  ): Promise<Seen>;
}

/** Makes the database what it was, and ends every open transaction. `finish` runs in the same commit. */
export type PutBack = (finish: (connection: Connection) => Promise<void>) => Promise<void>;

/** The database of one history, which outlives its nodes. */
export interface SharedDatabase {
  /** For the story and the checker: it never fails, and takes no time. */
  readonly store: Store;
  connect(process: Process): DatabaseLink;
  /** Copies what has been committed. Neither this nor putting it back takes any time. */
  copy(): Promise<PutBack>;
  /** Resolves once a real server has done all that it can before the clock moves on. */
  catchUp?(): Promise<void>;
  close(): Promise<void>;
}

/** SQLite in memory, where a transaction begins and ends within one step of the clock. */
export async function sharedSqlite(): Promise<SharedDatabase> {
  const store = sqlite(":memory:");
  await createEarlierSchema(store);
  return {
    store,
    connect: () => ({
      dialect: store.dialect,
      read: (work) => store.read(work),
      write: (work, witness) => store.write(async (connection) => witness(connection, await work(connection))),
    }),
    copy: () => copySqlite(store),
    close: () => store.close(),
  };
}
