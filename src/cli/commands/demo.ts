import { SettingsError } from "../../base/errors.js";
import { brokenPromises, runDemo } from "../../sandbox/demo.js";
import { Failure, NO, USAGE } from "../failure.js";
import { type JsonFlag, printData, table } from "../output.js";

export async function demo(flags: JsonFlag & { journal: string }): Promise<void> {
  const rows = await runDemo(flags.journal).catch((error: unknown) => {
    const ofJournal = error instanceof SettingsError && error.option === "journal";
    throw ofJournal ? new Failure(USAGE, `--journal ${error.problem}`) : error;
  });
  printData(flags, rows, () => [
    ...table([
      ["DELIVERY", "HTTP", "VERDICT", "ORDER", "STATE", "BOOKED", "SHIPPED", "EVENT"],
      ...rows.map((row) => [
        row.delivery,
        row.status,
        row.verdict,
        row.order,
        row.state,
        row.booked,
        row.shipped,
        row.event,
      ]),
    ]),
    "",
    "BOOKED counts the order's ledger entries, and SHIPPED the completed runs of the shop's handler.",
  ]);
  const broken = brokenPromises(rows);
  if (broken.length > 0) throw new Failure(NO, `The demo did not go as promised: ${broken.join("; ")}.`);
}
