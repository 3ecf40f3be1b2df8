import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../src/base/time.js";
import type { Report } from "../../../src/index.js";
import { EVENT_TYPES } from "../../../src/providers/paypal/parse-webhook.js";
import { paypalSubject } from "../../../src/testing/index.js";
import { readProviderData } from "../../support/provider-sample-data.js";
import { openProviderShop, type ProviderShopOptions } from "../../support/provider-shop.js";

const refundCall = { method: "POST", path: /\/refund$/ };
const captureCall = { method: "POST", path: /\/capture$/ };
const REVERSED = "PAYMENT.CAPTURE.REVERSED";

async function open(options?: ProviderShopOptions) {
  const fixture = await openProviderShop(paypalSubject, options);
  await fixture.settle();
  await fixture.createOrder();
  const callsTo = (path: RegExp) => fixture.account.calls.filter((call) => path.test(call.path));
  return Object.assign(fixture, { paypal: fixture.account.account, callsTo });
}

async function openPaid() {
  const fixture = await open();
  const paymentId = fixture.pay();
  await fixture.deliver();
  return Object.assign(fixture, { paymentId, capture: fixture.account.capture(paymentId) });
}

async function openApproved() {
  const fixture = await open();
  const { url } = (await fixture.checkout()).body;
  await fixture.account.payAt(url);
  return Object.assign(fixture, { token: new URL(url).searchParams.get("token") ?? "" });
}

describe("approved orders", () => {
  test("the return page and the webhook capture once between them", async () => {
    const { sync, token, deliver, callsTo, expectInStep, openCaseKinds } = await openApproved();
    const [synced] = await Promise.all([sync(token), deliver()]);
    expect(synced.body.status).toBe("paid");
    await deliver();
    expect(callsTo(captureCall.path).map(({ headers }) => headers["paypal-request-id"])).toEqual([
      `tillbook-capture-${token}`,
    ]);
    await expectInStep();
    expect(await openCaseKinds()).toEqual([]);
  });

  test("a capture whose reply is lost is found, with no further webhook", async () => {
    const { account, deliver, settle, order } = await openApproved();
    account.faults.loseReply(captureCall);
    await deliver();
    await settle(MINUTE);
    expect((await order()).totals.paid).toBe(4900);
    expect(account.payments()).toHaveLength(1);
  });

  test("a cancelled order's is left, and a declined card books nothing", async () => {
    const { paypal, shop, deliver, sync, token, callsTo, order } = await openApproved();
    paypal.settings.captureOutcome = "INSTRUMENT_DECLINED";
    expect((await sync(token)).body.status).toBe("unpaid");
    paypal.settings.captureOutcome = "COMPLETED";
    await shop.cancelOrder();
    await deliver();
    expect(callsTo(captureCall.path)).toHaveLength(1);
    expect((await order()).totals.paid).toBe(0);
  });

  test("one whose webhook is lost is captured by the sweep", async () => {
    const { account, sweep, order } = await openApproved();
    account.webhooks.drop();
    await sweep();
    expect((await order()).status).toBe("paid");
  });
});

describe("the shop's own PayPal order", () => {
  const approveOwn = async (options?: ProviderShopOptions) => {
    const fixture = await open(options);
    const own = fixture.paypal.createOrder({ amount: 4900, currency: "USD", customId: "tillbook:acme:A-1001" });
    fixture.paypal.approve(own);
    await fixture.deliver();
    await fixture.sync(own.id);
    await fixture.sweep();
    return Object.assign(fixture, { own });
  };

  test("is not captured while the buyer is on the shop's review page, and is booked once the shop captures", async () => {
    const { paypal, own, callsTo, deliver, order, noticeTypes, openCaseKinds } = await approveOwn();
    expect(callsTo(captureCall.path)).toEqual([]);
    expect((await order()).status).toBe("unpaid");
    paypal.capture(own, "COMPLETED");
    await deliver();
    expect(await noticeTypes()).toEqual(["order.paid"]);
    expect(await openCaseKinds()).toEqual([]);
  });

  test("is captured with capture: all", async () => {
    const { order } = await approveOwn({ provider: { capture: "all" } });
    expect((await order()).status).toBe("paid");
  });
});

describe("pages", () => {
  test("the longest order id that custom_id holds is still paid", async () => {
    const { account, createOrder, checkout, deliver, order } = await open();
    const { id } = await createOrder({ id: "x".repeat(127 - "tillbook:acme:".length) });
    await account.payAt((await checkout({}, id)).body.url);
    await deliver();
    expect((await order(id)).status).toBe("paid");
  });

  test("one that PayPal has forgotten is replaced", async () => {
    const { account, checkout, skip } = await open();
    const { url } = (await checkout()).body;
    await skip(4 * HOUR);
    await checkout();
    expect(account.pages().map((page) => [page.url === url, page.payable])).toEqual([
      [true, false],
      [false, true],
    ]);
  });

  test("after a declined card the buyer gets a new one, and is charged only there", async () => {
    const { paypal, account, checkout, deliver, sync, token, order, openCaseKinds } = await openApproved();
    paypal.settings.captureOutcome = "INSTRUMENT_DECLINED";
    await deliver();
    const { url } = (await checkout()).body;
    expect(url).not.toContain(token);
    paypal.settings.captureOutcome = "COMPLETED";
    expect((await sync(token)).body.status).toBe("unpaid");
    await account.payAt(url);
    await deliver();
    expect((await order()).totals.paid).toBe(4900);
    expect(await openCaseKinds()).toEqual([]);
  });

  test("a refused capture opens capture_failed, and doctor says so, until the order is paid", async () => {
    const { paypal, shop, deliver, sync, token, openCaseKinds } = await openApproved();
    paypal.settings.captureOutcome = "DUPLICATE_INVOICE_ID";
    await deliver();
    expect(await openCaseKinds()).toEqual(["capture_failed"]);
    expect(JSON.stringify((await shop.api("GET", "/v1/cases")).body)).toContain("DUPLICATE_INVOICE_ID");
    expect((await shop.api<Report>("GET", "/v1/doctor")).body.ok).toBe(false);
    paypal.settings.captureOutcome = "COMPLETED";
    expect((await sync(token)).body.status).toBe("paid");
    expect(await openCaseKinds()).toEqual([]);
  });
});

describe("money that went back before the payment was booked", () => {
  test.for([
    { amount: 4900, status: "refunded", ships: false },
    { amount: 900, status: "partially_refunded", ships: true },
  ])(
    "with the order gone, a refund of $amount is in review until the report has it",
    async ({ amount, status, ships }) => {
      const { paypal, account, pay, deliver, settle, order, noticeTypes } = await open();
      paypal.settings.keepsOrders = false;
      account.refund(pay(), amount);
      await deliver(({ type }) => type === "PAYMENT.CAPTURE.COMPLETED");
      account.webhooks.drop();
      expect((await order()).status).toBe("in_review");
      await settle(8 * HOUR);
      expect((await order()).status).toBe(status);
      expect((await noticeTypes()).includes("order.paid")).toBe(ships);
    },
  );

  test("with the order gone, a refund is found behind the one that was announced", async () => {
    const { paypal, account, pay, deliver, skip, expectInStep } = await open();
    paypal.settings.keepsOrders = false;
    const id = pay();
    account.refund(id, 100);
    const announced = account.webhooks.take();
    account.refund(id, 2000);
    account.webhooks.drop();
    await skip(4 * HOUR);
    for (const event of announced.reverse()) account.webhooks.push(event);
    await deliver();
    await expectInStep();
  });

  test("an announced refund that the API does not show yet keeps the order in review", async () => {
    const { paypal, account, pay, deliver, order } = await open();
    const capture = account.capture(pay());
    const refund = paypal.refund(capture, 4900);
    paypal.refunds.delete(refund.id);
    capture.refunds = [];
    await deliver(({ type }) => type === "PAYMENT.CAPTURE.REFUNDED");
    expect((await order()).status).toBe("in_review");
  });
});

test("a payment of the buyer's own choosing does not settle an order that takes its amount from the checkout", async () => {
  const { shop, createOrder, pay, deliver } = await open();
  await createOrder({ id: "B", amountFrom: "checkout" });
  pay({ orderId: "B", amount: 1 });
  await deliver();
  const { body } = await shop.api("GET", "/v1/orders/B");
  expect(body).toMatchObject({ totals: { paid: 1 } });
  expect(body).not.toMatchObject({ status: "paid" });
});

test("with an order key, the shop's own invoice_id names the order", async () => {
  const { paypal, deliver, order } = await open({ provider: { orderKey: "invoice_id" } });
  const sale = { amount: 4900, currency: "USD", invoiceId: "A-1001" };
  paypal.capture(paypal.createOrder({ ...sale, customId: "anything" }), "COMPLETED");
  paypal.capture(paypal.createOrder({ ...sale, customId: "tillbook:another:A-1001" }), "COMPLETED");
  await deliver();
  expect((await order()).totals.paid).toBe(4900);
});

describe("refunds", () => {
  test("a returned fee is booked against the payment's", async () => {
    const { paypal, shop, requestRefund, deliver, order } = await openPaid();
    paypal.settings.returnsFees = true;
    await requestRefund(1000);
    await deliver();
    expect((await order()).refunds).toMatchObject([{ status: "succeeded", fee: { amount: -34, currency: "USD" } }]);
    expect((await shop.api<Report>("GET", "/v1/audit")).body.findings).toEqual([]);
  });

  test("one that only the capture's status shows holds back a new one, until the report has it", async () => {
    const { paypal, account, paymentId, requestRefund, refund, settle, skip, callsTo, expectInStep } = await openPaid();
    paypal.settings.keepsOrders = false;
    account.refund(paymentId, 4000);
    account.webhooks.drop();
    const { id } = (await requestRefund(4000)).body;
    await settle(5 * MINUTE);
    expect((await refund(id)).status).toBe("queued");
    await skip(4 * HOUR);
    expect(await refund(id)).toMatchObject({ status: "refused", code: "exceeds_refundable" });
    expect(callsTo(refundCall.path)).toEqual([]);
    await expectInStep();
  });

  test("with the order gone, a lost reply is resolved by its key, and a dashboard refund by its event", async () => {
    const { paypal, account, paymentId, requestRefund, refund, settle, deliver, expectInStep } = await openPaid();
    paypal.settings.keepsOrders = false;
    account.faults.loseReply(refundCall);
    const { id } = (await requestRefund(1000)).body;
    account.webhooks.drop();
    await settle(MINUTE);
    expect((await refund(id)).status).toBe("succeeded");
    account.refund(paymentId, 500);
    await deliver();
    expect(account.truth(paymentId).refunds).toHaveLength(2);
    await expectInStep();
  });

  test("only a report that has caught up proves that one was not made", async () => {
    const { paypal, account, shop, requestRefund, skip } = await openPaid();
    account.faults.loseReply({ ...refundCall, when: "before", times: Infinity });
    const { id } = (await requestRefund(1000)).body;
    const abandon = async () => (await shop.api("POST", `/v1/refunds/${id}/abandon`)).status;
    await skip(46 * DAY);
    paypal.settings.features.transactionSearch = false;
    expect(await abandon()).toBe(409);
    paypal.settings.features.transactionSearch = true;
    paypal.settings.reportLag = 47 * DAY;
    expect(await abandon()).toBe(409);
    paypal.settings.reportLag = 3 * HOUR;
    expect(await abandon()).toBe(200);
  });

  test("a request that PayPal is still working on is no refusal", async () => {
    const { account, requestRefund } = await openPaid();
    const body = { name: "UNPROCESSABLE_ENTITY", details: [{ issue: "PREVIOUS_REQUEST_IN_PROGRESS" }] };
    account.faults.fail({ ...refundCall, status: 422, body });
    expect((await requestRefund(1000)).body.status).toBe("unknown");
  });
});

describe("reversals", () => {
  const taken = async ({ order }: Awaited<ReturnType<typeof open>>) => {
    const { refunded, disputed } = (await order()).totals;
    return { refunded, disputed };
  };

  test("a lost dispute's counts once, before and after its own event", async () => {
    const fixture = await openPaid();
    const { account, paymentId, deliver } = fixture;
    account.refund(paymentId, 2450);
    account.closeChargeback(account.openChargeback(paymentId), "lost");
    await deliver(({ type }) => type !== REVERSED);
    expect(await taken(fixture)).toEqual({ refunded: 2450, disputed: 2450 });
    await deliver();
    expect(await taken(fixture)).toEqual({ refunded: 2450, disputed: 2450 });
    expect((await fixture.order()).disputes).toMatchObject([{ status: "lost", fee: { amount: 2000 } }]);
  });

  test("one with no dispute is a loss, and a dispute that shows later takes it over", async () => {
    const fixture = await openPaid();
    const { paypal, capture, deliver } = fixture;
    const reversal = paypal.reverse(capture);
    await deliver();
    expect((await fixture.order()).disputes).toMatchObject([{ status: "lost", reason: "reversal" }]);
    const dispute = paypal.openDispute(capture, "CHARGEBACK", reversal);
    await deliver();
    expect(await taken(fixture)).toEqual({ refunded: 0, disputed: 4900 });
    paypal.resolveDispute(dispute, "RESOLVED_SELLER_FAVOUR");
    await deliver();
    expect(await taken(fixture)).toEqual({ refunded: 0, disputed: 0 });
  });

  test("one that was booked as a refund before anything told it apart is not counted again", async () => {
    const fixture = await openPaid();
    const { paypal, capture, deliver, sync } = fixture;
    const reversal = paypal.reverse(capture);
    await sync(capture.id);
    paypal.resolveDispute(paypal.openDispute(capture, "CHARGEBACK", reversal), "RESOLVED_BUYER_FAVOUR");
    await deliver();
    expect(await taken(fixture)).toEqual({ refunded: 4900, disputed: 0 });
  });

  test("an inquiry that is settled by a refund is only that refund", async () => {
    const fixture = await openPaid();
    const inquiry = fixture.paypal.openDispute(fixture.capture, "INQUIRY");
    await fixture.deliver();
    await fixture.requestRefund(4900);
    fixture.paypal.resolveDispute(inquiry, "RESOLVED_BUYER_FAVOUR");
    await fixture.deliver();
    expect(await taken(fixture)).toEqual({ refunded: 4900, disputed: 0 });
  });
});

test("doctor names missing events and features, and payments are booked without them", async () => {
  const { paypal, shop, pay, deliver, order } = await open();
  paypal.settings.features = { disputes: false, transactionSearch: false };
  paypal.settings.webhook.eventTypes = ["PAYMENT.CAPTURE.COMPLETED"];
  pay();
  await deliver();
  expect((await order()).status).toBe("paid");
  const { findings } = (await shop.api<Report>("GET", "/v1/doctor")).body;
  const errors = findings.filter(({ level, source }) => level === "error" && source === "paypal");
  expect(errors.map(({ check }) => check).sort()).toEqual(["provider_lists", "webhook_events"]);

  paypal.settings.webhook.eventTypes = [...EVENT_TYPES];
  expect((await shop.api<Report>("GET", "/v1/doctor")).body.findings).toContainEqual(
    expect.objectContaining({ level: "warning", summary: expect.stringContaining("PAYMENT.AUTHORIZATION.VOIDED") }),
  );
});

interface Vector {
  inputs: { webhookId: string; headers: Record<string, string>; body: string; certificatePem: string };
  expected: string;
}
const vectors = readProviderData<{ vectors: Vector[] }>("vectors", "paypal.json")?.vectors;
const sample = (name: string) =>
  readProviderData<{ event_type: string; resource: { id: string } }>(
    "samples/paypal",
    `notification-capture-${name}.json`,
  );

describe.skipIf(!vectors)("published data", () => {
  test("the signature of PayPal's SDK holds under its real certificate", async () => {
    const [{ inputs, expected }] = vectors as [Vector];
    const { account, shop, pay } = await open({ provider: { webhookId: inputs.webhookId } });
    pay();
    const url = account.webhooks.request(account.webhooks.take()[0] as never).headers.get("paypal-cert-url") ?? "";
    account.faults.nonsense({ path: /certs/, body: inputs.certificatePem });
    const headers = { ...inputs.headers, "paypal-cert-url": url, "paypal-transmission-sig": expected };
    // Only a signature that holds can be stale.
    expect(await shop.deliver("paypal", inputs.body, headers)).toMatchObject({ verdict: "stale" });
    expect(await shop.deliver("paypal", `${inputs.body} `, headers)).toMatchObject({ verdict: "bad_signature" });
  });

  test("a capture and a refund are booked", async () => {
    const { account, paypal, deliver, order } = await open();
    const [completed, refunded] = [sample("completed"), sample("refunded")];
    const id = "0JF852973C016714D";
    const capture = { ...completed?.resource, id, custom_id: "tillbook:acme:A-1001" };
    const answer = (path: string, body: unknown) => account.faults.nonsense({ path, body, times: Infinity });
    answer(`/v2/payments/captures/${id}`, capture);
    answer(`/v2/payments/refunds/${refunded?.resource.id}`, refunded?.resource);
    for (const event of [{ ...completed, resource: capture }, refunded]) {
      account.webhooks.push({ ...paypal.event("", "", {}), body: JSON.stringify(event) } as never);
    }
    expect((await deliver()).map(({ body }) => JSON.parse(body).verdict)).toEqual(["queued", "queued"]);
    expect(await order()).toMatchObject({
      payments: [{ id, amount: 251, fee: { amount: 37 } }],
      refunds: [{ amount: 99, status: "succeeded", fee: { amount: -2 } }],
    });
  });
});
