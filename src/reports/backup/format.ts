import { Buffer } from "node:buffer";
import * as z from "zod";
import type { SqlValue } from "../../store/store.js";

// A backup travels as JSON Lines: `start`, any number of `rows`, and then `end` or `failed`.

export const BACKUP_TYPE = "text/plain; charset=utf-8";

const cellSchema = z.union([z.string(), z.number(), z.null(), z.object({ base64: z.string() })]);
export type Cell = z.infer<typeof cellSchema>;

const definitionSchema = z.object({ type: z.string(), name: z.string(), sql: z.string().regex(/^create /i) });
/** A table, index or trigger. */
export type Definition = z.infer<typeof definitionSchema>;

export const backupLineSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("start"), format: z.literal(1), definitions: z.array(definitionSchema) }),
  /** A row replaces an earlier one that has the same unique key. */
  z.object({
    kind: z.literal("rows"),
    table: z.string(),
    columns: z.array(z.string()),
    rows: z.array(z.array(cellSchema)),
  }),
  z.object({ kind: z.literal("end"), rows: z.int() }),
  z.object({ kind: z.literal("failed"), reason: z.string() }),
]);
export type BackupLine = z.infer<typeof backupLineSchema>;

export function toCell(value: SqlValue): Cell {
  return typeof value === "object" && value !== null ? { base64: Buffer.from(value).toString("base64") } : value;
}

export function fromCell(cell: Cell): SqlValue {
  return typeof cell === "object" && cell !== null ? Buffer.from(cell.base64, "base64") : cell;
}
