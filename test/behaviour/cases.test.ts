import { describe, expect, test } from "vitest";
import { payment, refund } from "../support/events.js";
import { openShop } from "../support/shop.js";
import { MINUTE } from "../support/time.js";
import { answer } from "../support/webhook-answers.js";

describe("money that does not fit its order", () => {
  test("1000 on an order of 10000 is booked and not fulfilled, with one case until the rest arrives", async () => {
    const shop = await openShop();
    await shop.createOrder({ amount: 10_000 });

    expect(await shop.send(payment({ amount: 1000 }))).toMatchObject(answer("applied"));
    expect(await shop.order()).toMatchObject({ status: "underpaid", totals: { paid: 1000 } });
    await shop.send(payment({ paymentId: "more", amount: 1000 }));
    expect(await shop.noticeTypes()).toEqual(["order.part_paid", "case.opened", "order.part_paid"]);
    const words = expect.stringMatching(/\w+ \w+/);
    expect(await shop.openCases()).toMatchObject([
      { kind: "underpaid", state: "open", orderId: "A-1001", summary: words, advice: words },
    ]);

    await shop.send(payment({ paymentId: "rest", amount: 8000 }));
    expect((await shop.noticeTypes()).slice(3)).toEqual(["order.paid"]);
    expect(await shop.openCases()).toEqual([]);
  });

  test("lowering an underpaid order's amount fulfils it and closes its case", async () => {
    const shop = await openShop();
    await shop.createOrder();
    await shop.send(payment({ amount: 4000 }));

    await shop.api("PATCH", "/v1/orders/A-1001", { amount: 4000 });

    expect(await shop.noticeTypes()).toEqual(["order.part_paid", "case.opened", "order.paid"]);
    expect(await shop.openCases()).toEqual([]);
  });

  test("10000 MXN on an order of 10000 USD is booked and not fulfilled, with a case until it is refunded", async () => {
    const shop = await openShop();
    await shop.createOrder({ amount: 10_000 });
    const pesos = { amount: 10_000, currency: "MXN" };

    expect(await shop.send(payment(pesos))).toMatchObject(answer("applied"));
    expect(await shop.order()).toMatchObject({ status: "unpaid", totals: { paid: 0 }, payments: [pesos] });
    expect(await shop.ledger()).toMatchObject([pesos]);
    expect(await shop.noticeTypes()).toEqual(["case.opened"]);
    expect(await shop.openCaseKinds()).toEqual(["currency_mismatch"]);

    await shop.send(refund(pesos));
    expect(await shop.openCases()).toEqual([]);
  });

  test("an order paid twice stays paid while overpaid opens, and closes with the refund", async () => {
    const shop = await openShop();
    await shop.createOrder();
    const seen = [];

    for (const event of [payment(), payment({ paymentId: "second" }), refund({ paymentId: "second" })]) {
      await shop.send(event);
      seen.push([(await shop.order()).status, ...(await shop.openCaseKinds())]);
    }

    expect(seen).toEqual([["paid"], ["paid", "overpaid"], ["paid"]]);
    expect(await shop.noticeTypes()).toEqual(["order.paid", "case.opened", "refund.succeeded"]);
  });

  test("money for a cancelled order is booked and not fulfilled, with a case until it is refunded", async () => {
    const shop = await openShop();
    await shop.createOrder();
    await shop.cancelOrder();

    expect(await shop.send(payment())).toMatchObject(answer("applied"));
    expect(await shop.order()).toMatchObject({ status: "canceled", totals: { paid: 4900 } });
    expect(await shop.noticeTypes()).toEqual(["case.opened"]);
    expect(await shop.openCaseKinds()).toEqual(["paid_after_cancel"]);

    await shop.send(refund());
    expect(await shop.openCases()).toEqual([]);
  });

  test("refunds that pass their payment open provider_mismatch", async () => {
    const shop = await openShop();
    await shop.createOrder();

    await shop.send(refund({ amount: 5000 }));
    await shop.send(payment());

    expect(await shop.openCaseKinds()).toEqual(["provider_mismatch"]);
  });

  test("a case that a person resolved is not opened again by a retelling of the same payment", async () => {
    const shop = await openShop();
    await shop.createOrder();
    await shop.send(payment({ amount: 5000 }));
    const [overpaid] = await shop.openCases();
    await shop.api("POST", `/v1/cases/${overpaid?.id}/resolve`, { note: "It was a tip." });

    await shop.send(payment({ amount: 5000 }));

    expect(await shop.list("/v1/cases")).toMatchObject([{ kind: "overpaid", state: "resolved" }]);
  });
});

describe("a payment that arrives before its order", () => {
  test("is kept, and counts when the order is created", async () => {
    const shop = await openShop();

    expect(await shop.send(payment())).toMatchObject(answer("unmatched"));
    expect(await shop.api("GET", "/v1/orders/A-1001")).toMatchObject({ status: 404, body: { code: "not_found" } });
    expect(await shop.notices()).toEqual([]);

    expect(await shop.createOrder()).toMatchObject({ status: "paid", totals: { paid: 4900 } });
    await shop.advance(11 * MINUTE);
    await shop.runJobs();
    expect(await shop.noticeTypes()).toEqual(["order.paid"]);
    expect(await shop.ledger()).toHaveLength(1);
  });

  test("becomes a case after ten minutes, across a restart, until the order is created", async () => {
    const shop = await openShop();
    await shop.send(payment());
    await shop.restart();

    await shop.advance(9 * MINUTE);
    await shop.runJobs();
    expect(await shop.openCases()).toEqual([]);

    await shop.advance(MINUTE);
    await shop.runJobs();
    expect(await shop.openCases()).toMatchObject([{ kind: "unmatched_payment", orderId: "A-1001" }]);

    await shop.createOrder();
    expect(await shop.openCases()).toEqual([]);
    expect(await shop.noticeTypes()).toEqual(["case.opened", "order.paid"]);
  });

  test("is checked against the order once that exists", async () => {
    const shop = await openShop();
    await shop.send(payment({ amount: 100 }));

    expect(await shop.createOrder()).toMatchObject({ status: "underpaid" });
    expect(await shop.openCaseKinds()).toEqual(["underpaid"]);
  });

  test("cannot miss an order that is being created at the same moment", async () => {
    const shop = await openShop();
    const ids = Array.from({ length: 20 }, (_, n) => `race-${n}`);

    await Promise.all(ids.flatMap((id) => [shop.send(payment({ orderId: id })), shop.createOrder({ id })]));

    const told = (await shop.notices()).map(({ type, orderId }) => `${type} ${orderId}`);
    expect(told.sort()).toEqual(ids.map((id) => `order.paid ${id}`).sort());
  });
});
