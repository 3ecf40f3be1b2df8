import type { Dependencies } from "../books/feature-dependencies.js";
import { owedBySource } from "../cases/stalled-queues.js";
import type { Rereads } from "../reconcile/reread-job.js";
import { closingQueue } from "./requests.js";
import { ClosingReceiptSender } from "./sender.js";
import { ClosingReceiptService } from "./service.js";

export type ClosingReceiptMethods = Pick<ClosingReceiptService, "closeReceipt" | "retryReceipt" | "whyNotRetryReceipt">;

export const OWED_CLOSING_RECEIPTS = owedBySource(closingQueue, "closing receipts");

export function assembleClosingReceipts(
  deps: Dependencies,
  rereadsOf: ReadonlyMap<string, Rereads>,
): ClosingReceiptMethods {
  const { worker, names, track } = deps;
  for (const [name, { closingReceipts }] of deps.sources) {
    if (closingReceipts) worker.add(new ClosingReceiptSender(deps, name, closingReceipts, rereadsOf.get(name)));
  }
  const service = new ClosingReceiptService(deps);
  return {
    closeReceipt: track((id, input, by) => service.closeReceipt(id, names.within(input), by)),
    retryReceipt: track(service.retryReceipt.bind(service)),
    whyNotRetryReceipt: (...args) => service.whyNotRetryReceipt(...args),
  };
}
