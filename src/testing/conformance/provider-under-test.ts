import type { Mode } from "../../base/input.js";
import type { Money } from "../../money/money.js";
import type { Receipt } from "../../providers/capabilities.js";
import type { DisputeState, PaymentStatus, ReceiptStatus } from "../../providers/payment-states.js";
import type { Provider } from "../../providers/provider.js";
import type { World } from "../fakes/clock-and-random.js";
import type { FakeClosingReceipts } from "../fakes/closing-receipts.js";
import type { Call, Faults } from "../fakes/faults.js";
import type { Listening } from "../fakes/loopback-server.js";
import type { WebhookQueue } from "../fakes/webhook-queue.js";

// What the conformance suite and the simulator need of a provider and its fake.
// Amounts are ISO 4217 minor units, and currencies are upper case.

export interface Subject<Options extends object = object> {
  /** The source's name. Its fake's webhook requests go to `/webhooks/<name>`, or to a path below that. */
  name: string;
  provider(options: Options): Provider;
  /** Two currencies that it takes, the usual one first. */
  currencies: readonly [string, string];
  /** Whether its deliveries prove their sender. */
  signed: boolean;
  /** How long the provider remembers a refund's key. */
  keyLifetime: number;
  /** How late its lists may show something. */
  listLag: number;
  /** How many lines a page of its lists holds. Default 100. */
  pageSize?: number;
  /** No webhook tells of a chargeback, so it takes a sweep. */
  chargebacksOnlyListed?: boolean;
  /**
   * How an outdated page is kept from taking money: the provider ends it, the shop refuses its money when it is asked
   * for it, or it cannot be. Default `ended`.
   */
  outdatedPages?: "ended" | "refused" | "payable";
  /** A `pending` purchase waits for the buyer, as in 3-D Secure, and not for a bank. */
  pendingAwaitsBuyer?: boolean;
  /** The smallest refund, and the smallest remainder other than none. */
  smallestRefund: number;
  /** A new account with nothing in it. */
  open(world: World, mode: Mode): FakeAccount<Options>;
}

export interface Purchase extends Money {
  shop: string;
  orderId: string;
  /** Default `succeeded`. A `pending` one waits for `finishPayment`. */
  outcome?: "succeeded" | "pending" | "declined";
  /** It belongs to the other mode, as far as the provider has a way to say so. */
  otherMode?: boolean;
  /** It carries no markers, as when staff have taken it in the provider's dashboard. */
  unmarked?: boolean;
}

export type RefundOutcome = "succeeded" | "pending" | "failed";

/** The provider's own record of one payment. */
export interface PaymentTruth {
  id: string;
  /** Null for one without this project's markers. */
  shop: string | null;
  orderId: string | null;
  currency: string;
  captured: number;
  held: number;
  /** When its hold lapses. Left out where the provider's API does not say. */
  heldUntil?: number;
  fee: Money | null;
  /** Oldest first. `requestId` is tillbook's tag on one that it sent. */
  refunds: { id: string; requestId: string | null; amount: number; status: RefundOutcome }[];
  /** Taken by chargebacks, open or lost. */
  disputed: number;
  /** Its fraud review is open. */
  underReview?: boolean;
  /** The simulator needs these two, in the books' words. `fee` is what the dispute has cost so far. */
  status?: PaymentStatus;
  disputes?: { id: string; status: DisputeState["status"]; amount: number; fee: number | null }[];
}

/** The provider's own record of one payment page. */
export interface PageRecord extends Money {
  url: string;
  /** Null for one without this project's markers. */
  orderId: string | null;
  /** Whether the provider would let a buyer through it now. A Check or a capture may still be refused. */
  payable: boolean;
  /** The payment that was made there and not declined. Null at PayPal until the approved order is captured. */
  paymentId: string | null;
}

/** One account at a fake provider. An optional member is left out where the provider has no such thing. */
export interface FakeAccount<Options extends object = object> {
  /** The provider's options for this account when `fetch` or `listen` serves it at `origin`, as plain JSON. */
  options(origin: string): Options;
  /** Serves the API in process, whatever the URL's host. */
  fetch(input: string | URL | Request, init?: RequestInit): Promise<Response>;
  listen(): Promise<Listening>;
  readonly faults: Faults;
  readonly calls: Call[];
  readonly webhooks: WebhookQueue<{ type: string }>;
  /** Whether a call asks for a refund. */
  isRefundCall(call: Call): boolean;
  /** Whether the answer to a delivery makes the provider stop sending it. */
  acknowledges(status: number, body: string): boolean;

  /** A customer pays, and its webhooks wait in the queue. Answers with the id under which the books will hold it. */
  pay(purchase: Purchase): string;
  finishPayment(paymentId: string, outcome: "succeeded" | "declined"): void;
  /** A customer pays the first half of a two-stage payment. Answers with its id. */
  hold?(purchase: Purchase): string;
  /** Staff take a part of a hold, and let the rest go. Answers with the capture's id, where it has one of its own. */
  // biome-ignore lint/suspicious/noConfusingVoidType: most fakes return nothing
  captureHold?(paymentId: string, amount: number): string | void;
  /** Staff cancel a hold in the provider's dashboard. */
  releaseHold?(paymentId: string): void;
  /** A hold runs out now. Only the webhooks that the provider sends for that are queued, which may be none. */
  lapseHold?(paymentId: string): void;
  /** Whether a call captures or releases a hold. A fake that has this has the four controls above, and `pages`. */
  isHoldCall?(call: Call): boolean;
  /**
   * A customer goes through the page that `checkout` made. False if it turned them away: it has expired, was withdrawn
   * or paid, or the shop refused its Check. At PayPal true means approved, and the money moves only on capture.
   * A page that was made with `capture: "manual"` leaves a hold.
   */
  payAt(url: string): Promise<boolean>;
  /** Every page, oldest first. */
  pages?(): PageRecord[];
  /** Staff change the order that a payment names. No webhook need tell of it. */
  relabel?(paymentId: string, orderId: string): void;
  /** A fraud review opens on a payment that has succeeded or is held. */
  openReview?(paymentId: string): void;
  /** `refunded` gives back all that is left of the payment. */
  closeReview?(paymentId: string, outcome: "approved" | "refunded"): void;
  /**
   * While hidden, the usual way to a payment's refunds shows none, though the payment's own status or total may tell of
   * them. A refund can still be read by its id, and webhooks come as usual.
   */
  hideRefunds?(hidden: boolean): void;
  /** Staff refund in the provider's dashboard. */
  refund(paymentId: string, amount: number): string;
  /** How refunds begin from now on. At first, `succeeded`. */
  setRefundOutcome(outcome: RefundOutcome): void;
  finishRefund(refundId: string, outcome: "succeeded" | "failed"): void;
  openChargeback?(paymentId: string): string;
  /** From now on the shop's answer is due at this time. A provider may drop the milliseconds. */
  moveDisputeDeadline?(disputeId: string, dueBy: number): void;
  /** Staff send their evidence in the provider's dashboard. */
  answerDispute?(disputeId: string): void;
  closeChargeback?(disputeId: string, outcome: "won" | "lost"): void;
  /** A sound receipt of two lines for the money. */
  receiptFor?(money: Money): Receipt;
  readonly closing?: FakeClosingReceipts;
  /** Ends the registration of a payment's or a refund's receipt. */
  finishReceipt?(id: string, status: ReceiptStatus): void;
  /** From now on the API and new webhooks give the payment an amount that cannot be booked. */
  spoil(paymentId: string, how: "too_many_decimals" | "unknown_currency"): void;
  /** A stranger's best try at announcing a success that never was: of a payment that exists, if one is named. */
  forge(purchase: Purchase, paymentId?: string): Request;

  /** Every payment, oldest first. */
  payments(): PaymentTruth[];
  /** For the id of a hold whose capture has an id of its own, it answers with the capture's record. */
  truth(paymentId: string): PaymentTruth;
}
