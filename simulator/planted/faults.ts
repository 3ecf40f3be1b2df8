import type { ProviderName } from "../providers/index.js";
import type { Edit } from "../run/bundle.js";
import { CORRECTION_FAULTS } from "./corrections.js";
import type { Fault } from "./fault.js";
import { MACHINE_FAULTS } from "./machines.js";
import { PEOPLE_FAULTS } from "./people.js";
import { RESTORE_FAULTS } from "./restores.js";
import { SELLING_FAULTS } from "./selling.js";

const SHIPPING = "src/books/model/order-status.ts";
const INBOX = "src/inbox/process-delivery.ts";
const JOBS = "src/jobs/queue.ts";
const SENDER = "src/refunds/sender.ts";
const EVENTS = "src/providers/stripe/parse-webhook.ts";

/** Mistakes that a payment system could plausibly have, each as edits to a copy of the source. */
const ON_STRIPE: Record<string, Edit[]> = {
  "no signature check": [[INBOX, "await source.verify(delivery, line.at)", '"valid"']],
  "an old signature accepted": [["src/providers/stripe/webhook-signature.ts", "checkSignedTime(time, now)", '"valid"']],
  "no mode check": [[INBOX, "event.mode !== this.deps.mode", "false"]],
  "200 before the commit": [
    [
      INBOX,
      "(await this.commits.submit({ verified })) as EventResult",
      '(this.commits.submit({ verified }).catch(() => {}), { verdict: "queued" })',
    ],
  ],
  "200 after a failed handler": [[INBOX, 'failed: "handler_failed"', "failed: verdict"]],
  "no dedupe": [["src/inbox/events/record-batch.ts", "earlier && isRepeat(verified, earlier)", "false"]],
  "a job enqueued during its run forgotten": [[JOBS, "} else if (enqueuedAgain) {", "} else if (false) {"]],
  "a sweep that re-reads nothing": [
    ["src/reconcile/compare-sweep-page.ts", "if (!enqueued.has(reference))", "if (false)"],
  ],
  "no fencing": [[JOBS, "if (row?.lease !== token) throw", "if (!row) return 0; if (false) throw"]],
  "a snapshot trusted though not final": [
    [EVENTS, "!FINAL_TYPES.has(type)", '!type.startsWith("payment_intent.")'],
    [EVENTS, "!intent || type !==", "!intent || false && type !=="],
  ],
  "a snapshot trusted though old": [[EVENTS, "FRESH_FOR = 5 * MINUTE", "FRESH_FOR = 60 * MINUTE"]],
  "a new key on retry": [
    ["src/providers/stripe/send-refund.ts", "idempotencyKey: id", "idempotencyKey: crypto.randomUUID()"],
  ],
  "a reservation released on time-out": [
    [
      SENDER,
      'if (answer.kind === "unknown") return this.keepUnknown(tx, lease, locked, answer.error);',
      'if (answer.kind === "unknown") return locked.setStatus("failed").then(() => this.finish(tx, lease, { kind: "done" }));',
    ],
  ],
  "a resend after the key lapsed": [[SENDER, "unread || objection || !keyIsFresh", "unread || objection"]],
  "reservations left out of the balance": [
    ["src/books/model/totals.ts", '"awaiting_approval", "queued", "unknown", ', ""],
    ["src/books/rules/unsent-refunds.ts", "? index <= position", "? index === position"],
  ],
  "no second rights check": [[SENDER, 'if (!may(requester, "refund") || !may(decider, "refund"))', "if (false)"]],
  "no second expiry check": [
    [
      SENDER,
      "if (tx.now >= request.expires_at)",
      'if (tx.now >= request.expires_at && refund.status === "awaiting_approval")',
    ],
  ],
  "no read before a refund": [[SENDER, "await this.rereads.readNow(refund.paymentId)", '{ kind: "booked" }']],
  "order.paid twice": [
    ["src/books/notices/drafts.ts", "after.paidNoticed && !before.paidNoticed", "after.paidNoticed"],
  ],
  "order.paid though disputed": [[SHIPPING, " || totals.disputed > 0", ""]],
  "order.paid though refunded": [
    [SHIPPING, "if (!isCovered(book, totals))", "if (totals.paid < (dueOf(book) ?? Infinity))"],
  ],
  "no reversing transfer": [["src/books/ledger/transfers.ts", "if (change < 0)", "if (false)"]],
  "an unknown fee as 0": [["src/providers/stripe/normalize.ts", "fee: null,", "fee: { amount: 0, currency },"]],
};

const PLANTED: Partial<Record<ProviderName, Record<string, Edit[]>>> = {
  stripe: ON_STRIPE,
  yookassa: {
    "a cancelled refund as paid": [
      [
        "src/providers/yookassa/normalize.ts",
        '"canceled" ? "failed" : "pending";\n  return {\n',
        '"canceled" ? "succeeded" : "pending";\n  return {\n',
      ],
    ],
    "two refunds cleared in one commit": [
      ["src/operations/sender.ts", "database.transact((tx) => this.permit(", "this.transact((tx) => this.permit("],
    ],
    "pending refunds never polled": [["src/reconcile/poll-pending.ts", ' && refund.status === "pending"', " && false"]],
  },
  cloudpayments: {
    "a one-hour key trusted for a day": [
      ["src/providers/cloudpayments/send-refund.ts", "keyLifetime: KEY_LIFETIME", "keyLifetime: 24 * KEY_LIFETIME"],
    ],
    "the wrong acknowledgement": [["src/providers/cloudpayments/index.ts", "acknowledgement: ACKNOWLEDGEMENT,", ""]],
  },
  paypal: {
    "any webhook's signature accepted": [
      ["src/providers/paypal/webhook-signature.ts", 'if (!verify("sha256"', 'if (false && !verify("sha256"'],
    ],
    "a refund without its amount": [
      [
        "src/providers/paypal/send-refund.ts",
        "{ amount, custom_id: refundCustomId(id) }",
        "{ custom_id: refundCustomId(id) }",
      ],
    ],
  },
};

export const FAULTS: Fault[] = [
  ...Object.entries(PLANTED).flatMap(([provider, faults]) =>
    Object.entries(faults).map(([name, edits]) => ({ name, provider: provider as ProviderName, edits })),
  ),
  ...PEOPLE_FAULTS,
  ...MACHINE_FAULTS,
  ...RESTORE_FAULTS,
  ...CORRECTION_FAULTS,
  ...SELLING_FAULTS,
];
