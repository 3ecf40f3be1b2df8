import type { Stored } from "../types.js";

/** A kind of database, which any receiver can be started on. */
export interface Engine {
  name: string;
  /** Why it cannot run on this machine, if it cannot. */
  missing?: string;
  create(folder: string): Promise<FreshDatabase>;
}

export interface FreshDatabase {
  /** A file's path, or a URL. */
  location: string;
  rows<Row>(query: string): Promise<Row[]>;
  close(): Promise<void>;
}

/** A query for each list in `Stored`. Those for ids select a column `id`. */
export type StoredQueries = { [List in keyof Stored]: string };

export async function readStored(database: FreshDatabase, queries: StoredQueries): Promise<Stored> {
  const ids = async (query?: string) =>
    query === undefined ? undefined : (await database.rows<{ id: string }>(query)).map(({ id }) => id);
  return {
    eventIds: await ids(queries.eventIds),
    payments: await database.rows(queries.payments),
    paidOrderIds: await ids(queries.paidOrderIds),
    transfers: queries.transfers === undefined ? undefined : await database.rows(queries.transfers),
  };
}
