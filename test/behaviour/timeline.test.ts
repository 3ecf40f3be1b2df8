import { expect, test } from "vitest";
import type { JournalLine, Refund, TimelineEntry } from "../../src/index.js";
import { payment, refund } from "../support/events.js";
import { API_KEY } from "../support/settings.js";
import { openShop, type Shop } from "../support/shop.js";
import { openStripeShop } from "../support/stripe-shop.js";
import { MINUTE } from "../support/time.js";

const timelineOf = (shop: Shop, filters = {}) => shop.list<TimelineEntry>("/v1/orders/A-1001/timeline", filters);
const ofKind = (entries: TimelineEntry[], ...kinds: string[]) => entries.filter(({ kind }) => kinds.includes(kind));

test("tells an order's story oldest first, the same in pages of any size", async () => {
  const shop = await openShop();
  await shop.createOrder();
  await shop.createOrder({ id: "other" });
  const paid = payment({ id: "evt", amount: 1000 });
  for (const event of [paid, paid, payment({ orderId: "other" }), refund({ amount: 100 })]) {
    await shop.advance(MINUTE);
    await shop.send(event);
  }
  await shop.deliver("signed", JSON.stringify(paid));
  await shop.advance(MINUTE);
  await shop.api("POST", `/v1/cases/${(await shop.openCases())[0]?.id}/resolve`, { note: "Agreed" });

  const entries = await timelineOf(shop, { lang: "ru" });
  expect(ofKind(entries, "created", "delivery", "action", "case")).toMatchObject([
    { kind: "created" },
    { kind: "delivery", source: "signed", eventId: "evt", type: "payment.succeeded", verdict: "applied", status: 200 },
    { kind: "case", change: "opened", caseKind: "underpaid", summary: expect.stringContaining("Получено"), note: null },
    { kind: "delivery", eventId: "evt", verdict: "duplicate" },
    { kind: "delivery", type: "refund.succeeded" },
    { kind: "action", action: "cases.resolve" },
    { kind: "case", change: "resolved", note: "Agreed" },
  ]);
  expect(ofKind(entries, "money")).toMatchObject([
    { movement: "payment", direction: "in", amount: 1000, currency: "USD" },
    { movement: "refund", direction: "out", amount: 100 },
  ]);
  expect(ofKind(entries, "notice")).toMatchObject([
    { type: "order.part_paid" },
    { type: "case.opened" },
    { type: "refund.succeeded" },
  ]);
  expect(await timelineOf(shop, { lang: "ru", limit: "1" })).toEqual(entries);
  const lines = await shop.list<JournalLine>("/v1/journal", { eventId: "evt", source: "signed" });
  expect(lines.map(({ verdict }) => verdict)).toEqual(["bad_signature", "duplicate", "applied"]);
});

test("shows a failed handler, its retry and its effect", async () => {
  let calls = 0;
  const failOnce = () => {
    if (calls++ === 0) throw new Error("no stock");
  };
  const shop = await openShop({ on: { "order.paid": failOnce } });
  await shop.createOrder();
  const event = payment();
  await shop.send(event);
  await shop.send(event);

  expect(ofKind(await timelineOf(shop), "delivery", "effect")).toMatchObject([
    { verdict: "handler_failed", status: 503 },
    { verdict: "applied" },
    { channel: "handler", noticeType: "order.paid", state: "accepted", attempts: 2 },
  ]);
});

test("finds events that came before their order was known, and shows reads and a refund's way", async () => {
  const { shop, fake, pay, deliver, sync, settle } = await openStripeShop();
  await shop.createOrder();
  const intent = pay();
  fake.refunds.create(intent, { amount: 100 });
  const [answer] = await deliver((event) => event.type === "charge.refunded");
  expect(answer).toMatchObject({ verdict: "queued" });
  const [event] = await shop.events();

  expect(event).toMatchObject({ orderId: "A-1001" });
  expect(await shop.list("/v1/events", { orderId: "A-1001" })).toEqual([event]);
  expect((await shop.api("GET", `/v1/search?q=${event?.id}`)).body).toMatchObject({ orders: [{ id: "A-1001" }] });

  const headers = { authorization: `Bearer ${API_KEY}`, "idempotency-key": "one" };
  const body = JSON.stringify({ orderId: "A-1001", amount: 200 });
  const asked = (await (await shop.fetch("/v1/refunds", { method: "POST", headers, body })).json()) as Refund;
  await settle();
  fake.faults.fail({ times: Number.POSITIVE_INFINITY });
  await sync(intent);
  await settle();

  const entries = await timelineOf(shop);
  expect(ofKind(entries, "delivery")).toMatchObject([{ eventId: event?.id, verdict: "queued" }]);
  const reads = entries.filter((entry) => entry.kind === "read");
  expect(reads[0]).toMatchObject({ source: "stripe", paymentId: intent.id, outcome: "booked", error: null });
  expect(reads.filter(({ outcome }) => outcome === "failed")).toMatchObject([{ error: expect.any(String) }]);
  expect(
    ofKind(entries, "action", "refund_sent", "money").filter((one) => JSON.stringify(one).includes(asked.id)),
  ).toMatchObject([
    { action: "refunds.create", actorName: asked.requestedByName },
    { kind: "refund_sent", amount: 200 },
    { kind: "money", direction: "out", amount: 200 },
  ]);
});

test("has none until the shop creates the order, and refuses a bad cursor", async () => {
  const shop = await openShop();
  await shop.send(payment());
  expect(await shop.api("GET", "/v1/orders/A-1001/timeline")).toMatchObject({ status: 404 });
  await shop.createOrder();
  expect(ofKind(await timelineOf(shop), "delivery")).toMatchObject([{ verdict: "unmatched" }]);
  expect(await shop.api("GET", "/v1/orders/A-1001/timeline?after=x")).toMatchObject({ status: 400 });
});
