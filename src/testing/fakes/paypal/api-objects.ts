import { rfc3339 } from "../../../base/time.js";
import { sumOf } from "../../../money/money.js";
import { amountView } from "./amounts.js";
import type { Authorization, Capture, Dispute, DisputeHold, Order, Refund, Transaction } from "./records.js";

// The JSON of PayPal's OpenAPI files: Orders v2, Payments v2, Disputes v1 and Transaction Search v1.

/** Links are never followed, and this name never resolves. */
export const NOWHERE = "https://paypal.invalid";
export const CHARGEBACK_FEE = 2000;
export const MERCHANT_ID = "FAKE7MERCHANT";

export const timeView = (at: number): string => `${rfc3339(at).slice(0, 19)}Z`;
/** The report writes its zone without a colon. */
export const reportTimeView = (at: number): string => `${rfc3339(at).slice(0, 19)}+0000`;
export const link = (rel: string, path: string): object => ({ href: NOWHERE + path, rel, method: "GET" });

export const pagePath = ({ id }: Order): string => `/checkoutnow?token=${id}`;

export function givenBack(capture: Capture): number {
  return sumOf(capture.refunds, ({ status, amount }) => (status === "FAILED" ? 0 : amount));
}

export function stillHeld({ status, amount, captures }: Authorization): number {
  if (status !== "CREATED" && status !== "PARTIALLY_CAPTURED") return 0;
  return amount - sumOf(captures, (capture) => (capture.status === "DECLINED" ? 0 : capture.amount));
}

export const latestId = ({ id, reauthorizations }: Authorization): string => reauthorizations.at(-1)?.id ?? id;

type Holding = Dispute & { hold: DisputeHold };

/** The disputes that hold the capture's money now. */
export function holding(capture: Capture): Holding[] {
  if (capture.status !== "COMPLETED" || givenBack(capture) >= capture.amount) return [];
  return capture.disputes.filter((one): one is Holding => one.hold !== undefined && !one.outcome && !one.reversal);
}

/** Holds that pass for refunds. They have neither a `custom_id` nor a breakdown. */
export function holdViews(capture: Capture): { id: string }[] {
  const current: Dispute[] = holding(capture);
  return capture.disputes.flatMap((dispute) => {
    const { hold, at } = dispute;
    const status = current.includes(dispute) ? "PENDING" : hold?.endsAs;
    if (!hold?.pendingRefund || !status) return [];
    return {
      id: hold.id,
      status,
      amount: amountView(hold.amount, capture),
      create_time: timeView(at),
      links: [link("self", `/v2/payments/refunds/${hold.id}`), link("up", `/v2/payments/captures/${capture.id}`)],
    };
  });
}

function captureStatus(capture: Capture): object {
  const holds = holding(capture);
  const stage = holds.findLast(({ hold }) => hold.pendingCapture)?.stage;
  if (stage) {
    return { status: "PENDING", status_details: { reason: stage === "INQUIRY" ? "BUYER_COMPLAINT" : "CHARGEBACK" } };
  }
  const back = givenBack(capture);
  if (back >= capture.amount) return { status: "REFUNDED" };
  if (back > 0 || holds.length > 0) return { status: "PARTIALLY_REFUNDED" };
  return { status: capture.status, status_details: capture.status === "PENDING" ? { reason: "ECHECK" } : undefined };
}

/** What the Payments API adds to the copy that an order holds. */
function relations({ id, authorization }: Order, ofCapture: boolean): object {
  const related_ids = {
    order_id: id,
    authorization_id: ofCapture ? authorization && latestId(authorization) : undefined,
  };
  return { supplementary_data: { related_ids }, payee: { merchant_id: MERCHANT_ID } };
}

/** With the id of one of its reauthorizations, it shows that one. */
export function authorizationView(authorization: Authorization, id = authorization.id): object {
  return { ...authorizationCopy(authorization, id), ...relations(authorization.order, false) };
}

function authorizationCopy(authorization: Authorization, id: string): object {
  const { order, status, amount, expiresAt, reauthorizations } = authorization;
  const { at } = reauthorizations.find((one) => one.id === id) ?? authorization;
  return {
    id,
    status,
    status_details: status === "PENDING" ? { reason: "PENDING_REVIEW" } : undefined,
    amount: amountView(amount, order),
    custom_id: order.customId,
    invoice_id: order.invoiceId,
    expiration_time: timeView(expiresAt),
    create_time: timeView(at),
    links: [link("self", `/v2/payments/authorizations/${id}`), link("up", `/v2/checkout/orders/${order.id}`)],
  };
}

export function captureView(capture: Capture): object {
  return { ...captureCopy(capture), ...relations(capture.order, true) };
}

function captureCopy(capture: Capture): object {
  const { authorization } = capture.order;
  const parent = authorization
    ? `/v2/payments/authorizations/${latestId(authorization)}`
    : `/v2/checkout/orders/${capture.order.id}`;
  const { id, order, amount, fee, status } = capture;
  const money = (value: number): object => amountView(value, capture);
  return {
    id,
    ...captureStatus(capture),
    amount: money(amount),
    final_capture: capture.final,
    custom_id: order.customId,
    invoice_id: order.invoiceId,
    seller_protection: { status: "ELIGIBLE", dispute_categories: ["ITEM_NOT_RECEIVED", "UNAUTHORIZED_TRANSACTION"] },
    seller_receivable_breakdown:
      status === "COMPLETED"
        ? { gross_amount: money(amount), paypal_fee: money(fee), net_amount: money(amount - fee) }
        : undefined,
    create_time: timeView(capture.at),
    update_time: timeView(capture.at),
    links: [link("self", `/v2/payments/captures/${id}`), link("up", parent)],
  };
}

export function refundView(refund: Refund): object {
  const { id, capture, amount, feeReturned, status } = refund;
  const money = (value: number): object => amountView(value, capture);
  return {
    id,
    status,
    status_details: status === "PENDING" ? { reason: "ECHECK" } : undefined,
    amount: money(amount),
    custom_id: refund.customId ?? capture.order.customId,
    invoice_id: capture.order.invoiceId,
    seller_payable_breakdown: {
      gross_amount: money(amount),
      paypal_fee: money(feeReturned),
      net_amount: money(amount - feeReturned),
      total_refunded_amount: money(refund.runningTotal),
    },
    create_time: timeView(refund.at),
    update_time: timeView(refund.at),
    links: [link("self", `/v2/payments/refunds/${id}`), link("up", `/v2/payments/captures/${capture.id}`)],
  };
}

export function orderView(order: Order): object {
  const { id, authorization, capture, card, status, referenceId = "default" } = order;
  const captures = authorization?.captures ?? (capture ? [capture] : []);
  const refunds = captures.flatMap((one) => [...one.refunds.map(refundView), ...holdViews(one)]);
  const payments = (authorization || capture) && {
    authorizations:
      authorization &&
      [authorization, ...authorization.reauthorizations].map((one) => authorizationCopy(authorization, one.id)),
    captures: capture && captures.map(captureCopy),
    refunds: refunds.length > 0 ? refunds : undefined,
  };
  const amount = amountView(order.amount, capture ?? order);
  const references = { custom_id: order.customId, invoice_id: order.invoiceId };
  return {
    id,
    intent: order.intent,
    payment_source: card && { card },
    status,
    purchase_units: [{ reference_id: referenceId, amount, ...references, shipping: order.shipping, payments }],
    create_time: timeView(order.at),
    links: [
      link("self", `/v2/checkout/orders/${id}`),
      ...(status === "PAYER_ACTION_REQUIRED" ? [link("payer-action", pagePath(order))] : []),
    ],
  };
}

/** A list's entry, which does not name the payment. */
export function disputeSummary(dispute: Dispute): object {
  const status = dispute.outcome ? "RESOLVED" : dispute.status;
  return {
    dispute_id: dispute.id,
    create_time: timeView(dispute.at),
    update_time: timeView(dispute.updatedAt),
    reason: "MERCHANDISE_OR_SERVICE_NOT_RECEIVED",
    status,
    seller_response_due_date: status === "WAITING_FOR_SELLER_RESPONSE" ? timeView(dispute.dueBy) : undefined,
    buyer_response_due_date: status === "WAITING_FOR_BUYER_RESPONSE" ? timeView(dispute.dueBy) : undefined,
    dispute_amount: amountView(dispute.amount, dispute.capture),
    dispute_life_cycle_stage: dispute.stage,
    dispute_channel: dispute.stage === "INQUIRY" ? "INTERNAL" : "EXTERNAL",
    links: [link("self", `/v1/customer/disputes/${dispute.id}`)],
  };
}

/** Each list of movements has its own name for whose money moves. */
const PARTY_FIELDS = { fund_movements: "party", money_movements: "affected_party" };
export type MovementsField = keyof typeof PARTY_FIELDS;

export function disputeView(dispute: Dispute, movements: MovementsField[]): object {
  const { capture, outcome, stage } = dispute;
  const fee = { type: "DEBIT", reason: "CHARGEBACK_FEE", amount: amountView(CHARGEBACK_FEE, capture) };
  const lists =
    stage === "CHARGEBACK" ? movements.map((name) => [name, [{ [PARTY_FIELDS[name]]: "SELLER", ...fee }]]) : [];
  return {
    ...disputeSummary(dispute),
    disputed_transactions: [
      {
        seller_transaction_id: capture.id,
        transaction_status: dispute.reversal ? "REVERSED" : dispute.hold && !outcome ? "HELD" : "COMPLETED",
        gross_amount: amountView(capture.amount, capture),
        custom: capture.order.customId,
      },
    ],
    dispute_outcome: outcome && {
      outcome_code: outcome,
      amount_refunded: outcome === "RESOLVED_BUYER_FAVOUR" ? amountView(dispute.amount, capture) : undefined,
    },
    ...Object.fromEntries(lists),
  };
}

const REPORT_STATUSES = { PENDING: "P", COMPLETED: "S", DECLINED: "D", FAILED: "D" };

export function transactionView({ code, of, at }: Transaction): object {
  const dates = { transaction_initiation_date: reportTimeView(at), transaction_updated_date: reportTimeView(at) };
  const line = { transaction_id: of.id, transaction_event_code: code, ...dates };
  if (code === "T1300") {
    const state = { transaction_amount: amountView(of.amount, of), transaction_status: stillHeld(of) > 0 ? "P" : "S" };
    return { transaction_info: { ...line, ...state, invoice_id: of.order.invoiceId, custom_field: of.order.customId } };
  }
  const capture = "capture" in of ? of.capture : of;
  const [amount, fee] = "capture" in of ? [-of.amount, of.feeReturned] : [of.amount, -of.fee];
  const info = {
    ...line,
    ...("capture" in of ? { paypal_reference_id: capture.id, paypal_reference_id_type: "TXN" } : {}),
    transaction_amount: amountView(amount, capture),
    fee_amount: fee !== 0 && of.status === "COMPLETED" ? amountView(fee, capture) : undefined,
    transaction_status: REPORT_STATUSES[of.status],
    invoice_id: capture.order.invoiceId,
    custom_field: ("capture" in of && of.customId) || capture.order.customId,
  };
  return { transaction_info: info };
}
