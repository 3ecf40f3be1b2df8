/** `unknown` was sent and not answered. `accepted` was answered, and no read has shown its result yet. */
export const HOLD_OPERATION_STATUSES = ["queued", "unknown", "accepted", "succeeded", "failed"] as const;

/** Why a capture or a release has failed. */
export const HOLD_FAILURES = [
  "declined",
  "no_answer",
  "captured_elsewhere",
  "hold_ended",
  "order_canceled",
  "under_review",
  "payment_moved",
  "authority_revoked",
  "restored",
] as const;
export type HoldFailure = (typeof HOLD_FAILURES)[number];

/** A capture or a release that was asked for through tillbook. */
export interface HoldOperation {
  id: string;
  kind: "capture" | "release";
  /** The order that it was asked for. Its payment may have moved since. */
  orderId: string;
  /** What it takes, which is 0 for a release. The rest of the hold is let go. */
  amount: number;
  /** What the payment held, and had captured, when it was asked for. */
  held: number;
  captured: number;
  status: (typeof HOLD_OPERATION_STATUSES)[number];
  failure?: HoldFailure;
  /** Why it was `declined`, in the provider's terms. */
  code?: string;
}

/** What tillbook itself has done about a payment's hold. It is stored as JSON beside the payment. */
export interface HoldRecord {
  /** `payment.expiring` has been raised. */
  warned?: boolean;
  /** The payment's amounts when it last held money. A provider's capture does not say what it has let go. */
  lastHeld?: Pick<HoldOperation, "held" | "captured">;
  /** For a part that was captured under its own id: the hold that it followed to the order where a person had put it. */
  followed?: string;
  /** Oldest first. Only the last can be under way. */
  operations?: HoldOperation[];
}

export function isUnderWay({ status }: Pick<HoldOperation, "status">): boolean {
  return status !== "succeeded" && status !== "failed";
}

export function lastOperationOf({ hold }: { hold?: HoldRecord }): HoldOperation | undefined {
  return hold?.operations?.at(-1);
}

export function operationUnderWay(payment: { hold?: HoldRecord }): HoldOperation | undefined {
  const last = lastOperationOf(payment);
  return last && isUnderWay(last) ? last : undefined;
}
