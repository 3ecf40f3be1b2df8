import { DAY, HOUR, rfc3339, SECOND } from "../../../base/time.js";
import type { Money } from "../../../money/money.js";
import { idMaker, type World } from "../clock-and-random.js";
import { feeOn } from "./amounts.js";
import {
  authorizationView,
  captureView,
  disputeView,
  givenBack,
  holding,
  type MovementsField,
  orderView,
  refundView,
  stillHeld,
} from "./api-objects.js";
import { existing, PayPalRefusal } from "./errors.js";
import type {
  Authorization,
  Capture,
  Dispute,
  HoldSigns,
  Order,
  PayPalEvent,
  Refund,
  Shipping,
  Transaction,
} from "./records.js";

export const REPORT_LAG = 3 * HOUR;
/** To send the buyer to an order's page, and as long again from then on to capture it. */
const ORDER_LASTS = 3 * HOUR;
const TIME_TO_ANSWER = 10 * DAY;

const ADDRESS_ON_FILE: Shipping = {
  name: { full_name: "John Doe" },
  address: {
    address_line_1: "1 Main St",
    admin_area_2: "San Jose",
    admin_area_1: "CA",
    postal_code: "95131",
    country_code: "US",
  },
};

/** Each event that the account sends, and the type of its resource. */
export const EVENT_RESOURCES = {
  "CHECKOUT.ORDER.APPROVED": "checkout-order",
  "PAYMENT.AUTHORIZATION.CREATED": "authorization",
  "PAYMENT.AUTHORIZATION.VOIDED": "authorization",
  "PAYMENT.CAPTURE.PENDING": "capture",
  "PAYMENT.CAPTURE.COMPLETED": "capture",
  "PAYMENT.CAPTURE.DECLINED": "capture",
  "PAYMENT.CAPTURE.REFUNDED": "refund",
  "PAYMENT.CAPTURE.REVERSED": "refund",
  "PAYMENT.REFUND.PENDING": "refund",
  "PAYMENT.REFUND.FAILED": "refund",
  "CUSTOMER.DISPUTE.CREATED": "dispute",
  "CUSTOMER.DISPUTE.UPDATED": "dispute",
  "CUSTOMER.DISPUTE.RESOLVED": "dispute",
};

const REFUND_EVENTS = {
  PENDING: "PAYMENT.REFUND.PENDING",
  COMPLETED: "PAYMENT.CAPTURE.REFUNDED",
  FAILED: "PAYMENT.REFUND.FAILED",
} as const;

const AUTHORIZATION_LASTS = 29 * DAY;
const WHY_NO_CAPTURE = {
  PENDING: "TRANSACTION_REFUSED",
  DENIED: "AUTHORIZATION_DENIED",
  CAPTURED: "AUTHORIZATION_ALREADY_CAPTURED",
  VOIDED: "AUTHORIZATION_VOIDED",
};
const WHY_NO_VOID = { DENIED: "CANNOT_BE_VOIDED", CAPTURED: "PREVIOUSLY_CAPTURED", VOIDED: "PREVIOUSLY_VOIDED" };

/** How the account behaves. A test may change any of it at any time. */
export interface PayPalSettings {
  /** How a capture or an authorization through the API ends. A refusal makes none. */
  captureOutcome: Capture["status"] | "INSTRUMENT_DECLINED" | "DUPLICATE_INVOICE_ID";
  refundOutcome: Refund["status"];
  /** Whether a refund gives its share of the fee back, as it did before 2019. */
  returnsFees: boolean;
  /** Whether the account may send card numbers to the API, which not every country's can. */
  takesCards: boolean;
  /** When false, the Orders API no longer has captured orders. */
  keepsOrders: boolean;
  /** How the holds of new disputes show. */
  disputeHolds: HoldSigns;
  /** Where a dispute lists its fee. PayPal has deprecated `money_movements`. */
  movements: MovementsField[];
  /** Usually three hours, and at times days. */
  reportLag: number;
  /** The app's features, each of which brings its scopes. One that is left out is on. */
  features: Partial<Record<"payments" | "refunds" | "disputes" | "transactionSearch", boolean>>;
  webhook: { url: string; eventTypes: string[] };
}

type NewRefund = Pick<Refund, "amount" | "customId" | "feeReturned">;
export type OrderFields = Money & Partial<Omit<Order, "id" | "status" | "capture" | "lapsesAt" | "at">>;

/** One merchant's records, and all that can happen to them. */
export class PayPalAccount {
  readonly settings: PayPalSettings = {
    captureOutcome: "COMPLETED",
    refundOutcome: "COMPLETED",
    returnsFees: false,
    takesCards: true,
    keepsOrders: true,
    disputeHolds: { pendingCapture: false, pendingRefund: false },
    movements: ["money_movements"],
    reportLag: REPORT_LAG,
    features: {},
    webhook: { url: "https://shop.example/webhooks/paypal", eventTypes: ["*"] },
  };
  readonly orders = new Map<string, Order>();
  /** By the id of each reauthorization too. */
  readonly authorizations = new Map<string, Authorization>();
  readonly captures = new Map<string, Capture>();
  readonly refunds = new Map<string, Refund>();
  readonly disputes = new Map<string, Dispute>();
  /** Both oldest first. */
  readonly transactions: Transaction[] = [];
  readonly events: PayPalEvent[] = [];
  /** Those that may still hold money. */
  readonly #standing = new Set<Authorization>();
  readonly #makeId: (prefix: string) => string;

  constructor(
    readonly world: World,
    private readonly announce: (event: PayPalEvent) => void,
  ) {
    this.#makeId = idMaker(world);
  }

  /** 17 letters and digits, whatever it names. */
  newId(): string {
    return this.#makeId("").slice(-17).toUpperCase();
  }

  createOrder(fields: OrderFields): Order {
    const [id, at] = [this.newId(), this.world.now()];
    const begun = { id, status: "PAYER_ACTION_REQUIRED", at, lapsesAt: at + ORDER_LASTS } as const;
    const order: Order = { intent: "CAPTURE", ...fields, ...begun };
    this.orders.set(id, order);
    return order;
  }

  hasLapsed({ status, lapsesAt }: Order): boolean {
    return status !== "COMPLETED" && this.world.now() >= lapsesAt;
  }

  /** As far as the Orders API still has it. */
  order(id: string): Order {
    const order = this.orders.get(id);
    return existing(order && this.hasLapsed(order) ? undefined : order);
  }

  approve(order: Order): void {
    if (order.status === "COMPLETED") throw new PayPalRefusal(422, "ORDER_ALREADY_CAPTURED");
    if (order.status !== "APPROVED") order.lapsesAt = this.world.now() + ORDER_LASTS;
    order.status = "APPROVED";
    if ((order.shippingPreference ?? "GET_FROM_FILE") === "GET_FROM_FILE") order.shipping = ADDRESS_ON_FILE;
    this.#emit("CHECKOUT.ORDER.APPROVED", orderView(order));
  }

  authorize(order: Order, status: "CREATED" | "PENDING" | "DENIED"): Authorization {
    const { amount, currency } = order;
    const [id, at] = [this.newId(), this.world.now()];
    // The API gives times in whole seconds.
    const expiresAt = at - (at % SECOND) + AUTHORIZATION_LASTS;
    const fresh = { reauthorizations: [], captures: [], expiresAt, at };
    const authorization: Authorization = { id, order, amount, currency, status, ...fresh };
    Object.assign(order, { status: "COMPLETED", authorization });
    this.authorizations.set(id, authorization);
    if (status === "DENIED") return authorization;
    this.#standing.add(authorization);
    this.transactions.push({ code: "T1300", of: authorization, at });
    this.#emit("PAYMENT.AUTHORIZATION.CREATED", authorizationView(authorization));
    return authorization;
  }

  /** Staff renew a hold in the dashboard. Answers with the new id. */
  reauthorize(authorization: Authorization): string {
    const id = this.newId();
    authorization.reauthorizations.push({ id, at: this.world.now() });
    this.authorizations.set(id, authorization);
    this.#emit("PAYMENT.AUTHORIZATION.CREATED", authorizationView(authorization, id));
    return id;
  }

  /** A `final` capture lets the rest go. With no amount it takes all that is left. */
  captureAuthorization(
    authorization: Authorization,
    wanted: number | undefined,
    final: boolean,
    outcome: Capture["status"] = "COMPLETED",
  ): Capture {
    const { status } = authorization;
    if (status === "VOIDED" && this.world.now() >= authorization.expiresAt)
      throw new PayPalRefusal(422, "AUTHORIZATION_EXPIRED");
    if (status !== "CREATED" && status !== "PARTIALLY_CAPTURED") throw new PayPalRefusal(422, WHY_NO_CAPTURE[status]);
    const left = stillHeld(authorization);
    const amount = wanted ?? left;
    if (amount > left) throw new PayPalRefusal(422, "MAX_CAPTURE_AMOUNT_EXCEEDED");
    const ends = final || amount === left;
    if (outcome !== "DECLINED") authorization.status = ends ? "CAPTURED" : "PARTIALLY_CAPTURED";
    const capture = this.capture(authorization.order, outcome, amount, ends);
    authorization.captures.push(capture);
    return capture;
  }

  voidAuthorization(authorization: Authorization): void {
    const { status } = authorization;
    if (status === "DENIED" || status === "CAPTURED" || status === "VOIDED")
      throw new PayPalRefusal(422, WHY_NO_VOID[status]);
    authorization.status = "VOIDED";
    this.#emit("PAYMENT.AUTHORIZATION.VOIDED", authorizationView(authorization));
  }

  /** PayPal voids a hold whose time is up. The fake has no timers, so it does that when it is next asked anything. */
  voidLapsed(): void {
    for (const authorization of this.#standing) {
      const hasEnded = ["DENIED", "CAPTURED", "VOIDED"].includes(authorization.status);
      if (hasEnded) this.#standing.delete(authorization);
      else if (this.world.now() >= authorization.expiresAt) this.voidAuthorization(authorization);
    }
  }

  capture(order: Order, status: Capture["status"], amount = order.amount, final = true): Capture {
    const { currency } = order;
    const [id, at, fee] = [this.newId(), this.world.now(), feeOn(amount, order)];
    const capture: Capture = { id, order, amount, currency, status, fee, final, refunds: [], disputes: [], at };
    Object.assign(order, { status: "COMPLETED", capture });
    this.captures.set(id, capture);
    this.transactions.push({ code: "T0006", of: capture, at });
    this.settleCapture(capture, status);
    return capture;
  }

  settleCapture(capture: Capture, status: Capture["status"]): void {
    capture.status = status;
    this.#emit(`PAYMENT.CAPTURE.${status}`, captureView(capture));
  }

  /** With no amount it gives back all that is left. */
  refund(capture: Capture, wanted: number | undefined, customId?: string): Refund {
    const left = capture.amount - givenBack(capture);
    const amount = wanted ?? left;
    if (capture.status === "PENDING") throw new PayPalRefusal(422, "PENDING_CAPTURE");
    if (capture.status === "DECLINED") throw new PayPalRefusal(422, "REFUND_NOT_ALLOWED");
    if (capture.disputes.some(({ stage, outcome }) => stage === "CHARGEBACK" && !outcome)) {
      throw new PayPalRefusal(422, "REFUND_NOT_PERMITTED_DUE_TO_CHARGEBACK");
    }
    if (left <= 0) throw new PayPalRefusal(422, "CAPTURE_FULLY_REFUNDED");
    if (amount > left) throw new PayPalRefusal(422, "REFUND_AMOUNT_EXCEEDED");
    const feeReturned = this.settings.returnsFees ? feeOn(amount, capture) : 0;
    const refund = this.#giveBack(capture, "T1107", { amount, customId, feeReturned });
    this.settleRefund(refund, this.settings.refundOutcome);
    return refund;
  }

  settleRefund(refund: Refund, status: Refund["status"]): void {
    refund.status = status;
    this.#emit(REFUND_EVENTS[status], refundView(refund));
  }

  /** PayPal takes the money back: for a dispute, or with none, as when a bank returns a payment. */
  reverse(capture: Capture, dispute?: Dispute): Refund {
    const amount = dispute?.amount ?? capture.amount - givenBack(capture);
    const reversal = this.#giveBack(capture, dispute ? "T1201" : "T1106", { amount, feeReturned: 0 });
    if (dispute) dispute.reversal = reversal;
    this.#emit("PAYMENT.CAPTURE.REVERSED", refundView(reversal));
    return reversal;
  }

  /** It takes over an earlier `reversal`, where the money went before the dispute could be seen. */
  openDispute(capture: Capture, stage: Dispute["stage"], reversal?: Refund): Dispute {
    const amount = reversal?.amount ?? (Math.max(0, capture.amount - givenBack(capture)) || capture.amount);
    const at = this.world.now();
    const begun = { status: "WAITING_FOR_SELLER_RESPONSE", dueBy: at + TIME_TO_ANSWER, at, updatedAt: at } as const;
    const dispute: Dispute = { id: `PP-D-${this.newId()}`, capture, amount, stage, reversal, ...begun };
    const signs = this.settings.disputeHolds;
    const net = amount - feeOn(amount, capture);
    const hasMoney = !reversal && capture.status === "COMPLETED" && givenBack(capture) < capture.amount;
    if (hasMoney && (signs.pendingCapture || signs.pendingRefund))
      dispute.hold = { ...signs, id: this.newId(), amount: net };
    this.disputes.set(dispute.id, dispute);
    capture.disputes.push(dispute);
    this.#emit("CUSTOMER.DISPUTE.CREATED", disputeView(dispute, this.settings.movements));
    return dispute;
  }

  /** The deadline moves, or the turn passes, as when the seller answers or PayPal asks for more. */
  updateDispute(dispute: Dispute, changes: Partial<Pick<Dispute, "status" | "dueBy">>): void {
    if (dispute.outcome) throw new Error(`The fake PayPal has already resolved dispute ${dispute.id}.`);
    Object.assign(dispute, changes, { updatedAt: this.world.now() });
    this.#emit("CUSTOMER.DISPUTE.UPDATED", disputeView(dispute, this.settings.movements));
  }

  resolveDispute(dispute: Dispute, outcome: NonNullable<Dispute["outcome"]>): void {
    const isHeld = holding(dispute.capture).some(({ id }) => id === dispute.id);
    Object.assign(dispute, { outcome, updatedAt: this.world.now() });
    const takesMoney = outcome === "RESOLVED_BUYER_FAVOUR" && (dispute.stage === "CHARGEBACK" || isHeld);
    if (takesMoney && !dispute.reversal) this.reverse(dispute.capture, dispute);
    this.#emit("CUSTOMER.DISPUTE.RESOLVED", disputeView(dispute, this.settings.movements));
  }

  event(type: string, resourceType: string, resource: object): PayPalEvent {
    const [id, at] = [`WH-${this.newId()}-${this.newId()}`, this.world.now()];
    const body = JSON.stringify({
      id,
      event_version: "1.0",
      create_time: rfc3339(at),
      resource_type: resourceType,
      resource_version: resourceType === "dispute" ? undefined : "2.0",
      event_type: type,
      summary: type.toLowerCase().replaceAll(".", " "),
      resource,
    });
    return { id, type, at, body };
  }

  #giveBack(capture: Capture, code: "T1106" | "T1107" | "T1201", fields: NewRefund): Refund {
    const [id, at, runningTotal] = [this.newId(), this.world.now(), givenBack(capture) + fields.amount];
    const reversal = code !== "T1107";
    const refund: Refund = { ...fields, id, capture, status: "COMPLETED", reversal, runningTotal, at };
    capture.refunds.push(refund);
    this.refunds.set(id, refund);
    this.transactions.push({ code, of: refund, at });
    return refund;
  }

  #emit(type: keyof typeof EVENT_RESOURCES, resource: object): void {
    const event = this.event(type, EVENT_RESOURCES[type], resource);
    this.events.push(event);
    this.announce(event);
  }
}
