import { sql } from "kysely";
import { QUARTER_HOUR } from "../../base/calendar.js";
import { rfc3339 } from "../../base/time.js";
import type { Book } from "../../books/book.js";
import { type Turnover, turnoverOf, turnoverOfUnknown, unknownFeesOf } from "../../books/turnover.js";
import type { Database } from "../../store/database.js";
import type { Row } from "../../store/schema.js";
import type { Tx } from "../../store/tx.js";
import type { Breach } from "./breaches.js";
import { walk } from "./walk.js";

const SLOTS_AT_ONCE = 100;
const HALVES = ["in_high", "in_low", "out_high", "out_low", "unknown_fees"] as const;

/**
 * The turnover must be the sum of all orders, which no one snapshot reads. So they are tallied as they pass, and
 * only the slots that then differ, as those in use meanwhile do, are counted again within one snapshot.
 */
export class TurnoverTally {
  private readonly excess = new Map<string, { slot: number; sums: number[] }>();

  addOrder(book: Book, transfers: readonly Row<"tillbook_transfers">[]): void {
    for (const transfer of transfers) this.add(turnoverOf(transfer), -1);
    for (const fee of unknownFeesOf(book)) this.add(turnoverOfUnknown(fee), -1);
  }

  async *check(database: Database): AsyncGenerator<Breach[]> {
    const path = { start: Number.MIN_SAFE_INTEGER, columns: { tillbook_turnover: "slot" } } as const;
    const pages = walk<number, Turnover[]>(database, path, (tx, { after, upTo }) =>
      tx.db.selectFrom("tillbook_turnover").selectAll().where("slot", ">", after).where("slot", "<=", upTo).execute(),
    );
    for await (const page of pages) for (const row of page) this.add(row, 1);

    const differing = [...this.excess.values()].filter(({ sums }) => sums.some((sum) => sum !== 0));
    const slots = [...new Set(differing.map(({ slot }) => slot))].filter(Number.isSafeInteger);
    for (let done = 0; done < slots.length; done += SLOTS_AT_ONCE) {
      yield await database.read((tx) => recount(tx, slots.slice(done, done + SLOTS_AT_ONCE)));
      await new Promise<void>((resolve) => database.host.soon(resolve));
    }
  }

  private add(turnover: Turnover, sign: number): void {
    const { slot, source, kind, currency } = turnover;
    const key = `${slot} ${source} ${kind} ${currency}`;
    const sums = this.excess.get(key)?.sums ?? [];
    this.excess.set(key, { slot, sums: HALVES.map((name, index) => (sums[index] ?? 0) + sign * turnover[name]) });
  }
}

async function recount(tx: Tx, slots: number[]): Promise<Breach[]> {
  const list = sql.join(slots.map((slot) => sql.lit(slot)));
  const quarter = sql.lit(QUARTER_HOUR);
  const table = (name: string) => sql.table(`tillbook_${name}`);
  const halves = [sql`=`, sql`<>`].flatMap((is) =>
    [sql`>> 32`, sql`& 4294967295`].map(
      (half) => sql`case when debit ${is} 'provider:' || source then -(amount ${half}) else 0 end`,
    ),
  );
  const unknown = (kind: string) => sql`select at / ${quarter}, source, ${sql.lit(kind)}, currency, 0, 0, 0, 0, -1
    from ${table(`${kind}s`)} as item where fee is null and at / ${quarter} in (${list})`;
  const { rows } = await sql<Pick<Turnover, "slot" | "source" | "kind" | "currency">>`
    with slots (slot) as (values ${sql.join(slots.map((slot) => sql`(cast(${sql.lit(slot)} as bigint))`))}),
    excess (slot, source, kind, currency, a, b, c, d, e) as (
      select slot, source, kind, currency, ${sql.join(HALVES.map((name) => sql.ref(name)))}
        from ${table("turnover")} where slot in (${list})
      union all select slot, source, kind, currency, ${sql.join(halves)}, 0
        from slots join ${table("transfers")} on at >= slot * ${quarter} and at < (slot + 1) * ${quarter}
      union all ${unknown("payment")} and captured > 0
      union all ${unknown("dispute")} and status in ('open', 'won', 'lost')
      union all ${unknown("refund")} and status = 'succeeded' and exists (select 1 from ${table("payments")} as p
        where p.order_seq = item.order_seq and p.source = item.source and p.id = item.payment_id
          and p.currency = item.currency and p.captured > 0))
    select slot, source, kind, currency from excess group by 1, 2, 3, 4
    having sum(a) <> 0 or sum(b) <> 0 or sum(c) <> 0 or sum(d) <> 0 or sum(e) <> 0 order by 1, 2, 3, 4`.execute(tx.db);
  return rows.map(({ slot, source, kind, currency }) => ({
    check: "turnover",
    summary: `The ${kind} turnover of ${source} in ${currency}, for the quarter-hour from ${startOf(slot)}, differs from its transfers or unknown fees.`,
  }));
}

function startOf(slot: number): string {
  const at = slot * QUARTER_HOUR;
  return Number.isNaN(new Date(at).getTime()) ? `slot ${slot}` : rfc3339(at);
}
