import { expect, it } from "vitest";
import { MAX_REJECTED_LINES, MAX_UNSIGNED_A_MINUTE } from "../../src/base/limits.js";
import type { Tillbook } from "../../src/index.js";
import { sqlite } from "../../src/store/sqlite.js";
import { eventOf, hint } from "../behaviour/sources/support.js";
import { puppet } from "../providers/puppet.js";
import { payment } from "../support/events.js";
import { databaseFile, openLibrary, receive } from "../support/library.js";
import { MINUTE } from "../support/time.js";

/** With an alarm clock that never rings, so nothing is read. */
async function open(now: () => number) {
  const store = sqlite(databaseFile());
  const sources = {
    ru: puppet({ apiUrl: "http://127.0.0.1:9", usualSenders: "192.0.2.0/24" }),
    signed: puppet({ apiUrl: "http://127.0.0.1:9" }),
  };
  const till = await openLibrary({ store, sources, background: () => {}, host: { now } });
  const count = async (from: string) =>
    (await store.read((connection) => connection.query<{ n: number }>(`select count(*) as n from ${from}`, []))).rows[0]
      ?.n;
  return { till, count };
}

async function send(till: Tillbook, count: number, peerOf: (index: number) => string): Promise<Record<string, number>> {
  const verdicts: Record<string, number> = {};
  for (let from = 0; from < count; from += 1000) {
    const batch = Array.from({ length: Math.min(1000, count - from) }, async (_, index) => {
      const peer = peerOf(from + index);
      const body = Buffer.from(eventOf(hint(`${peer} ${from + index}`)));
      const answer = await till.deliver("ru", { header: () => null, body, peer });
      if (answer.ok) verdicts[answer.verdict] = (verdicts[answer.verdict] ?? 0) + 1;
    });
    await Promise.all(batch);
  }
  return verdicts;
}

it("holds strangers to their rate and their room, and takes a usual sender's whole backlog", async () => {
  let now = Date.now();
  const { till, count } = await open(() => now);
  await receive(till, { ...payment(), mode: null, meaning: { kind: "ignored" } });

  expect(await send(till, 2500, (index) => `2001:db8::${index}`)).toEqual({ queued: MAX_UNSIGNED_A_MINUTE, busy: 500 });
  now += MINUTE;
  expect(await send(till, 1, () => "2001:db8::1:1")).toEqual({ queued: 1 });
  expect(await send(till, 4000, (index) => `198.51.100.${index % 200}`)).toEqual({ queued: 2999, busy: 1001 });
  expect(await send(till, 20_000, () => "192.0.2.7")).toEqual({ queued: 20_000 });

  expect(await count("tillbook_jobs where queue like 'unconfirmed%'")).toBe(25_000);
  expect(await count("tillbook_journal")).toBeLessThan(MAX_REJECTED_LINES + 1000);
  expect(await count("tillbook_journal where source = 'signed'")).toBe(1);
});
