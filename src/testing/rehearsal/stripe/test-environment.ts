import * as z from "zod";
import type { Host } from "../../../base/host.js";
import { sumOf } from "../../../money/money.js";
import { ORDER_KEY, paymentMetadata, REFUND_KEY, SHOP_KEY } from "../../../providers/ownership.js";
import type { StripeApi } from "../../../providers/stripe/api-client.js";
import { MONEY_EVENT_TYPES } from "../../../providers/stripe/event-types.js";
import { type StripeOptions, stripe } from "../../../providers/stripe/index.js";
import { connect } from "../../../providers/stripe/options.js";
import { expand } from "../../../providers/stripe/typed-expand.js";
import { stripeSignature } from "../../../providers/stripe/webhook-signature.js";
import type { PaymentTruth, RefundOutcome } from "../../conformance/provider-under-test.js";
import type { AnnouncedChange, Card, TestAccount, TestPurchase } from "../../conformance/test-account.js";
import { LiveAccount, type TestEnvironmentOf } from "../test-environment.js";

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
const eventSchema = z.looseObject({
  id: z.string(),
  type: z.string(),
  data: z.looseObject({ object: z.looseObject({ id: z.string().optional(), payment_intent: z.unknown().optional() }) }),
});

export const stripeTestEnvironment: TestEnvironmentOf<StripeOptions> = (given, host) => {
  const webhookSecret = `whsec_${host.uuid()}`;
  const options = { ...given, webhookSecret, orderKey: undefined } as StripeOptions;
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

class StripeTestAccount implements TestAccount {
  readonly currency = "USD";
  /** By Stripe's clock, in seconds. */
  private readonly createdAt = new Map<string, number>();
  /** By the event's id. */
  private readonly delivered = new Map<string, { paymentId: string; type: string }>();

  constructor(
    private readonly api: StripeApi,
    private readonly host: Host,
    private readonly webhookSecret: string,
  ) {}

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
    const has = [...this.delivered.values()].some((one) => one.paymentId === paymentId && one.type === EVENTS[change]);
    return has ? undefined : EVENTS[change];
  }

  /** Signed here, with a secret that only this rehearsal's till knows. */
  async deliveries(paymentId: string): Promise<Request[]> {
    const filter = { types: [...MONEY_EVENT_TYPES], created: { gte: this.createdAt.get(paymentId) } };
    const events = (await this.api.all(eventSchema, (sdk, page) => sdk.events.list({ ...page, ...filter }))).filter(
      ({ id, data: { object } }) => !this.delivered.has(id) && [object.id, object.payment_intent].includes(paymentId),
    );
    return events.map((event) => {
      this.delivered.set(event.id, { paymentId, type: event.type });
      const body = JSON.stringify(event);
      const signature = stripeSignature(this.webhookSecret, body, this.host.now());
      const headers = { "content-type": "application/json", "stripe-signature": signature };
      return new Request("http://127.0.0.1/", { method: "POST", headers, body });
    });
  }
}
