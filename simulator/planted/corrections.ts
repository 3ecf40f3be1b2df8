import type { Fault } from "./fault.js";

const ACCEPT = "src/books/rules/accept-order.ts";

/** Ways in which a correction, or a reminder of a dispute, could go wrong. */
export const CORRECTION_FAULTS: Fault[] = [
  {
    name: "a read moves a placed payment back",
    provider: "stripe",
    edits: [["src/reconcile/book-payment.ts", "owner?.movedByHand ? owner.orderId : whole.orderId", "whole.orderId"]],
  },
  {
    name: "cash recorded for each click",
    provider: "yookassa",
    edits: [["src/corrections/service.ts", 'deriveId("man", key)', 'deriveId("man", this.deps.database.host.uuid())']],
  },
  {
    name: "support may correct the books",
    provider: "stripe",
    edits: [["src/access/rights.ts", 'correct: ["finance"]', 'correct: ["finance", "support"]']],
  },
  {
    name: "a preview that is saved",
    provider: "stripe",
    edits: [
      [
        "src/corrections/service.ts",
        "const { version, changed } = draft;",
        "const { version, changed } = draft; await draft.open.save(); if (changed) return { ok: true, version, changed, changes: [] };",
      ],
    ],
  },
  {
    name: "accepted past an unread refund",
    provider: "stripe",
    edits: [[ACCEPT, "if (isUnlisted || orphanRefunds(book).length > 0)", "if (false)"]],
  },
  {
    name: "a reminder that is never planned",
    provider: "stripe",
    edits: [["src/books/unit-of-work.ts", "if (remindAt !== undefined && ", "if (false && "]],
  },
];
