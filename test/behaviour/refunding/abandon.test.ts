import { expect, it } from "vitest";
import { stripeMarkers } from "../../support/stripe-shop.js";
import { DAY, HOUR, MINUTE } from "../../support/time.js";
import { ALL_READS, openPaidShop, refusal, SENDING } from "./support.js";

/** A refund that never reached the provider, and was first sent `age` ago. */
async function stuckFor(age: number) {
  const paid = await openPaidShop();
  paid.fake.faults.fail({ ...SENDING, times: Infinity });
  const refund = await paid.admin.refund();
  await paid.settle(MINUTE);
  await paid.shop.advance(age);
  paid.fake.faults.clear();
  const metadata = { ...stripeMarkers(), tillbook_refund: refund.id };
  const turnUp = () => paid.fake.refunds.create(paid.payment, { amount: refund.amount, metadata });
  return { ...paid, refund, turnUp, finance: await paid.admin.hire("finance") };
}

it("releases the money and closes the case once the key has lapsed and a read lacks the refund", async () => {
  const { finance, refund, shop, fake, payment, settle, totals } = await stuckFor(DAY);
  expect(await shop.openCaseKinds()).toEqual(["refund_unknown"]);
  expect(await finance.act("abandon", refund)).toMatchObject({ status: 200, body: { status: "canceled" } });
  await settle(2 * HOUR);
  expect(await totals()).toMatchObject({ refundPending: 0, refundable: 4900 });
  expect(await shop.openCases()).toEqual([]);
  expect(fake.refunds.of(payment)).toEqual([]);
  expect((await shop.notices()).at(-1)).toMatchObject({ type: "refund.canceled", data: { code: "abandoned" } });
});

it("is refused while the provider's key still lives", async () => {
  const { finance, refund } = await stuckFor(23 * HOUR);
  expect(await finance.act("abandon", refund)).toMatchObject({ status: 409 });
  expect(await finance.latest(refund)).toMatchObject({ status: "unknown" });
});

it("is refused to support", async () => {
  const { admin, refund } = await stuckFor(DAY);
  const clerk = await admin.hire("support", { USD: 9000 });
  expect(await clerk.act("abandon", refund)).toMatchObject(refusal(403, "forbidden"));
  expect(await admin.latest(refund)).toMatchObject({ status: "unknown" });
});

it("is refused while the provider cannot be read", async () => {
  const { finance, refund, fake } = await stuckFor(DAY);
  fake.faults.fail(ALL_READS);
  expect(await finance.act("abandon", refund)).toMatchObject({ status: 409 });
  expect(await finance.latest(refund)).toMatchObject({ status: "unknown" });
});

it("is refused when its read finds the refund, which is booked", async () => {
  const { finance, refund, turnUp } = await stuckFor(DAY);
  const { id: providerId } = turnUp();
  expect(await finance.act("abandon", refund)).toMatchObject({ status: 409 });
  expect(await finance.onlyRefund()).toMatchObject({ status: "succeeded", providerId });
});

it("is refused for a refund that was never sent", async () => {
  const { admin } = await openPaidShop();
  expect(await admin.act("abandon", await (await admin.hire("support")).refund())).toMatchObject({ status: 409 });
});

it("books a refund that turns up afterwards, with a case that stays open", async () => {
  const { finance, refund, turnUp, deliver, sync, shop, payment, expectInStep } = await stuckFor(DAY);
  expect(await finance.act("abandon", refund)).toMatchObject({ status: 200 });
  const { id: providerId } = turnUp();
  await deliver();
  expect(await finance.onlyRefund()).toMatchObject({ id: refund.id, status: "succeeded", providerId });
  await expectInStep(payment);
  const cases = await shop.openCases("A-1001");
  expect(cases).toHaveLength(1);
  await sync(payment);
  expect(await shop.openCases("A-1001")).toEqual(cases);
});
