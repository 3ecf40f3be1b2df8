import type { Sum } from "../providers/profile.js";
import { SECOND } from "../world/clock.js";
import { SHOP } from "../world/world.js";
import { dispute, pause } from "./banks.js";
import { askForPage, payAt } from "./pages.js";
import { createOrder, nextOrderId } from "./shop.js";
import { refundInDashboard } from "./staff.js";
import { ORDER_AMOUNT, type Stage } from "./stage.js";

/** The shop creates an order, sometimes late or never, and its customer pays. */
export async function buy(stage: Stage): Promise<void> {
  const { world, judge } = stage;
  const orderId = nextOrderId(stage);
  if (world.plan.takenBackEarly && judge.truth.orderIds.length === 1) return buyAndTakeBack(stage, orderId);
  const timing = world.random.next();
  if (timing < 0.8) await createOrder(stage, orderId);
  else if (timing < 0.95)
    world.clock.after(world.random.between(0, 40 * SECOND), () => void createOrder(stage, orderId));
  await pay(stage, orderId);
}

/** The money is refunded or disputed before the payment is first booked, or before its order is created. */
async function buyAndTakeBack(stage: Stage, orderId: string): Promise<void> {
  const { account, clock, currency, history, random } = stage.world;
  const eventsLate = random.chance(0.5);
  if (eventsLate) await createOrder(stage, orderId);
  else clock.after(random.between(5 * SECOND, 20 * SECOND), () => void createOrder(stage, orderId));
  const id = account.pay({ shop: SHOP, orderId, amount: ORDER_AMOUNT, currency });
  history.tell("customer", "payment taken back early", `${id} for ${orderId}`);
  if (eventsLate) stage.webhooks.holdUp(id);
  await clock.sleep(random.between(0, 2 * SECOND));
  if (random.chance(0.5) || !account.openChargeback) refundInDashboard(stage, account.truth(id), ORDER_AMOUNT);
  else void dispute(stage, id);
}

export async function payAgain(stage: Stage): Promise<void> {
  const orderId = stage.world.random.pick(stage.judge.truth.orderIds);
  if (orderId) await pay(stage, orderId);
}

/** Money that is on its way covers an order, and its buyer grows impatient. */
export async function payAndAskAgain(stage: Stage): Promise<void> {
  const { account, clock, currency, history, random } = stage.world;
  const orderId = random.pick(stage.judge.truth.orderIds);
  if (!orderId) return;
  const purchase = { shop: SHOP, orderId, amount: ORDER_AMOUNT, currency };
  const held = random.chance(0.5) ? account.hold?.(purchase) : undefined;
  const id = held ?? account.pay({ ...purchase, outcome: "pending" });
  history.tell("customer", held ? "payment held" : "payment delayed", `${id} for ${orderId}`);
  await clock.sleep(random.between(0, 5 * SECOND));
  await askForPage(stage, orderId);
  await pause(stage.world);
  if (held) return stage.world.profile.actors?.release?.(stage, held);
  const end = random.pick(["succeeded", "declined"] as const);
  account.finishPayment(id, end);
  history.tell("customer", "payment moved on", `${id} is ${end}`);
}

export function payAnotherShop({ world, judge }: Stage): void {
  const orderId = world.random.pick(judge.truth.orderIds) ?? "A-1";
  const id = world.account.pay({ shop: "another", orderId, amount: ORDER_AMOUNT, currency: world.currency });
  world.history.tell("customer", "payment to another shop", id);
}

async function pay(stage: Stage, orderId: string): Promise<void> {
  const { world, cluster } = stage;
  const { currency, history, profile, random } = world;
  const page = random.chance(0.2) && (await askForPage(stage, orderId));
  if (page) return payAt(stage, page);
  const wrong = random.chance(0.15);
  const slips = [
    { amount: ORDER_AMOUNT / 2 },
    { amount: ORDER_AMOUNT + 1 },
    { currency: profile.subject.currencies[1] },
  ];
  const sum = { orderId, amount: ORDER_AMOUNT, currency, ...(wrong && random.pick(slips)) };
  const paymentId = profile.actors?.pay?.(stage, sum) ?? payDirectly(stage, sum);
  if (wrong) history.count("payment of the wrong sum");

  if (!random.chance(0.15)) return;
  history.tell("customer", "return page", paymentId);
  await cluster.ask((till) => till.orders.sync(orderId, { source: world.source, paymentId }));
}

function payDirectly({ world }: Stage, sum: Sum): string {
  const { account, clock, history, random } = world;
  const outcome = random.pick(["succeeded", "succeeded", "succeeded", "succeeded", "pending", "declined"] as const);
  const id = account.pay({ ...sum, shop: SHOP, outcome });
  history.tell("customer", "payment", `${id} of ${sum.amount} ${sum.currency} for ${sum.orderId} is ${outcome}`);
  if (outcome !== "succeeded") history.count(outcome === "pending" ? "payment delayed" : "payment declined");
  if (outcome === "pending" && random.chance(0.9)) {
    clock.after(random.between(0, random.pick([SECOND, 15 * SECOND])), () => {
      const end = random.chance(0.75) ? "succeeded" : "declined";
      account.finishPayment(id, end);
      history.tell("customer", "payment moved on", `${id} is ${end}`);
    });
  }
  return id;
}
