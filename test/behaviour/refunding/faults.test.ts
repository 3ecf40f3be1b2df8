import { expect, test } from "vitest";
import { MINUTE } from "../../support/time.js";
import { runAfter } from "../effects/support.js";
import { ALL_READS, openPaidShop } from "./support.js";

test("a refund whose job keeps throwing opens a case, and closes it when it gets through", async () => {
  const { shop, fake, admin, sends, payment } = await openPaidShop();
  fake.faults.html({ ...ALL_READS, times: 1, status: 502 });
  const refund = await admin.refund();
  await shop.sql("update tillbook_refund_requests set receipt = '{'");

  await runAfter(shop, MINUTE);
  expect(await shop.openCases()).toEqual([]);
  for (let tries = 0; tries < 5; tries++) await runAfter(shop, MINUTE);
  expect(await shop.openCases()).toMatchObject([
    {
      kind: "event_failed",
      refundId: refund.id,
      orderId: (await admin.order()).id,
      summary: expect.stringContaining(refund.id),
    },
  ]);
  expect(sends()).toEqual([]);

  await shop.sql("update tillbook_refund_requests set receipt = null");
  await runAfter(shop, 2 * MINUTE);
  expect(await admin.latest(refund)).toMatchObject({ status: "succeeded" });
  expect(fake.refunds.of(payment)).toHaveLength(1);
  expect(await shop.openCases()).toEqual([]);
});
