import { sumOf } from "../../money/money.js";
import { Unreadable } from "../errors.js";
import { simplePayment } from "../normalize.js";
import type { CapturedHold, PaymentState } from "../payment-states.js";
import { isNotOffered } from "../rest-client.js";
import { ORDERS_PATH, type PayPalApi } from "./api-client.js";
import { isDeclined, moneyOf } from "./normalize.js";
import { type Authorization, type Capture, orderSchema, type PurchaseUnit, parentIn } from "./schemas.js";

// A reauthorization has a new id, and only the order ties it to the first. tillbook knows the hold by the first one's id.

const HOLD_STATUSES = new Map<string, PaymentState["status"]>([
  ["PENDING", "pending"],
  ["CREATED", "authorized"],
  ["PARTIALLY_CAPTURED", "authorized"],
  ["DENIED", "failed"],
  ["CAPTURED", "canceled"],
  ["VOIDED", "canceled"],
  // Older versions of the API have this one.
  ["EXPIRED", "canceled"],
]);

export interface Hold {
  first: Authorization;
  /** The one that holds the money now, and that a capture must name. */
  latest: Authorization;
  /** Those that have taken money or may yet, or else the one that used the hold up and then failed. */
  captures: PurchaseUnit["payments"]["captures"];
}

/** @param read an authorization that was read by its id, and so may be newer than the order's copy */
export function holdIn(unit: PurchaseUnit | undefined, read?: Authorization): Hold | undefined {
  const copies = unit?.payments.authorizations ?? [];
  const all = [...new Map([...copies, ...(read ? [read] : [])].map((one) => [one.id, one])).values()];
  all.sort((a, b) => a.create_time - b.create_time);
  const granted = all.filter(({ status }) => status !== "DENIED");
  const [first, latest] = [granted[0] ?? all.at(-1), granted.at(-1) ?? all.at(-1)];
  const listed = unit?.payments.captures ?? [];
  const alive = listed.filter((capture) => !isDeclined(capture));
  const captures = alive.length === 0 && latest?.status === "CAPTURED" ? listed.slice(-1) : alive;
  return first && latest && { first, latest, captures };
}

/** Undefined if PayPal no longer has the order, or the app may not read it. */
export async function unitOfAuthorization(
  api: PayPalApi,
  { id, supplementary_data, links }: Authorization,
): Promise<PurchaseUnit | undefined> {
  const orderId = supplementary_data?.related_ids?.order_id ?? parentIn(links, "orders");
  if (orderId === undefined) return undefined;
  const order = await api.find(orderSchema, ORDERS_PATH, orderId).catch((error: unknown) => {
    if (isNotOffered(error)) return null;
    throw error;
  });
  const units = order?.purchase_units ?? [];
  if (units.length === 1) return units[0];
  return units.find(({ payments }) => payments.authorizations.some((one) => one.id === id));
}

/** The hold as a payment. One that has ended is `canceled` here, even if it was a capture that ended it. */
export function paymentOfHold({ first, latest, captures }: Hold, now: number): PaymentState {
  const stated = HOLD_STATUSES.get(latest.status);
  if (!stated) throw new Unreadable("the authorization has a status that is not known");
  const money = moneyOf(latest.amount, "the authorization's amount");
  const taken = sumOf(captures, ({ amount }) =>
    amount ? moneyOf(amount, "the capture's amount").amount : money.amount,
  );
  // A reauthorization does not lengthen the first one's 29 days.
  const heldUntil = first.expiration_time ?? latest.expiration_time ?? undefined;
  const isOver = taken >= money.amount || captures.some((one) => one.final_capture) || now >= (heldUntil ?? Infinity);
  const payment = simplePayment(first.id, stated !== "failed" && isOver ? "canceled" : stated, money, null);
  const holding = payment.status === "authorized" && { held: money.amount - taken, heldUntil };
  return { ...payment, ...holding, at: first.create_time };
}

export function capturedHoldOf(
  capture: Capture,
  unit: PurchaseUnit | undefined,
  now: number,
): CapturedHold | undefined {
  const hold = holdIn(unit);
  if (isDeclined(capture) && !hold?.captures.some(({ id }) => id === capture.id)) return undefined;
  if (hold) {
    const stillHeld = paymentOfHold(hold, now).held;
    const isEarlier = hold.captures.slice(0, -1).some(({ id }) => id === capture.id);
    return { holdId: hold.first.id, stillHeld, endsHold: stillHeld === 0 && !isEarlier };
  }
  const holdId = capture.supplementary_data?.related_ids?.authorization_id ?? parentIn(capture.links, "authorizations");
  // Without the order nothing says what is left, and money that may not be there must not count as held.
  return holdId === undefined ? undefined : { holdId, stillHeld: 0, endsHold: true };
}

/** Prefers a capture that was not declined, since a declined one may be followed by another, and then a hold. */
export function paymentIdIn(units: PurchaseUnit[]): string | undefined {
  const captures = units.flatMap(({ payments }) => payments.captures);
  const [hold] = units.flatMap((unit) => holdIn(unit)?.first ?? []);
  return (captures.find((capture) => !isDeclined(capture)) ?? hold ?? captures.at(-1))?.id;
}
