import type { Subject } from "../../src/testing/conformance/provider-under-test.js";
import type { Call } from "../../src/testing/index.js";
import type { Action, Context } from "../actors/context.js";
import type { Page } from "../checker/checkout-pages.js";
import type { ProviderObject } from "../checker/provider-state.js";
import { COVERAGE_POINTS, type CoveragePoint } from "../world/coverage-points.js";
import type { World } from "../world/world.js";

/** A call for a refund, as the provider understands it. */
export interface RefundCall {
  /** tillbook's tag on it. */
  id: string;
  key: string | undefined;
  paymentId: string;
  amount: number;
}

/** A call that ends a hold, as the provider understands it. A release takes 0. */
export interface HoldCall {
  kind: "capture" | "release";
  /** Null where the call takes no idempotency key. */
  key: string | null | undefined;
  paymentId: string;
  amount: number;
}

/** What a customer sets out to pay. */
export interface Purchase {
  orderId: string;
  amount: number;
  currency: string;
}

/** Actors that know more of one provider than `FakeAccount` tells. They take the place of the common ones. */
export interface ProviderActors {
  /** Returns what the customer's return page is given. */
  pay?(context: Context, sum: Purchase): string;
  /** A rule puts the payment in review as it is made. Returns its id. */
  payUnderReview?(context: Context, sum: Purchase): string;
  dispute?(context: Context, paymentId: string): Promise<void>;
  /** Takes on a refund that has succeeded. */
  returnRefund?(world: World, refundId: string): Promise<void>;
  sendFalseEvent?(context: Context): Promise<void>;
  /** Goes through a page that the product has made. False if it takes no money, this time. */
  payAt?(context: Context, page: Page): boolean;
  sendInvoice?(context: Context): Promise<void>;
  subscribe?(context: Context): Promise<void>;
  warnOfFraud?: Action;
  /** A buyer is sent to a page that the shop has made itself. */
  useOwnPage?: Action;
}

export type Statuses = Partial<Record<ProviderObject["kind"], readonly string[]>>;

/** What the simulator must know of a provider beyond its `Subject`. It comes from the provider's docs. */
export interface Profile {
  subject: Subject;
  /** What cannot happen with this provider. */
  lacks: readonly CoveragePoint[];
  /** Sets the new account up for one history. */
  prepare?(world: World): void;
  actors?: ProviderActors;
  /** One of the addresses that its webhooks come from, where that matters. */
  sendsFrom?: string;
  /** The type of event that the product may book with no read. */
  snapshotType?: string;
  /** Whether only its signature shows an event to be of the other mode. */
  modeInSignature?: boolean;
  /** Whether a signature is checked with a key that must first be fetched, which can fail. */
  keyIsFetched?: boolean;
  /** Whether its answer to a refund says only that one has begun, so that each counts as having been pending. */
  refundsBeginPending?: boolean;
  /** Whether a refund that has succeeded can still fail. */
  refundsBounce?: boolean;
  /** The statuses that no webhook tells of. */
  unannounced?: Statuses;
  /** The statuses that no list shows either, so that only who knows the id can find the object. */
  unlisted?: Statuses;
  /** The statuses that a read of a young payment does not look for. */
  unread?: Statuses;
  /** What shows that an event tells of a fraud review. */
  namesReview?: RegExp;
  /** Whether it can be asked for a payment's fiscal receipts. */
  listsReceipts?: boolean;
  /** Whether its pages can take coupons. */
  hasCoupons?: boolean;
  /** Whether it takes no money at a page without the shop's leave. */
  asksFirst?: boolean;
  /** When it stops sending an event, if the product would refuse an older one. */
  retriesLast?: number;
  /** The pages whose money it has refused to let the product capture. */
  refusedCaptures?(world: World): string[];
  refundAskedBy(call: Call): RefundCall;
  holdEndedBy(call: Call): HoldCall;
  /** The payment whose read this call begins, if it does. */
  paymentReadBy(call: Call): string | null;
  /** The payment whose refunds this call reads, if it does. */
  refundsReadBy(call: Call): string | null;
}

/** What happens only at Stripe. */
export const STRIPE_ALONE = [
  "payment by checkout",
  "coupon used",
  "review opened",
  "review closed",
  "fraud warning",
  "payment relabelled",
  "label changed back",
  "payment moved to another order",
  "fee booked late",
  "dispute moved on",
  "hold captured in parts",
  "refund returned",
  "refunded part won",
  "event with an old signature",
  ...COVERAGE_POINTS.billing,
] as const;

export const PAYPAL_ALONE = ["left at the shop's own page", "capture refused"] as const;

export const CLOUDPAYMENTS_ALONE = ["refunds lose their tags", "repeat cancelled by a person"] as const;

export const DISPUTES = ["dispute opened", "dispute closed", "dispute.due", "refund refused: disputed"] as const;

export const RECEIPTS = COVERAGE_POINTS.receipts;
