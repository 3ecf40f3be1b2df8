import type { Markers } from "../ownership.js";
import type { IdOwner } from "../provider.js";
import { DISPUTES_PATH, ORDERS_PATH, type PayPalApi } from "./api-client.js";
import { paymentIdIn } from "./authorizations.js";
import { ownerOf } from "./ownership.js";
import { disputeSchema, orderSchema } from "./schemas.js";

const DISPUTE_ID = /^PP-[A-Z\d-]+$/;
/** The ids of captures and refunds look the same, but the books have those. */
const ORDER_ID = /^[A-Z\d]{17}$/;

export async function locate(api: PayPalApi, markers: Markers, id: string): Promise<IdOwner | null> {
  if (DISPUTE_ID.test(id)) {
    const dispute = await api.find(disputeSchema, DISPUTES_PATH, id);
    return dispute && { paymentId: dispute.disputed_transactions[0]?.seller_transaction_id ?? undefined };
  }
  const order = ORDER_ID.test(id) ? await api.find(orderSchema, ORDERS_PATH, id) : null;
  if (!order) return null;
  const owner = order.purchase_units.map((unit) => ownerOf(unit, markers)).find((claim) => claim.kind === "ours");
  return { paymentId: paymentIdIn(order.purchase_units), orderId: owner?.orderId };
}
