import type { Edit } from "../run/bundle.js";
import type { Fault } from "./fault.js";

const SHIPPING = "src/books/model/order-status.ts";
const NOTICES = "src/books/notices/drafts.ts";

const ANY_SESSION_SETS_THE_PRICE: Edit = [
  "src/books/model/totals.ts",
  "candidates.find((payment) => setsPrice(payment, terms.amount))",
  "candidates[0]",
];
const STALE_PAGES_KEPT: Edit = ["src/books/decide.ts", "book = withoutStalePages(book);", ""];
const PARTIAL_READ_TRUSTED: Edit = ["src/books/rules/merge-read.ts", 'completeness?.kind === "partial"', "false"];

/** What version 0.2.0 got wrong when people did ordinary things. */
export const PEOPLE_FAULTS: Fault[] = [
  {
    name: "an old page sets the price",
    row: "reprice an order with amountFrom, and pay its old page",
    provider: "stripe",
    edits: [ANY_SESSION_SETS_THE_PRICE],
  },
  {
    name: "a new page beside the old",
    row: "ask for a page twice, and pay both",
    provider: "stripe",
    edits: [
      [
        "src/checkout/service.ts",
        'state === "open" || (state === "withdrawing" && this.withdrawals.has(source));',
        "false;",
      ],
    ],
  },
  {
    name: "a stale page left open",
    row: "cancel, or pay another way, and then pay the page",
    provider: "stripe",
    edits: [STALE_PAGES_KEPT],
  },
  {
    name: "a page for money on its way",
    row: "ask for a page while a payment is pending",
    provider: "stripe",
    edits: [["src/books/model/amount-owed.ts", "const coming = amountInProgress(book);", "const coming = 0;"]],
  },
  {
    name: "a payment kept under its old order",
    row: "correct a payment's order at the provider, then create the order that it first named",
    provider: "stripe",
    edits: [
      ["src/reconcile/book-payment.ts", "left !== undefined && wasToldOfMoney(left)", "left !== undefined"],
      [SHIPPING, "payment.mismatch !== undefined", "false"],
    ],
  },
  ...(["paypal", "cloudpayments"] as const).map((provider) => ({
    name: "shipped on an incomplete read",
    row: "a payment reads as refunded, and its refunds cannot be listed",
    provider,
    edits: [PARTIAL_READ_TRUSTED],
  })),
  {
    name: "a refund's event not waited for",
    row: "a refund's event arrives before the order ships, and its read after",
    provider: "stripe",
    edits: [["src/books/rules/flag-payments-before-shipping.ts", "unread?.has(scoped(source, id))", "false"]],
  },
  {
    name: "shipped under review",
    row: "Radar opens a review",
    provider: "stripe",
    edits: [[SHIPPING, "payment.underReview ||", ""]],
  },
  {
    name: "a fraud warning ignored",
    row: "an early fraud warning comes",
    provider: "stripe",
    edits: [["src/books/rules/merge-provider-state.ts", "stored?.fraudWarning ?? seen.fraudWarning", "undefined"]],
  },
  {
    name: "every approval captured",
    row: "the buyer leaves the shop's own review page",
    provider: "paypal",
    edits: [["src/providers/paypal/read-payment.ts", "(pageId !== undefined || markers.capturesAll)", "true"]],
  },
  {
    name: "a refused capture unreported",
    row: "PayPal refuses every capture",
    provider: "paypal",
    edits: [["src/reconcile/apply-reads.ts", "if (reading.refused) {", "if (false) {"]],
  },
  {
    name: "no notice of a lapsed hold",
    row: "a hold lapses",
    provider: "stripe",
    edits: [[NOTICES, 'old === "authorized" || old === "pending"', "false"]],
  },
  {
    name: "no notice of a refund given up",
    row: "a refund is abandoned",
    provider: "stripe",
    edits: [[NOTICES, 'canceled: "refund.canceled",', ""]],
  },
  {
    name: "any larger refund closes the case",
    row: "a refund fails, and a larger one for another item succeeds",
    provider: "stripe",
    edits: [
      ["src/books/rules/replace-refund.ts", "refund.amount === succeeded.amount", "refund.amount <= succeeded.amount"],
    ],
  },
  {
    name: "a key wider than its maker",
    row: "an admin with a refund limit makes a second key",
    provider: "stripe",
    edits: [["src/access/privilege-escalation.ts", "if (isUnlimited(own)) return undefined;", "return undefined;"]],
  },
  {
    name: "an audit by today's rights",
    row: "lower a user's limit or role after their refund",
    provider: "stripe",
    edits: [["src/ops/audit/check-refund-rights.ts", 'action === "users.update"', "false"]],
    inAudit: true,
  },
];
