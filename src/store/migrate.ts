import { SettingsError } from "../base/errors.js";
import type { Database } from "./database-transactions.js";
import { books } from "./migrations/001-books.js";
import { refunds } from "./migrations/002-refunds.js";
import { consoleTables } from "./migrations/003-console.js";
import { providers } from "./migrations/004-providers.js";
import { safeguards } from "./migrations/005/index.js";
import { restores } from "./migrations/006/index.js";
import { staffWork } from "./migrations/007/index.js";
import { selling } from "./migrations/008/index.js";
import type { Migration } from "./migrations/migration.js";
import type { Tx } from "./tx.js";

const MIGRATIONS: readonly Migration[] = [
  books,
  refunds,
  consoleTables,
  providers,
  safeguards,
  restores,
  staffWork,
  selling,
];

/** The schema version that this code was written for. */
export const SCHEMA_VERSION = MIGRATIONS.length;

export interface SchemaState {
  /** 0 for a database that tillbook has not used yet. */
  version: number;
  /** The lowest schema version whose code can run on it. */
  oldestCode: number;
}

export async function readSchemaState(tx: Tx): Promise<SchemaState> {
  const { rows } = await tx.query(tx.dialect.findMigrationsTable);
  const applied = rows.length > 0 ? await tx.db.selectFrom("tillbook_migrations").selectAll().execute() : [];
  return {
    version: Math.max(0, ...applied.map((row) => row.version)),
    oldestCode: Math.max(0, ...applied.map((row) => row.oldest_code)),
  };
}

/** Why this code cannot run on the schema, and what to do; null when it can. */
export function schemaProblem({ version, oldestCode }: SchemaState): string | null {
  if (version < SCHEMA_VERSION) {
    return `has schema ${version}, and this tillbook needs ${SCHEMA_VERSION}. Run \`tillbook migrate\` first.`;
  }
  if (oldestCode > SCHEMA_VERSION) {
    return (
      `has schema ${version}, which needs a tillbook written for schema ${oldestCode} or later; this one was ` +
      `written for ${SCHEMA_VERSION}. Upgrade tillbook, or restore the backup made before the migration.`
    );
  }
  return null;
}

export function requireUsableSchema(state: SchemaState): void {
  const problem = schemaProblem(state);
  if (problem) throw new SettingsError("store", problem);
}

/** Applies the missing migrations in one transaction, so that a crash or a second node finds all or none of them. */
export async function migrate(database: Database): Promise<{ from: number; to: number }> {
  const found = await database.read(readSchemaState);
  if (found.version < SCHEMA_VERSION) return database.transact((tx) => applyMigrations(tx), { unlimited: true });
  requireUsableSchema(found);
  return { from: found.version, to: found.version };
}

/** The same within the caller's transaction. Only the copy of an older backup stops short of today's schema. */
export async function applyMigrations(tx: Tx, upTo = SCHEMA_VERSION): Promise<{ from: number; to: number }> {
  const { integer, text } = tx.dialect.types;
  for (const statement of tx.dialect.beforeMigrating) await tx.query(statement);
  await tx.query(
    `create table if not exists tillbook_migrations (version ${integer} primary key, name ${text} not null,
        oldest_code ${integer} not null, applied_at ${integer} not null)`,
  );
  const { version: from } = await readSchemaState(tx);
  for (const [index, { name, oldestCode, statements }] of MIGRATIONS.slice(0, upTo).entries()) {
    if (index < from) continue;
    for (const statement of statements(tx.dialect)) await tx.query(statement);
    await tx.db
      .insertInto("tillbook_migrations")
      .values({ version: index + 1, name, oldest_code: oldestCode, applied_at: tx.now })
      .execute();
  }
  const state = await readSchemaState(tx);
  if (upTo === SCHEMA_VERSION) requireUsableSchema(state);
  return { from, to: state.version };
}
