import * as z from "zod";
import { recordAction } from "../access/actions.js";
import { LIBRARY } from "../access/rights.js";
import { type Refusal, refuse } from "../base/errors.js";
import { checked, idSchema, isId, textSchema, timeSchema } from "../base/input.js";
import { type Page, pageQuerySchema, toPage } from "../base/page.js";
import { rfc3339, rfc3339OrNull } from "../base/time.js";
import type { Database } from "../store/database.js";
import { pageOf } from "../store/paging.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";
import { CASE_KINDS, type CaseKind, type Trouble } from "./trouble.js";
import { describeTrouble } from "./wording.js";

const stateSchema = z.enum(["open", "resolved"]);

export const caseSchema = z.object({
  id: z.string(),
  kind: z.enum(CASE_KINDS),
  state: stateSchema,
  orderId: z.string().nullable(),
  summary: z.string(),
  advice: z.string(),
  openedAt: timeSchema,
  resolvedAt: timeSchema.nullable(),
  resolvedBy: z.string().nullable().describe("Null when the case closed by itself"),
  note: z.string().nullable(),
});
export type Case = z.infer<typeof caseSchema>;

export const caseQuerySchema = pageQuerySchema.extend({
  state: stateSchema.optional(),
  kind: z.enum(CASE_KINDS).optional(),
  orderId: idSchema.optional(),
});
export type CaseQuery = z.input<typeof caseQuerySchema>;

export const resolutionSchema = z.strictObject({ note: textSchema.trim().min(1, "must say what was done") });
export type Resolution = z.input<typeof resolutionSchema>;
export type ResolveResult = { ok: true; case: Case } | Refusal<"not_found">;

/** Cases as people see them: listed newest first, and resolved with a note. */
export class CaseDesk {
  constructor(private readonly database: Database) {}

  async list(input: CaseQuery = {}): Promise<Page<Case>> {
    const query = checked(caseQuerySchema, input);
    const rows = await this.database.read((tx) => {
      let cases = selectCases(tx);
      if (query.state) cases = cases.where("c.state", "=", query.state);
      if (query.kind) cases = cases.where("c.kind", "=", query.kind);
      if (query.orderId !== undefined) cases = cases.where("o.id", "=", query.orderId);
      return pageOf(cases, "c.seq", "desc", query);
    });
    return toPage(rows, query.limit, viewCase);
  }

  /** Resolving a case again changes nothing. */
  async resolve(id: string, input: Resolution, by: string = LIBRARY.id): Promise<ResolveResult> {
    const { note } = checked(resolutionSchema, input);
    const row =
      isId(id) &&
      (await this.database.transact(async (tx) => {
        const changed = await tx.db
          .updateTable("tillbook_cases")
          .set({ state: "resolved", resolved_at: tx.now, resolved_by: by, note })
          .where("id", "=", id)
          .where("state", "=", "open")
          .returning("id")
          .executeTakeFirst();
        const found = await selectCases(tx).where("c.id", "=", id).executeTakeFirst();
        if (changed) recordAction(tx, by, "cases.resolve", id, found?.order_id);
        return found;
      }));
    return row ? { ok: true, case: viewCase(row) } : refuse("not_found", "There is no such case.");
  }
}

function selectCases(tx: Tx) {
  return tx.db
    .selectFrom("tillbook_cases as c")
    .leftJoin("tillbook_orders as o", "o.seq", "c.order_seq")
    .selectAll("c")
    .select("o.id as order_id");
}

function viewCase(row: Row<"tillbook_cases"> & { order_id: string | null }): Case {
  return {
    id: row.id,
    kind: row.kind as CaseKind,
    state: row.state as Case["state"],
    orderId: row.order_id,
    ...describeTrouble(JSON.parse(row.detail) as Trouble),
    openedAt: rfc3339(row.opened_at),
    resolvedAt: rfc3339OrNull(row.resolved_at),
    resolvedBy: row.resolved_by,
    note: row.note,
  };
}
