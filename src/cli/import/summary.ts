import { groupBy } from "../../base/collections.js";
import type { ImportReport } from "../../books/order-import.js";
import type { ImportedOrder } from "../../books/orders.js";
import { formatMoney, sumOf } from "../../money/money.js";
import { table } from "../output.js";

export interface Contents {
  orders: number;
  unfulfilled: number;
  /** To compare with the shop's own figures. A sum past 2^53 is null. */
  totals: { currency: string; orders: number; amount: number | null }[];
}

export interface Summary extends Contents, Omit<ImportReport, "conflicts"> {
  ok: true;
  dryRun: boolean;
  repeats: number;
  ignoredColumns: string[];
}

const MAX_IDS_SHOWN = 10;

export function contentsOf(orders: ImportedOrder[]): Contents {
  const totals = [...groupBy(orders, ({ currency }) => currency)].map(([currency, group]) => {
    const amount = sumOf(group, (order) => order.amount);
    return { currency, orders: group.length, amount: Number.isSafeInteger(amount) ? amount : null };
  });
  return {
    orders: orders.length,
    unfulfilled: orders.filter(({ fulfilled }) => !fulfilled).length,
    totals: totals.sort((one, other) => one.currency.localeCompare(other.currency)),
  };
}

/** What may be shipped because of this file. */
export function describeUnfulfilled({ orders, unfulfilled }: Contents): string {
  return unfulfilled === 0
    ? "Every order in the file is fulfilled, so none will raise order.paid."
    : `Not fulfilled: ${unfulfilled} of ${orders}. Each will raise order.paid when its money is found, at once if it is booked already.`;
}

export function describeSummary(summary: Summary): string[] {
  const { dryRun, created, unchanged, repeats, totals, markedFulfilled, alreadyNoticed, stillFulfilled } = summary;
  const sums = totals.map(({ currency, amount }) => [
    "total",
    amount === null ? null : formatMoney({ amount, currency }),
  ]);
  return [
    ...table([
      [dryRun ? "to create" : "created", created],
      [dryRun ? "to mark fulfilled" : "marked fulfilled", markedFulfilled.length],
      ["unchanged", unchanged],
      ...(repeats > 0 ? [["repeated rows", repeats]] : []),
      ...sums,
    ]),
    ...note(
      markedFulfilled,
      "Fulfilled in the file, and not in tillbook",
      `${dryRun ? "The import will mark them" : "They are now marked"} fulfilled, so they will never raise order.paid.`,
    ),
    ...note(
      alreadyNoticed,
      "Fulfilled in the file, but order.paid has been raised already",
      "That cannot be taken back, and one that is still on its way will be delivered. " +
        "Find those with `tillbook effects --state queued` and `--state failed`, and stop them with `tillbook effects acknowledge ID`.",
    ),
    ...note(
      stillFulfilled,
      "Not fulfilled in the file, but fulfilled in tillbook",
      "They stay fulfilled, and will never raise order.paid. If the file is right, ship them yourself.",
    ),
    ...(dryRun ? ["", "This was a dry run: nothing was imported."] : []),
  ];
}

function note(ids: string[], what: string, advice: string): string[] {
  if (ids.length === 0) return [];
  const more = ids.length > MAX_IDS_SHOWN ? ` and ${ids.length - MAX_IDS_SHOWN} more (--json lists all)` : "";
  return ["", `${what}: ${ids.slice(0, MAX_IDS_SHOWN).join(", ")}${more}.`, advice];
}
