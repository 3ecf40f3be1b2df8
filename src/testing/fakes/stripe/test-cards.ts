import type { Account } from "./account.js";
import type { Disputes } from "./disputes.js";
import { missing } from "./errors.js";
import type { Events } from "./events.js";
import type { PaymentIntent, Ref, Refund } from "./objects.js";
import type { Attempt, IntentOptions, Payments } from "./payments.js";
import type { Refunds } from "./refunds.js";

interface TestCard extends Pick<Attempt, "decline" | "declineCode" | "feeLate"> {
  failsRefunds?: boolean;
  opens?: "chargeback" | "inquiry";
}

const CARDS = new Map<string, TestCard>([
  ["pm_card_visa", {}],
  ["pm_card_visa_chargeDeclined", { decline: true }],
  ["pm_card_visa_chargeDeclinedInsufficientFunds", { decline: true, declineCode: "insufficient_funds" }],
  ["pm_card_refundFail", { failsRefunds: true }],
  ["pm_card_createDispute", { opens: "chargeback" }],
  ["pm_card_createDisputeInquiry", { opens: "inquiry" }],
]);

/** Test mode's payment methods, each of which decides what the bank does. */
export class TestCards {
  /** By the intent's id. */
  readonly #used = new Map<string, TestCard>();
  readonly #waiting = new Set<{ since: number; act(): void }>();

  constructor(
    private readonly account: Account,
    events: Events,
    private readonly payments: Payments,
    refunds: Refunds,
    disputes: Disputes,
  ) {
    const fail = (refund: Refund): void => {
      if (refund.status !== "failed" && refund.status !== "canceled") refunds.setStatus(refund, "failed");
    };
    const bookFee = (payment: Ref): void => {
      if (!account.chargeOf(payment)?.balance_transaction) payments.bookFee(payment);
    };
    events.listeners.push((type, object) => {
      if (type === "payment_intent.succeeded") {
        const { feeLate, opens } = this.#used.get(object.id) ?? {};
        if (feeLate) this.#later(() => bookFee(object));
        if (opens) this.#later(() => disputes[opens](object));
      } else if (type === "refund.created" && object.object === "refund" && !account.releases.has(object.id)) {
        if (this.#used.get(object.payment_intent)?.failsRefunds) this.#later(() => fail(object));
      }
    });
  }

  pay(paymentMethod: string, options: IntentOptions): PaymentIntent {
    const card = this.account.livemode ? undefined : CARDS.get(paymentMethod);
    if (!card) throw missing("PaymentMethod", paymentMethod, "payment_method");
    const intent = this.payments.create(options);
    // Asynchronous capture, the default, makes the balance transaction only after the payment has succeeded.
    const attempt = { ...card, feeLate: intent.capture_method === "automatic_async" };
    this.#used.set(intent.id, attempt);
    return this.payments.confirm(intent, attempt);
  }

  /** The fake has no timers, so the bank acts when the API is next called. */
  catchUp(): void {
    const { world, settings } = this.account;
    for (const waiting of this.#waiting) {
      if (world.now() - waiting.since < settings.bankDelay) continue;
      this.#waiting.delete(waiting);
      waiting.act();
    }
  }

  #later(act: () => void): void {
    this.#waiting.add({ since: this.account.world.now(), act });
  }
}
