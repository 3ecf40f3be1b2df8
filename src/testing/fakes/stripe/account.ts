import { idMaker, type World } from "../clock-and-random.js";
import type { Permission } from "./api/permissions.js";
import { BillingData } from "./billing/data.js";
import { Collection } from "./collection.js";
import { missing } from "./errors.js";
import {
  type BalanceTransaction,
  type Charge,
  type Dispute,
  type Endpoint,
  type EventRequest,
  type FraudWarning,
  idOf,
  type Linkable,
  type PaymentIntent,
  type Ref,
  type Refund,
  type RefundStatus,
  type Review,
  type Session,
  type SnapshotEvent,
  type Stored,
} from "./objects.js";

export const DAY = 86_400;

/** These can be changed at any time, and apply to what happens from then on. */
export interface Settings {
  /** Shapes event payloads, and decides whether a hold released by a control leaves a Refund. */
  apiVersion: string;
  eventForm: "snapshot" | "thin" | "both";
  /** The status of a new refund. */
  refundStatus: RefundStatus;
  /** False answers 403 for reviews and early fraud warnings, as Stripe does to a restricted key without them. */
  keyReadsRadar: boolean;
  /** Whether a payment's `review` stays set once the review has closed. Stripe's documentation does not say. */
  keepsClosedReview: boolean;
  /** Managed Payments is on for each Session that does not turn it off, as on new accounts. It needs tax codes. */
  managedPayments: boolean;
  /** What the key lacks, as a restricted key may. A call that needs one of these gets 403. */
  deniedPermissions: readonly Permission[];
  /** Milliseconds until a test card's fee is known, its refund fails or its dispute opens, or a test clock has advanced. */
  bankDelay: number;
}

/** Everything that one Stripe account holds. */
export class Account {
  readonly intents = new Collection<PaymentIntent>("payment_intent", "/v1/payment_intents");
  readonly charges = new Collection<Charge>("charge", "/v1/charges");
  readonly sessions = new Collection<Session>("checkout.session", "/v1/checkout/sessions");
  readonly refunds = new Collection<Refund>("refund", "/v1/refunds");
  readonly disputes = new Collection<Dispute>("dispute", "/v1/disputes");
  readonly reviews = new Collection<Review>("review", "/v1/reviews");
  readonly warnings = new Collection<FraudWarning>("radar.early_fraud_warning", "/v1/radar/early_fraud_warnings");
  readonly transactions = new Collection<BalanceTransaction>("balance_transaction", "/v1/balance_transactions");
  readonly events = new Collection<SnapshotEvent>("event", "/v1/events");
  readonly endpoints = new Collection<Endpoint>("webhook_endpoint", "/v1/webhook_endpoints");
  readonly billing = new BillingData(() => this.seconds());
  /** Ids of the Refunds that only stand for a released hold: no money went back. */
  readonly releases = new Set<string>();
  /** What each dispute keeps out of the balance now, in the payment's currency, by the dispute's id. */
  readonly withdrawn = new Map<string, number>();
  readonly id: (prefix: string) => string;
  /** The API call that is executing, if any. */
  caller: { cause: EventRequest; apiVersion: string | undefined } | undefined;

  constructor(
    readonly world: World,
    readonly livemode: boolean,
    readonly settings: Settings,
  ) {
    this.id = idMaker(world);
  }

  seconds(): number {
    return Math.floor(this.world.now() / 1000);
  }

  /** The fields that every new object starts with. */
  stamp<Kind extends string>(object: Kind, prefix: string): Stored & { object: Kind } {
    return { id: this.id(prefix), object, created: this.seconds() };
  }

  /** Any object that a link can point to. */
  find(ref: Ref): Linkable | undefined {
    const holder = this.#linkable().find((collection) => collection.find(ref));
    return holder?.find(ref);
  }

  urlOf(object: Stored): string {
    return `${this.#linkable().find(({ kind }) => kind === object.object)?.url}/${object.id}`;
  }

  /** The PaymentIntent itself, or the one behind a Session, charge, refund, dispute, review or warning. */
  intentOf(ref: Ref): PaymentIntent {
    const object = this.find(ref);
    const id = object && "payment_intent" in object ? object.payment_intent : object?.id;
    if (typeof id !== "string") throw missing("payment_intent", idOf(ref));
    return this.intents.get(id);
  }

  /** The payment's latest attempt. */
  chargeOf(ref: Ref): Charge | undefined {
    const id = this.intentOf(ref).latest_charge;
    return id === null ? undefined : this.charges.get(id);
  }

  #linkable(): Pick<Collection<Linkable>, "kind" | "url" | "find">[] {
    const { intents, charges, sessions, refunds, disputes, transactions, reviews, warnings } = this;
    return [intents, charges, sessions, refunds, disputes, transactions, reviews, warnings, ...this.billing.linkable];
  }
}
