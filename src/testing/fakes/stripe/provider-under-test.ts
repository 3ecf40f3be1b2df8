import type { Mode } from "../../../base/input.js";
import { DAY } from "../../../base/time.js";
import { sumOf } from "../../../money/money.js";
import { ORDER_KEY, REFUND_KEY, SHOP_KEY } from "../../../providers/ownership.js";
import type { DisputeState, PaymentStatus } from "../../../providers/payment-states.js";
import { type StripeOptions, stripe } from "../../../providers/stripe/index.js";
import type {
  FakeAccount,
  PageRecord,
  PaymentTruth,
  Purchase,
  RefundOutcome,
  Subject,
} from "../../conformance/provider-under-test.js";
import type { World } from "../clock-and-random.js";
import { CHECKOUT_URL, FakeStripe } from "./fake-stripe.js";
import type { Dispute, PaymentIntent, RefundStatus, Session, SnapshotEvent } from "./objects.js";

const WEBHOOK_SECRET = "whsec_secretOfTheFakeStripeAccount";

const OUTCOMES: Record<RefundStatus, RefundOutcome> = {
  requires_action: "pending",
  pending: "pending",
  succeeded: "succeeded",
  failed: "failed",
  canceled: "failed",
};

const PAYMENT_STATUSES: Record<PaymentIntent["status"], PaymentStatus> = {
  requires_confirmation: "created",
  requires_payment_method: "failed",
  requires_action: "pending",
  processing: "pending",
  requires_capture: "authorized",
  canceled: "canceled",
  succeeded: "succeeded",
};

const DISPUTE_STATUSES: Partial<Record<Dispute["status"], DisputeState["status"]>> = {
  warning_needs_response: "inquiry",
  warning_under_review: "inquiry",
  warning_closed: "inquiry_closed",
  won: "won",
  lost: "lost",
};

export interface StripeAccount extends FakeAccount<StripeOptions> {
  /** For what only Stripe has. */
  readonly fake: FakeStripe;
}

interface StripeSubject extends Subject<StripeOptions> {
  open(world: World, mode: Mode): StripeAccount;
}

export const stripeSubject: StripeSubject = {
  name: "stripe",
  provider: stripe,
  currencies: ["USD", "JPY"],
  signed: true,
  keyLifetime: DAY,
  listLag: 0,
  smallestRefund: 1,
  open: openAccount,
};

function openAccount(world: World, mode: Mode): StripeAccount {
  const livemode = mode === "live";
  const secretKey = `sk_${mode}_keyOfTheFakeStripeAccount`;
  const fake = new FakeStripe({ ...world, livemode, secretKey, webhookSecret: WEBHOOK_SECRET });
  return {
    fake,
    options: (apiUrl) => ({ apiUrl, secretKey, webhookSecret: WEBHOOK_SECRET, readsPerSecond: 1_000_000 }),
    fetch: fake.fetch,
    listen: fake.listen,
    faults: fake.faults,
    calls: fake.calls,
    webhooks: fake.webhooks as unknown as FakeAccount["webhooks"],
    isRefundCall: ({ method, path }) => method === "POST" && path === "/v1/refunds",
    acknowledges: (status) => status >= 200 && status < 300,
    pay: (purchase) => pay(fake, purchase).id,
    hold: ({ shop, orderId, amount, currency }) =>
      fake.payments.pay({ amount, currency, metadata: { [SHOP_KEY]: shop, [ORDER_KEY]: orderId }, hold: true }).id,
    captureHold: (paymentId, amount) => void fake.payments.capture(paymentId, { amount }),
    releaseHold: (paymentId) => void fake.payments.cancel(paymentId),
    lapseHold: (paymentId) => void fake.payments.cancel(paymentId, { expired: true }),
    isHoldCall: ({ method, path }) =>
      method === "POST" && /^\/v1\/payment_intents\/[^/]+\/(capture|cancel)$/.test(path),
    finishPayment(paymentId, outcome) {
      if (outcome === "succeeded") fake.payments.succeed(paymentId);
      else fake.payments.fail(paymentId);
    },
    async payAt(url) {
      const session = fake.checkout.get(url.slice(url.lastIndexOf("/") + 1));
      if (session.status !== "open") return false;
      fake.checkout.complete(session);
      return true;
    },
    pages: () => fake.checkout.all().map(pageOf),
    relabel: (paymentId, orderId) => fake.editMetadata(paymentId, { [ORDER_KEY]: orderId }),
    openReview: (paymentId) => void fake.radar.openReview(paymentId),
    closeReview(paymentId, outcome) {
      if (outcome === "approved") fake.radar.approve(paymentId);
      else fake.refunds.create(paymentId);
    },
    refund: (paymentId, amount) => fake.refunds.create(paymentId, { amount }).id,
    setRefundOutcome(outcome) {
      fake.settings.refundStatus = outcome;
    },
    finishRefund: (refundId, outcome) => void fake.refunds.setStatus(refundId, outcome),
    openChargeback: (paymentId) => fake.disputes.chargeback(paymentId).id,
    moveDisputeDeadline: (id, dueBy) => void fake.disputes.moveDeadline(id, dueBy),
    answerDispute: (id) => void fake.disputes.respond(id),
    closeChargeback: (id, outcome) => void (outcome === "won" ? fake.disputes.win(id) : fake.disputes.lose(id)),
    spoil(paymentId, how) {
      const intent = fake.payments.get(paymentId);
      if (how === "unknown_currency") intent.currency = "qqq";
      else intent.amount += 0.5;
      if (intent.amount_received > 0) intent.amount_received = intent.amount;
    },
    forge(purchase, paymentId) {
      // A stranger has an account too, and signs with its secret.
      const stranger = new FakeStripe({ ...world, livemode, webhookSecret: "whsec_secretOfAStranger" });
      pay(stranger, { ...purchase, outcome: "succeeded" });
      const event = stranger.events.at(-1) as SnapshotEvent;
      if (paymentId !== undefined) {
        event.data.object.id = paymentId;
        const real = fake.events.findLast(({ type, data }) => type === event.type && data.object.id === paymentId);
        event.id = real?.id ?? event.id;
      }
      return stranger.webhooks.request(event);
    },
    payments: () => fake.payments.all().map((intent) => recordOf(fake, intent)),
    truth: (paymentId) => recordOf(fake, fake.payments.get(paymentId)),
  };
}

function pay(
  fake: FakeStripe,
  { shop, orderId, amount, currency, outcome, otherMode, unmarked }: Purchase,
): PaymentIntent {
  const earlier = fake.events.length;
  const intent = fake.payments.pay({
    amount,
    currency,
    metadata: unmarked ? {} : { [SHOP_KEY]: shop, [ORDER_KEY]: orderId },
    method: outcome === "pending" ? "delayed" : "card",
    decline: outcome === "declined",
  });
  if (otherMode) {
    const livemode = !intent.livemode;
    intent.livemode = livemode;
    for (const event of fake.events.slice(earlier)) {
      event.livemode = livemode;
      Object.assign(event.data.object, { livemode });
    }
  }
  return intent;
}

function pageOf({ id, metadata, amount_subtotal, currency, status, payment_intent }: Session): PageRecord {
  return {
    // A Session's own `url` is null once it has ended.
    url: `${CHECKOUT_URL}/${id}`,
    orderId: metadata[ORDER_KEY] ?? null,
    amount: amount_subtotal,
    currency: currency.toUpperCase(),
    payable: status === "open",
    paymentId: status === "complete" ? (payment_intent ?? id) : null,
  };
}

function recordOf(fake: FakeStripe, intent: PaymentIntent): PaymentTruth {
  const { currency, captured, held, fee, disputed } = fake.totals(intent);
  return {
    id: intent.id,
    shop: intent.metadata[SHOP_KEY] ?? null,
    orderId: intent.metadata[ORDER_KEY] ?? null,
    currency: currency.toUpperCase(),
    captured,
    held,
    heldUntil: fake.payments.heldUntil(intent),
    fee: fee && { amount: fee.amount, currency: fee.currency.toUpperCase() },
    refunds: fake.refunds.of(intent).map(({ id, metadata, amount, status }) => ({
      id,
      requestId: metadata[REFUND_KEY] ?? null,
      amount,
      status: OUTCOMES[status],
    })),
    disputed,
    underReview: fake.radar.openReviewOf(intent) !== undefined,
    status: PAYMENT_STATUSES[intent.status],
    disputes: fake.disputes.of(intent).map(({ id, status, amount, balance_transactions: moves }) => ({
      id,
      status: DISPUTE_STATUSES[status] ?? "open",
      amount: status === "lost" ? fake.disputes.withdrawn(id) : amount,
      fee: moves.length === 0 ? null : sumOf(moves, (move) => move.fee),
    })),
  };
}
