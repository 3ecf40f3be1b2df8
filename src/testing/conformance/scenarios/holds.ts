import assert from "node:assert/strict";
import { DAY, HOUR, MINUTE } from "../../../base/time.js";
import type { Call, Target } from "../../fakes/faults.js";
import { AMOUNT, type FakeFixture } from "../fake-fixture.js";
import { bodyOrThrow, type Reply } from "../till-under-test.js";
import { Scenario } from "./scenario.js";

const LESS = 3000;

const onHoldCalls = ({ account }: FakeFixture): Target => ({ where: (call) => account.isHoldCall?.(call) ?? false });

const holdCalls = ({ account }: FakeFixture): Call[] => account.calls.filter((call) => account.isHoldCall?.(call));

/** The buyer pays at a page that asks for a hold. Answers with the hold's id. */
async function heldOrder(fixture: FakeFixture, fields: object = {}): Promise<string> {
  await fixture.createOrder();
  await fixture.payAt(await fixture.openPage({ capture: "manual", ...fields }));
  const { status, payments } = await fixture.order();
  const held = payments.find(({ hold }) => hold?.amount === AMOUNT);
  assert.ok(held && status === "authorized", `the page should leave a hold, and the order is ${status}`);
  return held.id;
}

function assertRefused({ status, body }: Reply<object>, expected: [status: number, code: string]): void {
  assert.deepEqual([status, "code" in body ? body.code : undefined], expected);
}

/** The shop has heard of the hold and then of the payment, and of nothing between them. */
async function expectCaptured(fixture: FakeFixture, amount: number): Promise<void> {
  await fixture.deliver();
  await fixture.expectPaidOnce();
  const order = await fixture.order();
  assert.deepEqual([order.status, order.amount, order.totals.paid], ["paid", amount, amount]);
  assert.deepEqual(await fixture.noticeTypes(), ["payment.authorized", "order.paid"]);
}

async function expectLetGo(fixture: FakeFixture): Promise<void> {
  await fixture.deliver();
  await fixture.expectInStep();
  await fixture.expectNothingBooked();
  await fixture.expectNoticed("payment.canceled", 1);
  await fixture.expectOpenCases([]);
  const { status, amount } = await fixture.order();
  assert.deepEqual([status, amount], ["unpaid", AMOUNT]);
}

const SCENARIOS = [
  new Scenario("a page's hold is captured once, and never for more than it holds", async (fixture) => {
    const id = await heldOrder(fixture);
    await fixture.expectNothingBooked();
    const calls = fixture.account.calls.length;
    assertRefused(await fixture.capture(id, { amount: AMOUNT + 1 }), [400, "invalid_request"]);
    assert.equal(fixture.account.calls.length, calls, "a capture above the hold should make no call");

    assert.equal(bodyOrThrow("The capture", await fixture.capture(id, {}, "ship-1")).status, "paid");
    assert.equal(bodyOrThrow("Its repeat", await fixture.capture(id, {}, "ship-1")).status, "paid");
    assertRefused(await fixture.capture(id, { amount: LESS }, "ship-1"), [409, "idempotency_conflict"]);
    assertRefused(await fixture.capture(id), [409, "payment_conflict"]);
    assertRefused(await fixture.release(id), [409, "payment_conflict"]);
    await expectCaptured(fixture, AMOUNT);
    assert.equal(holdCalls(fixture).length, 1);
  }),
  new Scenario("a smaller capture whose reply is lost lowers the order, and can be refunded", async (fixture) => {
    const receiptFor = (amount: number) => ({
      receipt: fixture.account.receiptFor?.({ amount, currency: fixture.currency }),
    });
    const id = await heldOrder(fixture, receiptFor(AMOUNT));
    if (fixture.account.receiptFor)
      assertRefused(await fixture.capture(id, { amount: LESS }), [422, "receipt_required"]);
    fixture.account.faults.loseReply(onHoldCalls(fixture));
    bodyOrThrow("The capture", await fixture.capture(id, { amount: LESS, ...receiptFor(LESS) }));
    await fixture.settle();
    await expectCaptured(fixture, LESS);
    assert.equal(holdCalls(fixture).length, 1);

    bodyOrThrow("The refund", await fixture.requestRefund(LESS));
    await fixture.deliver();
    await fixture.expectInStep();
    assert.equal((await fixture.order()).status, "refunded");
  }),
  new Scenario("a release whose request is lost is sent again, and lets the hold go", async (fixture) => {
    const id = await heldOrder(fixture);
    fixture.account.faults.loseReply({ ...onHoldCalls(fixture), when: "before" });
    bodyOrThrow("The release", await fixture.release(id));
    await fixture.settle(15 * MINUTE);
    bodyOrThrow("Its repeat", await fixture.release(id));
    assertRefused(await fixture.capture(id), [409, "payment_conflict"]);
    await expectLetGo(fixture);
    assert.equal(holdCalls(fixture).length, 2);
  }),
  new Scenario("a hold that staff have released unannounced is not captured", async (fixture) => {
    const id = await heldOrder(fixture);
    fixture.account.releaseHold?.(id);
    assertRefused(await fixture.capture(id), [409, "payment_conflict"]);
    await expectLetGo(fixture);
    assert.deepEqual(holdCalls(fixture), []);
  }),
  new Scenario(
    "the shop is warned once before a hold lapses, and hears of a lapse that nothing announces",
    async (fixture) => {
      const id = await heldOrder(fixture);
      const until = (await fixture.order()).payments.find((one) => one.id === id)?.hold?.until;
      const { heldUntil } = fixture.account.truth(id);
      if (heldUntil !== undefined) assert.ok(Math.abs(Date.parse(until ?? "") - heldUntil) < MINUTE, "when it lapses");
      const lapsesAt = until ? Date.parse(until) : fixture.rig.now() + DAY;
      await fixture.expectNoticed("payment.expiring", 0);
      for (const left of [HOUR / 2, MINUTE]) {
        await fixture.skip(lapsesAt - left - fixture.rig.now());
        await fixture.expectNoticed("payment.expiring", until ? 1 : 0);
      }
      fixture.account.lapseHold?.(id);
      fixture.account.webhooks.drop();
      await fixture.settle(until ? 5 * MINUTE : 2 * DAY);
      await fixture.expectNoticed("payment.canceled", 1);
      assert.equal((await fixture.order()).totals.authorized, 0);
    },
  ),
];

export const HOLDS: Scenario[] = SCENARIOS.map((scenario) => scenario.needing("isHoldCall"));
