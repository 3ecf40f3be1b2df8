import { sql } from "kysely";
import * as z from "zod";
import { QUARTER_HOUR } from "../base/calendar.js";
import { summing } from "../store/bulk.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";
import { type Book, backedRefunds } from "./book.js";
import { holdsMoney } from "./totals.js";
import { providerAccount, type TransferKind } from "./transfers.js";

/** What one transfer, or one unknown fee, adds to its quarter of an hour. */
export type Turnover = Omit<Row<"tillbook_turnover">, "writer">;
type Posted = Omit<Row<"tillbook_transfers">, "seq" | "order_seq">;

const HALF = 2 ** 32;
const NOTHING = { in_high: 0, in_low: 0, out_high: 0, out_low: 0, unknown_fees: 0 };

const adding = summing(
  "tillbook_turnover",
  ["slot", "source", "kind", "currency"],
  ["in_high", "in_low", "out_high", "out_low", "unknown_fees"],
);

export const slotOf = (at: number): number => Math.floor(at / QUARTER_HOUR);

/** Whether the money came into the provider's account. */
export const isIncoming = ({ debit, source }: Pick<Posted, "debit" | "source">): boolean =>
  debit === providerAccount(source);

export function turnoverOf(transfer: Posted): Turnover {
  const { at, source, kind, currency, amount } = transfer;
  const turnover = { slot: slotOf(at), source, kind, currency, ...NOTHING };
  const flow = isIncoming(transfer) ? "in" : "out";
  turnover[`${flow}_high`] = Math.floor(amount / HALF);
  turnover[`${flow}_low`] = amount % HALF;
  return turnover;
}

export interface UnknownFee {
  kind: TransferKind;
  item: { source: string; id: string; currency: string; at: number };
}

/** What may have cost a fee that the provider has not named. */
export function unknownFeesOf(book: Book): UnknownFee[] {
  const unknown: UnknownFee[] = [];
  for (const item of book.payments) if (!item.fee && item.captured > 0) unknown.push({ kind: "payment", item });
  for (const item of backedRefunds(book))
    if (!item.fee && item.status === "succeeded") unknown.push({ kind: "refund", item });
  for (const item of book.disputes)
    if (!item.fee && (holdsMoney(item) || item.status === "won")) unknown.push({ kind: "dispute", item });
  return unknown;
}

export function turnoverOfUnknown({ kind, item: { at, source, currency } }: UnknownFee, count = 1): Turnover {
  return { slot: slotOf(at), source, kind, currency, ...NOTHING, unknown_fees: count };
}

export function addTransfer(tx: Tx, transfer: Posted): void {
  tx.add(adding, turnoverOf(transfer));
}

export function recountUnknownFees(tx: Tx, before: Book, after: Book): void {
  for (const fee of unknownFeesOf(before)) tx.add(adding, turnoverOfUnknown(fee, -1));
  for (const fee of unknownFeesOf(after)) tx.add(adding, turnoverOfUnknown(fee));
}

/** From an instant up to, and not including, another. Both are whole quarters of an hour. */
export interface Period {
  start: number;
  end: number;
}

export const ALL_TIME: Period = { start: -8.64e15, end: 8.64e15 };

export interface Sums {
  incoming: bigint;
  outgoing: bigint;
  unknownFees: number;
}

export function sumsOf(halves: Record<keyof typeof NOTHING, number | string>): Sums {
  return {
    incoming: (BigInt(halves.in_high) << 32n) + BigInt(halves.in_low),
    outgoing: (BigInt(halves.out_high) << 32n) + BigInt(halves.out_low),
    unknownFees: Number(halves.unknown_fees),
  };
}

/** The period's turnover, summed for each value of the columns `by`. */
export async function readTurnover<By extends "slot" | "source" | "kind" | "currency">(
  tx: Tx,
  { start, end }: Period,
  by: readonly By[],
): Promise<(Pick<Turnover, By> & Sums)[]> {
  const key = sql.join(by.map((name) => sql.ref(name)));
  // In two halves and as text, because a sum can pass what the database or a JavaScript number holds.
  const sums = Object.keys(NOTHING).map((name) => sql`cast(sum(${sql.ref(name)}) as text) as ${sql.ref(name)}`);
  const { rows } = await sql<Pick<Turnover, By> & Record<keyof typeof NOTHING, string>>`
    select ${key}, ${sql.join(sums)} from ${sql.table("tillbook_turnover")}
    where slot >= ${slotOf(start)} and slot < ${slotOf(end)} group by ${key}`.execute(tx.db);
  return rows.map((row) => ({ ...row, ...sumsOf(row) }));
}

export const totalSchema = z.union([z.int(), z.string()]).describe("Decimal text only past 2^53 - 1");

export function exact(total: bigint): z.infer<typeof totalSchema> {
  return Number.isSafeInteger(Number(total)) ? Number(total) : String(total);
}
