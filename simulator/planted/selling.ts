import type { Fault } from "./fault.js";

const HOLDS = "src/books/rules/hold-operations.ts";

/** Ways in which part payments, holds, closing receipts and subscriptions could go wrong. */
export const SELLING_FAULTS: Fault[] = [
  {
    name: "an agreed part as underpaid",
    provider: "stripe",
    edits: [["src/books/rules/cases-of-state.ts", " && !partPayments && ", " && "]],
  },
  {
    name: "a Check that refuses a part",
    provider: "cloudpayments",
    edits: [["src/books/model/amount-owed.ts", "amount !== chargeable && !isAgreedPart", "amount !== chargeable"]],
  },
  {
    name: "a capture of the whole hold",
    provider: "cloudpayments",
    edits: [["src/providers/cloudpayments/holds.ts", "Amount: decimalNumber(request),", ""]],
  },
  {
    name: "a capture retried under a new key",
    provider: "yookassa",
    edits: [["src/providers/yookassa/holds.ts", "`, id, fields)", "`, crypto.randomUUID(), fields)"]],
  },
  {
    name: "an amount lowered though not covered",
    provider: "paypal",
    edits: [[HOLDS, "if (keptOf(totals) + totals.authorized + released < due)", "if (false)"]],
  },
  {
    name: "a hold that lapses with no warning",
    provider: "yookassa",
    edits: [["src/books/notices/drafts.ts", "if (hold?.warned && ", "if (false && "]],
  },
  {
    name: "a receipt retried under a new key",
    provider: "cloudpayments",
    edits: [["src/providers/cloudpayments/closing-receipts.ts", "params, request.id)", "params, crypto.randomUUID())"]],
  },
  {
    name: "an unpaid renewal extends access",
    provider: "stripe",
    edits: [["src/providers/stripe/billing/normalize.ts", 'if (invoice.status !== "paid") return null;', ""]],
  },
  {
    name: "a start with every renewal",
    provider: "stripe",
    edits: [
      ["src/billing/follow-subscription.ts", "next.started && !old?.started", "next.active && isChanged"],
      ["src/billing/apply-billing.ts", 'type === "subscription.changed"', "true"],
    ],
  },
];
