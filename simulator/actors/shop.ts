import { PossibleValues } from "../checker/possible-values.js";
import type { RequestedOrder } from "../checker/requested-order.js";
import type { World } from "../world/world.js";
import { type Context, CUSTOMER, ORDER_AMOUNT } from "./context.js";

/** No sum of what buyers pay makes up the difference between two of them. */
export const PRICES = [ORDER_AMOUNT, 14_900, 14_900, 4400] as const;

/** An id that payments can name. Its order does not exist yet. */
export function nextOrderId({ checker }: Context): string {
  const orderId = `A-${checker.providerState.orderIds.length + 1}`;
  checker.providerState.orderIds.push(orderId);
  return orderId;
}

type OrderKind = Partial<Pick<RequestedOrder, "takesCoupons" | "inParts">>;

function newOrder({ currency }: World, id: string, amount: number, { takesCoupons, inParts }: OrderKind) {
  const amountFrom = takesCoupons ? ("checkout" as const) : null;
  return { id, amount, currency, customer: CUSTOMER, amountFrom, partPayments: inParts };
}

/** Tells the checker of an order that is about to be asked for. */
export function requestOrder({ world: { clock }, checker }: Context, id: string, kind: OrderKind = {}): void {
  const { takesCoupons = false, inParts = false } = kind;
  const [price, cancelled] = [new PossibleValues<number>(clock, ORDER_AMOUNT), new PossibleValues(clock, false)];
  checker.providerState.requestedOrders.set(id, { price, cancelled, takesCoupons, inParts, discounts: [] });
}

export async function createOrder(context: Context, id: string, kind: OrderKind = {}): Promise<void> {
  const { world, cluster, checker } = context;
  const { history } = world;
  requestOrder(context, id, kind);
  const order = newOrder(world, id, ORDER_AMOUNT, kind);
  if (!(await cluster.ask((till) => till.orders.create(order)))?.ok) return;
  history.record("shop", "order created", kind.takesCoupons ? `${id}, which takes coupons` : id);
  if (kind.inParts) history.record("shop", "order in parts", id);
  checker.books.mustHaveOrder(id);
}

/** After a restore the shop says again what it last said of an order. */
export async function restateOrder({ world, cluster, checker }: Context, id: string): Promise<void> {
  const terms = checker.providerState.requestedOrders.get(id);
  if (!terms) return;
  const { price, cancelled } = terms;
  const amount = price.lastAcknowledged;
  await price.change(amount, () =>
    cluster.insist(async (till) => {
      const answer = await till.orders.create(newOrder(world, id, amount, terms));
      if (answer.ok && answer.created) world.history.record("shop", "lost order created again", `${id} for ${amount}`);
      return answer.ok ? answer : till.orders.update(id, { amount });
    }),
  );
  if (cancelled.lastAcknowledged) await cancelled.change(true, () => cluster.insist((till) => till.orders.cancel(id)));
}

export async function reprice({ world, cluster, checker }: Context): Promise<void> {
  const [id, terms] = world.random.pick([...checker.providerState.requestedOrders]) ?? [];
  if (!id || !terms) return;
  const amount = world.random.pick(PRICES);
  if (await terms.price.change(amount, () => cluster.ask((till) => till.orders.update(id, { amount })))) {
    world.history.record("shop", "order repriced", `${id} to ${amount}`);
  }
}

export async function cancelOrder({ world, cluster, checker }: Context): Promise<void> {
  const [id, terms] = world.random.pick([...checker.providerState.requestedOrders]) ?? [];
  if (!id || !terms) return;
  if (await terms.cancelled.change(true, () => cluster.ask((till) => till.orders.cancel(id)))) {
    world.history.record("shop", "order cancelled", id);
  }
}
