import type { InvoiceLink } from "../../billing.js";
import type { ReadContext, WholePayment } from "../../capabilities.js";
import { type Claim, type OrderLink, orderLinkOf } from "../../ownership.js";

// Stripe copies no metadata to an invoice's payment, so the books tell a read which invoices it is attached to.

export type PaymentOrder = OrderLink & Pick<WholePayment, "rivalOrderId">;

/** A payment is booked whole to one order. Of several invoices, that is the order that has it, or else the first's. */
export function invoiceLinkOf({ invoices = [], orderId }: ReadContext): InvoiceLink | undefined {
  const paid = invoices.filter(({ amount }) => amount !== null);
  const links = paid.length > 0 ? paid : invoices;
  return links.find((link) => link.orderId === orderId) ?? links[0];
}

/** True of an invoice that is an order of its own, and of one that a subscription's Session has made. */
export function isOfSubscription(link: InvoiceLink | undefined): boolean {
  return link !== undefined && (link.orderId === link.invoiceId || link.checkout !== undefined);
}

/** A payment's own markers win over its invoice's. */
export function orderOfPayment(claim: Claim, context: ReadContext): PaymentOrder | undefined {
  const link = invoiceLinkOf(context);
  if (link && claim.kind === "bare") return { orderId: link.orderId };
  const order = orderLinkOf(claim, context);
  const hasRival = link && claim.kind === "ours" && !context.invoices?.some(({ orderId }) => orderId === claim.orderId);
  return order && hasRival ? { ...order, rivalOrderId: link.orderId } : order;
}

/** A renewal must cost few calls, so its charge is trusted to show any refund or dispute that no event has announced. */
function trustsCharge({ invoices, adverse }: ReadContext): boolean {
  return Boolean(invoices?.length) && !adverse;
}

/** Whether the expanded charge makes a list of refunds needless. A refund that tillbook knows of is always looked for. */
export function hasNoRefunds(
  charge: { refunds?: { data: unknown[] } | null } | null | undefined,
  context: ReadContext,
): boolean {
  const known = context.refundIds.length + context.unanswered.length;
  return trustsCharge(context) && charge?.refunds?.data.length === 0 && known === 0;
}

export function hasNoDisputes(charge: { disputed?: boolean | null } | null | undefined, context: ReadContext): boolean {
  return trustsCharge(context) && charge?.disputed === false && !context.disputeIds?.length;
}
