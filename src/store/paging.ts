import { type SelectQueryBuilder, sql } from "kysely";
import type { CheckedPageQuery } from "../base/page.js";

/** Selects the page after the cursor along a `seq` column, with one more row to tell whether another follows. */
export function pageOf<Tables, From extends keyof Tables, Row>(
  query: SelectQueryBuilder<Tables, From, Row>,
  column: `${From & string}.seq`,
  direction: "asc" | "desc",
  { after, limit }: CheckedPageQuery,
): Promise<Row[]> {
  const seq = sql.ref<number>(column);
  const rest = after ? query.where(seq, direction === "asc" ? ">" : "<", Number(after)) : query;
  return rest
    .orderBy(seq, direction)
    .limit(limit + 1)
    .execute() as Promise<Row[]>;
}
