import type { Money } from "../../../money/money.js";

// What the fake keeps. Amounts are minor units and times are milliseconds; `api-objects.ts` words them as PayPal does.

export interface Shipping {
  name?: { full_name: string };
  address?: { country_code: string } & Partial<
    Record<"address_line_1" | "address_line_2" | "admin_area_1" | "admin_area_2" | "postal_code", string>
  >;
}

export interface Order extends Money {
  id: string;
  intent: "CAPTURE" | "AUTHORIZE";
  status: "PAYER_ACTION_REQUIRED" | "APPROVED" | "COMPLETED";
  customId?: string;
  invoiceId?: string;
  referenceId?: string;
  /** It was made through the API, with a page to send the buyer to. */
  hasPage?: boolean;
  /** Left out, it is `GET_FROM_FILE`: the buyer picks an address at PayPal. */
  shippingPreference?: "GET_FROM_FILE" | "NO_SHIPPING" | "SET_PROVIDED_ADDRESS";
  /** Where the buyer is told that the goods will go. */
  shipping?: Shipping;
  /** It was paid in one step, with a card. */
  card?: { name?: string; last_digits: string };
  /** What the buyer is shown. */
  items?: { name: string; quantity: number; unitAmount: number }[];
  email?: string;
  authorization?: Authorization;
  /** The latest. Only an authorization can have several. */
  capture?: Capture;
  /** When PayPal forgets it, unless it has been completed. */
  lapsesAt: number;
  at: number;
}

/** A hold on the buyer's money. */
export interface Authorization extends Money {
  id: string;
  order: Order;
  status: "CREATED" | "PENDING" | "DENIED" | "PARTIALLY_CAPTURED" | "CAPTURED" | "VOIDED";
  /** Oldest first. Each has an id of its own, and shares the status. Only the last can be captured. */
  reauthorizations: { id: string; at: number }[];
  captures: Capture[];
  expiresAt: number;
  at: number;
}

export interface Capture extends Money {
  id: string;
  order: Order;
  status: "PENDING" | "COMPLETED" | "DECLINED";
  fee: number;
  /** False while the rest of its authorization stays held. */
  final: boolean;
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
  /** Whose turn it is, until it has an outcome. */
  status: "WAITING_FOR_SELLER_RESPONSE" | "WAITING_FOR_BUYER_RESPONSE" | "UNDER_REVIEW";
  /** By when the one whose turn it is must answer. */
  dueBy: number;
  outcome?: "RESOLVED_BUYER_FAVOUR" | "RESOLVED_SELLER_FAVOUR";
  reversal?: Refund;
  hold?: DisputeHold;
  at: number;
  updatedAt: number;
}

/** Where the API shows that a dispute holds a payment's money. */
export interface HoldSigns {
  /** The capture reads PENDING, with the reason BUYER_COMPLAINT or CHARGEBACK. */
  pendingCapture: boolean;
  /** The order lists a PENDING refund of the net, which nobody made. The sandbox does so. */
  pendingRefund: boolean;
  /** The status in which that entry stays once the hold is over. Left out, it vanishes. PayPal does not say which. */
  endsAs?: "CANCELLED" | "FAILED" | "COMPLETED";
}

/** It lasts until the dispute is resolved, or the money has gone back. */
export interface DisputeHold extends HoldSigns {
  id: string;
  /** Net of PayPal's fee. */
  amount: number;
}

/** A line of the transaction report. */
export type Transaction = { at: number } & (
  | { code: "T0006" | "T1106" | "T1107" | "T1201"; of: Capture | Refund }
  | { code: "T1300"; of: Authorization }
);

export interface PayPalEvent {
  id: string;
  type: string;
  at: number;
  /** The JSON that is sent, and listed. */
  body: string;
  /** Set on an event of some other account, such as the same shop's in the other mode. */
  webhookId?: string;
}
