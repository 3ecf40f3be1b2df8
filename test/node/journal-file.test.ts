import fs, { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Tillbook } from "../../src/index.js";
import { journalFile, nodeHandler } from "../../src/runtime/node/index.js";
import { eventOf, openTill, post, serve, temporaryFolder } from "./harness.js";

function linesOf(path: string): unknown[] {
  return readFileSync(path, "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

function forge(till: Tillbook): Promise<unknown> {
  return till.deliver("signed", { header: () => null, body: Buffer.from("{}") });
}

test("appends a line for each delivery to what the file holds", async () => {
  const path = join(temporaryFolder(), "journal.jsonl");
  writeFileSync(path, '"earlier"\n');
  const url = `${await serve(nodeHandler(await openTill({ journal: journalFile(path) })))}/webhooks/signed`;
  const body = eventOf();
  await post(url, body, {});
  await post(url, body);
  const line = { at: expect.stringMatching(/^\d{4}-.*Z$/), source: "signed", eventId: JSON.parse(body).id };
  expect(linesOf(path)).toEqual([
    "earlier",
    { ...line, status: 401, verdict: "bad_signature" },
    { ...line, status: 200, verdict: "applied" },
  ]);
});

test("the lines of one commit share a sync, which comes before the first answer", async () => {
  const path = join(temporaryFolder(), "journal.jsonl");
  const till = await openTill({ journal: journalFile(path) });
  const steps: string[] = [];
  const sync = vi.spyOn(fs, "fdatasyncSync").mockImplementation(() => steps.push(`synced ${linesOf(path).length}`));
  syncBuiltinESMExports();
  onTestFinished(() => {
    sync.mockRestore();
    syncBuiltinESMExports();
  });
  await Promise.all([1, 2, 3].map(() => forge(till).then(() => steps.push("answered"))));
  expect(steps).toEqual(["synced 3", "answered", "answered", "answered"]);
});

test("starts a new file after a rotation", async () => {
  const path = join(temporaryFolder(), "journal.jsonl");
  const till = await openTill({ journal: journalFile(path) });
  await forge(till);
  renameSync(path, `${path}.1`);
  await forge(till);
  expect([linesOf(`${path}.1`).length, linesOf(path).length]).toEqual([1, 1]);
});

test("a folder that goes away fails no delivery, and writing resumes when it is back", async () => {
  const folder = temporaryFolder();
  const path = join(folder, "journal.jsonl");
  const till = await openTill({ journal: journalFile(path) });
  rmSync(folder, { recursive: true });
  expect(await forge(till)).toMatchObject({ status: 401 });
  mkdirSync(folder);
  await forge(till);
  expect(linesOf(path)).toHaveLength(1);
});

test.each([".", "missing/journal.jsonl"])("the unwritable path %s fails at once", (name) => {
  expect(() => journalFile(join(temporaryFolder(), name))).toThrow(
    expect.objectContaining({ name: "SettingsError", option: "journal" }),
  );
});

test("half a line that a crash left does not spoil the next", async () => {
  const path = join(temporaryFolder(), "journal.jsonl");
  writeFileSync(path, '{"at":"20');

  await forge(await openTill({ journal: journalFile(path) }));

  const [torn, next = ""] = readFileSync(path, "utf8").split("\n");
  expect([torn, JSON.parse(next)]).toMatchObject(['{"at":"20', { status: 401 }]);
});

test("a flood of forgeries stops filling the file, and real deliveries do not", async () => {
  const path = join(temporaryFolder(), "journal.jsonl");
  const till = await openTill({ journal: journalFile(path) });
  const url = `${await serve(nodeHandler(till))}/webhooks/signed`;

  await Promise.all(Array.from({ length: 11_000 }, () => forge(till)));
  await post(url, eventOf());
  await Promise.all([forge(till), forge(till)]);

  const lines = linesOf(path);
  expect(lines).toHaveLength(10_002);
  expect(lines.slice(-2)).toMatchObject([{ status: 200 }, { status: 401 }]);
  renameSync(path, `${path}.1`);
  await forge(till);
  expect(linesOf(path)).toHaveLength(1);
});

test("strangers' unsigned deliveries get so many lines a day, and the provider's own get all", () => {
  const path = join(temporaryFolder(), "journal.jsonl");
  const copy = journalFile(path);
  const line = { at: "2027-01-01T00:00:00Z", source: "yookassa", status: 200, verdict: "queued", eventId: "" } as const;

  for (let count = 0; count < 11_000; count++) copy(line, { fromStranger: true });
  copy({ ...line, eventId: "usual" }, { fromStranger: false });
  copy({ ...line, eventId: "tomorrow", at: "2027-01-02T00:00:00Z" }, { fromStranger: true });

  expect(linesOf(path).slice(10_000)).toMatchObject([{ eventId: "usual" }, { eventId: "tomorrow" }]);
});
