import { randomBytes } from "node:crypto";
import pg from "pg";
import { inject } from "vitest";
import type { Store } from "../../src/index.js";
import { postgres } from "../../src/store/postgres/index.js";
import { noticeWatermark } from "../../src/store/postgres/notice-watermark.js";
import type { Backend } from "./backend.js";
import { lend } from "./lend-store.js";
import { localTills } from "./local-till.js";
import { GIVEN_POSTGRES_URL } from "./postgres-available.js";

let pool: pg.Pool | undefined;
/** Migrating and dropping a schema takes longer than most tests, so on the private server one is emptied and kept. */
const emptied: string[] = [];

/** A new connection costs the server a process and cold caches, so each schema keeps its connections too. */
const stores = new Map<string, Store>();

function openStore(url: string, schema: string): Store {
  const kept = stores.get(schema) ?? postgres(url, { schema });
  stores.set(schema, kept);
  const store = lend(kept);
  // This is all that a store remembers of its rows.
  return { ...store, settledNotices: noticeWatermark(`"${schema}".tillbook_notices`, store.read) };
}

const emptying = (schema: string): string => `do $$ declare name text; begin
  set local session_replication_role = replica;
  perform from ${schema}.tillbook_migrations;
  for name in select relname from pg_class where relnamespace = '${schema}'::regnamespace and relkind = 'r' loop
    if name <> 'tillbook_migrations' then execute format('delete from ${schema}.%I', name); end if;
  end loop;
  perform setval(oid, 1, false) from pg_class where relnamespace = '${schema}'::regnamespace and relkind = 'S';
end $$`;

/** Changes with any table, index, column, default, constraint, trigger, rule, function or migration of the schema. */
const fingerprint = (schema: string): string => `
  with relations as (select * from pg_class where relnamespace = '${schema}'::regnamespace)
  select md5(string_agg(part, ' ' order by part)) as fingerprint from (
    select (oid, relname, relacl, reloptions, relrowsecurity, relpersistence)::text from relations
    union all select (attrelid, attnum, attname, atttypid, atttypmod, attnotnull, attidentity)::text from pg_attribute
      where attrelid = any(array(select oid from relations where relkind = 'r'))
    union all select (oid, tgenabled)::text from pg_trigger where tgrelid = any(array(select oid from relations))
    union all select oid::text from pg_attrdef where adrelid = any(array(select oid from relations))
    union all select oid::text from pg_constraint where conrelid = any(array(select oid from relations))
    union all select oid::text from pg_rewrite where ev_class = any(array(select oid from relations))
    union all select (oid, prosrc)::text from pg_proc where pronamespace = '${schema}'::regnamespace
    union all select applied::text from ${schema}.tillbook_migrations applied
  ) parts (part)`;

/** A till in the test's own process, with one new schema for tillbook's tables and another for the shop's. */
export const postgresBackend: Backend = {
  async createDatabase() {
    const url = new URL(inject("postgresUrl"));
    pool ??= new pg.Pool({ connectionString: url.href, allowExitOnIdle: true });
    const admin = pool;
    let destroyed = false;
    const schema = emptied.pop() ?? `tillbook_test_${randomBytes(8).toString("hex")}`;
    const shopSchema = `${schema}_shop`;
    await admin.query(`create schema if not exists ${shopSchema}`);
    // As in a real shop, the till's own schema is not on its search path.
    url.searchParams.set("options", `${url.searchParams.get("options") ?? ""} -c search_path=${shopSchema}`.trim());
    // Null where no till has made its tables.
    const readFingerprint = (): Promise<string | null> =>
      admin.query(fingerprint(schema)).then(
        ({ rows }) => rows[0].fingerprint,
        () => null,
      );
    /** Taken before the test's first statement, which may change the tables themselves. */
    let original: Promise<string | null> | undefined;
    const isKeepable = async (): Promise<boolean> => {
      if (GIVEN_POSTGRES_URL) return false;
      if (!original) return true;
      await admin.query(`drop schema if exists ${shopSchema} cascade`);
      return (await original) !== null && (await original) === (await readFingerprint());
    };
    return {
      start: localTills(() => openStore(url.href, schema)),
      async sql<Row>(text: string, parameters: readonly unknown[]) {
        original ??= readFingerprint();
        await original;
        return postgres(admin).write(async (connection) => {
          await connection.query(`set local search_path = ${shopSchema}, ${schema}`, []);
          return (await connection.query<Row>(numberPlaceholders(text), parameters)).rows;
        });
      },
      async destroy() {
        if (destroyed) return;
        destroyed = true;
        // A till that never started has left nothing to empty.
        if ((await isKeepable()) && (await admin.query(emptying(schema)).catch(() => null)))
          return void emptied.push(schema);
        await stores.get(schema)?.close();
        stores.delete(schema);
        await admin.query(`drop schema if exists ${shopSchema}, ${schema} cascade`);
      },
    };
  },
};

function numberPlaceholders(text: string): string {
  let count = 0;
  return text.replace(/'[^']*'|\?/g, (found) => (found === "?" ? `$${++count}` : found));
}
