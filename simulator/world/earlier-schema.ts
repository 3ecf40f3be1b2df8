import Sqlite from "better-sqlite3";
import { databaseOver } from "../../src/cli/backup/sqlite-file.js";
import { applyMigrations, SCHEMA_VERSION } from "../../src/store/migrate.js";
import type { Store } from "../../src/store/store.js";

type Statement = [sql: string, values: unknown[]];

let statements: Promise<Statement[]> | undefined;

/**
 * Gives a new SQLite database the schema before today's, so that the nodes still race to migrate it. Running every
 * migration would take a tenth of a history's time, and creating the tables as they end up takes far less.
 */
export async function createEarlierSchema(store: Store): Promise<void> {
  statements ??= dumpEarlierSchema();
  const dump = await statements;
  await store.write(async (connection) => {
    for (const [sql, values] of dump) await connection.query(sql, values);
  });
}

async function dumpEarlierSchema(): Promise<Statement[]> {
  const file = new Sqlite(":memory:");
  await databaseOver(file).transact((tx) => applyMigrations(tx, SCHEMA_VERSION - 1));
  const objects = file.prepare<[], { type: string; name: string; sql: string }>(
    "select type, name, sql from sqlite_master where name not like 'sqlite_%' order by rowid",
  );
  const dump = objects.all().flatMap(({ type, name, sql }): Statement[] => {
    const rows = type === "table" ? file.prepare<[], unknown[]>(`select * from ${name}`).raw().all() : [];
    return [[sql, []], ...rows.map((row): Statement => [`insert into ${name} values (${row.map(() => "?")})`, row])];
  });
  file.close();
  return dump;
}
