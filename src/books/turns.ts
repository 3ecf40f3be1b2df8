import { scoped } from "../base/collections.js";
import type { Book } from "./book.js";
import { type DatedConcern, disputeTrouble } from "./troubles.js";

/** Cases that a change calls for though the new state does not. A person closes them. */
export function turnsBetween(before: Book, after: Book): DatedConcern[] {
  // A bank debit that is taken back is lost from the start, and would otherwise never have had a case.
  return after.disputes
    .filter(
      ({ status }, position) =>
        status === "lost" && !["open", "lost"].includes(before.disputes[position]?.status ?? ""),
    )
    .map((dispute) => ({
      subject: scoped(dispute.source, dispute.id),
      trouble: disputeTrouble(dispute),
      at: dispute.at,
    }));
}
