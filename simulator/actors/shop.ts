import { Setting } from "../judge/setting.js";
import { ORDER_AMOUNT, type Stage } from "./stage.js";

/** No sum of what buyers pay makes up the difference between two of them. */
const PRICES = [ORDER_AMOUNT, 14_900, 14_900, 4400] as const;

/** An id that payments can name. Its order does not exist yet. */
export function nextOrderId({ judge }: Stage): string {
  const orderId = `A-${judge.truth.orderIds.length + 1}`;
  judge.truth.orderIds.push(orderId);
  return orderId;
}

export async function createOrder({ world, cluster, judge }: Stage, id: string, takesCoupons = false): Promise<void> {
  const { clock, currency, history } = world;
  const price = new Setting<number>(clock, ORDER_AMOUNT);
  judge.truth.terms.set(id, { price, cancelled: new Setting(clock, false), takesCoupons, discounts: [] });
  const amountFrom = takesCoupons ? ("checkout" as const) : null;
  const order = { id, amount: ORDER_AMOUNT, currency, customer: "c-1", amountFrom };
  if (!(await cluster.ask((till) => till.orders.create(order)))?.ok) return;
  history.tell("shop", "order created", takesCoupons ? `${id}, which takes coupons` : id);
  judge.books.mustHaveOrder(id);
}

export async function reprice({ world, cluster, judge }: Stage): Promise<void> {
  const [id, terms] = world.random.pick([...judge.truth.terms]) ?? [];
  if (!id || !terms) return;
  const amount = world.random.pick(PRICES);
  if (await terms.price.change(amount, () => cluster.ask((till) => till.orders.update(id, { amount })))) {
    world.history.tell("shop", "order repriced", `${id} to ${amount}`);
  }
}

export async function cancelOrder({ world, cluster, judge }: Stage): Promise<void> {
  const [id, terms] = world.random.pick([...judge.truth.terms]) ?? [];
  if (!id || !terms) return;
  if (await terms.cancelled.change(true, () => cluster.ask((till) => till.orders.cancel(id)))) {
    world.history.tell("shop", "order cancelled", id);
  }
}
