import type { Order } from "../books/orders/view.js";
import type { Catalogue } from "../text/catalogue.js";

/** It is short by agreement, so the console does not call it underpaid. */
export function isPartPaid({ status, partPayments }: Order): boolean {
  return partPayments && status === "underpaid";
}

export function statusText(t: Catalogue, order: Order): string {
  return isPartPaid(order) ? t.partPayments.status : t.orderStatus[order.status];
}
