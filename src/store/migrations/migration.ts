import type { SqlDialect } from "../store.js";

/** A released migration is never edited: stored data must open in every later release. */
export interface Migration {
  name: string;
  /** The lowest schema version whose code can still run after this migration. */
  oldestCode: number;
  statements(dialect: SqlDialect): string[];
}
