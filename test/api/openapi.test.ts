import { expect, inject, onTestFinished, test } from "vitest";
import * as z from "zod";
import type { Effect } from "../../src/index.js";
import { worldOf } from "../../src/testing/fakes/clock-and-random.js";
import { FakeStripe, yookassaSubject } from "../../src/testing/index.js";
import { type Fields, ORDER, payment, paymentIntent, refund, stripeEvent } from "../support/events.js";
import { CALLBACK_SECRET, STRIPE_SECRET } from "../support/settings.js";
import { openShop } from "../support/shop.js";
import { plainHeaders } from "../support/signers.js";
import { stripeMarkers } from "../support/stripe-shop.js";
import { DAY } from "../support/time.js";
import { bearer, storeSignIn } from "./members.js";
import { type OpenApi, readDocument } from "./openapi-document.js";
import { WITH_KEY } from "./problem.js";

/** Follows references, and closes objects so that a field which the document leaves out is caught too. */
function validator(document: OpenApi, schema: unknown): z.ZodType {
  const expand = (node: unknown): unknown => {
    if (Array.isArray(node)) return node.map(expand);
    if (typeof node !== "object" || node === null) return node;
    if ("$ref" in node) {
      const target = document.components.schemas[String(node.$ref).replace("#/components/schemas/", "")];
      expect(target, String(node.$ref)).toBeDefined();
      return expand(target);
    }
    const entries = Object.entries(node).map(([key, value]) => [key, expand(value)]);
    return { ...Object.fromEntries(entries), ...("required" in node && { additionalProperties: false }) };
  };
  return z.fromJSONSchema(expand(schema) as z.core.JSONSchema.JSONSchema);
}

test("the document names the bearer scheme, each operation once, and every path parameter", async () => {
  const { components, security, operations } = await readDocument(await openShop());
  expect(components.securitySchemes).toMatchObject({ bearer: { type: "http", scheme: "bearer" } });
  expect(security).toEqual([{ bearer: [] }]);
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
  for (const { path, parameters } of operations) {
    const declared = parameters.filter((one) => one.in === "path").map(({ name }) => `{${name}}`);
    expect(declared).toEqual(path.match(/\{\w+\}/g) ?? []);
  }
});

test("the document asks for the Idempotency-Key of a refund", async () => {
  const { paths } = await readDocument(await openShop());
  expect(paths["/v1/refunds"]?.post?.parameters).toMatchObject([
    { name: "Idempotency-Key", in: "header", required: true },
    { name: "Tillbook-On-Behalf-Of", in: "header", required: false },
  ]);
});

test("every operation's real answers, and the bodies that it accepts, are as documented", async () => {
  let now = Date.now;
  const fake = new FakeStripe({ webhookSecret: STRIPE_SECRET, now: () => now() });
  const api = await fake.listen();
  onTestFinished(() => api.close());
  const kassa = yookassaSubject.open(worldOf({ now: () => now() }), "test");
  const kassaApi = await kassa.listen();
  onTestFinished(() => kassaApi.close());
  const shop = await openShop({
    sources: { stripe: { apiUrl: api.url } },
    accounts: {
      yookassa: { provider: "yookassa", options: kassa.options(kassaApi.url) },
      kinds: { provider: "scripted", options: { apiUrl: "http://127.0.0.1:9", kinds: ["pay"] } },
    },
    callbackUrl: "http://127.0.0.1:9/refused",
    callbackSecret: CALLBACK_SECRET,
  });
  now = () => shop.now();
  const document = await readDocument(shop);
  const succeeded = new Set<string>();
  const dateIn = (days: number) => new Date(Date.now() + days * DAY).toISOString().slice(0, 10);
  const queries: Record<string, string> = { search: "?q=evt", "statement.days": `?from=${dateIn(-1)}&to=${dateIn(1)}` };

  async function check(name: string, status: number, params: string[] = [], sent?: unknown, headers?: object) {
    const operation = document.operations.find(({ operationId }) => operationId === name);
    if (!operation) throw new Error(`${name} is not documented`);
    const path = params.reduce((text, value) => text.replace(/\{\w+\}/, value), operation.path) + (queries[name] ?? "");
    const init = { method: operation.method, body: JSON.stringify(sent), headers: { ...(headers ?? WITH_KEY) } };
    const response = await shop.fetch(path, init);
    const type = response.headers.get("content-type") ?? "";
    const body: unknown = await (type.includes("json") ? response.json() : response.text());
    expect([response.status, response.headers.get("cache-control")?.split(",")[0]], name).toEqual([status, "no-store"]);
    const schema = operation.responses[status]?.content[type]?.schema;
    expect(schema, `${name} ${status} ${type}`).toBeDefined();
    expect(validator(document, schema).safeParse(body).error, name).toBeUndefined();
    expect(body, `${name}: an empty list fits any schema`).not.toMatchObject({ data: [] });
    if (status >= 300) return body as Fields;
    succeeded.add(name);
    if (sent) validator(document, operation.requestBody?.content["application/json"]?.schema).parse(sent);
    return body as Fields;
  }

  await check("orders.create", 201, [], { ...ORDER, amount: 1, customer: "c-17", description: null });
  await check("orders.update", 200, [ORDER.id], { amount: ORDER.amount });
  for (const event of [payment({ id: "evt", amount: 9000, fee: 150 }), refund({ amount: 100 })]) {
    await check("receive", 200, ["signed"], event, plainHeaders(JSON.stringify(event)));
  }
  await check("receiveKind", 200, ["kinds", "pay"], { id: "e1", mode: null, meaning: { kind: "ignored" } }, {});
  await check("orders.create", 200, [], ORDER);
  const imported = await check("orders.import", 200, [], { orders: [{ ...ORDER, id: "old", fulfilled: true }] });
  await check("orders.undoImport", 200, [String(imported.importId)], { note: "The wrong file" });
  await check("orders.imports", 200);
  await check("orders.import", 200, [], { orders: [{ ...ORDER, amount: 2, fulfilled: true }], dryRun: true });
  await check("orders.import", 409, [], { orders: [{ ...ORDER, amount: 2, fulfilled: true }] });
  await check("orders.get", 200, [ORDER.id]);
  await check("events.get", 200, ["signed", "evt"]);
  await check("events.replay", 200, ["signed", "evt"]);
  await check("cases.get", 200, [String((await shop.openCases())[0]?.id)]);
  await check("cases.resolve", 200, [String((await shop.openCases())[0]?.id)], { note: "Refunded the rest" });
  await check("orders.cancel", 200, [ORDER.id]);
  await shop.createOrder({ id: "B" });
  const page = { source: "stripe", successUrl: "https://shop.example/thanks", cancelUrl: "https://shop.example/cart" };
  await check("orders.checkout", 200, ["B"], page);
  const [session = ""] = fake.checkout.all();
  const paid = { source: "stripe", paymentId: fake.checkout.complete(session).id };
  await check("orders.sync", 200, ["B"], paid);

  const support = await check("keys.create", 201, [], { name: "desk", role: "support", refundLimit: { USD: 0 } });
  const anna = { name: "Anna", role: "viewer", email: "anna@shop.example" };
  const viewer = await check("users.create", 201, [], anna);
  await check("users.create", 409, [], anna);
  const refundRequest = { orderId: "B", amount: 100, reason: "Scratched" };
  const keyed = (key: string, holder = support) => ({ ...bearer(String(holder.key)), "idempotency-key": key });
  const ask = async (key: string) => [String((await check("refunds.create", 201, [], refundRequest, keyed(key))).id)];
  const [approved, dropped, lost] = [await ask("approved"), await ask("dropped"), await ask("lost")];
  await check("refunds.create", 200, [], refundRequest, keyed("approved"));
  await check("refunds.create", 400, [], refundRequest);
  await check("refunds.create", 403, [], refundRequest, keyed("other", viewer));
  await check("refunds.create", 404, [], { ...refundRequest, orderId: "absent" }, keyed("other"));
  await check("refunds.create", 409, [], { ...refundRequest, amount: 101 }, keyed("approved"));
  await check("refunds.create", 422, [], { ...refundRequest, amount: ORDER.amount }, keyed("other"));
  await check("refunds.approve", 403, approved, undefined, keyed("other"));
  await check("refunds.approve", 200, approved);
  await check("refunds.get", 200, approved);
  await check("refunds.cancel", 200, dropped);
  await check("refunds.cancel", 409, approved);
  const list = { rows: [{ orderId: "B", amount: 50 }] };
  await check("refundBatches.preview", 200, ["concert"], list);
  await check("refundBatches.request", 200, ["concert"], list, bearer(String(support.key)));
  for (const name of ["get", "refunds", "approve", "cancel"]) await check(`refundBatches.${name}`, 200, ["concert"]);
  await check("refundBatches.get", 404, ["absent"]);

  for (const id of ["cash", "short"]) await shop.createOrder({ id });
  const [cash, noted] = [{ amount: 100, method: "cash", reference: "18" }, { note: "By phone" }];
  const withKey = { ...WITH_KEY, "idempotency-key": "cash" };
  const [entry] = (await check("payments.record", 201, ["cash"], cash, withKey)).payments as { id: string }[];
  await check("payments.record", 200, ["cash"], cash, withKey);
  await check("payments.record", 409, ["short"], cash, withKey);
  await check("payments.move", 200, ["manual", String(entry?.id)], { orderId: "short", ...noted });
  await check("corrections.preview", 200, [], { correction: { kind: "accept", orderId: "short" } });
  await check("cases.resolveMany", 200, [], { ids: (await shop.openCases("short")).map(({ id }) => id), ...noted });
  await check("orders.accept", 200, ["short"], noted);
  await check("orders.accept", 409, ["cash"], noted);
  await check("payments.void", 200, [String(entry?.id)], noted);
  await check("corrections.apply", 200, [], { correction: { kind: "cancel", orderId: "cash" }, ...noted });

  const hold = async (id: string) => {
    await shop.createOrder({ id });
    const intent = fake.payments.pay({ amount: ORDER.amount, metadata: stripeMarkers(id), capture_method: "manual" });
    await check("orders.sync", 200, [id], { source: "stripe", paymentId: intent.id });
    return ["stripe", intent.id];
  };
  const [captured, released] = [await hold("captured"), await hold("released")];
  await check("payments.capture", 200, captured, { amount: 100 }, withKey);
  await check("payments.release", 200, released);
  await check("payments.release", 409, captured);
  const metadata = { tillbook_shop: "acme", tillbook_customer: "c-19" };
  const { id: subscription } = fake.subscriptions.create({ price: { amount: 1500 }, metadata });
  await check("subscriptions.sync", 200, [], { source: "stripe", id: subscription });

  const prepaid = { amount: ORDER.amount, currency: "RUB" };
  await shop.createOrder({ id: "prepaid", ...prepaid });
  const paymentId = kassa.pay({ shop: "acme", orderId: "prepaid", ...prepaid });
  await check("orders.sync", 200, ["prepaid"], { source: "yookassa", paymentId });
  const closing = { receipt: kassa.closing.receiptFor(prepaid) };
  kassa.faults.fail({ where: kassa.closing.isCall, status: 400 });
  const refused = await check("orders.closeReceipt", 201, ["prepaid"], closing, withKey);
  await check("orders.retryReceipt", 201, ["prepaid", String(refused.id)]);
  await check("orders.closeReceipt", 422, ["prepaid"], closing, { ...WITH_KEY, "idempotency-key": "again" });

  fake.faults.fail({ method: "POST", path: "/v1/refunds", times: Number.POSITIVE_INFINITY });
  await check("refunds.approve", 200, lost);
  await check("refunds.abandon", 409, lost);
  await shop.advance(2 * DAY);
  await check("refunds.abandon", 200, lost);
  await check("keys.revoke", 200, [String(support.id)]);
  await check("users.update", 200, [String(viewer.id)], { role: "support", password: "correct horse battery" });
  await check("users.resetSecondFactor", 200, [String(viewer.id)]);
  await check("users.revoke", 200, [String(viewer.id)]);
  await check("users.update", 404, [String(viewer.id)], { refundLimit: null });
  const successor = await check("users.create", 201, [], anna);
  for (const id of ["ended", "live"]) await storeSignIn(shop, id, String(successor.id));
  await check("signIns.revoke", 200, ["ended"]);

  const effect = [String((await shop.list<Effect>("/v1/effects", { state: "queued" })).at(-1)?.id)];
  await check("effects.retry", 200, effect);
  await check("effects.acknowledge", 200, effect);
  await check("effects.retry", 409, effect);
  for (const id of [ORDER.id, "B"]) await check("orders.timeline", 200, [id]);
  await check("customers.points", 200, ["c-17"]);
  await check("customers.erase", 200, ["c-18"]);

  await check("effects.sendMissed", 200, [], { channel: "callback", since: "2026-01-31" });
  await check("identity.renameShop", 200, [], { from: "acme", to: "acme" });
  await check("identity.renameShop", 409, [], { from: "other", to: "acme" });
  await check("identity.acceptSource", 200, [], { name: "second" });
  await check("identity.renameSource", 200, [], { from: "second", to: "third" });
  await check("identity.forgetSource", 200, [], { name: "third" });
  await check("identity.forgetChannel", 200, [], { name: "email" });

  for (const verb of ["pause", "resume", "pause"]) await check(verb, 200, [], { note: "Stocktaking" });
  await check("reconcile.start", 202, [], { since: "2026-01-31" });
  // Only an empty Worker takes a backup, and test/backup shows that.
  queries.restore = "?upload=a&offset=1";
  await check("restore", inject("backend") === "workerd" ? 409 : 422);
  succeeded.add("restore");
  await shop.sendStripe(stripeEvent("charge.updated", { ...paymentIntent(), object: "charge", id: "ch_1" }));
  for (const { method, path, operationId } of document.operations) {
    if (method === "GET" && !path.includes("{")) await check(operationId, 200);
  }
  expect([...succeeded].sort()).toEqual(document.operations.map(({ operationId }) => operationId).sort());

  await check("orders.create", 400, [], {});
  await check("orders.create", 409, [], { ...ORDER, amount: 2 });
  await check("orders.create", 413, [], "x".repeat(70_000));
  await check("orders.update", 409, [ORDER.id], { amount: 2 });
  await check("orders.checkout", 404, ["absent"], page);
  await check("orders.checkout", 409, ["B"], page);
  await check("orders.sync", 404, ["B"], { ...paid, paymentId: "pi_absent" });
  await check("orders.sync", 422, ["B"], { ...paid, source: "signed" });
  await check("reconcile.start", 400, [], { since: "yesterday" });
  await shop.createOrder({ id: "C" });
  fake.faults.fail({ status: 400 });
  await check("orders.checkout", 422, ["C"], page);
  fake.faults.fail({ times: Number.POSITIVE_INFINITY });
  await check("orders.checkout", 502, ["C"], page);
  await check("orders.sync", 502, ["B"], paid);
  await check("orders.list", 401, [], undefined, {});
  await check("events.replay", 404, ["signed", "other"]);
  await check("receive", 401, ["signed"], payment());
  await check("receive", 400, ["signed"], {}, plainHeaders("{}"));
  await check("receive", 404, ["nowhere"], {});
});
