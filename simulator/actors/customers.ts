import type { Sum } from "../providers/profile.js";
import { SECOND } from "../world/clock.js";
import { SHOP } from "../world/world.js";
import { dispute } from "./banks.js";
import { refundInDashboard } from "./staff.js";
import { ORDER_AMOUNT, type Stage } from "./stage.js";

/** The shop creates an order, sometimes late or never, and its customer pays. */
export async function buy(stage: Stage): Promise<void> {
  const { world, judge } = stage;
  const orderId = `A-${judge.truth.orderIds.length + 1}`;
  judge.truth.orderIds.push(orderId);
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

export function payAnotherShop({ world, judge }: Stage): void {
  const orderId = world.random.pick(judge.truth.orderIds) ?? "A-1";
  const id = world.account.pay({ shop: "another", orderId, amount: ORDER_AMOUNT, currency: world.currency });
  world.history.tell("customer", "payment to another shop", id);
}

async function createOrder({ world, cluster, judge }: Stage, id: string): Promise<void> {
  const order = { id, amount: ORDER_AMOUNT, currency: world.currency, customer: "c-1" };
  if (!(await cluster.ask((till) => till.orders.create(order)))?.ok) return;
  world.history.tell("shop", "order created", id);
  judge.books.mustHaveOrder(id);
}

async function pay(stage: Stage, orderId: string): Promise<void> {
  const { world, cluster } = stage;
  const { currency, history, profile, random, source } = world;
  if (!profile.actors && random.chance(0.25) && (await payAtCheckout(stage, orderId))) return;
  const wrong = random.chance(0.15);
  const slips = [
    { amount: ORDER_AMOUNT / 2 },
    { amount: ORDER_AMOUNT + 1 },
    { currency: profile.subject.currencies[1] },
  ];
  const sum = { orderId, amount: ORDER_AMOUNT, currency, ...(wrong && random.pick(slips)) };
  const paymentId = profile.actors?.pay(stage, sum) ?? payDirectly(stage, sum);
  if (wrong) history.count("payment of the wrong sum");

  if (!random.chance(0.15)) return;
  history.tell("customer", "return page", paymentId);
  await cluster.ask((till) => till.orders.sync(orderId, { source, paymentId }));
}

/** On the page that the product has made. False if it made none. */
async function payAtCheckout({ world, cluster }: Stage, orderId: string): Promise<boolean> {
  const wish = { source: world.source, successUrl: "https://shop.invalid/paid", cancelUrl: "https://shop.invalid/" };
  const checkout = await cluster.ask((till) => till.orders.checkout(orderId, wish));
  if (!checkout?.ok) return false;
  world.history.tell("customer", "payment by checkout", `${checkout.url} for ${orderId}`);
  await world.account.payAt(checkout.url);
  return true;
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
