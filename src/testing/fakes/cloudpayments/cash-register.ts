import * as z from "zod";
import { fromDecimal } from "../../../money/money.js";
import type { ReceiptStatus } from "../../../providers/payment-states.js";
import { isIssuable } from "./receipts.js";

const STATUSES = { pending: "Queued", succeeded: "Processed", failed: "Error" } as const;

const advanceSchema = z.object({ amounts: z.object({ advancepayment: z.coerce.string() }) });

interface QueuedReceipt {
  id: string;
  orderId: string;
  /** The prepaid money that it sets off. */
  amount: number;
  status: ReceiptStatus;
  issuable: boolean;
}

/** CloudKassir, for the receipts that are sent to it apart from any transaction. */
export class CashRegister {
  readonly inn = "7708806062";
  /** Oldest first. */
  readonly receipts: QueuedReceipt[] = [];

  constructor(private readonly newId: (prefix: string) => string) {}

  /** `json` is the text of a `CustomerReceipt`. */
  queue(orderId: string, json: string): string {
    const receipt: unknown = JSON.parse(json.toLowerCase());
    const amount = fromDecimal(advanceSchema.safeParse(receipt).data?.amounts.advancepayment ?? "0", "RUB") ?? 0;
    const id = this.newId("receipt");
    this.receipts.push({ id, orderId, amount, status: "pending", issuable: isIssuable(receipt) });
    return id;
  }

  statusOf(id: string): string {
    const receipt = this.receipts.find((one) => one.id === id);
    return receipt ? STATUSES[receipt.status] : "NotFound";
  }

  /** One that breaks the register's conditions fails, whatever is asked. */
  finish(id: string, outcome: "succeeded" | "failed"): QueuedReceipt {
    const receipt = this.receipts.find((one) => one.id === id);
    if (receipt?.status !== "pending") throw new Error(`The fake CloudKassir has no receipt ${id} in its queue.`);
    receipt.status = receipt.issuable ? outcome : "failed";
    return receipt;
  }
}
