import type { Money } from "../../money/money.js";
import type { Receipt } from "../../providers/capabilities.js";
import type { ReceiptStatus } from "../../providers/payment-states.js";
import type { Call } from "./faults.js";

/** What a fake shows of the receipts that set a prepayment off. */
export interface FakeClosingReceipts {
  /** A sound closing receipt for the money. */
  receiptFor(money: Money): Receipt;
  /** Whether a call asks for one. */
  isCall(call: Call): boolean;
  /** Those that the provider has made, oldest first. Each begins as `pending`. `amount` is what it sets off. */
  made(): { id: string; orderId: string | null; amount: number; status: ReceiptStatus }[];
  /** Ends its registration. */
  finish(id: string, status: "succeeded" | "failed"): void;
}
