import type { World } from "../world/world.js";
import type { ProviderState } from "./provider-state.js";
import type { Member, RefundCallsChecker } from "./refund-calls.js";
import { acceptanceOf, isManual, type Rewind, type Rows, total } from "./table-rows.js";

/** A correction as a person asked for it. A cash entry goes by its reference, which is also its key. */
export type Wish =
  | { kind: "move"; paymentId: string; orderId: string }
  | { kind: "record"; reference: string; orderId: string; amount: number }
  | { kind: "void"; paymentId: string }
  | { kind: "accept"; orderId: string };

interface Request {
  wish: Wish;
  member: Member;
  sentIn: number;
}

type Payment = Rows["payments"][number];

/** Invariant 13: the books depart from the provider only as somebody who may has asked, once, and for good. */
export class CorrectionsChecker {
  /** The orders that any books have had a correction of. */
  readonly touched = new Set<string>();
  /** The requests that may still take effect. One that got no answer may do so at any time. */
  private readonly underWay = new Set<Request>();
  private readonly unanswered = new Set<Request>();
  private readonly granted = new Set<string>();
  /** The payment that each reference has become. */
  private entries = new Map<string, string>();
  private rows: Rows | undefined;

  constructor(
    private readonly world: World,
    private readonly providerState: ProviderState,
    private readonly calls: RefundCallsChecker,
  ) {}

  snapshot(): Rewind {
    const [placed, entries] = [[...this.providerState.placed], [...this.entries]];
    return (rows) => {
      this.rows = rows;
      this.entries = new Map(entries);
      this.providerState.placed = new Map(placed);
    };
  }

  /** Sends one request. A refused one must have changed nothing, and one that is granted must be in the books. */
  async ask<Answer extends { ok: boolean }>(
    member: Member,
    wish: Wish,
    send: () => Promise<Answer | undefined>,
  ): Promise<Answer | undefined> {
    const request = { wish, member, sentIn: this.world.clock.step };
    this.underWay.add(request);
    const { restores } = this.world;
    this.unanswered.add(request);
    const answer = await send();
    if (!answer) return answer;
    this.unanswered.delete(request);
    const tookEffect = !this.underWay.delete(request);
    // Of equal requests, the checker cannot tell which took effect. One that has no answer yet may still do so.
    const twins = [...this.unanswered].filter((other) => JSON.stringify(other.wish) === JSON.stringify(wish));
    if (answer.ok) for (const twin of twins) this.underWay.add(twin);
    if (this.world.restores !== restores) return answer;
    if (answer.ok) this.granted.add(JSON.stringify(wish));
    if (answer.ok && !tookEffect && !this.wasAlreadySo(wish))
      this.fail(`${JSON.stringify(wish)} was granted, and is not in the books`);
    if (!answer.ok && tookEffect && twins.length === 0 && !this.granted.has(JSON.stringify(wish)))
      this.fail(`${JSON.stringify(wish)} was refused, and took effect`);
    return answer;
  }

  check(before: Rows, rows: Rows): void {
    this.rows = rows;
    for (const payment of rows.payments === before.payments ? [] : rows.payments) {
      const old = before.payments.find(({ id }) => id === payment.id);
      if (isManual(payment)) this.checkEntry(rows, payment, old);
      this.checkPlace(before, rows, payment, old);
    }
    for (const order of rows.orders === before.orders ? [] : rows.orders) {
      const old = before.orders.find(({ seq }) => seq === order.seq);
      if (order.acceptance !== (old?.acceptance ?? null)) this.checkAcceptance(rows, order);
    }
  }

  private checkEntry(rows: Rows, payment: Payment, old: Payment | undefined): void {
    const { id, amount, captured, fee } = payment;
    if (!old) {
      const orderId = orderIdOf(rows, payment);
      // An erased order keeps no reference.
      const matches = (wish: Wish): boolean =>
        wish.kind === "record" &&
        wish.orderId === orderId &&
        wish.amount === amount &&
        (payment.reference ?? wish.reference) === wish.reference;
      const { wish } = this.take(`${id} of ${amount} was recorded for ${orderId}`, matches, rows) ?? {};
      if (wish?.kind !== "record") return;
      if (this.entries.has(wish.reference)) this.world.history.fail(3, `${wish.reference} is recorded twice`);
      this.entries.set(wish.reference, id);
      this.touched.add(orderId);
      if (captured !== amount || fee !== 0) this.fail(`${id} is recorded as ${captured} of ${amount}, fee ${fee}`);
    } else if (captured !== old.captured) {
      this.take(`${id} was voided`, (wish) => wish.kind === "void" && wish.paymentId === id, rows);
      const refunded = total(rows.refunds, (refund) => refund.payment_id === id && refund.status === "succeeded");
      if (captured !== 0 || refunded > 0) this.fail(`${id} has ${captured} after its void, with ${refunded} refunded`);
    }
  }

  private checkPlace(before: Rows, rows: Rows, payment: Payment, old: Payment | undefined): void {
    const { id } = payment;
    const orderId = orderIdOf(rows, payment);
    const from = old && orderIdOf(before, old);
    const placed = isManual(payment) ? (from ?? orderId) : this.providerState.placed.get(id);
    if (placed === undefined ? !payment.moved_by_hand : placed === orderId) return;
    const matches = (wish: Wish): boolean =>
      wish.kind === "move" && [id, payment.hold_id].includes(wish.paymentId) && wish.orderId === orderId;
    if (!this.take(`${id} went from ${from} to ${orderId}`, matches, rows)) return;
    if (!isManual(payment)) this.providerState.place(id, orderId);
    this.touched.add(orderId).add(from ?? orderId);
    const told = (of: Rows): number =>
      of.notices.filter((one) => one.type === "payment.moved" && one.order_seq === old?.order_seq).length;
    if (old && from !== orderId && told(rows) !== told(before) + 1)
      this.fail(`${from} was not told that ${id} left it`);
    const left = [...rows.refunds, ...rows.disputes].find(
      (one) => one.payment_id === id && one.order_seq !== payment.order_seq,
    );
    if (left) this.fail(`${left.id} did not follow ${id} to ${orderId}`);
  }

  private checkAcceptance(rows: Rows, order: Rows["orders"][number]): void {
    const { waived } = acceptanceOf(order) ?? { waived: 0 };
    const isAbout = (wish: Wish): boolean => wish.kind === "accept" && wish.orderId === order.id;
    const refunded = total(
      rows.refunds,
      (one) => one.order_seq === order.seq && one.currency === order.currency && one.status === "succeeded",
    );
    this.take(`${order.id} was accepted with ${waived} waived`, isAbout, rows, waived > 0 ? waived + refunded : 0);
    this.touched.add(order.id);
    if (order.paid_noticed !== 1) this.fail(`${order.id} was accepted, and has not shipped`);
  }

  /** Uses up the request that a change of the books answers. */
  private take(change: string, matches: (wish: Wish) => boolean, rows: Rows, cost = 0): Request | undefined {
    const { step } = this.world.clock;
    const asked = [...this.underWay].filter(({ wish }) => matches(wish));
    const request = asked.findLast(
      ({ member, sentIn }) =>
        !this.calls.wasRevoked(member, rows, sentIn) &&
        member.rights
          .during(sentIn, step)
          .some(({ role, limit }) => (role === "finance" || role === "admin") && cost <= limit),
    );
    if (request) this.underWay.delete(request);
    else
      this.fail(`${change}, though ${asked.length > 0 ? `${asked[0]?.member.name} may not do that` : "nobody asked"}`);
    return request;
  }

  /** Whether the books have at some time been as the wish asks, so that granting it may have changed nothing. */
  private wasAlreadySo(wish: Wish): boolean {
    const { rows } = this;
    switch (wish.kind) {
      case "move":
        return this.touched.has(wish.orderId);
      case "record":
        return this.entries.has(wish.reference);
      case "void":
        return rows?.payments.some(({ id, captured }) => id === wish.paymentId && captured === 0) ?? false;
      case "accept":
        return rows?.orders.some(({ id, acceptance }) => id === wish.orderId && acceptance !== null) ?? false;
    }
  }

  private fail(detail: string): void {
    this.world.history.fail(13, detail);
  }
}

function orderIdOf({ orders }: Rows, { order_seq }: Payment): string {
  return orders.find(({ seq }) => seq === order_seq)?.id ?? "";
}
