import type { Money } from "../money/money.js";
import type { Declined, Receipt } from "./capabilities.js";
import type { ReceiptStatus } from "./payment-states.js";

/** `amount` is the prepaid money that it sets off, as `check` gave it. */
export interface ClosingReceiptRequest extends Money {
  /** tillbook's id, which is the idempotency key. */
  id: string;
  orderId: string;
  /** The payment to file it under, for a provider that wants one. The receipt may set off other payments too. */
  paymentId: string;
  receipt: Receipt;
}

export interface ClosingReceiptState {
  /** The provider's id. */
  id: string;
  status: ReceiptStatus;
}

export interface ListedClosingReceipt extends ClosingReceiptState {
  /** The prepaid money that it sets off. */
  amount: number;
  /** It has the request's goods and money, so it may be the request's own receipt. */
  alike: boolean;
}

export interface SettledLine {
  description: string;
  amount: number;
  /** It says that the goods are paid in full, and so not that they are prepaid. */
  paidInFull: boolean;
}

/** The fiscal receipt that sets a prepayment off against the goods, when they are handed over. */
export interface ClosingReceipts {
  /** For how long the provider answers a repeated key with the first result. */
  readonly keyLifetime: number;
  /** Gives the prepaid money that the receipt sets off, or what is wrong with it, or with the settings. It calls nobody. */
  check(receipt: Receipt, currency: string): { amount: number } | { problem: string } | { notSetUp: string };
  /** The lines of a closing receipt or of a refund's, once it has been checked. */
  lines(receipt: Receipt, currency: string): SettledLine[];
  /** The receipt with the lines at these positions as paid in full, at the ordinary VAT rate and not the computed one. */
  handedOver(receipt: Receipt, positions: readonly number[]): Receipt;
  /** Sends once, with no retries of its own. Any error other than `TurnedAway` leaves the outcome unknown. */
  send(request: ClosingReceiptRequest): Promise<{ kind: "made"; receipt: ClosingReceiptState } | Declined>;
  /** Takes the provider's id. Null if the provider does not show it. */
  status(id: string): Promise<ReceiptStatus | null>;
  /**
   * Every closing receipt that is filed under these payments, oldest first, whoever sent it. Without this, a lost reply
   * can be settled only by a repeat within `keyLifetime`, or by a person.
   */
  list?(paymentIds: readonly string[], request: ClosingReceiptRequest): Promise<ListedClosingReceipt[]>;
}
