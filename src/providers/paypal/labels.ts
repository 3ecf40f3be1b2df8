import { SettingsError } from "../../base/errors.js";
import { isId } from "../../base/input.js";
import { type Claim, claimIn, type Markers, readMarkers } from "../markers.js";
import { REFUND_KEY } from "../provider.js";
import type { Labels } from "./objects.js";

// PayPal has no metadata, so the shop, the order and a refund's tag are written into `custom_id`.

export const MAX_LABEL_LENGTH = 127;
const ORDER_PREFIX = "tillbook:";
const REFUND_PREFIX = `${REFUND_KEY}:`;

export function readPayPalMarkers(shop: string, option: string | undefined): Markers {
  const markers = readMarkers(shop, option);
  if (![undefined, "custom_id", "invoice_id"].includes(markers.orderKey)) {
    throw new SettingsError("orderKey", "must be custom_id or invoice_id");
  }
  return markers;
}

/** The shop is escaped, so the second colon always ends it. */
export function orderLabel(shop: string, orderId: string): string {
  return `${ORDER_PREFIX}${encodeURIComponent(shop)}:${orderId}`;
}

export function claimOf({ custom_id, invoice_id }: Labels, markers: Markers): Claim {
  if (!custom_id?.startsWith(ORDER_PREFIX)) return claimIn(null, markers, { custom_id, invoice_id });
  const ours = orderLabel(markers.shop, "");
  const orderId = custom_id.slice(ours.length);
  return custom_id.startsWith(ours) && isId(orderId) ? { kind: "ours", orderId } : { kind: "foreign" };
}

export function refundLabel(requestId: string): string {
  return REFUND_PREFIX + requestId;
}

export function requestIdIn(label: string | null | undefined): string | null {
  const id = label?.startsWith(REFUND_PREFIX) ? label.slice(REFUND_PREFIX.length) : null;
  return isId(id) ? id : null;
}
