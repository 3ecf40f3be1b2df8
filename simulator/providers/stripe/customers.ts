import type { Attempt, PaymentIntent } from "../../../src/testing/index.js";
import { randomDelay } from "../../actors/banks.js";
import type { Context } from "../../actors/context.js";
import type { Page } from "../../checker/checkout-pages.js";
import { SECOND } from "../../world/clock.js";
import { SHOP } from "../../world/world.js";
import type { Purchase } from "../profile.js";
import { stripeOf } from "./account.js";

export function pay(context: Context, { orderId, ...money }: Purchase): string {
  const { world, checker } = context;
  const { history, random } = world;
  const stripe = stripeOf(world);
  const attempt = drawAttempt(context);
  const terms = { ...money, ...attempt, metadata: { tillbook_shop: SHOP, tillbook_order: orderId } };
  if (random.chance(0.12)) {
    // Its status falls in rank and stays there, so only a read can book it.
    const { id } = stripe.payments.pay({ ...terms, decline: true });
    history.record("customer", "payment declined", `${id} for ${orderId}`);
    world.clock.after(random.between(SECOND, 15 * SECOND), () => {
      stripe.payments.confirm(id, { method: "delayed" });
      history.record("customer", "payment delayed", `${id} is tried again by a slow debit`);
    });
    return id;
  }
  if (random.chance(0.05)) {
    // With no fee, since the checker knows only a payment's whole fee, and this one would grow.
    const hold = { hold: true, multicapture: true, method: "card", fee: 0, feeLate: false } as const;
    const payment = stripe.payments.pay({ ...terms, ...hold });
    history.record("customer", "hold captured in parts", `${payment.id} for ${orderId}`);
    void captureInParts(context, payment);
    return payment.id;
  }
  // Only the Session has the metadata, so the payment is nobody's until that is seen.
  const session = random.chance(0.2) ? stripe.checkout.pay(terms) : undefined;
  const payment = session
    ? stripe.payments.get(session)
    : stripe.payments.pay({ ...terms, hold: random.chance(0.2), decline: random.chance(0.2) });
  checker.providerState.belongs(payment.id, orderId);
  const detail = `${payment.id} of ${payment.amount} ${payment.currency} for ${orderId} is ${payment.status}`;
  history.record("customer", session ? "payment by checkout" : "payment", detail);
  void followUp(context, payment, attempt, !session);
  return (session ?? payment).id;
}

export function payUnderReview({ world }: Context, { orderId, ...money }: Purchase): string {
  const metadata = { tillbook_shop: SHOP, tillbook_order: orderId };
  return stripeOf(world).payments.pay({ ...money, metadata, review: true }).id;
}

/** At a Session that the product has made. After a decline it stays open. */
export function payAt(context: Context, { url, orderId, holds }: Page): boolean {
  const { history, random } = context.world;
  const { checkout, payments } = stripeOf(context.world);
  const session = checkout.get(url.slice(url.lastIndexOf("/") + 1));
  if (session.status !== "open") return false;
  // What becomes of this hold is for the shop to say.
  if (holds) return Boolean(checkout.complete(session));
  const terms = context.checker.providerState.requestedOrders.get(orderId);
  const discount = terms?.takesCoupons && random.chance(0.5) ? Math.floor(session.amount_subtotal / 6) : 0;
  const attempt = drawAttempt(context);
  const decline = random.chance(0.1);
  checkout.complete(session, { ...attempt, decline, discount });
  if (decline) return false;
  if (discount > 0) {
    terms?.discounts.push({ subtotal: session.amount_subtotal, total: session.amount_total });
    history.record("customer", "coupon used", `${session.amount_total} for ${session.amount_subtotal}`);
  }
  void followUp(context, payments.get(session), attempt, false);
  return true;
}

async function captureInParts({ world }: Context, payment: PaymentIntent): Promise<void> {
  const { payments } = stripeOf(world);
  await randomDelay(world);
  payments.capture(payment, { amount: Math.ceil(payment.amount / 2), final: false });
  if (world.random.chance(0.2)) return;
  await randomDelay(world);
  if (world.random.chance(0.25)) payments.cancel(payment, { expired: true });
  else payments.capture(payment);
}

function drawAttempt({ world: { random } }: Context): Attempt {
  return { method: random.pick(["card", "card", "card", "wallet", "delayed"] as const), feeLate: random.chance(0.2) };
}

/** Takes a payment on until it has ended, or is left as it is. */
async function followUp(
  context: Context,
  payment: PaymentIntent,
  { feeLate }: Attempt,
  mayRetry: boolean,
): Promise<void> {
  const { clock, history, random } = context.world;
  const { payments } = stripeOf(context.world);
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
    history.record("customer", "payment moved on", `${payment.id} is ${payment.status}`);
  }
  if (payment.status !== "succeeded" || !feeLate || random.chance(0.3)) return;
  await clock.sleep(random.between(0, 40 * SECOND));
  payments.bookFee(payment);
  history.record("bank", "fee booked late", payment.id);
}
