import * as z from "zod";
import { idSchema } from "../../base/input.js";
import { SECOND } from "../../base/time.js";
import { currencySchema } from "../../money/money.js";
import type { PaymentState, PaymentStatus } from "../facts.js";
import { fromStripeAmount } from "./amounts.js";

// Only the fields that tillbook uses. What money depends on is required, so a missing value is an error, never 0.

export const metadataSchema = z.record(z.string(), z.unknown()).nullish();
export const secondsSchema = z.int().min(0).max(1e11);
export const unitsSchema = z.int().min(0);

/** An id, which Stripe replaces by the whole object where it is expanded. */
export const linkSchema = z.union([idSchema, z.object({ id: idSchema }).transform(({ id }) => id)]).nullish();

export const intentSchema = z.object({
  id: idSchema,
  status: z.string(),
  amount: unitsSchema,
  amount_received: unitsSchema.nullish(),
  amount_capturable: unitsSchema.nullish(),
  currency: currencySchema,
  livemode: z.boolean().optional(),
  created: secondsSchema,
  last_payment_error: z.unknown().optional(),
  metadata: metadataSchema,
  invoice: z.unknown().optional(),
});
export type Intent = z.infer<typeof intentSchema>;

/** Stripe sent something that cannot be booked as it stands. */
export class Unreadable extends Error {
  override readonly name = "Unreadable";
}

export function minorUnits(amount: number | null | undefined, currency: string, field: string): number {
  const converted = typeof amount === "number" ? fromStripeAmount(amount, currency) : undefined;
  if (converted === undefined) throw new Unreadable(`${field} is missing`);
  if (converted === null) throw new Unreadable(`${field} is not a whole number of minor units of ${currency}`);
  return converted;
}

function statusOf(intent: Intent): PaymentStatus {
  switch (intent.status) {
    case "succeeded":
    case "canceled":
      return intent.status;
    case "requires_capture":
      return "authorized";
    case "requires_payment_method":
      return intent.last_payment_error ? "failed" : "created";
    case "requires_confirmation":
      return "created";
    default:
      // `processing`, `requires_action`, and whatever Stripe adds: not paid, and worth another look.
      return "pending";
  }
}

export function paymentOf(intent: Intent, seconds: number): PaymentState {
  const { id, currency } = intent;
  const status = statusOf(intent);
  // A hold that is captured in several parts has money before it has succeeded.
  const received = status === "succeeded" || intent.amount_received;
  const captured = received ? minorUnits(intent.amount_received, currency, "amount_received") : 0;
  return {
    id,
    status,
    amount: status === "succeeded" ? captured : minorUnits(intent.amount, currency, "amount"),
    currency,
    held: status === "authorized" ? minorUnits(intent.amount_capturable, currency, "amount_capturable") : 0,
    captured,
    fee: null,
    checkoutTotal: null,
    at: seconds * SECOND,
  };
}
