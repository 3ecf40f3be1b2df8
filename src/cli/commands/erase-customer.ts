import { HOUR } from "../../base/time.js";
import type { Erasure, ErasureInput } from "../../erasure/service.js";
import { type ApiFlags, callApi } from "../api-client.js";
import { confirm } from "../confirm.js";
import { EXIT_USAGE, Failure } from "../exit-errors.js";
import { printData } from "../output.js";

type EraseFlags = ApiFlags & Pick<ErasureInput, "note" | "compact"> & { yes?: boolean };

const counted = (count: number, what: string): string => `${count} ${what}${count === 1 ? "" : "s"}`;

function recordsText({ orders, subscriptions }: Erasure): string {
  return counted(orders, "order") + (subscriptions > 0 ? ` and ${counted(subscriptions, "subscription")}` : "");
}

/** It never prints the id, since its output may be kept as the proof. */
export async function erase(flags: EraseFlags, customer: string): Promise<void> {
  if (/^\.{0,2}$/.test(customer))
    throw new Failure(EXIT_USAGE, "The customer's id is empty, or cannot be used in a URL.");
  const call = (body: ErasureInput): Promise<Erasure> =>
    callApi(flags, { method: "POST", path: ["customers", customer, "erase"], body, signal: AbortSignal.timeout(HOUR) });
  if (!flags.yes) {
    const found = await call({ note: flags.note, dryRun: true });
    await confirm(
      `This customer has ${recordsText(found)}. Erase their personal data for good?`,
      "Nothing was erased.",
    );
  }
  printData(flags, await call({ note: flags.note, compact: flags.compact }), (erasure) => [
    erasure.orders + erasure.subscriptions > 0
      ? `Erased the personal data of ${recordsText(erasure)}. The amounts stay.`
      : "No order has this customer. Either they have been erased already, or the id is spelt otherwise.",
    ...(erasure.subscriptions > 0 ? ["Erasure ends no subscription. Cancel any that is running at the provider."] : []),
    ...(erasure.filesClean
      ? []
      : [
          "The database's files may still hold old copies of the rows. On SQLite, repeat this with --compact at a " +
            "quiet time; for the other stores, see Erasure in the manual.",
        ]),
    "Earlier backups, and the provider, keep what they have.",
  ]);
}
