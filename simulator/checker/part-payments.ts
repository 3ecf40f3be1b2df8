import type { World } from "../world/world.js";
import { dueOf, moneyOf, paidNotices } from "./order-totals.js";
import type { ProviderState } from "./provider-state.js";
import { isManual, isUnsent, leftOf, NO_ROWS, type Rewind, type Rows, total } from "./table-rows.js";

type Order = Rows["orders"][number];

/** What a request for a page has besides its return addresses. */
export interface PageWishes {
  amount?: number;
  items?: { name: string; quantity: number; unitAmount: number }[];
  customerEmail?: string;
  capture?: "manual";
}

type PageAnswer = { ok: true; url: string } | { ok: false; code: string } | undefined;

/** The payment of each of the order's notices of this type. */
function paymentsNamedBy(notices: Rows["notices"], order: Order, type: string): string[] {
  return notices
    .filter((notice) => notice.type === type && notice.order_seq === order.seq)
    .map(({ data }) => (JSON.parse(data) as { paymentId: string }).paymentId);
}

/** Money that is going back, or has been disputed, counts as owed again. */
function mostOwed(rows: Rows, order: Order): number {
  const { paid, refunded, pending, disputed } = moneyOf(rows, order);
  return (order.amount ?? 0) - paid + refunded + pending + disputed;
}

/** Invariant 15. */
export class PartPaymentsChecker {
  /** The requests for a part that have no answer yet, with the most that their order has owed since each was sent. */
  private readonly waiting = new Set<{ orderId: string; owed: number }>();
  private rows = NO_ROWS;

  constructor(
    private readonly world: World,
    private readonly providerState: ProviderState,
  ) {}

  snapshot(): Rewind {
    return (rows) => {
      this.rows = rows;
    };
  }

  /** A buyer asks for a page. Returns the function that checks the answer. */
  asked(orderId: string, { amount, items }: PageWishes): (answer: PageAnswer) => void {
    if (amount === undefined && !items) return () => {};
    const { account, history } = this.world;
    const request = { orderId, owed: 0 };
    this.waiting.add(request);
    this.followDebts();
    return (answer) => {
      this.waiting.delete(request);
      if (answer?.ok === false && answer.code === "invalid_request") history.count("bad page refused");
      if (!answer?.ok) return;
      const charged = account.pages?.().find(({ url }) => url === answer.url)?.amount ?? 0;
      const basket = items?.reduce((sum, { quantity, unitAmount }) => sum + quantity * unitAmount, 0);
      if (items) history.count("page for a basket");
      if (amount !== undefined) history.count("page for a part");
      if (charged !== (amount ?? charged))
        this.fail(`${answer.url} takes ${charged}, and a part of ${amount} was asked`);
      if (charged !== (basket ?? charged)) this.fail(`${answer.url} takes ${charged}, for items of ${basket}`);
      if (charged > request.owed) this.fail(`${answer.url} takes ${charged}, and ${orderId} owes ${request.owed}`);
    };
  }

  check(before: Rows, rows: Rows, node: string): void {
    this.rows = rows;
    this.followDebts();
    if (rows.notices === before.notices) return;
    const old = new Set(before.notices.map(({ id }) => id));
    const fresh = rows.notices.filter(({ id }) => !old.has(id));
    for (const order of rows.orders) this.checkNotices(before, rows, fresh, order, node);
  }

  /** As with `order.paid`, a part that waits for a read is owed to polling, whose next turn a blackout puts far off. */
  owedToPolling(rows: Rows): string[] {
    const waiting = this.world.plan.blackout ? [] : this.unannounced(rows).filter((row) => row.unlisted_returns);
    return waiting.map(({ id }) => `${id} is a part, and waits for a read`);
  }

  /** @param everUnderpaid the orders that have had an `underpaid` case, open or closed */
  checkSettled(rows: Rows, everUnderpaid: (number | null)[]): void {
    for (const { id, seq, part_payments } of rows.orders) {
      if (part_payments && everUnderpaid.includes(seq)) this.fail(`${id} is paid in parts, and had an underpaid case`);
    }
    for (const { id } of this.unannounced(rows)) this.fail(`${id} leaves its order short, with no order.part_paid`);
  }

  /** The payments that leave an order short, are in no doubt at the provider, and have raised no notice. */
  private unannounced(rows: Rows): Rows["payments"] {
    return rows.orders.flatMap((order) => {
      const due = dueOf(rows, order);
      const waits = order.paid_at_cancel === null && paidNotices(rows, order).length === 0;
      if (!waits || !Number.isFinite(due) || moneyOf(rows, order).paid >= due) return [];
      const noticed = paymentsNamedBy(rows.notices, order, "order.part_paid");
      return rows.payments.filter((payment) => {
        const { id, order_seq, currency, held } = payment;
        if (order_seq !== order.seq || currency !== order.currency || held > 0 || noticed.includes(id)) return false;
        const inDoubt = !isManual(payment) && this.providerState.awaitsApproval(this.world.account.truth(id));
        const reserved = total(rows.refunds, (row) => row.payment_id === id && isUnsent(row));
        return !inDoubt && leftOf(rows, id) > reserved;
      });
    });
  }

  private followDebts(): void {
    for (const request of this.waiting) {
      const order = this.rows.orders.find(({ id }) => id === request.orderId);
      if (order) request.owed = Math.max(request.owed, mostOwed(this.rows, order));
    }
  }

  private checkNotices(before: Rows, rows: Rows, fresh: Rows["notices"], order: Order, node: string): void {
    const { history } = this.world;
    const noticed = paymentsNamedBy(rows.notices, order, "order.part_paid");
    const ships = paidNotices(rows, order).length > paidNotices(before, order).length;
    if (ships && noticed.length > 0) history.count("order paid in parts");
    for (const id of paymentsNamedBy(fresh, order, "order.part_paid")) {
      history.record(node, "order.part_paid", `${id} in ${order.id}`);
      const timesIn = (ids: string[]): number => ids.filter((one) => one === id).length;
      const { paid, refunded, pending, disputed } = moneyOf(rows, order);
      if (timesIn(noticed) > 1 + timesIn(paymentsNamedBy(rows.notices, order, "payment.moved")))
        this.fail(`order.part_paid was noticed twice for ${id}`);
      if (!rows.payments.some((row) => row.id === id && row.order_seq === order.seq && row.captured > 0))
        this.fail(`order.part_paid names ${id}, which has paid nothing to ${order.id}`);
      if (paidNotices(before, order).length > 0) this.fail(`order.part_paid came after order.paid for ${order.id}`);
      // One commit may book a part and then the rest.
      const isAlone = rows.payments.filter((row) => row.order_seq === order.seq && row.captured > 0).length === 1;
      if (isAlone && paid - refunded - pending - disputed >= dueOf(rows, order))
        this.fail(`order.part_paid was noticed for ${id}, which pays all of ${order.id}`);
    }
  }

  private fail(detail: string): void {
    this.world.history.fail(15, detail);
  }
}
