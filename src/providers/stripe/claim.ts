import { isId } from "../../base/input.js";
import { ORDER_KEY, SHOP_KEY } from "../provider.js";

/** The fields by which a Stripe object says whose it is. */
export interface Marked {
  metadata?: Record<string, unknown> | null;
  client_reference_id?: string | null;
  /** Set on payments for invoices and subscriptions, in API versions before basil. */
  invoice?: unknown;
  /** Of a Checkout Session. */
  mode?: string | null;
}

/** `bare` says nothing either way: its Checkout Session may still name the order. */
export type Claim = { kind: "ours"; orderId: string } | { kind: "foreign" } | { kind: "bare" };

export interface Markers {
  shop: string;
  /** The shop's own metadata key for the order id, or `client_reference_id`. */
  orderKey: string | undefined;
}

export function claimOf(object: Marked, { shop, orderKey }: Markers): Claim {
  const marker = object.metadata?.[SHOP_KEY];
  const forSubscription = object.mode ? object.mode !== "payment" : false;
  if (forSubscription || (marker && marker !== shop)) return { kind: "foreign" };
  // Its Checkout Session, if it has one, tells a one-off payment with an invoice from a subscription's.
  if (object.invoice && !object.mode) return { kind: "bare" };
  const marked = marker ? object.metadata?.[ORDER_KEY] : undefined;
  if (isId(marked)) return { kind: "ours", orderId: marked };
  if (orderKey === undefined) return { kind: "bare" };
  const named = orderKey === "client_reference_id" ? object.client_reference_id : object.metadata?.[orderKey];
  return isId(named) ? { kind: "ours", orderId: named } : { kind: "bare" };
}
