import { paidNotices } from "../../checker/order-totals.js";
import { SECOND } from "../../world/clock.js";
import { askForPage, payAt } from "../checkout-pages.js";
import { type Context, ORDER_AMOUNT } from "../context.js";
import { createOrder, nextOrderId } from "../shop.js";
import { drawBasket } from "./baskets.js";
import { shipGoods } from "./closing-receipts.js";

/** Each adds up to an order's first price, except the one whose last part is too large. */
const SCHEDULES = [
  [2000, 2000, 2000],
  [1000, 5000],
  [3000, 3000],
  [2500, ORDER_AMOUNT],
] as const;

const LATE_PART = 500;

/** A buyer pays an order in instalments, and seldom waits until the last one is booked. */
export async function payInParts(context: Context): Promise<void> {
  const { clock, sales } = context.world;
  const orderId = nextOrderId(context);
  await createOrder(context, orderId, { inParts: sales.chance(0.85) });
  for (const amount of sales.pick<readonly number[]>(SCHEDULES)) {
    const page = await askForPage(context, orderId, { amount, ...drawBasket(context.world, amount) });
    await clock.sleep(sales.between(0, 3 * SECOND));
    if (page) await payAt(context, page);
    await clock.sleep(sales.between(0, sales.pick([SECOND, 15 * SECOND])));
  }
  await shipGoods(context, orderId);
}

/** Once all is calm, a buyer who is given a page for an agreed part must be let through it. */
export async function payOneMorePart(context: Context): Promise<void> {
  const { world, checker } = context;
  for (const order of checker.rows.orders) {
    if (!order.part_payments || paidNotices(checker.rows, order).length > 0) continue;
    const page = await askForPage(context, order.id, { amount: LATE_PART });
    if (!page) continue;
    checker.pages.visited(page);
    page.inUse = await world.account.payAt(page.url);
    if (!page.inUse) world.history.fail(15, `the buyer was turned away from ${page.url}, the page for an agreed part`);
  }
}
