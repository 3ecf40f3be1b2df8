import * as z from "zod";
import type { Host } from "../../../base/host.js";
import { sumOf } from "../../../money/money.js";
import { ORDER_KEY, paymentMetadata, REFUND_KEY, SHOP_KEY } from "../../../providers/ownership.js";
import type { StripeApi } from "../../../providers/stripe/api-client.js";
import { MONEY_EVENT_TYPES } from "../../../providers/stripe/event-types.js";
import { type StripeOptions, stripe } from "../../../providers/stripe/index.js";
import { connect } from "../../../providers/stripe/options.js";
import { expand } from "../../../providers/stripe/typed-expand.js";
import type { PaymentTruth, RefundOutcome } from "../../conformance/provider-under-test.js";
import type { AnnouncedChange, Card, TestAccount, TestPurchase } from "../../conformance/test-account.js";
import { LiveAccount, type RehearsedAccount, type TestEnvironmentOf } from "../test-environment.js";
import { EventDeliveries } from "./event-deliveries.js";
import { StripeTestClock } from "./test-clock.js";

// Stripe's real test mode. Its objects are read independently of the adapter, to be compared with what it reads.

/** These and the adapter's 15 calls a second stay under a test account's limit of 25. */
const READS_PER_SECOND = 8;

const METHODS: Record<Card, string> = {
  succeeds: "pm_card_visa",
  held: "pm_card_visa",
  declined: "pm_card_visa_chargeDeclined",
  refund_fails: "pm_card_refundFail",
  charged_back: "pm_card_createDispute",
};

const EVENTS: Record<AnnouncedChange, (typeof MONEY_EVENT_TYPES)[number]> = {
  payment: "payment_intent.succeeded",
  decline: "payment_intent.payment_failed",
  hold: "payment_intent.amount_capturable_updated",
  refund: "refund.created",
  failed_refund: "refund.failed",
  chargeback: "charge.dispute.created",
};

const REFUND_OUTCOMES: Record<string, RefundOutcome> = { succeeded: "succeeded", failed: "failed", canceled: "failed" };
const WITHDRAWN_BY = ["needs_response", "under_review", "lost"];

const currency = z.string().toUpperCase();
const metadata = z.record(z.string(), z.string()).nullable();
const madeSchema = z.object({ id: z.string(), created: z.int(), status: z.string() });
const intentSchema = madeSchema.extend({
  currency,
  metadata,
  amount_received: z.int(),
  amount_capturable: z.int(),
  latest_charge: z.object({ balance_transaction: z.object({ fee: z.int(), currency }).nullable() }).nullable(),
});
const refundSchema = z.object({ id: z.string(), amount: z.int(), status: z.string().nullable(), metadata });
const disputeSchema = z.object({ amount: z.int(), status: z.string() });
const sessionSchema = z.object({ amount_total: z.int(), currency, status: z.string() });

export const stripeTestEnvironment: TestEnvironmentOf<StripeOptions> = (given, host) => {
  const webhookSecret = `whsec_${host.uuid()}`;
  const options = { ...given, webhookSecret, orderKey: undefined, customerKey: undefined } as StripeOptions;
  return {
    provider: stripe(options),
    async open() {
      const api = connect({ ...options, readsPerSecond: given.readsPerSecond ?? READS_PER_SECOND }, "test", host);
      const newest = z.object({ data: z.array(z.object({ livemode: z.boolean() })) });
      const { data } = await api.call(newest, (sdk) => sdk.paymentIntents.list({ limit: 1 }));
      if (data.some(({ livemode }) => livemode)) throw new LiveAccount("The key reads live payments.");
      return new StripeTestAccount(api, host, webhookSecret);
    },
  };
};

class StripeTestAccount implements RehearsedAccount {
  readonly currency = "USD";
  readonly testClock: StripeTestClock;
  /** By Stripe's clock, in seconds. */
  private readonly createdAt = new Map<string, number>();
  private readonly events: EventDeliveries;

  constructor(
    private readonly api: StripeApi,
    host: Host,
    webhookSecret: string,
  ) {
    this.events = new EventDeliveries(api, host, webhookSecret);
    this.testClock = new StripeTestClock(api, host, this.events);
  }

  async pay({ shop, orderId, amount, currency, card }: TestPurchase): Promise<string> {
    const { id, created } = await this.api
      .call(madeSchema, (sdk) =>
        sdk.paymentIntents.create(
          {
            amount,
            currency: currency.toLowerCase(),
            confirm: true,
            payment_method: METHODS[card],
            automatic_payment_methods: { enabled: true, allow_redirects: "never" },
            // The default captures in the background, and the fee may then take an hour.
            capture_method: card === "held" ? "manual" : "automatic",
            description: "tillbook rehearse",
            metadata: paymentMetadata(shop, orderId),
          },
          { idempotencyKey: `${orderId}-${amount}` },
        ),
      )
      .catch((error: unknown) => {
        const declined = this.api.rest.refused(error, 402) && madeSchema.safeParse(error.error.payment_intent).data;
        if (!declined || card !== "declined") throw error;
        return declined;
      });
    this.createdAt.set(id, created);
    return id;
  }

  async capture(paymentId: string, amount: number): Promise<string> {
    await this.api.call(madeSchema, (sdk) =>
      sdk.paymentIntents.capture(paymentId, { amount_to_capture: amount }, { idempotencyKey: `capture-${paymentId}` }),
    );
    return paymentId;
  }

  async release(paymentId: string): Promise<void> {
    const { status } = await this.api.call(madeSchema, (sdk) => sdk.paymentIntents.retrieve(paymentId));
    if (status === "requires_capture") await this.api.call(madeSchema, (sdk) => sdk.paymentIntents.cancel(paymentId));
  }

  async readPayment(id: string): Promise<PaymentTruth> {
    const { api } = this;
    const [intent, refunds, disputes] = await Promise.all([
      api.call(intentSchema, (sdk) =>
        sdk.paymentIntents.retrieve(id, expand(sdk.paymentIntents.retrieve, "latest_charge.balance_transaction")),
      ),
      api.all(refundSchema, (sdk, page) => sdk.refunds.list({ ...page, payment_intent: id })),
      api.all(disputeSchema, (sdk, page) => sdk.disputes.list({ ...page, payment_intent: id })),
    ]);
    const settled = intent.latest_charge?.balance_transaction;
    return {
      id,
      shop: intent.metadata?.[SHOP_KEY] ?? null,
      orderId: intent.metadata?.[ORDER_KEY] ?? null,
      currency: intent.currency,
      captured: intent.amount_received,
      held: intent.amount_capturable,
      fee: settled ? { amount: settled.fee, currency: settled.currency } : null,
      refunds: refunds.map((refund) => ({
        id: refund.id,
        requestId: refund.metadata?.[REFUND_KEY] ?? null,
        amount: refund.amount,
        status: REFUND_OUTCOMES[refund.status ?? ""] ?? "pending",
      })),
      disputed: sumOf(disputes, ({ status, amount }) => (WITHDRAWN_BY.includes(status) ? amount : 0)),
    };
  }

  async page(url: string): ReturnType<TestAccount["page"]> {
    const id = new URL(url).pathname.split("/").at(-1) ?? "";
    const session = await this.api.call(sessionSchema, (sdk) => sdk.checkout.sessions.retrieve(id));
    return { amount: session.amount_total, currency: session.currency, payable: session.status === "open" };
  }

  missingEvent(paymentId: string, change: AnnouncedChange): string | undefined {
    return this.events.hasDelivered(paymentId, EVENTS[change]) ? undefined : EVENTS[change];
  }

  deliveries(paymentId: string): Promise<Request[]> {
    return this.events.about(paymentId, MONEY_EVENT_TYPES, this.createdAt.get(paymentId));
  }
}
