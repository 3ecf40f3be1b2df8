import type { Money } from "../money/money.js";
import type { Declined, Receipt } from "./capabilities.js";
import type { ReceiptStatus } from "./payment-states.js";

export interface ClosingReceiptRequest extends Money {
  /** tillbook's id, which is the idempotency key. */
  id: string;
  orderId: string;
  paymentId: string;
  receipt: Receipt;
}

export interface ClosingReceiptState {
  /** The provider's id. */
  id: string;
  status: ReceiptStatus;
}

/** The fiscal receipt that sets a prepayment off against the goods. */
export interface ClosingReceipts {
  /** For how long the provider answers a repeated key with the first result. */
  readonly keyLifetime: number;
  /** Sends once, with no retries of its own. Any error other than `TurnedAway` leaves the outcome unknown. */
  send(request: ClosingReceiptRequest): Promise<{ kind: "made"; receipt: ClosingReceiptState } | Declined>;
  /** Null if the provider does not show it. */
  read(request: ClosingReceiptRequest, providerId: string | null): Promise<ClosingReceiptState | null>;
}
