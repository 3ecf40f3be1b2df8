import { rmSync } from "node:fs";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { expect, type TestContext, test, vi } from "vitest";
import { download } from "../../src/cli/backup/download.js";
import { API_KEY, workspace } from "../cli/support.js";
import { runs } from "./support.js";

const cells = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.constant("a\nb\u2028"),
  fc.maxSafeInteger(),
  fc.constant(null),
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
);
const tables = fc.array(cells, { minLength: 1, maxLength: 6 });

function linesFor(values: unknown[]): string[] {
  const definitions = [
    { type: "table", name: "kept", sql: "create table kept (value)" },
    { type: "table", name: "tillbook_jobs", sql: "create table tillbook_jobs (queue, state)" },
  ];
  const rows = values.map((value) => [[Buffer.isBuffer(value) ? { base64: value.toString("base64") } : value]]);
  return [
    { kind: "start", format: 1, definitions },
    ...rows.map((some) => ({ kind: "rows", table: "kept", columns: ["value"], rows: some })),
    { kind: "end", rows: values.length },
  ].map((line) => `${JSON.stringify(line)}\n`);
}

/** `fetch` is replaced, since a socket would join the chunks again. */
function restorer(context: TestContext): (bytes: Buffer, chunkSize: number) => Promise<unknown[]> {
  const path = workspace(context).path("copy.db");
  const fetch = vi.spyOn(globalThis, "fetch");
  vi.stubEnv("TILLBOOK_URL", "http://127.0.0.1:9").stubEnv("TILLBOOK_API_KEY", API_KEY);
  context.onTestFinished(() => {
    fetch.mockRestore();
    vi.unstubAllEnvs();
  });
  return async (bytes, chunkSize) => {
    const body = new ReadableStream({
      start(stream) {
        for (let at = 0; at < bytes.length; at += chunkSize) stream.enqueue(bytes.subarray(at, at + chunkSize));
        stream.close();
      },
    });
    fetch.mockResolvedValue(new Response(body));
    rmSync(path, { force: true });
    await download({}, path);
    const copy = new Sqlite(path);
    const values = copy.prepare("select value from kept order by rowid").pluck().all();
    copy.close();
    return values;
  };
}

test("a backup stream gives back every value, wherever its chunks break", async (context) => {
  const restore = restorer(context);
  await fc.assert(
    fc.asyncProperty(tables, fc.integer({ min: 1, max: 40 }), async (values, chunkSize) => {
      expect(await restore(Buffer.from(linesFor(values).join("")), chunkSize)).toEqual(values);
    }),
    runs(40),
  );
});

test("a stream that is cut off, or has a line lost, doubled or garbled, is refused with the reason", async (context) => {
  const restore = restorer(context);
  await fc.assert(
    fc.asyncProperty(tables, fc.nat(), fc.json(), async (values, place, other) => {
      const lines = linesFor(values);
      const bytes = Buffer.from(lines.join(""));
      const at = 1 + (place % values.length);
      const edited = (...put: string[]) => restore(Buffer.from(lines.toSpliced(at, 1, ...put).join("")), 64);
      await expect(restore(bytes.subarray(0, place % bytes.length), 64)).rejects.toThrow("cut off");
      await expect(edited()).rejects.toThrow(`${values.length - 1} arrived`);
      await expect(edited(`${lines[at]}${lines[at]}`)).rejects.toThrow(`${values.length + 1} arrived`);
      await expect(edited(`${other}\n`)).rejects.toThrow("no backup");
    }),
    runs(30),
  );
});
