import type { PageWishes } from "../../checker/part-payments.js";
import type { World } from "../../world/world.js";

/** Mostly the items and the buyer's email for a page of this amount. Now and then the items do not add up. */
export function drawBasket({ sales }: World, amount: number): PageWishes {
  if (sales.chance(0.3)) return {};
  const unitAmount = Math.floor(amount / sales.between(4, 7));
  const slip = sales.chance(0.08) ? sales.pick([-1, 1]) : 0;
  const items = [
    { name: "Lesson", quantity: 3, unitAmount },
    { name: "Workbook", quantity: 1, unitAmount: amount - 3 * unitAmount + slip },
  ];
  return { items, customerEmail: "buyer@example.com" };
}
