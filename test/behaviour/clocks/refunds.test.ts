import { describe, expect, test } from "vitest";
import type { Refund } from "../../../src/index.js";
import { ORDER } from "../../support/events.js";
import { openProviderShop, SUBJECTS } from "../../support/provider-shop.js";
import { DAY, MINUTE } from "../../support/time.js";

describe.each(SUBJECTS)("a refund at $name that got no answer", (subject) => {
  /** Its requests never arrive. The first leaves while the clock is off by `wrongBy`, which is then corrected. */
  async function unanswered(wrongBy = 0) {
    const { shop, account, createOrder, pay, deliver } = await openProviderShop(subject);
    await createOrder();
    pay();
    await deliver();
    let sends = 0;
    const where = (call: Parameters<typeof account.isRefundCall>[0]) => account.isRefundCall(call) && ++sends > 0;
    account.faults.loseReply({ when: "before", where, times: Infinity });
    await shop.stepClock(wrongBy);
    const headers = { "idempotency-key": "return-1" };
    const { body } = await shop.api<Refund>("POST", "/v1/refunds", { orderId: ORDER.id, amount: 1000 }, headers);
    expect(body.status).toBe("unknown");
    await shop.stepClock(-wrongBy);
    return { shop, sends: () => sends, abandon: () => shop.api("POST", `/v1/refunds/${body.id}/abandon`) };
  }

  test("is not sent again once its key has lapsed, though a fast clock dated it", async () => {
    const { shop, sends } = await unanswered(60 * DAY);
    const before = sends();
    await shop.advance(60 * DAY + MINUTE);
    await shop.restart();
    await shop.runJobs();
    expect(sends()).toBe(before);
  });

  test("cannot be abandoned because the clock has jumped forward, even after a restart", async () => {
    const { shop, abandon } = await unanswered();
    await shop.stepClock(60 * DAY);
    expect((await abandon()).status).toBe(409);
    await shop.restart();
    expect((await abandon()).status).toBe(409);
  });

  test("cannot be abandoned because a slow clock dated it", async () => {
    const { abandon } = await unanswered(-60 * DAY);
    expect((await abandon()).status).toBe(409);
  });
});
