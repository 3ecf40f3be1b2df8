import type { World } from "../world/world.js";
import { type HoldRequest, type HoldsChecker, holdIdOf, operationsOf, takenBy } from "./holds.js";
import { dueOf, moneyOf, paidNotices } from "./order-totals.js";
import type { ProviderState } from "./provider-state.js";
import type { Rows } from "./table-rows.js";

type Order = Rows["orders"][number];

/** Invariant 14, for an order's amount: it is one that the shop has set, less what its own smaller captures let go. */
export class PricesChecker {
  constructor(
    private readonly world: World,
    private readonly providerState: ProviderState,
    private readonly holds: HoldsChecker,
  ) {}

  check(before: Rows, rows: Rows, node: string): void {
    if (rows.orders === before.orders && rows.payments === before.payments) return;
    const { clock, history } = this.world;
    for (const order of rows.orders) {
      const old = before.orders.find(({ seq }) => seq === order.seq);
      const price = this.providerState.termsOf(order.id)?.price;
      if (order.amount === null) continue;
      if (!price) {
        history.fail(14, `${order.id} is an order that nobody asked for`);
        continue;
      }
      const captures = old?.amount ? this.capturesConfirmed(before, rows, order) : [];
      const lowered = old && captures.length > 0 ? loweredAmount(rows, old, captures) : undefined;
      if (lowered === order.amount && lowered !== old?.amount) {
        history.record(node, "amount lowered by a capture", `${order.id} from ${old?.amount} to ${lowered}`);
        price.becomes(lowered);
      } else if (order.amount !== old?.amount) {
        // A request can take effect long after it was sent, and after later ones were answered.
        if (!price.during(clock.step).includes(order.amount))
          history.fail(14, `the amount of ${order.id} went from ${old?.amount} to ${order.amount}, unasked`);
      } else if (lowered !== undefined && lowered < order.amount && paidNotices(before, order).length === 0) {
        history.fail(14, `${order.id} is still for ${order.amount} after a smaller capture, and not for ${lowered}`);
      }
    }
  }

  /** The shop's requests whose capture this commit books as made. That the provider agrees is checked elsewhere. */
  private capturesConfirmed(before: Rows, rows: Rows, order: Order): HoldRequest[] {
    const made = (of: Rows) =>
      of.payments.flatMap((payment) =>
        operationsOf(payment)
          .filter(({ status, kind }) => status === "succeeded" && kind === "capture")
          .map((operation) => ({ ...operation, payment })),
      );
    const earlier = made(before).map(({ id }) => id);
    return made(rows)
      .filter(
        ({ id, orderId, payment }) => !earlier.includes(id) && orderId === order.id && payment.order_seq === order.seq,
      )
      .flatMap(
        ({ payment, amount }) =>
          this.holds.requests.find((one) => one.paymentId === holdIdOf(payment) && takenBy(one) === amount) ?? [],
      );
  }
}

/** It falls by what was let go if payments and holds had covered it, but not below the money that the order keeps. */
function loweredAmount(rows: Rows, order: Order, captures: HoldRequest[]): number | undefined {
  if (order.part_payments || order.paid_at_cancel !== null) return undefined;
  const due = dueOf(rows, order);
  const released = captures.reduce((sum, request) => sum + request.held - takenBy(request), 0);
  const { paid, held, refunded, pending, disputed } = moneyOf(rows, order);
  const kept = paid - refunded - pending - disputed;
  if (kept + held + released < due) return undefined;
  return Math.min(due, Math.max(due - released, kept, ...captures.map(takenBy)));
}
