import type { Row } from "../../src/store/schema.js";
import type { Connection } from "../../src/store/store.js";

// The checker reads the tables with its own SQL, and takes only their types from the product.

/** The tables that are watched at every commit. */
export interface Rows {
  orders: Row<"tillbook_orders">[];
  payments: Row<"tillbook_payments">[];
  refunds: Row<"tillbook_refunds">[];
  disputes: Row<"tillbook_disputes">[];
  transfers: Row<"tillbook_transfers">[];
  refund_requests: Row<"tillbook_refund_requests">[];
  principals: Pick<Row<"tillbook_principals">, "id" | "revoked_at">[];
  events: Pick<Row<"tillbook_events">, "seq" | "id" | "verdict">[];
  notices: Pick<Row<"tillbook_notices">, "id" | "order_seq" | "type" | "data">[];
  reads: Pick<Row<"tillbook_reads">, "seq" | "payment_id" | "outcome">[];
  meta: Row<"tillbook_meta">[];
  subscriptions: Row<"tillbook_subscriptions">[];
}

/** The database as one commit left it. */
export interface Commit {
  rows: Rows;
  at: number;
  step: number;
}

/** Has a part of the checker forget what restored books have forgotten. `told` says that they have a backup's mark. */
export type Rewind = (rows: Rows, told: boolean) => void;

const COLUMNS: Record<keyof Rows, string> = {
  orders: "*",
  payments: "*",
  refunds: "*",
  disputes: "*",
  transfers: "*",
  refund_requests: "*",
  principals: "id, revoked_at",
  events: "seq, id, verdict",
  notices: "id, order_seq, type, data",
  reads: "seq, payment_id, outcome",
  meta: "name, value",
  subscriptions: "*",
};
const TABLES = Object.keys(COLUMNS) as (keyof Rows)[];

export const NO_ROWS: Rows = {
  orders: [],
  payments: [],
  refunds: [],
  disputes: [],
  transfers: [],
  refund_requests: [],
  principals: [],
  events: [],
  notices: [],
  reads: [],
  meta: [],
  subscriptions: [],
};

export async function select<T>(connection: Connection, sql: string, ...values: number[]): Promise<T[]> {
  return (await connection.query<T>(sql, values)).rows;
}

/** Reads the tables that were written, or all. The others keep their arrays, and `before` itself means no change. */
export async function readRows(connection: Connection, before: Rows, written?: ReadonlySet<string>): Promise<Rows> {
  let rows = before;
  for (const table of TABLES) {
    if (written && !written.has(`tillbook_${table}`)) continue;
    rows = { ...rows, [table]: await select(connection, `select ${COLUMNS[table]} from tillbook_${table} order by 1`) };
  }
  return rows;
}

export function total<T extends { amount: number }>(items: readonly T[], counts: (item: T) => boolean): number {
  return items.reduce((sum, item) => sum + (counts(item) ? item.amount : 0), 0);
}

/** Books from a backup that no node has started on. */
export const hasBackupMark = ({ meta }: Rows): boolean => meta.some(({ name }) => name === "backed_up_at");
export const isPaused = ({ meta }: Rows): boolean =>
  meta.some(({ name, value }) => name === "pause" && value !== "null");

/** A payment that a person has recorded, or its refund. No provider knows of it. */
export const isManual = ({ source }: { source: string }): boolean => source === "manual";

type Acceptance = { waived: number; paid: Record<string, number>; reviews: string[] };

export function acceptanceOf({ acceptance }: Rows["orders"][number]): Acceptance | undefined {
  return acceptance === null ? undefined : (JSON.parse(acceptance) as Acceptance);
}

export const isUnsent = ({ status }: { status: string }): boolean => ["awaiting_approval", "queued"].includes(status);
/** Sent, and either paid or still able to be. */
export const isLive = ({ status }: { status: string }): boolean => ["unknown", "pending", "succeeded"].includes(status);
export const isCharged = ({ status }: { status: string }): boolean => status === "open" || status === "lost";

/** What a payment has left by the books, after chargebacks and the refunds that were sent. */
export function leftOf(rows: Rows, paymentId: string): number {
  return (
    (rows.payments.find(({ id }) => id === paymentId)?.captured ?? 0) -
    total(rows.disputes, (dispute) => dispute.payment_id === paymentId && isCharged(dispute)) -
    total(rows.refunds, (refund) => refund.payment_id === paymentId && isLive(refund))
  );
}
