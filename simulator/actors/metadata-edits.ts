import type { Store } from "../../src/store/store.js";
import { SECOND } from "../world/clock.js";
import { SHOP } from "../world/world.js";
import { randomDelay } from "./banks.js";
import { type Context, ORDER_AMOUNT } from "./context.js";
import { createOrder, nextOrderId } from "./shop.js";

// Staff who change, at the provider, which order a payment is for. No event tells of that.

/** A payment names an order that does not exist. It is put right, and later a real order gets that id. */
export async function payUnderWrongId(context: Context): Promise<void> {
  const { account, clock, currency, history, random } = context.world;
  if (!account.relabel) return;
  const [meant, wrong] = [nextOrderId(context), nextOrderId(context)];
  await createOrder(context, meant);
  const outcome = random.pick(["succeeded", "succeeded", "pending"] as const);
  const id = account.pay({ shop: SHOP, orderId: wrong, amount: ORDER_AMOUNT, currency, outcome });
  history.record("customer", "payment", `${id} for ${wrong} is ${outcome}`);
  await clock.sleep(random.between(1, 10 * SECOND));
  await relabel(context, id, meant);
  if (outcome === "pending") account.finishPayment(id, "succeeded");
  await randomDelay(context.world);
  await createOrder(context, wrong);
}

export async function relabelAny(context: Context): Promise<void> {
  const { world, checker } = context;
  const { account, random } = world;
  if (!account.relabel) return;
  // A page keeps its own label, and would contradict its payment for good.
  // So does an invoice.
  const atPages = new Set([
    ...(account.pages?.().map(({ paymentId }) => paymentId) ?? []),
    ...checker.billing.payments,
  ]);
  const payment = random.pick(checker.providerState.captured().filter(({ id }) => !atPages.has(id)));
  const orderId = random.pick(checker.providerState.orderIds.filter((id) => id !== payment?.orderId));
  if (payment && orderId) await relabel(context, payment.id, orderId);
}

/** Once faults have stopped, staff sync what they relabelled. Where it had already shipped an order, they change it back. */
export async function checkLabels(context: Context, store: Store): Promise<void> {
  const { world, checker } = context;
  for (const id of checker.providerState.relabelled()) {
    if (!(await sync(context, id))) continue;
    const orderId = await store.read((connection) => checker.checkLabel(connection, id));
    if (!orderId) continue;
    label(context, id, orderId);
    world.history.count("label changed back");
    await sync(context, id);
  }
}

async function relabel(context: Context, paymentId: string, orderId: string): Promise<void> {
  label(context, paymentId, orderId);
  if (context.world.random.chance(0.8)) await sync(context, paymentId);
}

function label({ world, checker }: Context, paymentId: string, orderId: string): void {
  world.account.relabel?.(paymentId, orderId);
  checker.providerState.belongs(paymentId, orderId);
  world.history.record("admin", "payment relabelled", `${paymentId} is for ${orderId}`);
}

/** Through any order that exists, since the payment is booked to the one that it names. */
async function sync(context: Context, paymentId: string): Promise<boolean> {
  const { world, cluster, checker } = context;
  do {
    const orderId = checker.rows.orders.find(({ amount }) => amount !== null)?.id;
    if (!orderId) await createOrder(context, nextOrderId(context));
    else if ((await cluster.ask((till) => till.orders.sync(orderId, { source: world.source, paymentId })))?.ok)
      return true;
    await world.clock.sleep(10 * SECOND);
  } while (!world.stormy && !world.history.violation);
  return false;
}
