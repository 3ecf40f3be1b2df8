import type { Account } from "./account.js";
import { BASIL } from "./api-versions.js";
import type { Balance, Terms } from "./balance.js";
import { Refusal, requireAmount } from "./errors.js";
import type { Events } from "./events.js";
import type { Charge, EventType, Metadata, PaymentError, PaymentIntent, Ref } from "./objects.js";
import type { Radar } from "./radar.js";
import type { Refunds } from "./refunds.js";

export interface IntentOptions {
  amount: number;
  /** `usd` unless given. */
  currency?: string;
  metadata?: Metadata;
  /** Paying only authorises; `capture` or `cancel` follows. */
  hold?: boolean;
  /** Instead of `hold`. `automatic_async` unless given. */
  capture_method?: PaymentIntent["capture_method"];
  /** A card's hold can be captured in several parts. */
  multicapture?: boolean;
  customer?: string;
  description?: string;
  receipt_email?: string;
}

export interface Attempt extends Terms {
  /**
   * `card` unless given. Other methods get `py_` and `pyr_` ids. `delayed` is a bank debit, and `voucher` a slip that
   * the customer has yet to pay; both wait for `succeed` or `fail`.
   */
  method?: "card" | "wallet" | "delayed" | "voucher";
  /** The attempt fails; `confirm` tries again. */
  decline?: boolean;
  /** The issuer's reason for a `decline`. `generic_decline` unless given. */
  declineCode?: string;
  /** The bank asks for 3-D Secure, and the customer leaves it unanswered; `confirm` tries again. */
  challenge?: boolean;
  /** A Radar rule places the payment in review. */
  review?: boolean;
}

export interface Release {
  /** Show the released money as a Refund. Unless given, the API version decides. */
  beforeBasil?: boolean;
}

export interface Capture extends Release {
  /** All that is still held, unless given. With multicapture, 0 releases the rest. */
  amount?: number;
  /** False keeps the rest held, which needs `multicapture`. */
  final?: boolean;
}

type Status = PaymentIntent["status"];
type ErrorCode = NonNullable<PaymentError["code"]>;
/** The ends of the event types that start with `Prefix`. */
type EventOf<Prefix extends string, Type = EventType> = Type extends `${Prefix}.${infer End}` ? End : never;

const METHOD_TYPES = { card: "card", wallet: "paypal", delayed: "sepa_debit", voucher: "boleto" } as const;
const CANCELLABLE: Status[] = ["requires_payment_method", "requires_action", "requires_capture"];
const VOUCHER = "boleto_display_details";

function declineMessage(declineCode: string | undefined): string {
  if (declineCode === undefined) return "The payment was declined.";
  return declineCode === "insufficient_funds" ? "Your card has insufficient funds." : "Your card was declined.";
}

/** The life of a PaymentIntent. A payment is named by its intent, or by its Session or charge. */
export class Payments {
  /** How each unpaid voucher will be paid, by its intent's id. */
  readonly #vouchers = new Map<string, Attempt>();
  /** Ids of the intents that asked for multicapture. */
  readonly #multicapture = new Set<string>();

  constructor(
    private readonly account: Account,
    private readonly events: Events,
    private readonly balance: Balance,
    private readonly refunds: Refunds,
    private readonly radar: Radar,
  ) {}

  get(payment: Ref): PaymentIntent {
    return this.account.intentOf(payment);
  }

  /** Oldest first. */
  all(): readonly PaymentIntent[] {
    return this.account.intents.all();
  }

  /** Creates a PaymentIntent, and has the customer pay it. */
  pay(options: IntentOptions & Attempt): PaymentIntent {
    return this.confirm(this.create(options), options);
  }

  /** A PaymentIntent that nobody has tried to pay. `made` runs before its event, for an invoice to link itself to it. */
  create(options: IntentOptions, made?: (intent: PaymentIntent) => void): PaymentIntent {
    requireAmount(options.amount);
    const stamp = this.account.stamp("payment_intent", "pi");
    const intent = this.account.intents.add({
      ...stamp,
      amount: options.amount,
      amount_capturable: 0,
      amount_received: 0,
      canceled_at: null,
      cancellation_reason: null,
      capture_method: options.hold ? "manual" : (options.capture_method ?? "automatic_async"),
      client_secret: this.account.id(`${stamp.id}_secret`),
      currency: options.currency?.toLowerCase() ?? "usd",
      customer: options.customer ?? null,
      description: options.description ?? null,
      last_payment_error: null,
      latest_charge: null,
      livemode: this.account.livemode,
      metadata: { ...options.metadata },
      next_action: null,
      payment_method_types: Object.values(METHOD_TYPES),
      receipt_email: options.receipt_email ?? null,
      review: null,
      status: "requires_payment_method",
    });
    if (options.multicapture) this.#multicapture.add(intent.id);
    made?.(intent);
    this.events.emit("payment_intent.created", intent);
    return intent;
  }

  /** The customer tries to pay, for the first time or after a failure. */
  confirm(payment: Ref, attempt: Attempt = {}): PaymentIntent {
    const intent = this.#expect(payment, "requires_payment_method", "requires_action");
    intent.last_payment_error = null;
    if (attempt.challenge) return this.#askCustomer(intent, "use_stripe_sdk");
    if (attempt.method === "voucher" && !attempt.decline) {
      this.#vouchers.set(intent.id, attempt);
      return this.#askCustomer(intent, VOUCHER);
    }
    const charge = this.#addCharge(intent, attempt);
    if (attempt.decline) return this.#fail(intent, charge, "card_declined", attempt.declineCode ?? "generic_decline");
    if (attempt.review) this.radar.openReview(intent, "rule");
    if (attempt.method !== "delayed") return this.#authorise(intent, charge);
    intent.status = "processing";
    return this.#announce(intent, "processing", charge, "pending");
  }

  /** The money of a delayed method or a voucher arrives. */
  succeed(payment: Ref): PaymentIntent {
    const intent = this.get(payment);
    this.#authorise(intent, this.#awaitedCharge(intent));
    return this.#tellSession(intent, true);
  }

  /** A delayed method fails, or a voucher lapses. */
  fail(payment: Ref, code: ErrorCode = "insufficient_funds"): PaymentIntent {
    const intent = this.get(payment);
    this.#fail(intent, this.#awaitedCharge(intent), code);
    this.radar.closeReview(intent, "payment_never_settled");
    return this.#tellSession(intent, false);
  }

  /** Takes all of a hold, or `amount` of it and releases the rest. */
  capture(payment: Ref, options: Capture = {}): PaymentIntent {
    const intent = this.#expect(payment, "requires_capture");
    const { amount = intent.amount_capturable, final = true } = options;
    if (amount !== 0 || !final || intent.amount_received === 0) requireAmount(amount, "amount_to_capture");
    if (amount > intent.amount_capturable) {
      const detail = { code: "amount_too_large", param: "amount_to_capture" } as const;
      throw new Refusal("The amount to capture is greater than the amount that was authorised.", detail);
    }
    const charge = this.#charge(intent);
    if (charge.payment_method_details.card?.multicapture) return this.#capturePart(intent, charge, amount, final);
    if (!final) throw new Refusal("Multicapture is not available for this PaymentIntent.", { param: "final_capture" });
    this.#receive(intent, charge, amount, amount < intent.amount && this.#releasesAsRefund(options));
    return this.#announce(intent, "succeeded", charge, "captured");
  }

  /** Cancels an unpaid intent, or releases a hold. With `expired` it lapses by itself. A partly captured one succeeds. */
  cancel(
    payment: Ref,
    options: Release & { expired?: boolean; reason?: PaymentIntent["cancellation_reason"] } = {},
  ): PaymentIntent {
    const intent = this.#expect(payment, ...CANCELLABLE);
    if (intent.amount_received > 0) return this.capture(intent, { amount: 0 });
    const held = intent.status === "requires_capture" ? this.#charge(intent) : undefined;
    intent.status = "canceled";
    intent.next_action = null;
    intent.amount_capturable = 0;
    intent.canceled_at = this.account.seconds();
    intent.cancellation_reason = options.expired ? "automatic" : (options.reason ?? null);
    if (held && this.#releasesAsRefund(options)) {
      this.refunds.recordRelease(held, options.expired ? "expired_uncaptured_charge" : null);
    }
    if (held && options.expired) this.events.emit("charge.expired", held);
    this.events.emit("payment_intent.canceled", intent);
    this.radar.closeReview(intent, "canceled");
    return intent;
  }

  /** When a card's hold lapses, in milliseconds. Only `cancel` makes it lapse. */
  heldUntil(payment: Ref): number | undefined {
    const intent = this.get(payment);
    const card = intent.status === "requires_capture" ? this.#charge(intent).payment_method_details.card : undefined;
    return card?.capture_before && card.capture_before * 1000;
  }

  /** The fee of a payment made with `feeLate` becomes known. */
  bookFee(payment: Ref, fee?: number): PaymentIntent {
    const intent = this.#expect(payment, "succeeded");
    const charge = this.#charge(intent);
    if (charge.balance_transaction) throw new Refusal(`The fee of ${charge.id} is already booked.`);
    charge.balance_transaction = this.balance.bookCharge(charge, fee);
    this.events.emit("charge.updated", charge, { balance_transaction: null });
    return intent;
  }

  #capturePart(intent: PaymentIntent, charge: Charge, amount: number, final: boolean): PaymentIntent {
    const { amount_capturable } = intent;
    const { amount_captured, balance_transaction } = charge;
    intent.amount_capturable = final ? 0 : amount_capturable - amount;
    intent.amount_received += amount;
    charge.amount_captured += amount;
    if (amount > 0 && !this.balance.terms.get(charge.id)?.feeLate) {
      const transaction = this.balance.bookCharge(charge);
      charge.balance_transaction ??= transaction;
    }
    if (final) {
      intent.status = "succeeded";
      charge.captured = true;
      charge.refunded = charge.amount_refunded === charge.amount_captured;
    }
    const previous = balance_transaction ? { amount_captured } : { amount_captured, balance_transaction };
    this.events.emit("charge.updated", charge, previous);
    this.events.emit("payment_intent.amount_capturable_updated", intent, { amount_capturable });
    return final ? this.#announce(intent, "succeeded", charge, "captured") : intent;
  }

  #askCustomer(intent: PaymentIntent, type: NonNullable<PaymentIntent["next_action"]>["type"]): PaymentIntent {
    intent.status = "requires_action";
    intent.next_action = { type };
    this.events.emit("payment_intent.requires_action", intent);
    return intent;
  }

  #awaitedCharge(intent: PaymentIntent): Charge {
    const voucher = intent.next_action?.type === VOUCHER && this.#vouchers.get(intent.id);
    return voucher ? this.#addCharge(intent, voucher) : this.#charge(this.#expect(intent, "processing"));
  }

  #addCharge(intent: PaymentIntent, { method = "card", fee, feeLate, settlement }: Attempt): Charge {
    const charge: Charge = {
      ...this.account.stamp("charge", method === "card" ? "ch" : "py"),
      amount: intent.amount,
      amount_captured: 0,
      amount_refunded: 0,
      balance_transaction: null,
      captured: false,
      currency: intent.currency,
      customer: intent.customer,
      description: intent.description,
      disputed: false,
      failure_code: null,
      failure_message: null,
      livemode: intent.livemode,
      metadata: { ...intent.metadata },
      paid: false,
      payment_intent: intent.id,
      payment_method_details: { type: METHOD_TYPES[method] },
      receipt_email: intent.receipt_email,
      refunded: false,
      review: null,
      status: "pending",
    };
    if (method === "card" && this.#multicapture.has(intent.id)) {
      charge.payment_method_details.card = { multicapture: { status: "available" } };
    }
    intent.latest_charge = charge.id;
    intent.next_action = null;
    this.balance.terms.set(charge.id, { fee, feeLate, settlement });
    return this.account.charges.add(charge, intent.id);
  }

  #authorise(intent: PaymentIntent, charge: Charge): PaymentIntent {
    charge.status = "succeeded";
    charge.paid = true;
    if (intent.capture_method !== "manual") {
      this.#receive(intent, charge, intent.amount);
      return this.#announce(intent, "succeeded", charge, "succeeded");
    }
    const details = charge.payment_method_details;
    // An online card payment that the customer starts is usually held for seven days.
    if (details.type === "card")
      details.card = { ...details.card, capture_before: this.account.seconds() + 7 * 86_400 };
    intent.status = "requires_capture";
    intent.amount_capturable = intent.amount;
    return this.#announce(intent, "amount_capturable_updated", charge, "succeeded");
  }

  #receive(intent: PaymentIntent, charge: Charge, amount: number, restAsRefund = false): void {
    intent.status = "succeeded";
    intent.amount_capturable = 0;
    intent.amount_received = amount;
    charge.captured = true;
    charge.amount_captured = amount;
    if (restAsRefund) this.refunds.recordRelease(charge, null);
    if (!this.balance.terms.get(charge.id)?.feeLate) charge.balance_transaction = this.balance.bookCharge(charge);
  }

  #fail(intent: PaymentIntent, charge: Charge, code: ErrorCode, decline_code?: string): PaymentIntent {
    const message = declineMessage(decline_code);
    charge.status = "failed";
    charge.failure_code = code;
    charge.failure_message = message;
    intent.status = "requires_payment_method";
    intent.last_payment_error = { type: "card_error", charge: charge.id, code, decline_code, message };
    return this.#announce(intent, "payment_failed", charge, "failed");
  }

  #tellSession(intent: PaymentIntent, succeeded: boolean): PaymentIntent {
    for (const session of this.account.sessions.all(intent)) {
      if (succeeded) session.payment_status = "paid";
      this.events.emit(`checkout.session.async_payment_${succeeded ? "succeeded" : "failed"}`, session);
    }
    return intent;
  }

  #announce(
    intent: PaymentIntent,
    intentEvent: EventOf<"payment_intent">,
    charge: Charge,
    chargeEvent: Exclude<EventOf<"charge">, `${string}.${string}`>,
  ): PaymentIntent {
    this.events.emit(`charge.${chargeEvent}`, charge);
    this.events.emit(`payment_intent.${intentEvent}`, intent);
    return intent;
  }

  #releasesAsRefund({ beforeBasil }: Release): boolean {
    return beforeBasil ?? (this.account.caller?.apiVersion ?? this.account.settings.apiVersion) < BASIL;
  }

  #charge(intent: PaymentIntent): Charge {
    return this.account.charges.get(intent.latest_charge ?? "");
  }

  #expect(payment: Ref, ...statuses: Status[]): PaymentIntent {
    const intent = this.get(payment);
    if (statuses.includes(intent.status)) return intent;
    const message = `This PaymentIntent has a status of ${intent.status}, and needs one of: ${statuses.join(", ")}.`;
    throw new Refusal(message, { code: "payment_intent_unexpected_state" });
  }
}
