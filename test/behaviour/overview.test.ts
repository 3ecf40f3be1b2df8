import { expect, test } from "vitest";
import type { Overview } from "../../src/index.js";
import { payment, refund } from "../support/events.js";
import { openShop, type Shop } from "../support/shop.js";
import { DAY, MINUTE } from "../support/time.js";

const overviewOf = async (shop: Shop) => (await shop.api<Overview>("GET", "/v1/overview")).body;

test("a source's health follows its deliveries and its cases", async () => {
  const shop = await openShop();
  const signed = async () => (await overviewOf(shop)).sources.find(({ source }) => source === "signed");
  expect(await signed()).toMatchObject({ health: "quiet", hasApi: false, lastAccepted: null, sweep: null });
  await shop.send(payment({ id: "evt" }));
  expect(await signed()).toMatchObject({ health: "ok", lastAccepted: { eventId: "evt" }, lastRejected: null });
  await shop.advance(MINUTE);
  await shop.deliver("signed", "{}");
  expect(await signed()).toMatchObject({ health: "warning", lastRejected: { verdict: "bad_signature" } });
  await shop.advance(DAY);
  expect(await signed()).toMatchObject({ health: "quiet" });
  await shop.send(payment({ mode: "live" }));
  expect(await signed()).toMatchObject({ health: "error", cases: [{ kind: "wrong_mode", source: "signed" }] });
});

test("counts what needs a person, and reads a case in Russian", async () => {
  const fail = () => {
    throw new Error("no stock");
  };
  const shop = await openShop({ on: { "order.paid": fail } });
  await shop.createOrder();
  await shop.createOrder({ id: "short" });
  await shop.send(payment());
  await shop.send(payment({ orderId: "short", amount: 1 }));

  expect((await overviewOf(shop)).attention).toEqual({
    cases: 1,
    casesByKind: [{ kind: "underpaid", count: 1 }],
    approvals: 0,
    unknownRefunds: 0,
    failedEffects: 0,
    failingEffects: 1,
  });
  const { body } = await shop.api("GET", `/v1/cases/${(await shop.openCases())[0]?.id}?lang=ru`);
  expect(body).toMatchObject({ orderId: "short", summary: expect.stringContaining("Получено") });
  expect(await shop.api("GET", "/v1/cases/absent")).toMatchObject({ status: 404 });
});

test.each([undefined, "accepted"])("effects in state %s can be listed newest first", async (state) => {
  const shop = await openShop({ on: { "order.paid": () => {}, "refund.succeeded": () => {} } });
  await shop.createOrder();
  await shop.send(payment());
  await shop.send(refund());
  const oldest = await shop.effects({ state });
  expect(oldest.length).toBeGreaterThan(1);
  expect(await shop.list("/v1/effects", { state, order: "newest", limit: "1" })).toEqual(oldest.reverse());
});
