import { expect, it } from "vitest";
import { DAY } from "../../support/time.js";
import { openPaidShop, refusal, SENDING } from "./support.js";

it("releases a refund that waits for approval, which can then no longer be approved", async () => {
  const { admin, settle, sends, totals } = await openPaidShop();
  const clerk = await admin.hire("support");
  const refund = await clerk.refund();
  expect(await (await admin.hire("viewer")).act("cancel", refund)).toMatchObject(refusal(403, "forbidden"));
  expect(await clerk.act("cancel", refund)).toMatchObject({ status: 200, body: { status: "canceled" } });
  expect(await admin.act("approve", refund)).toMatchObject({ status: 409 });
  await settle(2 * DAY);
  expect(await admin.latest(refund)).toMatchObject({ status: "canceled" });
  expect(sends()).toEqual([]);
  expect(await totals()).toMatchObject({ refundPending: 0, refundable: 4900 });
});

it("stops a refund during the provider read", async () => {
  const { admin, duringRead, settle, sends, totals } = await openPaidShop();
  const refund = await duringRead(
    () => admin.refund(),
    async () => {
      const queued = await admin.onlyRefund();
      expect(queued).toMatchObject({ status: "queued" });
      await admin.act("cancel", queued);
    },
  );
  expect(refund).toMatchObject({ status: "canceled" });
  await settle();
  expect(sends()).toEqual([]);
  expect(await totals()).toMatchObject({ refundable: 4900 });
});

it("is too late once the call is on its way, and afterwards", async () => {
  const { admin, hold } = await openPaidShop();
  const gate = hold(SENDING);
  const asked = admin.refund();
  await gate.reached;
  const refund = await admin.onlyRefund();
  expect(refund).toMatchObject({ status: "unknown" });
  expect(await admin.act("cancel", refund)).toMatchObject({ status: 409 });
  gate.open();
  expect(await asked).toMatchObject({ status: "succeeded" });
  expect(await admin.act("cancel", refund)).toMatchObject({ status: 409 });
});

it("does not find a refund that does not exist", async () => {
  const { admin } = await openPaidShop();
  expect(await admin.act("cancel", { id: "rf_none" })).toMatchObject(refusal(404, "not_found"));
});
