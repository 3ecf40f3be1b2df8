import type { Money } from "../../money/money.js";

// What the fake keeps. Amounts are minor units and times are milliseconds; `views.ts` words them as PayPal does.

export interface Order extends Money {
  id: string;
  intent: "CAPTURE" | "AUTHORIZE";
  status: "PAYER_ACTION_REQUIRED" | "APPROVED" | "COMPLETED";
  customId?: string;
  invoiceId?: string;
  referenceId?: string;
  /** It was made through the API, with a page to send the buyer to. */
  hasPage?: boolean;
  capture?: Capture;
  /** When PayPal forgets it, unless it has been captured. */
  lapsesAt: number;
  at: number;
}

export interface Capture extends Money {
  id: string;
  order: Order;
  status: "PENDING" | "COMPLETED" | "DECLINED";
  fee: number;
  /** Reversals too, which PayPal shows as refunds. */
  refunds: Refund[];
  disputes: Dispute[];
  spoiled?: "too_many_decimals" | "unknown_currency";
  at: number;
}

export interface Refund {
  id: string;
  capture: Capture;
  amount: number;
  status: "PENDING" | "COMPLETED" | "FAILED";
  customId?: string;
  /** PayPal took the money back by itself. */
  reversal: boolean;
  feeReturned: number;
  /** What had been given back in all when this one was made. */
  runningTotal: number;
  at: number;
}

export interface Dispute {
  id: string;
  capture: Capture;
  amount: number;
  stage: "INQUIRY" | "CHARGEBACK";
  outcome?: "RESOLVED_BUYER_FAVOUR" | "RESOLVED_SELLER_FAVOUR";
  reversal?: Refund;
  at: number;
  updatedAt: number;
}

/** A line of the transaction report. */
export interface Transaction {
  code: "T0006" | "T1106" | "T1107" | "T1201";
  of: Capture | Refund;
  at: number;
}

export interface PayPalEvent {
  id: string;
  type: string;
  at: number;
  /** The JSON that is sent, and listed. */
  body: string;
  /** Set on an event of some other account, such as the same shop's in the other mode. */
  webhookId?: string;
}
