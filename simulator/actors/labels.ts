import type { Store } from "../../src/store/store.js";
import { SECOND } from "../world/clock.js";
import { SHOP } from "../world/world.js";
import { pause } from "./banks.js";
import { createOrder, nextOrderId } from "./shop.js";
import { ORDER_AMOUNT, type Stage } from "./stage.js";

// Staff who change, at the provider, which order a payment is for. No event tells of that.

/** A payment names an order that does not exist. It is put right, and later a real order gets that id. */
export async function payUnderWrongId(stage: Stage): Promise<void> {
  const { account, clock, currency, history, random } = stage.world;
  if (!account.relabel) return;
  const [meant, wrong] = [nextOrderId(stage), nextOrderId(stage)];
  await createOrder(stage, meant);
  const outcome = random.pick(["succeeded", "succeeded", "pending"] as const);
  const id = account.pay({ shop: SHOP, orderId: wrong, amount: ORDER_AMOUNT, currency, outcome });
  history.tell("customer", "payment", `${id} for ${wrong} is ${outcome}`);
  await clock.sleep(random.between(1, 10 * SECOND));
  await relabel(stage, id, meant);
  if (outcome === "pending") account.finishPayment(id, "succeeded");
  await pause(stage.world);
  await createOrder(stage, wrong);
}

export async function relabelAny(stage: Stage): Promise<void> {
  const { world, judge } = stage;
  const { account, random } = world;
  if (!account.relabel) return;
  // A page keeps its own label, and would contradict its payment for good.
  const atPages = new Set(account.pages?.().map(({ paymentId }) => paymentId));
  const payment = random.pick(judge.truth.captured().filter(({ id }) => !atPages.has(id)));
  const orderId = random.pick(judge.truth.orderIds.filter((id) => id !== payment?.orderId));
  if (payment && orderId) await relabel(stage, payment.id, orderId);
}

/** Once faults have stopped, staff sync what they relabelled. Where it had already shipped an order, they change it back. */
export async function checkLabels(stage: Stage, store: Store): Promise<void> {
  const { world, judge } = stage;
  for (const id of judge.truth.relabelled()) {
    if (!(await sync(stage, id))) continue;
    const orderId = await store.read((connection) => judge.checkLabel(connection, id));
    if (!orderId) continue;
    label(stage, id, orderId);
    world.history.count("label changed back");
    await sync(stage, id);
  }
}

async function relabel(stage: Stage, paymentId: string, orderId: string): Promise<void> {
  label(stage, paymentId, orderId);
  if (stage.world.random.chance(0.8)) await sync(stage, paymentId);
}

function label({ world, judge }: Stage, paymentId: string, orderId: string): void {
  world.account.relabel?.(paymentId, orderId);
  judge.truth.belongs(paymentId, orderId);
  world.history.tell("admin", "payment relabelled", `${paymentId} is for ${orderId}`);
}

/** Through any order that exists, since the payment is booked to the one that it names. */
async function sync(stage: Stage, paymentId: string): Promise<boolean> {
  const { world, cluster, judge } = stage;
  do {
    const orderId = judge.rows.orders.find(({ amount }) => amount !== null)?.id;
    if (!orderId) await createOrder(stage, nextOrderId(stage));
    else if ((await cluster.ask((till) => till.orders.sync(orderId, { source: world.source, paymentId })))?.ok)
      return true;
    await world.clock.sleep(10 * SECOND);
  } while (!world.stormy && !world.history.violation);
  return false;
}
