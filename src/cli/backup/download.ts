import Sqlite from "better-sqlite3";
import { RETENTION_JOB } from "../../inbox/retention.js";
import { type BackupLine, backupLineSchema, type Definition, fromCell } from "../../reports/backup/format.js";
import { quoted } from "../../store/bulk.js";
import { openApi } from "../api.js";
import type { ConfigFlag } from "../environment.js";
import { TIME_LIMIT } from "../http.js";

const CUT_OFF = "the server's answer was cut off";

/** Builds a SQLite file from the running server's backup stream. */
export async function download(flags: ConfigFlag, path: string): Promise<void> {
  // A large backup takes as long as it takes, so only silence is limited.
  const stop = new AbortController();
  const silence = setTimeout(() => stop.abort(new Error("the server went silent")), TIME_LIMIT);
  const copy = new Sqlite(path);
  try {
    const { body } = await openApi(flags, { method: "GET", path: ["backup"], signal: stop.signal });
    await load(
      copy,
      linesOf(body, () => silence.refresh()),
    );
  } finally {
    clearTimeout(silence);
    stop.abort();
    copy.close();
  }
}

async function* linesOf(body: ReadableStream<Uint8Array> | null, onData: () => void): AsyncGenerator<string> {
  let rest = "";
  try {
    for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
      onData();
      const lines = text.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      yield* lines;
    }
  } catch (cause) {
    throw new Error(CUT_OFF, { cause });
  }
}

function parse(text: string): BackupLine {
  try {
    return backupLineSchema.parse(JSON.parse(text));
  } catch {
    throw new Error("the answer is no backup that this tillbook can read. Check TILLBOOK_URL, and both versions.");
  }
}

async function load(copy: Sqlite.Database, lines: AsyncIterable<string>): Promise<void> {
  let definitions: Definition[] = [];
  const create = (type: string): void => {
    for (const one of definitions) if (one.type === type) copy.prepare(one.sql).run();
  };
  let rows = 0;
  // Tables come in no order, and a draft that fails is thrown away.
  copy.exec("pragma foreign_keys = off; begin");
  for await (const text of lines) {
    const line = parse(text);
    if (line.kind === "failed") throw new Error(`the server broke off: ${line.reason}`);
    if (line.kind === "start") {
      ({ definitions } = line);
      create("table");
      create("index");
    } else if (line.kind === "rows") {
      const { table, columns } = line;
      const insert = copy.prepare(
        `insert or replace into "${table}" (${quoted(columns)}) values (${columns.map(() => "?").join(", ")})`,
      );
      for (const row of line.rows) insert.run(row.map(fromCell));
      rows += line.rows.length;
    } else {
      if (line.rows !== rows) throw new Error(`the server sent ${line.rows} rows, and ${rows} arrived`);
      // A body that was sent just before the server dropped it would otherwise be kept for good.
      copy.prepare("update tillbook_jobs set state = null where queue = ?").run(RETENTION_JOB.queue);
      create("trigger");
      copy.exec("commit");
      return;
    }
  }
  throw new Error(CUT_OFF);
}
