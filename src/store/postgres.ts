import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { messageOf, SettingsError, StoreUnavailable } from "../base/errors.js";
import { createMutex } from "../base/mutex.js";
import { bulkStatements } from "./postgres-bulk.js";
import { postgresDialect, WRITE_PLANS } from "./postgres-dialect.js";
import { settledSeq } from "./postgres-feed.js";
import { isDirect, nameOf, OUTDATED } from "./postgres-statements.js";
import type { Connection, QueryOutcome, Store } from "./store.js";

export interface PostgresOptions {
  /** The schema that holds tillbook's tables. Default `tillbook`. */
  schema?: string;
  /** Has the server refuse every write. */
  readOnly?: boolean;
}

/** What tillbook needs of the shop's own `pg` pool. */
export interface PostgresPool {
  connect(): Promise<unknown>;
}

const MAX_TRIES = 10;

// Settings last for the transaction only, so that a pooler in transaction mode can hand the connection on.
// A node that freezes is cut off before its leases lapse, and its locks with it.
const BEGIN_WRITE =
  "begin isolation level read committed; set local synchronous_commit = on; " +
  "set local idle_in_transaction_session_timeout = '15s'; set local statement_timeout = '10s'; " +
  WRITE_PLANS.map((name) => `set local ${name} = off`).join("; ");
const BEGIN_READ = "begin isolation level repeatable read read only";

/** Another transaction got there first: serialisation, deadlock, or a unique key. Running again will see it. */
const CONFLICT = /^(40001|40P01|23505)$/;
/** Connection, login, no such database, resources, shutdown, I/O, a read-only standby, time-outs. */
const UNAVAILABLE = /^(08|28|3D|53|57|58|25006|25P03|55P03)/;

const INT8 = 20;
const types = {
  getTypeParser: (oid: number, format?: "text"): unknown =>
    oid === INT8 ? parseInt8 : pg.types.getTypeParser(oid, format),
} as pg.CustomTypesConfig;

// tillbook's own integers all fit. One of the shop's that does not stays text, as `pg` would leave it.
function parseInt8(text: string): number | string {
  return Number.isSafeInteger(Number(text)) ? Number(text) : text;
}

/** The store for any number of nodes. It takes a URL, or the shop's own pool, which it then leaves open. */
export function postgres(target: string | PostgresPool, options: PostgresOptions = {}): Store {
  const { schema = "tillbook", readOnly = false } = options;
  if (!/^[a-z_][a-z0-9_]{0,62}$/.test(schema))
    throw new SettingsError("store", "needs a schema name of lower-case letters, digits and _");
  const own = typeof target === "object" && typeof target?.connect === "function" ? undefined : openPool(target);
  const pool = own?.pool ?? (target as pg.Pool);
  const run = <T>(begin: string, work: (connection: Connection) => Promise<T>): Promise<T> =>
    // Writes find all their rows by key, so one plan fits them all. The shop's own connections are left as they were.
    transaction(pool, schema, begin, own !== undefined && begin === BEGIN_WRITE, work);
  let closed: Promise<void> | undefined;
  return {
    dialect: postgresDialect(schema),
    secrets: own?.secrets,
    // So that this process prepares one batch while the server works on others.
    concurrentBatches: 3,
    write: (work) => run(readOnly ? BEGIN_READ : BEGIN_WRITE, work),
    read: (work) => run(BEGIN_READ, work),
    settledNotices: settledSeq(`"${schema}".tillbook_notices`, (work) => run(BEGIN_READ, work)),
    close: () => (closed ??= own?.pool.end() ?? Promise.resolve()),
  };
}

function openPool(target: unknown): { pool: pg.Pool; secrets: string[] } {
  const connectionString = typeof target === "string" ? target.trim() : "";
  let password: unknown;
  try {
    if (!/^postgres(ql)?:\/\//i.test(connectionString)) throw new Error("no scheme");
    ({ password } = new pg.Client({ connectionString }));
  } catch {
    // The URL may hold a password, so it is never quoted.
    throw new SettingsError(
      "store",
      "needs a postgres:// URL or a pg pool. Percent-encode any odd character in a password.",
    );
  }
  const limits = { max: 10, connectionTimeoutMillis: 5000, query_timeout: 30_000 };
  const pool = new pg.Pool({ connectionString, ...limits, pipeline: true, keepAlive: true, allowExitOnIdle: true });
  // An idle connection that breaks is dropped by the pool. Unheard, its error would end the process.
  pool.on("error", () => {});
  return { pool, secrets: typeof password === "string" ? [password] : [] };
}

async function transaction<T>(
  pool: pg.Pool,
  schema: string,
  begin: string,
  mayPrepare: boolean,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    const session = await openSession(pool, schema);
    try {
      // What is outdated on one connection is so on all the others, which could use up the tries.
      return await session.run(begin, mayPrepare && tries === 1, work);
    } catch (error) {
      if (!session.worthRetrying || tries >= MAX_TRIES) throw error;
      await sleep(Math.random() * 4 * tries);
    }
  }
}

// By callback, so that the client is never without a listener: an error that nobody hears ends the process.
function openSession(pool: pg.Pool, schema: string): Promise<Session> {
  return new Promise((resolve, reject) => {
    pool.connect((error, client) =>
      client && !error ? resolve(new Session(client, schema)) : reject(unavailable(error)),
    );
  });
}

function unavailable(error: unknown): StoreUnavailable {
  return new StoreUnavailable(`PostgreSQL: ${messageOf(error)}`, { cause: error });
}

/** One try at a transaction, on one connection. */
class Session implements Connection {
  /** It met a conflict, or lost its connection before the commit was sent. Either way nothing was stored. */
  worthRetrying = false;
  private failure: unknown;
  private broken = false;
  private ended = false;
  private prepares = false;
  private readonly inTurn = createMutex();
  private readonly onError = (): void => {
    this.broken = true;
  };

  constructor(
    private readonly client: pg.PoolClient,
    private readonly schema: string,
  ) {
    client.on("error", this.onError);
  }

  async run<T>(begin: string, mayPrepare: boolean, work: (connection: Connection) => Promise<T>): Promise<T> {
    try {
      // Not awaited, to save a round trip: should it fail, so does all that follows it.
      this.send(begin, []).catch(() => {});
      this.prepares = mayPrepare && isDirect(this.client);
      const result = await work(this);
      this.ended = true;
      const { command } = await this.send("commit", []).catch((error: unknown) => {
        // A commit whose answer is lost may have happened.
        this.worthRetrying = false;
        throw error;
      });
      if (command !== "COMMIT") throw this.failure;
      return result;
    } catch (error) {
      this.ended = true;
      // What follows a failed statement only says that the transaction is aborted.
      const cause = this.failure ?? error;
      if (!this.broken) await this.send("rollback", []).catch(this.onError);
      throw cause;
    } finally {
      if (!this.broken) this.client.off("error", this.onError);
      this.client.release(this.broken);
    }
  }

  async query<Row>(sql: string, parameters: readonly unknown[], recurring = false): Promise<QueryOutcome<Row>> {
    if (this.ended) throw new Error("this transaction has ended");
    const { rows, rowCount } = await this.send(sql, parameters, recurring && this.prepares ? nameOf(sql) : undefined);
    return { rows: rows as Row[], changed: rowCount ?? 0 };
  }

  async write(batches: Parameters<Connection["write"]>[0]): Promise<void> {
    await Promise.all(
      bulkStatements(this.schema, batches).map(({ sql, parameters }) => this.query(sql, parameters, true)),
    );
  }

  private send(text: string, values: readonly unknown[], name?: string): Promise<pg.QueryResult> {
    // Statements that are asked for together leave in one packet.
    const socket = this.client.pipeline ? this.client.connection.stream : undefined;
    if (socket?.writableCorked === 0) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    const query = (): Promise<pg.QueryResult> => this.client.query({ name, text, values: values as unknown[], types });
    return (this.client.pipeline ? query() : this.inTurn(query)).catch((error: unknown) => {
      throw this.classify(error, name !== undefined);
    });
  }

  private classify(error: unknown, named: boolean): unknown {
    // Not `instanceof`: the shop's pool may come from another copy of `pg`.
    const code = error instanceof Error && "severity" in error && "code" in error ? String(error.code) : undefined;
    const lost = code === undefined ? !(error instanceof TypeError) : UNAVAILABLE.test(code);
    const classified = lost ? unavailable(error) : error;
    // The connection is given up, and a new one prepares afresh.
    const outdated = named && OUTDATED.test(code ?? "");
    if (this.failure === undefined) {
      this.failure = classified;
      // A full disk or a time-out would only happen again.
      this.worthRetrying =
        code === undefined
          ? lost && !/timeout/.test(messageOf(error))
          : outdated || CONFLICT.test(code) || /^(08|57P0)/.test(code);
    }
    this.broken ||= lost || outdated;
    return classified;
  }
}
