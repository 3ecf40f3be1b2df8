import { sql } from "kysely";
import type { Tx } from "../store/tx.js";

export interface QueueLoad {
  queue: string;
  count: number;
  failing: number;
  /** When its earliest job is due. */
  next: number;
  /** One of its jobs' errors. */
  error: string | null;
}

export function readQueueLoads({ db }: Tx): Promise<QueueLoad[]> {
  return db
    .selectFrom("tillbook_jobs")
    .select([
      "queue",
      db.fn.countAll<number>().as("count"),
      db.fn.count<number>("failing_since").as("failing"),
      db.fn.min<number>("run_at").as("next"),
      db.fn.max<string | null>("error").as("error"),
    ])
    .groupBy("queue")
    .execute();
}

export function countOpenCases({ db }: Tx): Promise<{ kind: string; count: number }[]> {
  return db
    .selectFrom("tillbook_cases")
    .select(["kind", db.fn.countAll<number>().as("count")])
    .where("state", "=", sql.lit("open"))
    .groupBy("kind")
    .execute();
}
