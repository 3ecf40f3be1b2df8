import { expect, test, vi } from "vitest";
import { openStripeShop } from "../../support/stripe-shop.js";

test.for([true, false])(
  "100 events about one payment, arriving together, cause at most three re-reads (background: %s)",
  async (background) => {
    const { shop, fake, pay, sweepStatus, expectInStep } = await openStripeShop({ background });
    await shop.createOrder();
    const payment = pay();
    for (let n = 0; n < 100; n++) fake.refunds.create(payment, { amount: 10 });

    const deliveries = await fake.webhooks.deliver("refund.created", { together: true });
    await vi.waitFor(async () => expect(await sweepStatus()).toMatchObject({ waiting: 0 }), 20_000);

    expect(deliveries.filter(({ ok }) => ok)).toHaveLength(100);
    await expectInStep(payment);
    const rereads = fake.calls.filter(({ path }) => path === `/v1/payment_intents/${payment.id}`);
    expect([1, 2, 3]).toContain(rereads.length);
  },
);
