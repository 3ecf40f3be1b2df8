import { randomBytes } from "node:crypto";
import pg from "pg";
import { inject } from "vitest";
import { postgres } from "../../src/store/postgres.js";
import type { Backend } from "./backend.js";
import { localTills } from "./local-till.js";

let pool: pg.Pool | undefined;

/** A till in the test's own process, with one new schema for tillbook's tables and another for the shop's. */
export const postgresBackend: Backend = {
  async createDatabase() {
    const url = new URL(inject("postgresUrl"));
    pool ??= new pg.Pool({ connectionString: url.href, allowExitOnIdle: true });
    const admin = pool;
    const schema = `tillbook_test_${randomBytes(8).toString("hex")}`;
    const shopSchema = `${schema}_shop`;
    await admin.query(`create schema ${shopSchema}`);
    // As in a real shop, the till's own schema is not on its search path.
    url.searchParams.set("options", `${url.searchParams.get("options") ?? ""} -c search_path=${shopSchema}`.trim());
    return {
      start: localTills(() => postgres(url.href, { schema })),
      sql: <Row>(text: string, parameters: readonly unknown[]) =>
        postgres(admin).write(async (connection) => {
          await connection.query(`set local search_path = ${shopSchema}, ${schema}`, []);
          return (await connection.query<Row>(numberPlaceholders(text), parameters)).rows;
        }),
      async destroy() {
        await admin.query(`drop schema if exists ${shopSchema}, ${schema} cascade`);
      },
    };
  },
};

function numberPlaceholders(text: string): string {
  let count = 0;
  return text.replace(/'[^']*'|\?/g, (found) => (found === "?" ? `$${++count}` : found));
}
