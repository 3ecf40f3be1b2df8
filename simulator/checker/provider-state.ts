import type { PaymentTruth } from "../../src/testing/conformance/provider-under-test.js";
import type { Statuses } from "../providers/profile.js";
import { SHOP, type World } from "../world/world.js";
import type { RequestedOrder } from "./requested-order.js";
import { isManual, type Rows } from "./table-rows.js";

export type ProviderRefund = PaymentTruth["refunds"][number] & { paymentId: string };

/** A payment, refund or dispute at the provider. */
export interface ProviderObject {
  kind: "payment" | "refund" | "dispute";
  paymentId: string;
  /** Since when a read of its payment can show it; infinite until then. */
  shownAt: number;
  shownStep: number;
  status: string;
  /** Every state that it has been in, oldest first, in the words of `statesIn`. */
  states: string[];
}

const NEVER = Number.POSITIVE_INFINITY;

export function isAmong(
  statuses: Statuses | undefined,
  { kind, status }: Pick<ProviderObject, "kind" | "status">,
): boolean {
  return statuses?.[kind]?.includes(status) ?? false;
}

const paymentState = (status: string, held: number, captured: number, currency: string, orderId?: string): string =>
  `${status}, ${held} held, ${captured} ${currency} captured, for ${orderId}`;
const partState = (status: string, amount: number, paymentId: string): string => `${status}, ${amount} of ${paymentId}`;
const disputeState = (status: string, amount: number, paymentId: string, fee: number | null): string =>
  `${partState(status, amount, paymentId)}, fee ${fee}`;

/** A payment's state, whichever order it is for. */
export const withoutOrder = (state: string): string => state.replace(/, for [^,]*$/, "");

/** What the books say of each of the provider's objects, by its id there. */
export function statesIn({ orders, payments, refunds, disputes }: Rows): [id: string, state: string][] {
  return [
    ...payments
      .filter((row) => !isManual(row))
      .map(({ id, status, held, captured, currency, order_seq }): [string, string] => [
        id,
        paymentState(status, held, captured, currency, orders.find(({ seq }) => seq === order_seq)?.id),
      ]),
    ...refunds
      .filter((row) => !isManual(row))
      .flatMap(({ provider_id, status, amount, payment_id }): [string, string][] =>
        provider_id === null ? [] : [[provider_id, partState(status, amount, payment_id)]],
      ),
    ...disputes.map(({ id, status, amount, payment_id, fee }): [string, string] => [
      id,
      disputeState(status, amount, payment_id, fee),
    ]),
  ];
}

/** The fake provider's own books for this shop, and how they have changed. */
export class ProviderState {
  readonly orderIds: string[] = [];
  /** Of the orders that the shop has tried to create. */
  readonly requestedOrders = new Map<string, RequestedOrder>();
  /** Of the orders that a subscription's invoices become. The shop does nothing to them. */
  readonly renewals = new Map<string, RequestedOrder>();
  readonly objects = new Map<string, ProviderObject>();
  /** As each was first seen. */
  readonly refunds: ProviderRefund[] = [];
  /** Payments of the other mode, which carry this shop's markers and must never be booked. */
  readonly strays = new Set<string>();
  /** The payments that have been put in review, those that staff approved, and those reported as fraud. */
  readonly reviewed = new Set<string>();
  readonly approved = new Set<string>();
  readonly warned = new Set<string>();
  /** The order that a person has put each payment in, whatever it names. */
  placed = new Map<string, string>();
  refundsHidden = false;
  /** When something last changed. */
  changedAt = 0;
  private readonly orders = new Map<string, string>();
  /** Every order that each payment has named. */
  private readonly labels = new Map<string, Set<string>>();
  private changes = 0;

  constructor(private readonly world: World) {}

  termsOf(orderId: string): RequestedOrder | undefined {
    return this.requestedOrders.get(orderId) ?? this.renewals.get(orderId);
  }

  /** Whether it is a hold whose capture has an id of its own, and has taken its place. */
  isReplaced(id: string): boolean {
    return this.objects.get(id)?.kind === "payment" && this.world.account.truth(id).id !== id;
  }

  /** For a payment that does not itself carry the markers, or has been given others. */
  belongs(paymentId: string, orderId: string): void {
    this.orders.set(paymentId, orderId);
  }

  place(paymentId: string, orderId: string): void {
    this.placed.set(paymentId, orderId).set(this.world.account.truth(paymentId).id, orderId);
    this.refresh();
  }

  orderOf({ id, shop, orderId }: PaymentTruth): string | undefined {
    if (this.strays.has(id)) return undefined;
    // An operator may have renamed the shop to capitals.
    return (
      this.placed.get(id) ??
      this.orders.get(id) ??
      (shop?.toLowerCase() === SHOP && orderId !== null ? orderId : undefined)
    );
  }

  hasNamed(paymentId: string, orderId: string): boolean {
    return this.labels.get(paymentId)?.has(orderId) ?? false;
  }

  /** Its review is open, or was closed by a refund that has since failed, so that nobody has vouched for its money. */
  awaitsApproval({ id, underReview, refunds, disputes = [] }: PaymentTruth): boolean | "either" {
    if (underReview) return true;
    if (!this.reviewed.has(id) || this.approved.has(id) || !refunds.some(({ status }) => status === "failed"))
      return false;
    // The dispute may be what closed it.
    return disputes.length > 0 ? "either" : true;
  }

  relabelled(): string[] {
    return [...this.labels].flatMap(([paymentId, orderIds]) => (orderIds.size > 1 ? [paymentId] : []));
  }

  hideRefunds(hidden: boolean): void {
    const { account, clock, profile } = this.world;
    account.hideRefunds?.(hidden);
    this.refundsHidden = hidden;
    for (const object of hidden ? [] : this.objects.values()) {
      if (object.shownAt === NEVER && !isAmong(profile.unlisted, object))
        Object.assign(object, { shownAt: clock.now, shownStep: clock.step });
    }
  }

  captured(): PaymentTruth[] {
    return this.world.account.payments().filter((payment) => payment.captured > 0 && this.orderOf(payment));
  }

  /** Notes what has changed, and says whether anything has. */
  refresh(): boolean {
    const before = this.changes;
    this.followCaptures();
    for (const payment of this.world.account.payments()) {
      const { id: paymentId, status = "not told", held, captured, currency, refunds, disputes = [] } = payment;
      const orderId = this.orderOf(payment);
      if (orderId === undefined) continue;
      if (payment.underReview) this.reviewed.add(paymentId);
      this.labels.set(paymentId, (this.labels.get(paymentId) ?? new Set<string>()).add(orderId));
      this.see(
        "payment",
        { id: paymentId, status },
        paymentId,
        paymentState(status, held, captured, currency, orderId),
      );
      for (const refund of refunds) {
        if (!this.objects.has(refund.id)) this.begin({ ...refund, paymentId });
        this.see("refund", refund, paymentId, partState(refund.status, refund.amount, paymentId));
      }
      for (const dispute of disputes) {
        this.see("dispute", dispute, paymentId, disputeState(dispute.status, dispute.amount, paymentId, dispute.fee));
      }
    }
    return this.changes > before;
  }

  /** One of the payment's refunds or disputes that is old enough to be in the books, and is not. */
  missingFrom(rows: Rows, paymentId: string, isOld: (object: ProviderObject) => boolean): string | undefined {
    const booked = new Map(statesIn(rows));
    return [...this.objects].find(
      ([id, object]) => object.paymentId === paymentId && isOld(object) && !booked.has(id),
    )?.[0];
  }

  /** A capture with an id of its own goes where a person has put its hold. */
  private followCaptures(): void {
    for (const [holdId, orderId] of this.placed) {
      if (!this.isReplaced(holdId)) continue;
      const { id } = this.world.account.truth(holdId);
      if (!this.placed.has(id)) this.placed.set(id, orderId);
    }
  }

  private begin(refund: ProviderRefund): void {
    const { id, amount, paymentId } = refund;
    this.refunds.push(refund);
    if (!this.world.profile.refundsBeginPending) return;
    this.see("refund", { id, status: "pending" }, paymentId, partState("pending", amount, paymentId));
  }

  private see(
    kind: ProviderObject["kind"],
    { id, status }: { id: string; status: string },
    paymentId: string,
    state: string,
  ): void {
    const known = this.objects.get(id);
    if (known?.states.at(-1) === state) return;
    const { now, step } = this.world.clock;
    const hidden = isAmong(this.world.profile.unlisted, { kind, status }) || (kind === "refund" && this.refundsHidden);
    const shownAt = Math.min(known?.shownAt ?? NEVER, hidden ? NEVER : now);
    const shownStep = Math.min(known?.shownStep ?? NEVER, hidden ? NEVER : step);
    this.objects.set(id, { kind, paymentId, shownAt, shownStep, status, states: [...(known?.states ?? []), state] });
    this.changes += 1;
    this.changedAt = now;
  }
}
