import { settlingPath } from "../addresses.js";
import type { Outcome, Remedy } from "./remedy.js";

export const retryReceipt: Remedy = {
  name: "retryReceipt",
  right: "closeReceipts",
  together: "without_note",
  async offers({ ctx: { t, till, href }, of, order }) {
    const receipt = order?.closingReceipts.find(({ id }) => id === of.receiptId);
    if (!order || !receipt) return [];
    const label = t.remedy.retryReceipt;
    const refusal = await till.orders.whyNotRetryReceipt(order.id, receipt.id);
    if (refusal) {
      const obstacles: Record<string, string> = {
        body_dropped: t.closing.notKept,
        unsupported: t.closing.notSetUp(receipt.source),
      };
      const otherwise = receipt.status === "pending" ? t.closing.stillPending : t.closing.nothingLeft;
      return [{ label, obstacle: obstacles[refusal.code] ?? otherwise }];
    }
    const run = async (_: string, by: string): Promise<Outcome> => {
      const result = await till.orders.retryReceipt(order.id, receipt.id, by);
      if (!result.ok) return { is: "outdated" };
      return { is: result.receipt.status === "failed" ? "receiptFailedAgain" : "receiptSent" };
    };
    if (receipt.status === "failed") {
      const hint = t.closing.retryHint;
      return [{ label, hint, step: { consequence: hint, stamp: receipt.id, run } }];
    }
    // It may have been issued, and a second one cannot be taken back. So this button leads to a preview.
    const hint = t.closing.retryUnconfirmedHint;
    const step = { consequence: hint, stamp: receipt.id, run };
    return [{ label, hint, href: href(settlingPath(of, "retryReceipt")), step }];
  },
};
