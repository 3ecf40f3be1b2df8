import type { Mode } from "../../base/input.js";
import type { Completeness, ReadContext, Reading, WholePayment } from "../capabilities.js";
import { NOTHING_KNOWN } from "../capabilities.js";
import { Unreadable } from "../errors.js";
import { type Markers, orderLinkOf } from "../ownership.js";
import { isNotOffered } from "../rest-client.js";
import {
  AUTHORIZATIONS_PATH,
  CAPTURES_PATH,
  DISPUTES_PATH,
  ORDERS_PATH,
  type PayPalApi,
  REFUNDS_PATH,
} from "./api-client.js";
import { capturedHoldOf, paymentIdIn } from "./authorizations.js";
import { detectHolds } from "./detect-dispute-holds.js";
import { withHeldInquiries, withUnreadDispute } from "./infer-disputes-from-holds.js";
import { matchReversals, type RefundsAndDisputes } from "./match-reversals-to-disputes.js";
import { holdReason, holdsMoney, isPending, moneyOf, paymentOf } from "./normalize.js";
import { ownerOf, type PayPalMarkers, pageIdIn } from "./ownership.js";
import { readAuthorization } from "./read-authorization.js";
import { readDisputes } from "./read-disputes.js";
import { RefundSearch } from "./refund-search.js";
import { idsIn, relatedId } from "./related-ids.js";
import type { Capture, Order, PurchaseUnit } from "./schemas.js";
import { authorizationSchema, captureSchema, disputeSchema, orderSchema, parentIn, refundSchema } from "./schemas.js";

const FOREIGN: Reading = { kind: "foreign" };
const MISSING: Reading = { kind: "missing" };

interface Findings extends Pick<WholePayment, "refunds" | "disputes" | "leads"> {
  /** The capture shows returned money that these refunds and disputes do not account for. */
  moneyMissing: boolean;
  /** Money is held, and the reason is not known yet. */
  undecided: boolean;
}

/** tillbook's payment is PayPal's capture, or until then its authorization. Any other object is only an alias. */
export async function readPayment(
  api: PayPalApi,
  mode: Mode,
  markers: PayPalMarkers,
  reference: string,
  context: ReadContext = NOTHING_KNOWN,
): Promise<Reading> {
  if (reference.includes(":")) return resolveRelatedId(api, reference);
  const asCapture = async (): Promise<Reading | null> => {
    const capture = await api.find(captureSchema, CAPTURES_PATH, reference);
    return capture && readCapture(api, mode, markers, capture, context);
  };
  const asOrder = async (): Promise<Reading | null> => {
    const order = await api.find(orderSchema, ORDERS_PATH, reference);
    return order && readOrder(order, markers);
  };
  const asAuthorization = async (): Promise<Reading | null> => {
    const authorization = await api.find(authorizationSchema, AUTHORIZATIONS_PATH, reference);
    return authorization && readAuthorization(api, markers, authorization, context);
  };
  // A related id comes from a weakly signed body, so it only decides which lookup is tried first.
  const isKnownAs = (kind: "order" | "authorization"): boolean => context.leads.includes(relatedId(kind, reference));
  if (isKnownAs("authorization"))
    return (await asAuthorization()) ?? (await asCapture()) ?? (await asOrder()) ?? MISSING;
  // PayPal forgets an order that nobody has captured, and its event can come later than that.
  if (isKnownAs("order")) return (await asOrder()) ?? (await asCapture()) ?? (await asAuthorization()) ?? FOREIGN;
  return (await asCapture()) ?? (await asOrder()) ?? (await asAuthorization()) ?? MISSING;
}

async function resolveRelatedId(api: PayPalApi, lead: string): Promise<Reading> {
  const [kind, id = ""] = lead.split(":");
  const found = await (kind === "dispute"
    ? api.find(disputeSchema, DISPUTES_PATH, id)
    : api.find(refundSchema, REFUNDS_PATH, id));
  if (!found) return MISSING;
  const paymentId =
    "links" in found ? parentIn(found.links, "captures") : found.disputed_transactions[0]?.seller_transaction_id;
  // The account's disputes include those of its purchases, and of payments taken in other ways.
  const capture = paymentId && (await api.find(captureSchema, CAPTURES_PATH, paymentId));
  return capture ? { kind: "alias", paymentId: capture.id, lead } : FOREIGN;
}

function readOrder({ id, status, intent, purchase_units: units }: Order, markers: PayPalMarkers): Reading {
  const ours = units.filter((unit) => ownerOf(unit, markers).kind === "ours");
  const [unit] = ours;
  const owner = unit && ownerOf(unit, markers);
  const pageId = pageIdIn(unit?.reference_id);
  // In the shop's own flow an approval may only lead to a review page, where the buyer can still leave.
  const approved = status === "APPROVED" && (pageId !== undefined || markers.capturesAll);
  // A shop that makes its own orders for holds also authorizes them itself.
  const hold = intent === "AUTHORIZE" && pageId !== undefined;
  // A capture takes the money of every purchase unit, so only an order with one unit is ours to capture.
  if (approved && (intent === "CAPTURE" || hold) && units.length === 1 && owner?.kind === "ours") {
    if (!unit?.amount) throw new Unreadable("the order has no amount");
    const money = moneyOf(unit.amount, "the order's amount");
    return { kind: "approved", orderId: owner.orderId, money, pageId, ...(hold && { hold }) };
  }
  const paymentId = paymentIdIn(ours) ?? paymentIdIn(units);
  return paymentId ? { kind: "alias", paymentId, lead: relatedId("order", id) } : FOREIGN;
}

async function readCapture(
  api: PayPalApi,
  mode: Mode,
  markers: Markers,
  capture: Capture,
  context: ReadContext,
): Promise<Reading> {
  const captureOwner = ownerOf(capture, markers);
  if (captureOwner.kind === "foreign" && !orderLinkOf(captureOwner, context)) return FOREIGN;
  const unit = await findUnit(api, capture, context).catch((error: unknown) => {
    // If the capture names its owner, the order only helps to find refunds, and the read can do without it.
    if (captureOwner.kind === "ours" && isNotOffered(error)) return undefined;
    throw error;
  });
  const owner = captureOwner.kind === "bare" && unit ? ownerOf(unit, markers) : captureOwner;
  const order = orderLinkOf(owner, context);
  if (!order) return FOREIGN;
  const capturedFrom = capturedHoldOf(capture, unit, api.providerTime());
  const payment = { ...paymentOf(capture), pageId: pageIdIn(unit?.reference_id), capturedFrom };
  const reading = { kind: "payment", ...order, mode: null, payment } as const;
  if (payment.status !== "succeeded") return { ...reading, refunds: [], disputes: [] };

  const search = new RefundSearch(api, capture, context);
  await search.gather(unit);
  // Disputes are read after the refunds, so that a reversal among those finds its dispute.
  const disputes = await readDisputes(api, mode, capture.id, idsIn(context.leads, "dispute"));
  const until = await search.searchUnanswered();
  const evaluate = (): Findings => {
    const detected = detectHolds(capture, search.all(), disputes, context, api.providerTime());
    const matched = matchReversals(detected.entries, disputes, context);
    const withInquiries = withHeldInquiries(matched, capture, disputes, detected, context);
    const missesMoney = ({ withheld }: RefundsAndDisputes): boolean => search.missesMoney(withheld, disputes);
    const result = withUnreadDispute(withInquiries, capture, detected.holds, missesMoney(withInquiries), context);
    const held = holdReason(capture) !== undefined || (!context.shipped && detected.holds.some(isPending));
    return {
      refunds: [...result.refunds, ...detected.retracted],
      disputes: result.disputes,
      leads: detected.leads,
      moneyMissing: missesMoney(result),
      undecided: detected.undecided || (held && !result.disputes.some(holdsMoney)),
    };
  };
  // Without the order, nothing says how many partial refunds there are.
  const mayHideMore = !unit && capture.status === "PARTIALLY_REFUNDED" && (context.refunding || !context.shipped);
  if (mayHideMore || evaluate().moneyMissing) await search.searchAll();
  const { moneyMissing, undecided, ...findings } = evaluate();
  const listed: Completeness = until === undefined ? { kind: "complete" } : { kind: "lagging", until };
  const completeness: Completeness = moneyMissing || undecided ? { kind: "partial" } : listed;
  return { ...reading, ...findings, mayHaveLostTag: search.mayHaveLostTag(), completeness };
}

async function findUnit(api: PayPalApi, capture: Capture, { leads }: ReadContext): Promise<PurchaseUnit | undefined> {
  const orderId =
    capture.supplementary_data?.related_ids?.order_id ?? parentIn(capture.links, "orders") ?? idsIn(leads, "order")[0];
  const order = orderId === undefined ? null : await api.find(orderSchema, ORDERS_PATH, orderId);
  return order?.purchase_units.find(({ payments }) => payments.captures.some(({ id }) => id === capture.id));
}
