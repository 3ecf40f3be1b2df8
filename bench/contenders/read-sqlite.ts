import Database from "better-sqlite3";
import type { Stored } from "../types.js";

/** A query for each list in `Stored`. Those for ids select one column. */
export type StoredQueries = { [List in keyof Stored]: string };

export function readSqlite(file: string, queries: StoredQueries): Stored {
  const db = new Database(file, { fileMustExist: true });
  const ids = (query: string) => db.prepare<[], string>(query).pluck().all();
  const rows = <Row>(query: string) => db.prepare<[], Row>(query).all();
  try {
    return {
      eventIds: ids(queries.eventIds),
      payments: rows(queries.payments),
      paidOrderIds: ids(queries.paidOrderIds),
      transfers: queries.transfers === undefined ? undefined : rows(queries.transfers),
    };
  } finally {
    db.close();
  }
}
