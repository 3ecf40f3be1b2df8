import { sql } from "kysely";
import * as z from "zod";
import { recordAction } from "../access/action-log.js";
import { actorName } from "../access/on-behalf.js";
import { LIBRARY } from "../access/rights.js";
import { type Refusal, refuse } from "../base/errors.js";
import { checked, idSchema, isId, textSchema, timeSchema } from "../base/input.js";
import { type Page, pageQuerySchema, toPage } from "../base/pagination.js";
import { rfc3339, rfc3339OrNull } from "../base/time.js";
import type { Database } from "../store/database-transactions.js";
import { selectPageRows } from "../store/paging.js";
import type { Tx } from "../store/tx.js";
import { LANGUAGES, type Language } from "../text/locale.js";
import { describeCase } from "./describe.js";
import { awaitsAnswer, CASE_KINDS, type CaseDetails, type CaseKind, failingId, MAX_CASES_AT_ONCE } from "./details.js";
import { type CaseTally, tallyOpenCases } from "./tally.js";

const stateSchema = z.enum(["open", "resolved"]);

export const caseSchema = z.object({
  id: z.string(),
  kind: z.enum(CASE_KINDS),
  state: stateSchema,
  orderId: z.string().nullable(),
  source: z.string().nullable().describe("This and the following ids are null unless the case is about one"),
  paymentId: z.string().nullable(),
  refundId: z.string().nullable(),
  receiptId: z.string().nullable().describe("The id of a closing receipt"),
  eventId: z.string().nullable(),
  disputeId: z.string().nullable(),
  disputeStatus: z
    .string()
    .nullable()
    .describe("`inquiry`, `open`, `lost`, or `withheld` for other money of an order that has lost one"),
  channel: z.string().nullable(),
  money: z
    .object({ amount: z.int(), currency: z.string() })
    .nullable()
    .describe("The sum that the summary names first: what was received, refunded or disputed"),
  code: z
    .string()
    .nullable()
    .describe(
      "For `refund_failed`: the provider's reason. For `invoice_unpaid`: `outside`, `no_money` or `other_payment`",
    ),
  reason: z.string().nullable().describe("For `dispute` and `fraud_warning`: the provider's reason, as its code"),
  dueBy: timeSchema
    .nullable()
    .describe("For a `dispute` that awaits the shop's answer, even if the case is resolved: when that is due"),
  answered: z.boolean().nullable().describe("For `dispute`: whether the shop has answered it"),
  url: z.string().nullable().describe("For `dispute`: the provider's page where it is answered"),
  summary: z.string(),
  advice: z.string(),
  detail: z.string().nullable().describe("The technical error or code behind it, which is not translated"),
  openedAt: timeSchema,
  resolvedAt: timeSchema.nullable(),
  resolvedBy: z.string().nullable().describe("Null when the case closed by itself"),
  resolvedByName: z.string().nullable(),
  note: z.string().nullable(),
});
export type Case = z.infer<typeof caseSchema>;

export const languageQuerySchema = z.object({
  lang: z.enum(LANGUAGES).optional().describe("The language of cases; English by default"),
});
export type Wording = z.input<typeof languageQuerySchema>;

export const caseQuerySchema = pageQuerySchema.extend({
  ...languageQuerySchema.shape,
  state: stateSchema.optional(),
  kind: z.enum(CASE_KINDS).optional(),
  orderId: idSchema.optional(),
});
export type CaseQuery = z.input<typeof caseQuerySchema>;

export const resolutionSchema = z.strictObject({ note: textSchema.trim().min(1, "must say what was done") });
export type Resolution = z.input<typeof resolutionSchema>;
export type ResolveResult = { ok: true; case: Case } | Refusal<"not_found">;

export const bulkResolutionSchema = resolutionSchema.extend({ ids: z.array(idSchema).min(1).max(MAX_CASES_AT_ONCE) });
export type BulkResolution = z.input<typeof bulkResolutionSchema>;

export const bulkResolvedSchema = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      outcome: z.enum(["resolved", "already_resolved", "not_found"]).describe("Only `resolved` has taken the note"),
      case: caseSchema.nullable(),
    }),
  ),
});
export type BulkResolved = z.infer<typeof bulkResolvedSchema>;

/** Cases as people see them: listed newest first, and resolved with a note. */
export class CaseService {
  constructor(private readonly database: Database) {}

  async list(input: CaseQuery = {}): Promise<Page<Case>> {
    const query = checked(caseQuerySchema, input);
    const rows = await this.database.read((tx) => {
      let cases = selectCases(tx);
      if (query.state) cases = cases.where("c.state", "=", query.state);
      if (query.kind) cases = cases.where("c.kind", "=", query.kind);
      if (query.orderId !== undefined) cases = cases.where("o.id", "=", query.orderId);
      return selectPageRows(cases, "c.seq", "desc", query);
    });
    return toPage(rows, query.limit, (row) => viewCase(row, query.lang));
  }

  async get(id: string, wording: Wording = {}): Promise<Case | null> {
    const { lang } = checked(languageQuerySchema, wording);
    const row =
      isId(id) && (await this.database.read((tx) => selectCases(tx).where("c.id", "=", id).executeTakeFirst()));
    return row ? viewCase(row, lang) : null;
  }

  /** How many cases of each kind are open, and about how much money. */
  tally(): Promise<CaseTally[]> {
    return this.database.read(tallyOpenCases);
  }

  /** Resolving a case again changes nothing. */
  async resolve(id: string, input: Resolution, by: string = LIBRARY.id): Promise<ResolveResult> {
    const { note } = checked(resolutionSchema, input);
    const [resolved] = isId(id) ? (await this.resolveMany({ ids: [id], note }, by)).data : [];
    return resolved?.case ? { ok: true, case: resolved.case } : noSuchCase();
  }

  /** Resolves them in one commit, and says what became of each. */
  async resolveMany(input: BulkResolution, by: string = LIBRARY.id): Promise<BulkResolved> {
    const { ids, note } = checked(bulkResolutionSchema, input);
    return this.database.transact(async (tx) => {
      const changed = await tx.db
        .updateTable("tillbook_cases")
        .set({ state: "resolved", resolved_at: tx.now, resolved_by: by, note })
        .where("id", "in", ids)
        .where("state", "=", "open")
        .returning("id")
        .execute();
      const rows = await selectCases(tx).where("c.id", "in", ids).execute();
      const data = [...new Set(ids)].map((id): BulkResolved["data"][number] => {
        const row = rows.find((one) => one.id === id);
        if (!row) return { id, outcome: "not_found", case: null };
        const isChanged = changed.some((one) => one.id === id);
        if (isChanged) recordAction(tx, by, "cases.resolve", id, row.order_id);
        return { id, outcome: isChanged ? "resolved" : "already_resolved", case: viewCase(row) };
      });
      return { data };
    });
  }
}

export function noSuchCase(): Refusal<"not_found"> {
  return refuse("not_found", "There is no such case.");
}

export function selectCases(tx: Tx) {
  return tx.db
    .selectFrom("tillbook_cases as c")
    .leftJoin("tillbook_orders as o", "o.seq", "c.order_seq")
    .leftJoin("tillbook_principals as p", "p.id", "c.resolved_by")
    .selectAll("c")
    .select(["o.id as order_id", "p.name as resolver"])
    .select((eb) =>
      // A resolved case's details are no longer kept up to date, though its dispute may still await an answer.
      eb
        .selectFrom("tillbook_disputes as d")
        .select("d.due_by")
        .whereRef("d.order_seq", "=", "c.order_seq")
        .where(sql<boolean>`c.kind = 'dispute' and c.subject = d.source || ':' || d.id`)
        .where(sql<boolean>`d.answered = 0 and d.status in ('inquiry', 'open')`)
        .limit(sql.lit(1))
        .as("still_due_by"),
    );
}

type CaseRow = Awaited<ReturnType<ReturnType<typeof selectCases>["execute"]>>[number];

function factsOf(details: CaseDetails) {
  const dispute = details.kind === "dispute" ? details : undefined;
  return {
    source: "source" in details ? details.source : null,
    paymentId: "paymentId" in details ? details.paymentId : failingId(details, "Payment"),
    refundId: "refundId" in details ? details.refundId : failingId(details, "Refund"),
    receiptId: "closing" in details ? details.closing.id : failingId(details, "Receipt"),
    eventId: failingId(details, "Event"),
    disputeId: dispute?.disputeId ?? null,
    disputeStatus: dispute?.status ?? null,
    channel: "channel" in details ? details.channel : null,
    money: "money" in details ? details.money : null,
    code: "code" in details ? details.code : null,
    reason: "reason" in details ? details.reason : null,
    dueBy: rfc3339OrNull(dispute && awaitsAnswer(dispute) ? (dispute.dueBy ?? null) : null),
    answered: dispute ? Boolean(dispute.answered) : null,
    url: dispute?.url ?? null,
  } satisfies Partial<Case>;
}

export function viewCase(row: CaseRow, lang?: Language): Case {
  const details = JSON.parse(row.detail) as CaseDetails;
  return {
    id: row.id,
    kind: row.kind as CaseKind,
    state: row.state as Case["state"],
    orderId: row.order_id,
    ...factsOf(details),
    ...(row.state === "resolved" && { dueBy: rfc3339OrNull(row.still_due_by) }),
    ...describeCase(details, lang),
    openedAt: rfc3339(row.opened_at),
    resolvedAt: rfc3339OrNull(row.resolved_at),
    resolvedBy: row.resolved_by,
    resolvedByName: actorName(row.resolved_by, row.resolver),
    note: row.note,
  };
}
