import { MINUTE } from "../world/clock.js";
import type { World } from "../world/world.js";
import { type ProviderState, statesIn, withoutOrder } from "./provider-state.js";
import { NO_ROWS, type Rewind, type Rows } from "./table-rows.js";

/** The five minutes for which a snapshot is believed, and more than all the stalls of one storm. */
const OLDEST_VIEW = 15 * MINUTE;

/** Watches the books over time: they may lag behind the provider, but never invent, forget or go back. */
export class BooksChecker {
  /** For each object, how far along its history the books have come. */
  private reached = new Map<string, number>();
  private rows = NO_ROWS;

  constructor(
    private readonly world: World,
    private readonly providerState: ProviderState,
  ) {}

  snapshot(): Rewind {
    const reached = new Map(this.reached);
    return (rows) => {
      this.rows = rows;
      this.reached = new Map(reached);
    };
  }

  mustHaveOrder(id: string): void {
    if (this.rows.orders.some((order) => order.id === id && order.amount !== null)) return;
    this.world.history.fail(2, `order ${id} was acknowledged, and is not stored`);
  }

  check(before: Rows, rows: Rows, node: string): void {
    const { history } = this.world;
    this.rows = rows;
    const booked = new Set<string>();
    for (const [id, state] of statesIn(rows)) {
      if (booked.has(id)) history.fail(3, `${id} is booked twice`);
      booked.add(id);
      if (!this.awaitsHiddenCapture(id, state)) this.follow(id, state, node);
    }
    for (const id of this.reached.keys()) {
      const isCaptured = rows.payments.some(({ hold_id }) => hold_id === id) && this.providerState.isReplaced(id);
      if (!booked.has(id) && !isCaptured) history.fail(5, `${id} has vanished from the books`);
    }
    for (const payment of rows.payments) {
      if (!this.providerState.objects.has(payment.id)) continue;
      const old = before.payments.find(({ id }) => id === payment.id);
      if (old && old.order_seq !== payment.order_seq && !payment.moved_by_hand)
        history.count("payment moved to another order");
      this.checkFee(payment, old);
      if (payment.captured > 0 && !old?.captured) this.checkFreshness(rows, payment.id);
    }
  }

  /** While reads cannot list a hold's capture, they show only that its money is on the way. */
  private awaitsHiddenCapture(id: string, state: string): boolean {
    return this.world.plan.refundsHidden && state.startsWith("pending, 0 held") && this.providerState.isReplaced(id);
  }

  private follow(id: string, state: string, node: string): void {
    const { history } = this.world;
    const states = this.providerState.objects.get(id)?.states ?? [];
    const from = this.reached.get(id);
    // A person moves a payment as the books have it, which may lag behind the provider.
    const place = this.providerState.placed.has(id)
      ? states.map(withoutOrder).indexOf(withoutOrder(state), from)
      : states.indexOf(state, from);
    if (place !== from) history.note(node, `books ${id}: ${state}`);
    if (place >= 0) this.reached.set(id, place);
    else if (states.includes(state)) history.fail(5, `${id} went back from "${states[from ?? 0]}" to "${state}"`);
    else history.fail(1, `${id} is booked as "${state}", which it never was at the provider`);
  }

  private checkFee({ id, fee, fee_currency }: Rows["payments"][number], old?: Rows["payments"][number]): void {
    const { account, history } = this.world;
    const real = account.truth(id).fee;
    if (fee === null) {
      if (old && old.fee !== null) history.fail(5, `the fee of ${id} was known, and no longer is`);
    } else if (fee !== real?.amount || fee_currency !== real.currency) {
      history.fail(
        10,
        `the fee of ${id} is booked as ${fee} ${fee_currency}, and is ${real?.amount ?? "not known yet"}`,
      );
    }
  }

  private checkFreshness(rows: Rows, paymentId: string): void {
    const { clock, history } = this.world;
    const missed = this.providerState.missingFrom(rows, paymentId, ({ shownAt }) => clock.now - shownAt > OLDEST_VIEW);
    if (missed) history.fail(5, `the money of ${paymentId} was booked from a view so old that it lacks ${missed}`);
  }
}
