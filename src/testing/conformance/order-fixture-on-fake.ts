import assert from "node:assert/strict";
import { MINUTE, SECOND } from "../../base/time.js";
import type { Refunder } from "../../providers/capabilities.js";
import { type FakeFixture, ORDER_ID, SHOP } from "./fake-fixture.js";
import { OrderFixture, type ScenarioContext } from "./order-fixture.js";
import type { TestAccount } from "./test-account.js";

/** Too short for a poll or a sweep to make up for a webhook that was handled wrongly. */
const TIMEOUT = 10 * SECOND;

/** The fixture's order, for a scenario that is also rehearsed. */
export function orderFixtureOn(fixture: FakeFixture, refunder?: Refunder): OrderFixture {
  const { subject, account, rig } = fixture;
  const cards = withTestCards(fixture);
  const context: ScenarioContext = {
    rig,
    shop: SHOP,
    sourceName: subject.name,
    refunder,
    account: cards,
    customer: cards,
    timeouts: { usual: TIMEOUT, slow: TIMEOUT },
    async deliverEvents(paymentId) {
      await fixture.deliver();
      if (subject.chargebacksOnlyListed && account.truth(paymentId).disputed > 0) await fixture.sweep();
    },
    async sweep() {
      account.webhooks.drop();
      await fixture.skip(subject.listLag + MINUTE);
      await fixture.sweep();
    },
  };
  return new OrderFixture(context, ORDER_ID);
}

/** Plays each test card with the fake's own controls. */
function withTestCards({ account, currency }: FakeFixture): Omit<TestAccount, "release"> {
  return {
    currency,
    async pay({ card, ...purchase }) {
      if (card === "held") return account.hold?.(purchase) ?? assert.fail("the fake has `captureHold`, and no `hold`");
      const id = account.pay({ ...purchase, outcome: card === "declined" ? "declined" : "succeeded" });
      if (card === "refund_fails") account.setRefundOutcome("failed");
      if (card === "charged_back") account.openChargeback?.(id);
      return id;
    },
    async capture(paymentId, amount) {
      return account.captureHold?.(paymentId, amount) ?? paymentId;
    },
    readPayment: async (paymentId) => account.truth(paymentId),
    page: async (url) =>
      account.pages?.().find((page) => page.url === url) ?? assert.fail(`the fake has no page ${url}`),
  };
}
