import type Stripe from "stripe";
import type { BillingObject, InvoiceLine, SubscriptionItem } from "./billing/objects.js";
import type { Closed, Kept } from "./sdk-type-helpers.js";

// The fields that the fake keeps, picked from the SDK's types so that they cannot drift. Links are held as ids.

export type Metadata = Record<string, string>;

/** An object, or its id. */
export type Ref = string | { id: string };

export function idOf(ref: Ref): string {
  return typeof ref === "string" ? ref : ref.id;
}

export interface Stored {
  id: string;
  object: string;
  created: number;
}

type Common = keyof Stored | "amount" | "currency";

export type PaymentIntent = Kept<
  Stripe.PaymentIntent,
  | Common
  | "amount_capturable"
  | "amount_received"
  | "canceled_at"
  | "cancellation_reason"
  | "capture_method"
  | "client_secret"
  | "description"
  | "last_payment_error"
  | "livemode"
  | "payment_method_types"
  | "receipt_email"
  | "status",
  {
    customer: string | null;
    latest_charge: string | null;
    metadata: Metadata;
    next_action: { type: "boleto_display_details" | "use_stripe_sdk" } | null;
    review: string | null;
  }
>;

/** The shape of every error of the API. */
export type PaymentError = NonNullable<PaymentIntent["last_payment_error"]>;

export type Charge = Kept<
  Stripe.Charge,
  | Common
  | "amount_captured"
  | "amount_refunded"
  | "captured"
  | "description"
  | "disputed"
  | "failure_code"
  | "failure_message"
  | "livemode"
  | "paid"
  | "receipt_email"
  | "refunded"
  | "status",
  {
    balance_transaction: string | null;
    customer: string | null;
    metadata: Metadata;
    payment_intent: string;
    payment_method_details: {
      type: keyof Omit<Stripe.Charge.PaymentMethodDetails, "type">;
      card?: Closed<Pick<Stripe.Charge.PaymentMethodDetails.Card, "multicapture" | "capture_before">>;
    };
    review: string | null;
  }
>;

export type Session = Kept<
  Stripe.Checkout.Session,
  | keyof Stored
  | "cancel_url"
  | "client_reference_id"
  | "customer_email"
  | "expires_at"
  | "livemode"
  | "managed_payments"
  | "mode"
  | "payment_status"
  | "status"
  | "success_url"
  | "url",
  {
    amount_subtotal: number;
    amount_total: number;
    currency: string;
    customer: string | null;
    invoice: string | null;
    metadata: Metadata;
    payment_intent: string | null;
    subscription: string | null;
    total_details: Pick<Stripe.Checkout.Session.TotalDetails, "amount_discount" | "amount_shipping" | "amount_tax">;
  }
>;

type OfPayment = { charge: string; payment_intent: string };

export type Review = Kept<
  Stripe.Review,
  keyof Stored | "closed_reason" | "livemode" | "open" | "opened_reason" | "reason",
  OfPayment
>;

export type FraudWarning = Kept<
  Stripe.Radar.EarlyFraudWarning,
  keyof Stored | "actionable" | "fraud_type" | "livemode",
  OfPayment
>;

export type RefundStatus = "requires_action" | "pending" | "succeeded" | "failed" | "canceled";

export type Refund = Kept<
  Stripe.Refund,
  Common | "failure_reason" | "next_action" | "pending_reason" | "reason",
  {
    balance_transaction: string | null;
    charge: string;
    failure_balance_transaction?: string;
    metadata: Metadata;
    payment_intent: string;
    status: RefundStatus;
  }
>;

export type Dispute = Kept<
  Stripe.Dispute,
  Common | "is_charge_refundable" | "livemode" | "reason" | "status",
  {
    balance_transactions: BalanceTransaction[];
    charge: string;
    evidence_details: Pick<Stripe.Dispute.EvidenceDetails, "due_by" | "has_evidence" | "past_due" | "submission_count">;
    metadata: Metadata;
    payment_intent: string;
  }
>;

export type BalanceTransaction = Kept<
  Stripe.BalanceTransaction,
  | Common
  | "available_on"
  | "balance_type"
  | "description"
  | "exchange_rate"
  | "fee"
  | "fee_details"
  | "net"
  | "reporting_category"
  | "status"
  | "type",
  { source: string }
>;

export type Endpoint = Kept<
  Stripe.WebhookEndpoint,
  keyof Stored | "api_version" | "application" | "description" | "enabled_events" | "livemode" | "status" | "url",
  { metadata: Metadata }
>;

export type EventObject = PaymentIntent | Charge | Session | Refund | Dispute | Review | FraudWarning | BillingObject;

/** What a link can point to. */
export type Linkable = EventObject | BalanceTransaction;

/** The SDK's events about the fake's objects. */
type SdkEvent = Extract<Stripe.Event, { data: { object: Pick<EventObject, "object"> } }>;

/** `invoice.upcoming` is about an invoice that does not exist yet, so it has no thin form. The fake does not send it. */
export type EventType = Exclude<SdkEvent["type"], "invoice.upcoming">;

/** The object that an event of this type carries. */
export type ObjectOfEvent<Type extends EventType> = Extract<
  EventObject,
  Pick<Extract<SdkEvent, { type: Type }>["data"]["object"], "object">
>;

/** The API call behind an event; both null when there was none. */
export type EventRequest = Stripe.Event.Request;

export type SnapshotEvent = Kept<
  Stripe.Event,
  "id" | "object" | "account" | "created" | "livemode" | "pending_webhooks",
  { api_version: string; request: EventRequest; type: EventType }
> & { data: { object: EventObject; previous_attributes?: Record<string, unknown> } };

type SdkThinEvent = Extract<Stripe.V2.Core.Event, { type: `v1.${string}`; related_object: { id: string } }>;

export type ThinEvent = Kept<
  SdkThinEvent,
  "id" | "object" | "context" | "created" | "livemode" | "related_object",
  { snapshot_event: string; type: `v1.${EventType}` }
>;

export type StripeEvent = SnapshotEvent | ThinEvent;

export type List<T> = Stripe.ApiList<T>;

/** Every kind of object that the API serves. */
export type Served = Linkable | SnapshotEvent | Endpoint | InvoiceLine | SubscriptionItem;

export type Kind = Served["object"];
