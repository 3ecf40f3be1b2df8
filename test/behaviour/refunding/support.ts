import { onTestFinished } from "vitest";
import { ORDER } from "../../support/events.js";
import { API_KEY } from "../../support/settings.js";
import { openStripeShop, type StripeShopOptions } from "../../support/stripe-shop.js";
import { Client, READING, sendsTo } from "./client.js";

export { ALL_READS, SENDING } from "./client.js";

/** Stripe's answer to a refund that it will not make. */
export const DECLINE = {
  status: 400,
  body: { error: { type: "invalid_request_error", code: "balance_insufficient", message: "Not enough funds." } },
};

interface PaidShopOptions extends StripeShopOptions {
  /** `wire` is the amount as Stripe writes it, where that differs. */
  order?: { amount: number; currency: string; wire?: number };
}

/** A shop whose `ORDER` has been paid through Stripe. The fake's log of calls starts after that. */
export async function openPaidShop({ order = ORDER, ...options }: PaidShopOptions = {}) {
  const stripe = await openStripeShop(options);
  const { shop, fake } = stripe;
  const { amount, currency, wire = amount } = order;
  await shop.createOrder({ amount, currency });
  const payment = stripe.pay({ amount: wire, currency });
  await stripe.deliver();
  fake.calls.length = 0;

  const hold = (target: Parameters<typeof fake.faults.hold>[0]) => {
    const gate = fake.faults.hold(target);
    onTestFinished(() => gate.open());
    return gate;
  };
  return {
    ...stripe,
    payment,
    admin: new Client((path, init) => shop.fetch(path, init), API_KEY),
    hold,
    sends: () => sendsTo(fake),
    totals: async () => (await shop.order()).totals,
    refundNotices: async () => (await shop.noticeTypes()).filter((type) => type.startsWith("refund.")),
    /** Does `meanwhile` while the read that `start` causes is under way, and answers as `start` does. */
    async duringRead<Result>(start: () => Promise<Result>, meanwhile: () => Promise<unknown>): Promise<Result> {
      const gate = hold(READING);
      const started = start();
      await gate.reached;
      await meanwhile();
      gate.open();
      return started;
    },
  };
}

export function refusal(status: number, code: string): object {
  return { status, body: { code } };
}
