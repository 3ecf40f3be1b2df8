import { scoped } from "../../base/collections.js";
import type { NewCase } from "../../cases/details.js";
import { owedBy } from "../model/amount-owed.js";
import type { Book } from "../model/book.js";
import { type HoldFailure, lastOperationOf } from "../model/hold.js";

/** The failures that nothing else tells of: no notice of the payment's, no other case and nobody's own action. */
const NEEDS_A_PERSON = new Set<HoldFailure | undefined>(["declined", "no_answer", "authority_revoked", "restored"]);

/** A case lasts until the hold is captured or asked about again, or the order needs its money no more. */
export function failedHoldCaptures(book: Book): NewCase[] {
  const newCases: NewCase[] = [];
  for (const payment of book.payments) {
    const operation = lastOperationOf(payment);
    if (operation?.kind !== "capture" || !NEEDS_A_PERSON.has(operation.failure)) continue;
    const { source, id, currency, held, captured } = payment;
    const isWanted = book.paidAtCancel === null && (held > 0 || owedBy(book) !== null);
    if (!isWanted || captured !== operation.captured || operation.orderId !== book.id) continue;
    const { amount, failure, code } = operation;
    const about = { money: { amount, currency }, source, reference: id, error: code ?? failure ?? "" };
    const details = { kind: "capture_failed", ...about, hold: failure === "declined" ? "declined" : "unmade" } as const;
    newCases.push({ subject: scoped(source, operation.id), details, cause: [operation.id] });
  }
  return newCases;
}
