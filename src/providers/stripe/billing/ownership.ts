import { SettingsError } from "../../../base/errors.js";
import { isId } from "../../../base/input.js";
import { CUSTOMER_KEY, claimIn, isOwnShop, type Markers, ORDER_KEY, SHOP_KEY } from "../../ownership.js";
import type { OwnershipFields } from "../ownership.js";
import { linkSchema } from "../schemas.js";
import type { InvoiceHead } from "./schemas.js";

export interface StripeMarkers extends Markers {
  /** The key under which the shop's own integration puts its id of the customer. Only for an account with one shop. */
  customerKey: string | undefined;
}

/** What the markers of an invoice, a subscription or a subscription's Session say to this shop. */
export interface BillingMarks {
  orderId?: string;
  customer?: string;
  otherShop?: boolean;
}

export function readCustomerKey(option: string | undefined): string | undefined {
  const customerKey = option?.trim();
  if (customerKey === "") throw new SettingsError("customerKey", "is empty");
  return customerKey;
}

/**
 * `orderKey` is not looked at. A shop may have set it for its one-off payments, and keep something else under that key
 * on its subscriptions, as is usual with `client_reference_id`.
 */
export function marksOf({ metadata, client_reference_id }: OwnershipFields, markers: StripeMarkers): BillingMarks {
  const claim = claimIn(metadata, { ...markers, orderKey: undefined });
  if (claim.kind === "foreign") return { otherShop: true };
  const { customerKey } = markers;
  const marked = isOwnShop(metadata?.[SHOP_KEY], markers) && metadata?.[CUSTOMER_KEY];
  const keyed = customerKey === "client_reference_id" ? client_reference_id : customerKey && metadata?.[customerKey];
  return { orderId: claim.kind === "ours" ? claim.orderId : undefined, customer: [marked, keyed].find(isId) };
}

/** Such an invoice is booked by that shop, even if its subscription is this one's. */
export function paysOtherShop(invoice: OwnershipFields, markers: StripeMarkers): boolean {
  return marksOf(invoice, markers).otherShop === true && isId(invoice.metadata?.[ORDER_KEY]);
}

export function isMarked({ orderId, customer }: BillingMarks): boolean {
  return orderId !== undefined || customer !== undefined;
}

/** With `customerKey`, an unmarked one is worth a read: its Session may name the customer, and be long past. */
export function mayBeOurSubscription(subscription: OwnershipFields, markers: StripeMarkers): boolean {
  const marks = marksOf(subscription, markers);
  return isMarked(marks) || (markers.customerKey !== undefined && !marks.otherShop);
}

/** The subscription that an invoice belongs to, with that subscription's metadata as the invoice copied it. */
export function parentOf(invoice: InvoiceHead): (OwnershipFields & { id: string; object: unknown }) | undefined {
  const details = invoice.parent?.type === "quote_details" ? undefined : invoice.parent?.subscription_details;
  const object = details?.subscription ?? invoice.subscription;
  const id = linkSchema.safeParse(object).data;
  return id ? { id, object, metadata: (details ?? invoice.subscription_details)?.metadata } : undefined;
}
