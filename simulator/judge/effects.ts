import type { World } from "../world/world.js";
import { couldShipDuring, moneyOf, paidNotices } from "./orders.js";
import type { Rows } from "./rows.js";

export interface Post {
  id: string;
  orderId: string | null;
  points?: number;
}

/** Invariant 8, and what the shop has been told. */
export class EffectsJudge {
  readonly handled = new Set<string>();
  /** By id, as a receiver that drops repeats has them. */
  readonly posted = { callback: new Map<string, Post>(), points: new Map<string, Post>() };

  constructor(private readonly world: World) {}

  check(before: Rows, rows: Rows, node: string): void {
    const { history } = this.world;
    for (const order of rows.orders) {
      const [notice, again] = paidNotices(rows, order);
      if (again) history.fail(8, `order.paid was noticed twice for ${order.id}`);
      if (!notice || paidNotices(before, order).length > 0) continue;
      history.tell(node, "order.paid", `${notice.id} for ${order.id}`);
      if (couldShipDuring(before, rows, order)) continue;
      const { paid, refunded, pending, disputed } = moneyOf(rows, order);
      const money = `${paid} paid, ${refunded + pending} refunded or pending and ${disputed} disputed`;
      history.fail(8, `order.paid was noticed for ${order.id}, which is ${order.status} with ${money}`);
    }
  }

  /** @param credits the notices that the shop's `inTransaction` handler has written down */
  checkSettled(rows: Rows, credits: string[]): void {
    const { history, plan } = this.world;
    for (const { id, type, data } of rows.notices) {
      // A channel's own case is not announced through it.
      const forCallback = plan.callback && (JSON.parse(data) as { channel?: string }).channel !== "callback";
      if (type === "order.paid" && !this.handled.has(id))
        history.fail("progress", `no handler has taken ${type} ${id}`);
      if (forCallback && !this.posted.callback.has(id)) history.fail("progress", `the callback lacks ${type} ${id}`);
      const times = credits.filter((credit) => credit === id).length;
      if (type === "refund.succeeded" && times !== 1) history.fail(8, `the handler of ${id} committed ${times} times`);
    }
    for (const order of plan.points ? rows.orders : []) {
      const { paid, refunded, lost } = moneyOf(rows, order);
      const kept = Math.max(0, Math.min(paid - refunded - lost, order.amount ?? 0));
      const earned = paidNotices(rows, order).length > 0 ? Math.floor(kept / 100) : 0;
      const posts = [...this.posted.points.values()].filter(({ orderId }) => orderId === order.id);
      const given = posts.reduce((sum, { points = 0 }) => sum + points, 0);
      if (given !== earned) history.fail(8, `${order.id} has earned ${earned} points, and was given ${given}`);
    }
  }
}
