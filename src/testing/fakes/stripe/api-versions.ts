import type { Account } from "./account.js";
import { differences } from "./billing/change.js";
import { beforeBasil } from "./billing/older-versions.js";
import type { Charge, EventType, Linkable, List, Refund, Stored } from "./objects.js";

// A version starts with its date, so versions compare as text.
export const CURRENT_VERSION = "2026-12-16.endive";
/** From here a PaymentIntent has no `charges`, and a Charge has no `refunds`. */
const NO_EMBEDDED_LISTS = "2022-11-15";
/** From here `refund.*` events cover refunds of charges. */
const ACACIA = "2024-10-28";
/** From here releasing a hold makes no Refund, and invoices, subscriptions and payments are linked in new ways. */
export const BASIL = "2025-03-31";

/** From here there is `invoice_payment.paid`. */
const INVOICE_PAYMENT_EVENTS = "2025-05-28";

export function hasEvent(version: string, type: EventType): boolean {
  if (type.startsWith("refund.")) return version >= ACACIA;
  return type !== "invoice_payment.paid" || version >= INVOICE_PAYMENT_EVENTS;
}

/** An event's `previous_attributes` as a version shows them: before basil, a subscription's period is its own. */
export function previousIn(account: Account, object: Stored, previous: object, version: string): object {
  if (version >= BASIL || (object.object !== "subscription" && object.object !== "invoice")) return previous;
  return differences(inVersion(account, { ...object, ...previous }, version), inVersion(account, object, version));
}

export function refundListOf(account: Account, charge: Stored): List<Refund> {
  return { ...account.refunds.page({}, charge), url: `${account.urlOf(charge)}/refunds` };
}

/** A shallow copy of an object, as a version shows it. */
export function inVersion<T extends Stored>(account: Account, current: T, version: string): T {
  const object = version >= BASIL ? current : (beforeBasil(account, current as Stored as Linkable) as T);
  if (version >= NO_EMBEDDED_LISTS) return { ...object };
  if (object.object === "charge") return { ...object, refunds: refundListOf(account, object) };
  if (object.object !== "payment_intent") return { ...object };
  const charge = account.chargeOf(object);
  const data = charge ? [inVersion(account, charge, version)] : [];
  const url = `/v1/charges?payment_intent=${object.id}`;
  const charges: List<Charge> = { object: "list", data, has_more: false, url };
  // Payloads from before that version was released have no `latest_charge`, so a handler must not count on it.
  const older = { ...object, charges };
  Reflect.deleteProperty(older, "latest_charge");
  return older;
}
