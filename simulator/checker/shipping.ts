import type { PaymentTruth } from "../../src/testing/conformance/provider-under-test.js";
import type { World } from "../world/world.js";
import { paidNotices } from "./order-totals.js";
import type { ProviderReports, Report } from "./provider-reports.js";
import type { ProviderState } from "./provider-state.js";
import { leastDue } from "./requested-order.js";
import { acceptanceOf, isManual, type Rewind, type Rows, total } from "./table-rows.js";

/** Invariant 11. The sums are the provider's and the shop's own; the books say only that an order has shipped. */
export class ShippingChecker {
  /** The order that each payment has shipped. */
  private spentOn = new Map<string, string>();

  constructor(
    private readonly world: World,
    private readonly providerState: ProviderState,
    private readonly providerReports: ProviderReports,
  ) {}

  snapshot(): Rewind {
    const { step } = this.world.clock;
    const spentOn = [...this.spentOn];
    return () => {
      this.spentOn = new Map(spentOn);
      for (const { price, cancelled } of this.providerState.requestedOrders.values()) {
        price.restore(price.during(step));
        cancelled.restore(cancelled.during(step));
      }
    };
  }

  check(before: Rows, rows: Rows, node: string): void {
    const reads = this.providerReports.readsEnded(before, rows, node);
    for (const order of rows.notices === before.notices ? [] : rows.orders) {
      if (paidNotices(rows, order).length === paidNotices(before, order).length) continue;
      const payments = this.providerState.captured().filter(({ id }) => this.providerState.hasNamed(id, order.id));
      const own = reads.filter(({ paymentId }) => payments.some(({ id }) => id === paymentId));
      // Of several reads in one commit, the first may rightly have shipped the order.
      const objection = this.objectionTo(rows, order, payments, own.length === 1 ? own : []);
      if (objection) this.world.history.fail(11, `${order.id} shipped, though ${objection}`);
      for (const { id, order_seq, captured } of rows.payments) {
        if (order_seq === order.seq && captured > 0) this.spentOn.set(id, order.id);
      }
    }
    this.providerReports.add(reads);
  }

  /** Cash and waivers are taken from the books, where the checker of corrections has compared them with what was asked. */
  private objectionTo(
    rows: Rows,
    order: Rows["orders"][number],
    payments: PaymentTruth[],
    fresh: Report[],
  ): string | undefined {
    const orderId = order.id;
    const accepted = acceptanceOf(order);
    const { clock, currency } = this.world;
    const terms = this.providerState.termsOf(orderId);
    if (!terms) return "the shop never asked for it";
    if (!terms.cancelled.during(clock.step).includes(false)) return "the shop had cancelled it";
    const due = leastDue(terms, clock.step);
    const accounts: string[] = [];
    let kept = accepted?.waived ?? 0;
    for (const { id, captured } of rows.payments.filter((row) => isManual(row) && row.order_seq === order.seq)) {
      const refunded = total(rows.refunds, (row) => row.payment_id === id && row.status === "succeeded");
      if (captured >= due && refunded < captured) return undefined;
      kept += captured - refunded;
    }
    for (const payment of payments.filter((one) => one.currency === currency)) {
      const { id, captured } = payment;
      const { refunded, disputed, underReview, belongsTo = orderId } = this.providerReports.against(payment, fresh);
      const owner = this.providerState.placed.get(id) ?? this.spentOn.get(id) ?? belongsTo;
      if (owner !== orderId) accounts.push(`${id} is for ${owner}`);
      else if (disputed || (underReview && !accepted))
        accounts.push(`${id} is ${disputed ? "disputed" : "under review"}`);
      else {
        // What goes back of a payment for the whole price is taken as goodwill, unless it is all.
        if (captured >= due && refunded < captured) return undefined;
        kept += captured - refunded;
        accounts.push(`${id} is for ${captured}, of which ${refunded} went back`);
      }
    }
    return kept >= due ? undefined : `the shop asks ${due}, and ${accounts.join(" and ") || "nothing is paid"}`;
  }
}
