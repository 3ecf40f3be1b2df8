import type { FakeStripe, PaymentIntent, Refund } from "../../src/sandbox/testing.js";
import type { Clock } from "../world/clock.js";
import type { Rows } from "./rows.js";

/** A payment, refund or dispute at the provider. */
export interface Thing {
  paymentId: string;
  bornAt: number;
  bornStep: number;
  /** Every state that it has been in, oldest first, in the words of `statesIn`. */
  states: string[];
}

const PAYMENT_WORDS: Record<string, string> = {
  requires_payment_method: "failed",
  processing: "pending",
  requires_capture: "authorized",
};
const DISPUTE_WORDS: Record<string, string> = {
  warning_needs_response: "inquiry",
  warning_closed: "inquiry_closed",
  needs_response: "open",
  under_review: "open",
};

const paymentState = (status: string, held: number, captured: number, currency: string, orderId?: string): string =>
  `${status}, ${held} held, ${captured} ${currency.toUpperCase()} captured, for ${orderId}`;
const partState = (status: string, amount: number, paymentId: string): string => `${status}, ${amount} of ${paymentId}`;
const disputeState = (status: string, amount: number, paymentId: string, fee: number | null): string =>
  `${partState(status, amount, paymentId)}, fee ${fee}`;

/** What the books say of each of the provider's objects, by its id there. */
export function statesIn({ orders, payments, refunds, disputes }: Rows): [id: string, state: string][] {
  return [
    ...payments.map(({ id, status, held, captured, currency, order_seq }): [string, string] => [
      id,
      paymentState(status, held, captured, currency, orders.find(({ seq }) => seq === order_seq)?.id),
    ]),
    ...refunds.flatMap(({ provider_id, status, amount, payment_id }): [string, string][] =>
      provider_id === null ? [] : [[provider_id, partState(status, amount, payment_id)]],
    ),
    ...disputes.map(({ id, status, amount, payment_id, fee }): [string, string] => [
      id,
      disputeState(status, amount, payment_id, fee),
    ]),
  ];
}

/** The fake provider's own books for this shop, and how they have changed. */
export class Truth {
  readonly orderIds: string[] = [];
  readonly things = new Map<string, Thing>();
  readonly refunds: Refund[] = [];
  private readonly payments = new Map<string, { payment: PaymentIntent; orderId: string }>();

  constructor(
    private readonly stripe: FakeStripe,
    private readonly clock: Clock,
  ) {}

  belongs(payment: PaymentIntent, orderId: string): void {
    this.payments.set(payment.id, { payment, orderId });
  }

  orderOf(paymentId: string): string | undefined {
    return this.payments.get(paymentId)?.orderId;
  }

  captured(): PaymentIntent[] {
    return [...this.payments.values()].map(({ payment }) => payment).filter(({ status }) => status === "succeeded");
  }

  /** Notes what has changed, and answers with the refunds that are new. */
  look(): Refund[] {
    const known = this.refunds.length;
    for (const [paymentId, { payment, orderId }] of this.payments) {
      const { status, amount_capturable: held, amount_received: captured, currency } = payment;
      this.see(paymentId, paymentId, paymentState(PAYMENT_WORDS[status] ?? status, held, captured, currency, orderId));
      for (const refund of this.stripe.refunds.of(payment)) {
        if (!this.things.has(refund.id)) this.refunds.push(refund);
        this.see(refund.id, paymentId, partState(refund.status, refund.amount, paymentId));
      }
      for (const { id, status, amount, balance_transactions: moves } of this.stripe.disputes.of(payment)) {
        const fee = moves.length === 0 ? null : moves.reduce((sum, move) => sum + move.fee, 0);
        this.see(id, paymentId, disputeState(DISPUTE_WORDS[status] ?? status, amount, paymentId, fee));
      }
    }
    return this.refunds.slice(known);
  }

  /** One of the payment's refunds or disputes that is old enough to be in the books, and is not. */
  missingFrom(rows: Rows, paymentId: string, isOld: (thing: Thing) => boolean): string | undefined {
    const booked = new Map(statesIn(rows));
    return [...this.things].find(
      ([id, thing]) => thing.paymentId === paymentId && isOld(thing) && !booked.has(id),
    )?.[0];
  }

  private see(id: string, paymentId: string, state: string): void {
    const thing = this.things.get(id) ?? { paymentId, bornAt: this.clock.now, bornStep: this.clock.step, states: [] };
    this.things.set(id, thing);
    if (thing.states.at(-1) !== state) thing.states.push(state);
  }
}
