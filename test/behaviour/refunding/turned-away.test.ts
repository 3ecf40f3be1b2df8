import { describe, expect, it, vi } from "vitest";
import { expectCleanAudit } from "../../support/audit.js";
import { API_KEY } from "../../support/settings.js";
import { openStripeShop, stripeMarkers } from "../../support/stripe-shop.js";
import { DAY, HOUR } from "../../support/time.js";
import { Client } from "./client.js";
import { DECLINE, openPaidShop, SENDING } from "./support.js";

const tooMany = (code: string) => ({ status: 429, body: { error: { type: "invalid_request_error", code } } });

describe.each([
  ["a rate limit", { ...tooMany("rate_limit"), headers: { "stripe-rate-limited-reason": "global-rate" } }],
  ["a lock timeout", tooMany("lock_timeout")],
])("a refund that meets %s", (_, answer) => {
  it("is still unsent, and is sent again under its key", async () => {
    const { admin, fake, shop, payment, settle, sends, refundNotices, expectInStep } = await openPaidShop();
    fake.faults.fail({ ...SENDING, ...answer });
    const refund = await admin.refund();
    expect(refund).toMatchObject({ status: "queued", sentAt: null });
    await expectCleanAudit(shop);
    await settle();
    expect(sends().map(({ key }) => key)).toEqual([refund.id, refund.id]);
    expect(await refundNotices()).toEqual(["refund.succeeded"]);
    await expectInStep(payment);
  });

  it("fails at the refusal that follows", async () => {
    const { admin, fake, shop, settle, totals } = await openPaidShop();
    fake.faults.fail({ ...SENDING, ...answer, times: 2 });
    fake.faults.fail({ ...SENDING, ...DECLINE });
    await admin.refund();
    await settle(HOUR);
    expect(await admin.onlyRefund()).toMatchObject({ status: "failed", code: "balance_insufficient" });
    expect(await totals()).toMatchObject({ refundPending: 0, refundable: 4900 });
    expect(await shop.openCaseKinds()).toEqual(["refund_failed"]);
    await expectCleanAudit(shop);
  });

  it.each(["before", "after"])("stays unknown if another try, %s it, got no answer", async (order) => {
    const { admin, fake, settle, totals } = await openPaidShop();
    const faults = [
      () => fake.faults.loseReply({ ...SENDING, when: "before" }),
      () => fake.faults.fail({ ...SENDING, ...answer }),
    ];
    for (const arm of order === "before" ? faults : faults.reverse()) arm();
    fake.faults.fail({ ...SENDING, ...DECLINE, times: Infinity });
    await admin.refund();
    await settle(HOUR);
    expect(await admin.onlyRefund()).toMatchObject({ status: "unknown" });
    expect(await totals()).toMatchObject({ refundPending: 1000 });
  });
});

it("a 429 that is not Stripe's own proves nothing", async () => {
  const { admin, fake } = await openPaidShop();
  fake.faults.nonsense({ ...SENDING, status: 429, when: "after" });
  expect(await admin.refund()).toMatchObject({ status: "unknown" });
});

it.each(["goes out", "is cancelled"])(
  "a refund that is turned away again and again has a case until it %s",
  async (end) => {
    const { admin, fake, shop, settle } = await openPaidShop();
    fake.faults.rateLimit({ ...SENDING, times: Infinity });
    const refund = await admin.refund();
    expect(await shop.openCaseKinds()).toEqual([]);
    await settle(2 * HOUR);
    expect(await shop.openCaseKinds()).toEqual(["event_failed"]);
    expect(await shop.noticeTypes()).toEqual(["order.paid", "case.opened"]);
    if (end === "goes out") fake.faults.clear();
    else await admin.act("cancel", refund);
    await settle(4 * HOUR);
    expect((await admin.onlyRefund()).status).toBe(end === "goes out" ? "succeeded" : "canceled");
    expect(await shop.openCaseKinds()).toEqual([]);
  },
);

it("a refund whose payment moves to another order during a try that is turned away is refused", async () => {
  const { shop, fake, pay, deliver, sync, settle } = await openStripeShop();
  // Cancelled, so that it raises no notice that would keep the payment there.
  await shop.createOrder();
  await shop.cancelOrder();
  await shop.createOrder({ id: "B-2" });
  const intent = pay();
  await deliver();
  fake.faults.rateLimit(SENDING);
  // A call meets only one fault, so it cannot be both held and turned away.
  const draw = fake.faults.draw.bind(fake.faults);
  vi.spyOn(fake.faults, "draw").mockImplementation((call) => {
    const fault = draw(call);
    if (!fault) return undefined;
    const strike: typeof fault.strike = async (...what) => {
      fake.editMetadata(intent, stripeMarkers("B-2"));
      await sync(intent, "B-2");
      return fault.strike(...what);
    };
    return { ...fault, strike };
  });
  await new Client((path, init) => shop.fetch(path, init), API_KEY).refund();
  await settle(HOUR);
  expect((await shop.order("B-2")).refunds).toMatchObject([{ status: "refused", code: "payment_moved" }]);
  expect(fake.refunds.of(intent)).toEqual([]);
  await expectCleanAudit(shop);
});

it.each([
  ["is cancelled", { status: "canceled", code: null }],
  ["meets a chargeback", { status: "refused", code: "disputed" }],
  ["expires", { status: "refused", code: "expired" }],
])("a refund that is always turned away is released when it %s", async (what, outcome) => {
  const { admin, fake, shop, payment, deliver, settle, totals } = await openPaidShop();
  fake.faults.rateLimit({ ...SENDING, times: Infinity });
  const refund = await admin.refund();
  if (what === "is cancelled") await admin.act("cancel", refund);
  if (what === "meets a chargeback") fake.disputes.chargeback(payment);
  await deliver();
  if (what === "expires") await settle(DAY + HOUR);
  expect(await admin.onlyRefund()).toMatchObject(outcome);
  expect(await totals()).toMatchObject({ refundPending: 0 });
  await expectCleanAudit(shop);
});
