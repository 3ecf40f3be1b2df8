import express from "express";
import Fastify from "fastify";
import { expect, test, vi } from "vitest";
import type { Tillbook } from "../../src/index.js";
import { fastifyTillbook, nodeHandler } from "../../src/runtime/node/index.js";
import { ORDER } from "../support/events.js";
import { ADMIN, eventOf, JSON_TYPE, MIB, openTill, post, serve, serveFastify, Wire } from "./harness.js";

const BASE = "/shop/pay";
const NEW_ORDER = JSON.stringify({ ...ORDER, id: "B-2", description: "Чайник" });
const globals = { Request, Response };

const MOUNTS: Record<string, (till: Tillbook) => Promise<string>> = {
  "node:http": (till) => serve(nodeHandler(till)),
  "Express without a mount path": (till) => serve(express().use(nodeHandler(till))),
  "Express with a mount path": (till) => serve(express().use(BASE, nodeHandler(till))),
  Fastify: (till) => serveFastify(Fastify().register(fastifyTillbook, { till })),
  "Fastify under a prefix": (till) => serveFastify(Fastify().register(fastifyTillbook, { till, prefix: "/shop" })),
};

test.each(Object.entries(MOUNTS))("%s serves the webhooks and the API under the base path", async (_name, mount) => {
  const origin = await mount(await openTill({ basePath: BASE }));
  const url = origin + BASE;
  expect(await post(`${url}/webhooks/signed`, eventOf())).toMatchObject({ status: 200, verdict: "applied" });
  expect((await fetch(`${origin}/webhooks/signed`, { method: "POST" })).status).toBe(404);
  expect(await post(`${url}/v1/orders`, NEW_ORDER, JSON_TYPE)).toMatchObject({ status: 401 });
  expect(await post(`${url}/v1/orders`, NEW_ORDER, ADMIN)).toMatchObject({ status: 201, id: "B-2" });
  expect(await post(`${url}/v1/orders`, NEW_ORDER.padEnd(3 * MIB), ADMIN)).toMatchObject({ status: 413 });
  const paid = await fetch(`${url}/v1/orders?status=paid`, { headers: ADMIN });
  expect(await paid.json()).toMatchObject({ data: [{ id: ORDER.id }] });
  expect({ Request, Response }).toEqual(globals);
});

test.each([
  ["express.json", express.json()],
  ["express.raw", express.raw({ type: "*/*" })],
  ["express.text", express.text({ type: "*/*" })],
])("the API works behind %s", async (_name, parser) => {
  const url = await serve(express().use(parser, nodeHandler(await openTill())));
  expect(await post(`${url}/v1/orders`, NEW_ORDER, ADMIN)).toMatchObject({ status: 201, description: "Чайник" });
  expect(await post(`${url}/v1/orders/B-2/cancel`, "", ADMIN)).toMatchObject({ status: 200, id: "B-2" });
});

test("an API upload that is broken off creates nothing", async () => {
  const url = `${await serve(nodeHandler(await openTill()))}/v1/orders`;
  const wire = new Wire(url);
  await wire.write(wire.head({ ...ADMIN, "content-length": 1000, expect: "100-continue" }));
  await vi.waitUntil(() => wire.received.includes("100 Continue"), 10_000);
  await wire.write(NEW_ORDER);
  wire.socket.end();
  await wire.closed;
  expect(await post(url, NEW_ORDER, ADMIN)).toMatchObject({ status: 201 });
});

test("a parsed form reaches `fetch` as a form", async () => {
  const echo = async (request: Request) => Response.json({ body: await request.text() });
  const url = await serve(express().use(express.urlencoded(), nodeHandler({ ...(await openTill()), fetch: echo })));
  const form = "a=1&a=2&b=x%26y";
  expect(await post(url, form, { "content-type": "application/x-www-form-urlencoded" })).toMatchObject({ body: form });
});

test("Express routes outside the base path are still the shop's", async () => {
  const app = express().use(nodeHandler(await openTill({ basePath: "/pay" })));
  app.post("/payouts", express.json(), (request, response) => void response.json(request.body));
  expect(await post(`${await serve(app)}/payouts`, '{"a":1}')).toEqual({ status: 200, a: 1 });
});

test("Fastify keeps the shop's JSON parsing, body limit and hooks", async () => {
  const app = Fastify({ bodyLimit: 1000 });
  app.addHook("onRequest", async (_request, reply) => void reply.header("x-shop", "acme"));
  app.register(fastifyTillbook, { till: await openTill() });
  app.post("/cart", async (request) => request.body);
  const url = await serveFastify(app);
  expect(await post(`${url}/cart`, '{"a":1}')).toEqual({ status: 200, a: 1 });
  expect(await post(`${url}/cart`, eventOf(1001))).toMatchObject({ status: 413, code: "FST_ERR_CTP_BODY_TOO_LARGE" });
  expect(await post(`${url}/webhooks/signed`, eventOf(1001))).toMatchObject({ status: 200 });
  expect((await fetch(`${url}/webhooks/signed`, { method: "POST" })).headers.get("x-shop")).toBe("acme");
});

test("a Fastify prefix outside the base path stops the start", async () => {
  const app = Fastify().register(fastifyTillbook, { till: await openTill({ basePath: "/pay" }), prefix: "/p" });
  await expect(app.ready()).rejects.toMatchObject({ name: "SettingsError", option: "basePath" });
});
