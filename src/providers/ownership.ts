import * as z from "zod";
import { SettingsError } from "../base/errors.js";
import { isId } from "../base/input.js";
import type { ReadContext, WholePayment } from "./capabilities.js";
import type { RefundState } from "./payment-states.js";

// tillbook writes these keys into a provider's metadata, to say which shop, order, page and refund an object is for.

export const SHOP_KEY = "tillbook_shop";
export const ORDER_KEY = "tillbook_order";
export const CUSTOMER_KEY = "tillbook_customer";
export const PAGE_KEY = "tillbook_page";
export const REFUND_KEY = "tillbook_refund";

export const metadataSchema = z.record(z.string(), z.unknown()).nullish();
export type Metadata = z.infer<typeof metadataSchema>;

export interface Markers {
  shop: string;
  formerShops?: ReadonlySet<string>;
  /** The key under which the shop's own integration puts the order id. Only for an account with one shop. */
  orderKey: string | undefined;
}

/** Who owns an object. A `bare` object has no markers, so it may or may not be this shop's. */
export type Claim = { kind: "ours"; orderId: string } | { kind: "foreign" } | { kind: "bare" };

export function readMarkers(shop: string, option: string | undefined, formerShops?: ReadonlySet<string>): Markers {
  const orderKey = option?.trim();
  if (orderKey === "") throw new SettingsError("orderKey", "is empty");
  return { shop, formerShops, orderKey };
}

export function isOwnShop(marker: unknown, { shop, formerShops }: Markers): boolean {
  return marker === shop || (typeof marker === "string" && formerShops?.has(marker) === true);
}

/** `fields` are the provider's own fields that `orderKey` may name in place of a metadata key. */
export function claimIn(metadata: Metadata, markers: Markers, fields: Record<string, unknown> = {}): Claim {
  const { orderKey } = markers;
  const marker = metadata?.[SHOP_KEY];
  if (marker && !isOwnShop(marker, markers)) return { kind: "foreign" };
  const marked = marker ? metadata?.[ORDER_KEY] : undefined;
  if (isId(marked)) return { kind: "ours", orderId: marked };
  if (orderKey === undefined) return { kind: "bare" };
  const named = Object.hasOwn(fields, orderKey) ? fields[orderKey] : metadata?.[orderKey];
  return isId(named) ? { kind: "ours", orderId: named } : { kind: "bare" };
}

export type OrderLink = Pick<WholePayment, "orderId" | "disowned">;

/**
 * The order that a read is for. Staff can remove or change the markers at the provider, and a payment that is booked must
 * still be followed. One that a person asks to book may lack markers, but must not have another shop's.
 */
export function orderLinkOf(claim: Claim, { orderId, unbooked }: Partial<ReadContext> = {}): OrderLink | undefined {
  if (claim.kind === "ours") return { orderId: claim.orderId };
  return orderId === undefined || (unbooked && claim.kind === "foreign") ? undefined : { orderId, disowned: true };
}

export function paymentMetadata(shop: string, orderId: string): Record<string, string> {
  return { [SHOP_KEY]: shop, [ORDER_KEY]: orderId };
}

export function pageMetadata(shop: string, request: { pageId: string; orderId: string }): Record<string, string> {
  return { ...paymentMetadata(shop, request.orderId), [PAGE_KEY]: request.pageId };
}

/** Reads the page id that `pageMetadata` wrote. */
export function pageIdIn(metadata: Metadata): string | undefined {
  const mark = metadata?.[PAGE_KEY];
  return isId(mark) ? mark : undefined;
}

export function refundMetadata(shop: string, request: { id: string; orderId: string }): Record<string, string> {
  return { ...paymentMetadata(shop, request.orderId), [REFUND_KEY]: request.id };
}

/** Reads back what `refundMetadata` wrote. */
export function refundTags(metadata: Metadata): Pick<RefundState, "requestId" | "orderId"> {
  const tag = (key: string): string | null => (isId(metadata?.[key]) ? metadata[key] : null);
  return { requestId: tag(REFUND_KEY), orderId: tag(ORDER_KEY) };
}
