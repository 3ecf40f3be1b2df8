import type { Money } from "../money/money.js";
import type { Declined, Receipt } from "./capabilities.js";

export interface HoldRequest extends Pick<Money, "currency"> {
  /** tillbook's id of the operation, which is the idempotency key. */
  id: string;
  orderId: string;
  paymentId: string;
}

export interface CaptureRequest extends HoldRequest {
  amount: number;
  receipt?: Receipt;
}

/**
 * Ends a hold. Each call is sent once, with no retries of its own, and a read of the payment tells what came of it. Any
 * error other than `TurnedAway` leaves the outcome unknown.
 */
export interface Holds {
  /** For how long the provider answers a repeated key with the first result. Later, tillbook waits before a resend. */
  readonly keyLifetime: number;
  /** Takes this much, and lets the rest go. */
  capture(request: CaptureRequest): Promise<{ kind: "made" } | Declined>;
  release(request: HoldRequest): Promise<{ kind: "made" } | Declined>;
}
