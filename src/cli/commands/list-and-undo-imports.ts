import { groupBy } from "../../base/collections.js";
import type { PastImport } from "../../books/order-import/history.js";
import type { KeptOrder, UndoReport } from "../../books/order-import/undo.js";
import { type ApiFlags, callApi, type PageFlags, printList } from "../api-client.js";
import { Failure } from "../exit-errors.js";
import { listOrderIds } from "../format-order-ids.js";
import { columns, printData, table, throttledProgress } from "../output.js";

const describeImports = columns<PastImport>({
  ID: ({ id }) => id,
  AT: ({ at }) => at,
  BY: ({ actorName }) => actorName,
  CREATED: ({ created }) => created,
  "MARKED FULFILLED": ({ markedFulfilled }) => markedFulfilled,
  UNDONE: ({ undone }) => undone && `${undone.at} by ${undone.actorName}: ${undone.removed} removed`,
});

export function list(flags: PageFlags): Promise<void> {
  return printList(flags, "order-imports", {}, describeImports);
}

type Undone = Omit<UndoReport, "next"> & { dryRun: boolean };

export async function undo(flags: ApiFlags & { dryRun?: boolean; note?: string }, id: string): Promise<void> {
  const { dryRun = false } = flags;
  const total: Undone = { dryRun, removed: 0, released: 0, unmarked: [], kept: [] };
  let after: string | undefined;
  const progress = throttledProgress();
  do {
    const body = { dryRun, note: flags.note, after };
    const call = { method: "POST" as const, path: ["order-imports", id, "undo"], body };
    const report = await callApi<UndoReport>(flags, call).catch((error: unknown) => {
      if (dryRun || after === undefined || !(error instanceof Failure)) throw error;
      throw new Failure(
        error.status,
        `${error.message} ${total.removed} orders are removed. Run it again for the rest.`,
      );
    });
    total.removed += report.removed;
    total.released += report.released;
    total.unmarked.push(...report.unmarked);
    total.kept.push(...report.kept);
    after = report.next ?? undefined;
    const seen = total.removed + total.released + total.unmarked.length + total.kept.length;
    if (after !== undefined) progress(`Looked at ${seen} orders`);
  } while (after !== undefined);
  printData(flags, total, describeUndone);
}

const REASONS: Record<KeptOrder["reason"], string> = {
  money: "a payment or a refund names them",
  page: "they have had a payment page or an invoice",
  changed: "they have been repriced, cancelled or marked fulfilled since",
  erased: "their customer has been erased, and importing them anew would bring the data back",
  confirmed: "they have been given again since",
  imported: "a later import lists them too",
};

function adviceOnRepeats(orders: KeptOrder[]): string {
  const commands = [...new Set(orders.map(({ laterImport }) => `\`tillbook orders undo-import ${laterImport}\``))];
  return `To remove them, run ${commands.join(" and ")}, and then this undo again.`;
}

function describeUndone({ dryRun, removed, released, unmarked, kept }: Undone): string[] {
  const keptAs = (marked: boolean, what: string, advice: string): string[] => {
    const orders = kept.filter(({ markedFulfilled }) => markedFulfilled === marked);
    return [...groupBy(orders, ({ reason }) => reason)].flatMap(([reason, group]) =>
      listOrderIds(
        group.map(({ id }) => id),
        `${what}, because ${REASONS[reason]}`,
        reason === "imported" ? adviceOnRepeats(group) : advice,
      ),
    );
  };
  return [
    ...table([
      [dryRun ? "to remove" : "removed", removed],
      [dryRun ? "to mark not fulfilled" : "marked not fulfilled", unmarked.length],
      ["kept", kept.length],
    ]),
    ...(released > 0
      ? [
          "",
          `Created by an earlier import: ${released}. To remove them, undo that one after this: \`tillbook orders imports\` lists it.`,
        ]
      : []),
    ...listOrderIds(
      unmarked,
      "Not fulfilled, as before the import",
      "Each will raise order.paid when its money is found.",
    ),
    ...keptAs(false, "Kept", "Cancel any that must not ship: `tillbook orders cancel ID`."),
    ...keptAs(
      true,
      "Still marked fulfilled",
      "They will never raise order.paid. If that is wrong, ship them yourself.",
    ),
    ...(dryRun ? ["", "This was a dry run: nothing was changed."] : []),
  ];
}
