import { type Refusal, refuse } from "../../base/errors.js";
import type { HoldFailure } from "../model/hold.js";

const REFUSALS = {
  no_payment: ["not_found", "There is no such payment. If it was made a moment ago, sync its order first."],
  no_order: ["not_found", "The payment's order has not been created. Create it, or move the payment to its order."],
  no_holds: ["unsupported", "The payment's source is not configured, or cannot capture and release holds."],
  key_reused: ["idempotency_conflict", "This idempotency key has been used for another request."],
  not_held: ["payment_conflict", "The payment holds no money yet."],
  under_way: ["payment_conflict", "A capture or a release of this hold is already under way."],
  above_hold: ["invalid_request", "amount: is more than the payment holds"],
  other_currency: ["currency_mismatch", "The hold is not in the order's currency, so it can only be released."],
  receipt_required: [
    "receipt_required",
    "The hold was made with a fiscal receipt, so a smaller capture needs a receipt that lists what is sold.",
  ],
  declined: ["provider_declined", "The provider refused."],
  no_answer: ["provider_declined", "The provider never confirmed it, and went on showing the hold."],
  captured_elsewhere: ["payment_conflict", "The payment has already been captured."],
  hold_ended: ["payment_conflict", "The hold has been released, or has lapsed."],
  order_canceled: ["order_conflict", "The order is cancelled, so its hold can only be released."],
  under_review: ["payment_conflict", "The payment is in a fraud review. Close the review at the provider first."],
  payment_moved: ["payment_conflict", "The payment was moved to another order before the request was sent."],
  authority_revoked: ["forbidden", "Whoever asked for it lost that right before it was sent."],
  restored: [
    "payment_conflict",
    "It was unsent in the backup that was restored. If it is still wanted, use a new key.",
  ],
} as const satisfies Record<string, unknown> & Record<HoldFailure, unknown>;

/** Why a capture or a release is refused, more exactly than its `code` says. */
export type HoldGround = keyof typeof REFUSALS;

export type HoldRefusal<Ground extends HoldGround = HoldGround> = Refusal<(typeof REFUSALS)[Ground][0]> & {
  ground: Ground;
};

export function refuseHold<Ground extends HoldGround>(ground: Ground, detail?: string): HoldRefusal<Ground> {
  return { ...refuse(REFUSALS[ground][0], detail ?? REFUSALS[ground][1]), ground };
}
