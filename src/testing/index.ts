export type { FakeAccount, PaymentTruth, Purchase, RefundOutcome, Subject } from "./conformance/provider-under-test.js";
export { type ConformanceCheck, type ConformanceOptions, conformanceChecks } from "./conformance/suite.js";
export type { OpenRig, Reply, Rig } from "./conformance/till-under-test.js";
export type { Gate } from "./fakes/call-barrier.js";
export type { World } from "./fakes/clock-and-random.js";
export { FakeCloudPayments } from "./fakes/cloudpayments/fake-cloudpayments.js";
export { cloudpaymentsSubject } from "./fakes/cloudpayments/provider-under-test.js";
export { Wire } from "./fakes/fake-network.js";
export { type Call, Faults, type Layered, type Target, type Timed } from "./fakes/faults.js";
export { type Listening, listen } from "./fakes/loopback-server.js";
export { FakePayPal } from "./fakes/paypal/fake-paypal.js";
export { paypalSubject } from "./fakes/paypal/provider-under-test.js";
export type { Settings } from "./fakes/stripe/account.js";
export type { Permission } from "./fakes/stripe/api/permissions.js";
export type { CreditNoteOptions } from "./fakes/stripe/billing/credit-notes.js";
export type { InvoiceOptions } from "./fakes/stripe/billing/invoices.js";
export type {
  CreditNote,
  Customer,
  Invoice,
  InvoicePayment,
  Price,
  Subscription,
} from "./fakes/stripe/billing/objects.js";
export type { PriceOptions } from "./fakes/stripe/billing/prices.js";
export type { Collecting } from "./fakes/stripe/billing/subscription-invoices.js";
export type { PlanChange, SubscriptionOptions } from "./fakes/stripe/billing/subscriptions.js";
export type { InvoiceTruth, SubscriptionTruth } from "./fakes/stripe/billing/truth.js";
export type { Completion, SessionOptions, SubscriptionSessionOptions } from "./fakes/stripe/checkout.js";
export type { Conversion, DisputeOptions } from "./fakes/stripe/disputes.js";
export { Refusal } from "./fakes/stripe/errors.js";
export { FakeStripe, type FakeStripeOptions } from "./fakes/stripe/fake-stripe.js";
export type {
  Charge,
  Dispute,
  FraudWarning,
  PaymentIntent,
  Ref,
  Refund,
  RefundStatus,
  Review,
  Session,
  SnapshotEvent,
  StripeEvent,
  ThinEvent,
} from "./fakes/stripe/objects.js";
export type { Totals } from "./fakes/stripe/payment-totals.js";
export type { Attempt, Capture, IntentOptions, Release } from "./fakes/stripe/payments.js";
export { stripeSubject } from "./fakes/stripe/provider-under-test.js";
export type { RefundOptions } from "./fakes/stripe/refunds.js";
export { type Delivery, type Receiver, WebhookQueue, type Which } from "./fakes/webhook-queue.js";
export { type FakeYookassa, yookassaSubject } from "./fakes/yookassa/provider-under-test.js";
