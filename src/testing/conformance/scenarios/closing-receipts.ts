import assert from "node:assert/strict";
import { HOUR, MINUTE } from "../../../base/time.js";
import type { ClosingReceipt } from "../../../index.js";
import type { FakeClosingReceipts } from "../../fakes/closing-receipts.js";
import { AMOUNT, type FakeFixture } from "../fake-fixture.js";
import type { Reply } from "../till-under-test.js";
import { Scenario } from "./scenario.js";

interface Closing {
  fake: FakeClosingReceipts;
  /** Asks for a closing receipt of so much. `fields` replace those of a sound request. */
  close(amount: number, key: string, fields?: object): Promise<Reply<ClosingReceipt>>;
  /** The order shows these states, and the provider has made receipts of these amounts. */
  expectReceipts(states: string[], made: number[]): Promise<void>;
}

function scenario(name: string, play: (fixture: FakeFixture, closing: Closing) => Promise<void>): Scenario {
  return new Scenario(name, (fixture) => {
    const { account, rig, orderId, currency } = fixture;
    const fake = account.closing;
    assert.ok(fake);
    return play(fixture, {
      fake,
      close(amount, key, fields) {
        const body = { receipt: fake.receiptFor({ amount, currency }), ...fields };
        return rig.api("POST", `/v1/orders/${orderId}/receipts`, body, { "idempotency-key": key });
      },
      async expectReceipts(states, made) {
        const shown = (await fixture.order()).closingReceipts.map(({ status }) => status);
        assert.deepEqual({ shown, made: fake.made().map(({ amount }) => amount) }, { shown: states, made });
      },
    });
  }).needing("closing");
}

export const CLOSING_RECEIPTS: Scenario[] = [
  scenario("closing receipts set instalments off once, and never more than is prepaid", async (fixture, closing) => {
    const { fake, close, expectReceipts } = closing;
    const { account } = fixture;
    await fixture.createOrder({ partPayments: true });
    assert.equal((await close(1000, "early")).body.code, "order_conflict");
    const first = fixture.pay({ amount: 2000 });
    fixture.pay({ amount: AMOUNT - 2000 });
    await fixture.deliver();
    account.refund(first, 900);
    await fixture.deliver();

    const calls = account.calls.length;
    assert.equal((await close(4001, "too-much")).body.code, "exceeds_prepaid");
    assert.equal((await close(1000, "malformed", { receipt: {} })).body.code, "invalid_request");
    assert.equal(account.calls.length, calls, "a refused receipt caused a call");

    const shipment = await close(3000, "shipment-1");
    assert.deepEqual([shipment.status, shipment.body.status, shipment.body.amount], [201, "pending", 3000]);
    assert.deepEqual(await close(3000, "shipment-1"), { ...shipment, status: 200 });
    assert.equal((await close(1000, "shipment-1")).body.code, "idempotency_conflict");
    assert.equal((await close(1001, "shipment-2")).body.code, "exceeds_prepaid");
    await close(1000, "shipment-2");
    await expectReceipts(["pending", "pending"], [3000, 1000]);

    for (const { id } of fake.made()) fake.finish(id, "succeeded");
    await fixture.skip(2 * MINUTE);
    await expectReceipts(["succeeded", "succeeded"], [3000, 1000]);
    await fixture.expectPaidOnce();
  }),
  scenario("two equal closing receipts are each issued once, though replies are lost", async (fixture, closing) => {
    const { fake, close, expectReceipts } = closing;
    const { faults } = fixture.account;
    await fixture.paidOrder();
    faults.loseReply({ where: fake.isCall });
    assert.equal((await close(2000, "shipment-1")).body.status, "unknown");
    await fixture.settle();
    await expectReceipts(["pending"], [2000]);

    faults.loseReply({ where: fake.isCall, when: "before" });
    assert.equal((await close(2000, "shipment-2")).body.status, "unknown");
    await fixture.settle();
    await expectReceipts(["pending", "pending"], [2000, 2000]);
    await fixture.expectOpenCases([]);
  }),
  scenario("a closing receipt is never sent again once its key has lapsed", async (fixture, closing) => {
    await fixture.paidOrder();
    fixture.account.faults.loseReply({ where: closing.fake.isCall });
    await closing.close(AMOUNT, "shipment");
    await fixture.skip(fixture.subject.keyLifetime + HOUR);
    assert.equal(fixture.account.calls.filter(closing.fake.isCall).length, 1);
    // Either the provider has shown it, or a person is asked.
    const isFound = (await fixture.order()).closingReceipts[0]?.status === "pending";
    await closing.expectReceipts([isFound ? "pending" : "unknown"], [AMOUNT]);
    await fixture.expectOpenCases(isFound ? [] : ["receipt_failed"]);
    assert.equal((await closing.close(AMOUNT, "another")).body.code, "exceeds_prepaid");
  }),
  scenario("a closing receipt that is not registered has a case until it is tried again", async (fixture, closing) => {
    const { fake, close, expectReceipts } = closing;
    await fixture.paidOrder();
    const { id, providerId } = (await close(AMOUNT, "shipment")).body;
    const retry = (): Promise<Reply<ClosingReceipt>> =>
      fixture.rig.api("POST", `/v1/orders/${fixture.orderId}/receipts/${id}/retry`);
    assert.equal((await retry()).body.code, "order_conflict");
    fake.finish(providerId ?? "", "failed");
    await fixture.skip(2 * MINUTE);
    await expectReceipts(["failed"], [AMOUNT]);
    await fixture.expectOpenCases(["receipt_failed"]);

    assert.deepEqual([(await retry()).status, (await retry()).status], [201, 200]);
    await expectReceipts(["failed", "pending"], [AMOUNT, AMOUNT]);
    await fixture.expectPaidOnce();
  }),
];
