import { sql } from "kysely";
import * as z from "zod";
import { checked, idSchema, timeSchema } from "../base/input.js";
import { MAX_REJECTED_LINES } from "../base/limits.js";
import { type Page, pageQuerySchema, toPage } from "../base/page.js";
import { rfc3339 } from "../base/time.js";
import { inserting } from "../store/bulk.js";
import type { Database } from "../store/database.js";
import { pageOf } from "../store/paging.js";
import type { Tx } from "../store/tx.js";
import { VERDICT_STATUS, VERDICTS, type Verdict } from "./verdict.js";

export const journalLineSchema = z.object({
  at: timeSchema,
  source: z.string(),
  status: z.int(),
  verdict: z.enum(VERDICTS),
  eventId: z.string(),
});
export type JournalLine = z.infer<typeof journalLineSchema>;

export const journalQuerySchema = pageQuerySchema.extend({
  source: idSchema.optional(),
  verdict: z.enum(VERDICTS).optional(),
  eventId: idSchema.optional(),
});
export type JournalQuery = z.input<typeof journalQuerySchema>;

/** One delivery and what became of it. */
export interface Line {
  at: number;
  source: string;
  verdict: Verdict;
  eventId: string;
}

export function viewLine({ at, source, verdict, eventId }: Line): JournalLine {
  return { at: rfc3339(at), source, status: VERDICT_STATUS[verdict], verdict, eventId };
}

const adding = inserting("tillbook_journal", ["at", "source", "status", "verdict", "event_id", "rejected"]);

/** Anybody can cause these without limit, so their lines are kept in bounded space. */
export function isRejection(verdict: Verdict): boolean {
  return VERDICT_STATUS[verdict] !== 200 && verdict !== "handler_failed";
}

export function writeLine(tx: Tx, { at, source, verdict, eventId }: Line): void {
  const rejected = isRejection(verdict) ? 1 : 0;
  tx.write(adding, { at, source, status: VERDICT_STATUS[verdict], verdict, event_id: eventId, rejected });
}

export async function pruneRejections(tx: Tx): Promise<void> {
  const rejected = sql<boolean>`rejected = 1`;
  const newestToDrop = tx.db
    .selectFrom("tillbook_journal")
    .select("seq")
    .where(rejected)
    .orderBy("seq", "desc")
    .limit(1)
    .offset(MAX_REJECTED_LINES);
  await tx.db.deleteFrom("tillbook_journal").where(rejected).where("seq", "<=", newestToDrop).execute();
}

/** Newest first. */
export async function listJournal(database: Database, input: JournalQuery = {}): Promise<Page<JournalLine>> {
  const query = checked(journalQuerySchema, input);
  const rows = await database.read((tx) => {
    let lines = tx.db.selectFrom("tillbook_journal as j").selectAll();
    if (query.source) lines = lines.where("source", "=", query.source);
    if (query.verdict) lines = lines.where("verdict", "=", query.verdict);
    if (query.verdict && isRejection(query.verdict)) lines = lines.where(sql<boolean>`rejected = 1`);
    if (query.eventId) lines = lines.where("event_id", "=", query.eventId);
    return pageOf(lines, "j.seq", "desc", query);
  });
  return toPage(rows, query.limit, (row) =>
    viewLine({ ...row, verdict: row.verdict as Verdict, eventId: row.event_id }),
  );
}
