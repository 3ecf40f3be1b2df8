import type { Attempt, PaymentIntent } from "../../src/sandbox/testing.js";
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
  const { clock, history, random, stripe } = stage.world;
  const eventsLate = random.chance(0.5);
  if (eventsLate) await createOrder(stage, orderId);
  else clock.after(random.between(5 * SECOND, 20 * SECOND), () => void createOrder(stage, orderId));
  const metadata = { tillbook_shop: SHOP, tillbook_order: orderId };
  const payment = stripe.payments.pay({ amount: ORDER_AMOUNT, metadata });
  stage.judge.truth.belongs(payment, orderId);
  history.tell("customer", "payment taken back early", `${payment.id} for ${orderId}`);
  if (eventsLate) stage.webhooks.holdUp(payment.id);
  await clock.sleep(random.between(0, 2 * SECOND));
  if (random.chance(0.5)) refundInDashboard(stage, payment, ORDER_AMOUNT);
  else void dispute(stage, payment);
}

export async function payAgain(stage: Stage): Promise<void> {
  const orderId = stage.world.random.pick(stage.judge.truth.orderIds);
  if (orderId) await pay(stage, orderId);
}

export function payAnotherShop({ world, judge }: Stage): void {
  const metadata = { tillbook_shop: "another", tillbook_order: world.random.pick(judge.truth.orderIds) ?? "A-1" };
  const { id } = world.stripe.payments.pay({ amount: ORDER_AMOUNT, metadata });
  world.history.tell("customer", "payment to another shop", id);
}

async function createOrder({ world, cluster, judge }: Stage, id: string): Promise<void> {
  const order = { id, amount: ORDER_AMOUNT, currency: "USD", customer: "c-1" };
  if (!(await cluster.ask((till) => till.orders.create(order)))?.ok) return;
  world.history.tell("shop", "order created", id);
  judge.books.mustHaveOrder(id);
}

async function pay(stage: Stage, orderId: string): Promise<void> {
  const { world, cluster, judge } = stage;
  const { history, random, stripe } = world;
  const metadata = { tillbook_shop: SHOP, tillbook_order: orderId };
  const wrong = random.chance(0.15);
  const sum = wrong
    ? random.pick([
        { amount: ORDER_AMOUNT / 2 },
        { amount: ORDER_AMOUNT + 1 },
        { amount: ORDER_AMOUNT, currency: "eur" },
      ])
    : { amount: ORDER_AMOUNT };
  const attempt = drawAttempt(stage);
  // Only the Session has the metadata, so the payment is nobody's until that is seen.
  const session = random.chance(0.2) ? stripe.checkout.pay({ ...sum, ...attempt, metadata }) : undefined;
  const payment = session
    ? stripe.payments.get(session)
    : stripe.payments.pay({ ...sum, ...attempt, metadata, hold: random.chance(0.2), decline: random.chance(0.2) });
  judge.truth.belongs(payment, orderId);
  const detail = `${payment.id} of ${payment.amount} ${payment.currency} for ${orderId} is ${payment.status}`;
  history.tell("customer", session ? "payment by checkout" : "payment", detail);
  if (wrong) history.count("payment of the wrong sum");
  void followUp(stage, payment, attempt, !session);

  if (!random.chance(0.15)) return;
  history.tell("customer", "return page", payment.id);
  await cluster.ask((till) => till.orders.sync(orderId, { source: "stripe", paymentId: (session ?? payment).id }));
}

function drawAttempt({ world: { random } }: Stage): Attempt {
  return { method: random.pick(["card", "card", "card", "wallet", "delayed"] as const), feeLate: random.chance(0.2) };
}

/** Takes a payment on until it has ended, or is left as it is. */
async function followUp(stage: Stage, payment: PaymentIntent, { feeLate }: Attempt, mayRetry: boolean): Promise<void> {
  const { clock, history, random, stripe } = stage.world;
  const { payments } = stripe;
  const moves: Partial<Record<PaymentIntent["status"], () => void>> = {
    requires_payment_method() {
      history.count("payment declined");
      if (mayRetry && random.chance(0.8)) payments.confirm(payment, { feeLate });
      else payments.cancel(payment);
    },
    processing() {
      history.count("payment delayed");
      if (random.chance(0.75)) payments.succeed(payment);
      else payments.fail(payment);
    },
    requires_capture() {
      history.count("payment held");
      if (random.chance(0.15)) payments.cancel(payment);
      else payments.capture(payment, { amount: random.chance(0.2) ? payment.amount - 700 : payment.amount });
    },
  };
  for (let move = moves[payment.status]; move && random.chance(0.9); move = moves[payment.status]) {
    await clock.sleep(random.between(0, random.pick([SECOND, 15 * SECOND])));
    move();
    history.tell("customer", "payment moved on", `${payment.id} is ${payment.status}`);
  }
  if (payment.status !== "succeeded" || !feeLate || random.chance(0.3)) return;
  await clock.sleep(random.between(0, 40 * SECOND));
  payments.bookFee(payment);
  history.tell("bank", "fee booked late", payment.id);
}
