import { getLogger } from "@logtape/logtape";
import { type Explain, type Refusal, refuse } from "../../base/errors.js";
import { nextTurn, withTimeLimit } from "../../base/host.js";
import { SECOND } from "../../base/time.js";
import type { Database } from "../../store/database.js";
import type { Schema } from "../../store/schema.js";
import type { Tx } from "../../store/tx.js";
import type { Definition } from "./format.js";
import { Pipe } from "./pipe.js";
import { readDefinitions, TableReader } from "./tables.js";

const log = getLogger(["tillbook", "backup"]);

export const USE_PG_DUMP =
  "A PostgreSQL database is backed up with its own tool: pg_dump, with --schema naming the schema of tillbook.";

/** A Durable Object takes no webhook while the read is held. These bound one wait for the client, and the whole. */
const STALL_LIMIT = 5 * SECOND;
const HOLD_LIMIT = 30 * SECOND;

/**
 * Tables whose rows may be sent ahead of the held read, which then adds only their newest. An event that is judged
 * again gets a new row, which replaces the old in the copy. A rejection that is pruned meanwhile, or a body that is
 * dropped, stays in the copy until its own pruning. A table that is not named here is read whole, which is always safe.
 */
const GROWING: ReadonlySet<string> = new Set<keyof Schema>([
  "tillbook_events",
  "tillbook_journal",
  "tillbook_notices",
  "tillbook_transfers",
]);

export interface Backup {
  ok: true;
  /** JSON Lines. Only a stream whose last line is of the kind `end` is whole. */
  stream: ReadableStream<Uint8Array>;
}

export async function streamBackup(database: Database, explain: Explain): Promise<Backup | Refusal<"unsupported">> {
  if (database.store.dialect.name !== "sqlite") return refuse("unsupported", USE_PG_DUMP);
  const { definitions, readers } = await database.read(async (tx) => {
    const definitions = await readDefinitions(tx);
    const tables = definitions.filter(({ type }) => type === "table");
    return { definitions, readers: await Promise.all(tables.map((table) => TableReader.open(tx, table))) };
  });
  const pipe = new Pipe();
  send(database, definitions, readers, pipe).catch((error: unknown) => {
    const reason = explain(error);
    log.warn("A backup was broken off: {reason}", { reason });
    pipe.write({ kind: "failed", reason });
  });
  return { ok: true, stream: pipe.stream };
}

async function send(database: Database, definitions: Definition[], readers: TableReader[], pipe: Pipe): Promise<void> {
  const { host } = database;
  let rows = 0;
  const sendPage = async (tx: Tx, reader: TableReader): Promise<boolean> => {
    const { line, done } = await reader.next(tx);
    if (line) pipe.write(line);
    rows += line?.rows.length ?? 0;
    return done;
  };

  pipe.write({ kind: "start", format: 1, definitions });
  for (const reader of readers.filter(({ table }) => GROWING.has(table))) {
    for (let done = false; !done; ) {
      await nextTurn(host);
      await pipe.drained();
      done = await database.read((tx) => sendPage(tx, reader));
    }
  }

  // A client that has stopped reading by now never gets to hold anything.
  await pipe.drained(0);
  await database.read(async (tx) => {
    const deadline = host.monotonic() + HOLD_LIMIT;
    if (JSON.stringify(await readDefinitions(tx)) !== JSON.stringify(definitions)) {
      throw new Error("the schema changed during the backup");
    }
    for (const reader of readers) {
      for (let done = false; !done; ) {
        const left = deadline - host.monotonic();
        if (left <= 0) throw new Error(`the database cannot be held for more than ${HOLD_LIMIT / SECOND} s`);
        await withTimeLimit(host, Math.min(STALL_LIMIT, left), "the client reads too slowly", () => pipe.drained());
        done = await sendPage(tx, reader);
      }
    }
  });
  pipe.write({ kind: "end", rows });
}
