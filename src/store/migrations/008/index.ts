import type { Migration } from "../migration.js";
import { billing } from "./billing.js";
import { capturedHolds } from "./captured-holds.js";
import { closingReceipts } from "./closing-receipts.js";
import { holds } from "./holds.js";
import { partPayments } from "./part-payments.js";

/** Each part is a file of its own, in this folder. */
const PARTS: Migration["statements"][] = [partPayments, holds, capturedHolds, closingReceipts, billing];

export const selling: Migration = {
  name: "selling",
  // Older code would not know whose an invoice's payment is, nor what a smaller capture does to its order.
  oldestCode: 8,
  statements: (dialect) => PARTS.flatMap((part) => part(dialect)),
};
