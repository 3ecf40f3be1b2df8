import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import type { JournalLine } from "../../src/index.js";
import { listAll } from "../cli/support.js";
import { cappedServe, count, event, head, Line, MIB } from "./support.js";

const FORGED = Number(process.env.FLOOD ?? 32_000);
const SOCKETS = 50;
const IN_FLIGHT = 8;

function forgery(serial: number): string {
  // The longest id that a journal line keeps.
  const body = event(String(serial).padEnd(255, "f"));
  return head({ "content-length": body.length, "x-signature": "0".repeat(64) }) + body;
}

test(`${FORGED} forged deliveries take bounded space, and real events get through`, { timeout: 300_000 }, async () => {
  const { url, space, deliver, expectBoundedMemory } = await cappedServe();
  const size = (name: string): number => statSync(space.path(name)).size / MIB;
  let sent = 0;
  const flood = Promise.all(
    Array.from({ length: SOCKETS }, async () => {
      const line = new Line(url);
      while (sent < FORGED) {
        const batch = Array.from({ length: Math.min(IN_FLIGHT, FORGED - sent) }, () => forgery(sent++));
        const due = line.verdicts.length + batch.length;
        await line.write(batch.join(""));
        await line.answered(due);
      }
      return line.verdicts;
    }),
  );
  const real: string[] = [];
  const halfway = { database: 0 };
  do {
    real.push(`real_${real.length}`);
    expect((await deliver(event(real.at(-1) as string))).json).toEqual({ verdict: "unmatched" });
    if (sent <= FORGED / 2) halfway.database = size("tillbook.db");
    await sleep(10);
  } while (sent < FORGED);
  expect(count((await flood).flat())).toEqual({ bad_signature: FORGED });

  const journal = await listAll<JournalLine>(url, "journal");
  const accepted = journal.filter(({ status }) => status === 200).map(({ eventId }) => eventId);
  const rejectedLines = journal.length - accepted.length;
  const [database, log] = [size("tillbook.db"), size("tillbook.db-wal")];
  expect(accepted.reverse()).toEqual(real);
  expect(rejectedLines).toBeGreaterThanOrEqual(10_000);
  expect(rejectedLines).toBeLessThanOrEqual(11_000);
  // Each real event rightly takes its body and its rows.
  expect(database).toBeLessThan(8 + real.length / 200);
  expect(log).toBeLessThan(40);
  const peakRss = expectBoundedMemory();
  if (process.env.FLOOD) console.info({ real: real.length, rejectedLines, halfway, database, log, peakRss });
});
