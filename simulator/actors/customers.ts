import type { Purchase } from "../providers/profile.js";
import { SECOND } from "../world/clock.js";
import { SHOP } from "../world/world.js";
import { dispute, randomDelay } from "./banks.js";
import { askForPage, payAt } from "./checkout-pages.js";
import { type Context, ORDER_AMOUNT } from "./context.js";
import { releaseIfHeld } from "./selling/holds.js";
import { createOrder, nextOrderId } from "./shop.js";
import { refundInDashboard } from "./staff.js";

/** The shop creates an order, sometimes late or never, and its customer pays. */
export async function buy(context: Context): Promise<void> {
  const { world, checker } = context;
  const orderId = nextOrderId(context);
  if (world.plan.takenBackEarly && checker.providerState.orderIds.length === 1) return buyAndTakeBack(context, orderId);
  const timing = world.random.next();
  if (timing < 0.8) await createOrder(context, orderId);
  else if (timing < 0.95)
    world.clock.after(world.random.between(0, 40 * SECOND), () => void createOrder(context, orderId));
  await pay(context, orderId);
}

/** The money is refunded or disputed before the payment is first booked, or before its order is created. */
async function buyAndTakeBack(context: Context, orderId: string): Promise<void> {
  const { account, clock, currency, history, random } = context.world;
  const eventsLate = random.chance(0.5);
  if (eventsLate) await createOrder(context, orderId);
  else clock.after(random.between(5 * SECOND, 20 * SECOND), () => void createOrder(context, orderId));
  const id = account.pay({ shop: SHOP, orderId, amount: ORDER_AMOUNT, currency });
  history.record("customer", "payment taken back early", `${id} for ${orderId}`);
  if (eventsLate) context.webhooks.holdUp(id);
  await clock.sleep(random.between(0, 2 * SECOND));
  if (random.chance(0.5) || !account.openChargeback) refundInDashboard(context, account.truth(id), ORDER_AMOUNT);
  else void dispute(context, id);
}

export async function payAgain(context: Context): Promise<void> {
  const orderId = context.world.random.pick(context.checker.providerState.orderIds);
  if (orderId) await pay(context, orderId);
}

/** Money that is on its way covers an order, and its buyer grows impatient. */
export async function payAndAskAgain(context: Context): Promise<void> {
  const { account, clock, currency, history, random } = context.world;
  const orderId = random.pick(context.checker.providerState.orderIds);
  if (!orderId) return;
  const purchase = { shop: SHOP, orderId, amount: ORDER_AMOUNT, currency };
  const held = random.chance(0.5) ? account.hold?.(purchase) : undefined;
  const id = held ?? account.pay({ ...purchase, outcome: "pending" });
  history.record("customer", held ? "payment held" : "payment delayed", `${id} for ${orderId}`);
  await clock.sleep(random.between(0, 5 * SECOND));
  await askForPage(context, orderId);
  await randomDelay(context.world);
  if (held) return releaseIfHeld(context.world, held);
  const end = random.pick(["succeeded", "declined"] as const);
  account.finishPayment(id, end);
  history.record("customer", "payment moved on", `${id} is ${end}`);
}

export function payAnotherShop({ world, checker }: Context): void {
  const orderId = world.random.pick(checker.providerState.orderIds) ?? "A-1";
  const id = world.account.pay({ shop: "another", orderId, amount: ORDER_AMOUNT, currency: world.currency });
  world.history.record("customer", "payment to another shop", id);
}

async function pay(context: Context, orderId: string): Promise<void> {
  const { world, cluster } = context;
  const { currency, history, profile, random } = world;
  const page = random.chance(0.2) && (await askForPage(context, orderId));
  if (page) return payAt(context, page);
  const wrong = random.chance(0.15);
  const slips = [
    { amount: ORDER_AMOUNT / 2 },
    { amount: ORDER_AMOUNT + 1 },
    { currency: profile.subject.currencies[1] },
  ];
  const sum = { orderId, amount: ORDER_AMOUNT, currency, ...(wrong && random.pick(slips)) };
  const paymentId = profile.actors?.pay?.(context, sum) ?? payDirectly(context, sum);
  if (wrong) history.count("payment of the wrong sum");

  if (!random.chance(0.15)) return;
  history.record("customer", "return page", paymentId);
  await cluster.ask((till) => till.orders.sync(orderId, { source: world.source, paymentId }));
}

function payDirectly({ world }: Context, sum: Purchase): string {
  const { account, clock, history, random } = world;
  const outcome = random.pick(["succeeded", "succeeded", "succeeded", "succeeded", "pending", "declined"] as const);
  const id = account.pay({ ...sum, shop: SHOP, outcome });
  history.record("customer", "payment", `${id} of ${sum.amount} ${sum.currency} for ${sum.orderId} is ${outcome}`);
  if (outcome !== "succeeded") history.count(outcome === "pending" ? "payment delayed" : "payment declined");
  if (outcome === "pending" && random.chance(0.9)) {
    clock.after(random.between(0, random.pick([SECOND, 15 * SECOND])), () => {
      const end = random.chance(0.75) ? "succeeded" : "declined";
      account.finishPayment(id, end);
      history.record("customer", "payment moved on", `${id} is ${end}`);
    });
  }
  return id;
}
