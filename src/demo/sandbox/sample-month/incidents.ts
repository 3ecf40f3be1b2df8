import { DAY, HOUR, MINUTE } from "../../../base/time.js";
import { forgePayment } from "../forge-payment.js";
import { orThrow } from "../or-throw.js";
import { GOODS } from "../sample-goods.js";
import type { ScriptRunner } from "./script-runner.js";

const { beans, mug, kettle, grinder } = GOODS;

/** What went otherwise than planned, by how many days ago it began. */
export const INCIDENTS: readonly [daysAgo: number, play: (script: ScriptRunner) => Promise<unknown>][] = [
  [28.1, partialRefund],
  [26.2, wholeRefundApproved],
  [24.1, secondPaymentReturned],
  [23.2, chargebackWon],
  [22.1, subscriber],
  [21.1, shortfallForgiven],
  [19.2, dashboardRefund],
  [18.1, forgery],
  [16.2, refundOfSigned],
  [15.1, paidAfterCancel],
  [13.2, lostReply],
  [12.1, partialRefund],
  [11.2, wholeRefundApproved],
  [9.1, failedRefund],
  [8.2, awkwardDescriptions],
  [6.1, failedPoints],
  [5.2, openChargeback],
  [4.1, partialRefund],
  [3.2, unknownRefund],
  [2.2, overpaid],
  [1.9, unmatched],
  [1.2, underpaid],
  [1.1, awaitingApproval],
  [0.6, openHold],
  [0.3, unknownFee],
  [0.2, forgery],
  [0.1, unknownFee],
];

async function partialRefund(script: ScriptRunner): Promise<void> {
  const order = await script.paidOrder(kettle, "USD");
  script.after(2 * DAY, () => script.refund(order, 1000, "late", "support"));
}

async function wholeRefundApproved(script: ScriptRunner): Promise<void> {
  const { till, users } = script.deps;
  const order = await script.paidOrder(kettle, "EUR");
  script.after(3 * DAY, async () => {
    const { id } = await script.refund(order, order.amount, "returned", "support");
    script.after(40 * MINUTE, () => orThrow(till.refunds.approve(id, users.finance.id)));
  });
}

async function secondPaymentReturned(script: ScriptRunner): Promise<void> {
  const order = await script.paidOrder(mug, "USD");
  const second = script.deps.fake.payments.get(script.pay(order));
  script.after(3 * HOUR, () => script.refund(order, order.amount, "paidTwice", "finance", second.id));
}

async function chargebackWon(script: ScriptRunner): Promise<void> {
  const { disputes } = script.deps.fake;
  const payment = script.pay(await script.order(kettle, "USD"));
  script.after(3 * DAY, () => {
    const dispute = disputes.chargeback(payment, { reason: "product_not_received" });
    script.after(DAY, () => disputes.respond(dispute));
    script.after(9 * DAY, () => disputes.win(dispute));
  });
}

async function shortfallForgiven(script: ScriptRunner): Promise<void> {
  const order = await script.order(mug, "EUR");
  script.pay(order, { total: order.amount - 200 });
  script.after(2 * HOUR, async () => {
    await script.resolve(order, "underpaid", "oldPrice");
    await orThrow(script.deps.till.orders.update(order.id, { amount: order.amount - 200 }));
  });
}

async function dashboardRefund(script: ScriptRunner): Promise<void> {
  const payment = script.pay(await script.order(beans, "USD"));
  script.after(DAY, () => script.deps.fake.refunds.create(payment));
}

async function forgery(script: ScriptRunner): Promise<void> {
  await forgePayment(script.deps.till, await script.order(grinder, "USD"), script.deps.clock.now);
}

async function refundOfSigned(script: ScriptRunner): Promise<void> {
  const order = await script.order(kettle, "RUB");
  await script.sendSignedEvent(order, "payment.succeeded");
  await script.sendSignedEvent(order, "payment.succeeded");
  script.after(2 * DAY, () =>
    script.sendSignedEvent(order, "refund.succeeded", { refundId: `ref_${order.id}`, amount: 50_000 }),
  );
}

async function paidAfterCancel(script: ScriptRunner): Promise<void> {
  const order = await script.order(beans, "EUR");
  await orThrow(script.deps.till.orders.cancel(order.id));
  script.pay(order);
  script.after(5 * HOUR, () => script.resolve(order, "paid_after_cancel", "sentByHand"));
}

async function lostReply(script: ScriptRunner): Promise<void> {
  const order = await script.paidOrder(mug, "USD");
  script.after(2 * DAY, () => {
    script.deps.fake.faults.loseReply({ method: "POST", path: "/v1/refunds" });
    return script.refund(order, order.amount, "damaged", "support");
  });
}

async function failedRefund(script: ScriptRunner): Promise<void> {
  const { refunds } = script.deps.fake;
  const order = await script.order(kettle, "USD");
  const payment = script.pay(order);
  script.after(3 * DAY, () => script.refund(order, order.amount, "returned", "finance"));
  script.after(5 * DAY, () => refunds.of(payment).map((refund) => refunds.setStatus(refund, "failed")));
}

/** Text that a page or a spreadsheet must not run. */
async function awkwardDescriptions(script: ScriptRunner): Promise<void> {
  for (const description of script.t.awkwardDescriptions) script.pay(await script.order(mug, "USD", description));
}

/**
 * One order's points are turned away until their retries are used up. A retry by hand then gets through.
 * A channel has one case at a time, so a failed callback would hide the case that "the callback is down" promises.
 */
async function failedPoints(script: ScriptRunner): Promise<void> {
  const { refused } = script.deps.loyalty;
  const order = await script.order(beans, "USD");
  refused.add(order.id);
  script.pay(order);
  script.after(5 * DAY, () => refused.delete(order.id));
}

async function openChargeback(script: ScriptRunner): Promise<void> {
  const payment = script.pay(await script.order(grinder, "USD"));
  script.after(4 * DAY, () => script.deps.fake.disputes.chargeback(payment));
}

/** Every try fails until it is too late to send again, so it stays unknown until somebody abandons it. */
async function unknownRefund(script: ScriptRunner): Promise<void> {
  const order = await script.paidOrder(kettle, "EUR");
  script.after(DAY, async () => {
    const where = ({ body }: { body: string }): boolean => body.includes(order.id);
    script.deps.fake.faults.fail({ method: "POST", path: "/v1/refunds", where, times: Infinity });
    await script.refund(order, 1500, "damaged", "support");
    // Empty steps, in which tillbook tries again.
    for (let minutes = 1; minutes <= 5; minutes++) script.after(minutes * MINUTE, () => {});
  });
}

async function overpaid(script: ScriptRunner): Promise<void> {
  const order = await script.paidOrder(beans, "USD");
  script.pay(order);
}

async function unmatched(script: ScriptRunner): Promise<void> {
  const order = await script.paidOrder(mug, "USD");
  script.pay({ ...order, amount: 3600, metadata: { ...order.metadata, tillbook_order: "S-999" } });
}

async function underpaid(script: ScriptRunner): Promise<void> {
  script.pay(await script.order(grinder, "EUR"), { total: 9900 });
}

async function awaitingApproval(script: ScriptRunner): Promise<void> {
  const order = await script.paidOrder(grinder, "USD");
  script.after(25 * HOUR, () => script.refund(order, order.amount, "damaged", "support"));
}

/** A week's trial, and then the first paid month. */
async function subscriber(script: ScriptRunner): Promise<void> {
  const { fake, club } = script.deps;
  const { subscription } = fake.checkout.complete(club.page("c-100", {}, 7));
  script.after(7 * DAY, () => fake.subscriptions.renew(subscription ?? ""));
}

/** It is left for somebody to capture or release. */
async function openHold(script: ScriptRunner): Promise<void> {
  const { amount, currency, metadata } = await script.order(grinder, "USD");
  script.deps.fake.checkout.pay({ amount, currency, metadata, intent: { metadata, hold: true } });
}

async function unknownFee(script: ScriptRunner): Promise<void> {
  script.pay(await script.order(beans, "USD"), { feeLate: true });
}
