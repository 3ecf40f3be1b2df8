import { expect, test, vi } from "vitest";
import { ORDER } from "../support/events.js";
import { cappedServe, event, MIB } from "./support.js";

const nested = (depth: number): string => "[".repeat(depth) + "]".repeat(depth);
const withField = (json: string, name: string, value: string): string => `{"${name}":${value},${json.slice(1)}`;
const TOO_DEEP = expect.stringContaining("more than 64 levels");

test("bodies, fields and pages are taken at their limit and refused one past it", async () => {
  const { deliver, api, expectBoundedMemory } = await cappedServe();
  const order = (fields: object, bytes = 0) => api("/v1/orders", JSON.stringify({ ...ORDER, ...fields }).padEnd(bytes));
  const limits = [
    { most: 2 * MIB, send: (size: number) => deliver(event("big", size)), statuses: [200, 413] },
    { most: 64 * 1024, send: (size: number) => order({}, size), statuses: [201, 413] },
    { most: 255, send: (size: number) => deliver(event("e".repeat(size))), statuses: [200, 400] },
    { most: 255, send: (size: number) => order({ id: "o".repeat(size) }), statuses: [201, 400] },
    { most: 2000, send: (size: number) => order({ id: "d", description: "d".repeat(size) }), statuses: [201, 400] },
    { most: 500, send: (size: number) => api(`/v1/orders?limit=${size}`), statuses: [200, 400] },
  ];
  for (const { most, send, statuses } of limits) {
    expect([(await send(most)).status, (await send(most + 1)).status], String(most)).toEqual(statuses);
  }
  expectBoundedMemory();
});

test("JSON may be 64 levels deep, and brackets in text or side by side do not count", async () => {
  const { deliver, api, expectBoundedMemory } = await cappedServe();
  const send = async (id: string, value: string) => (await deliver(withField(event(id, 0), "extra", value))).json;
  expect(await send("at", nested(63))).toEqual({ verdict: "unmatched" });
  expect(await send("wide", `[${"{},".repeat(500)}{}]`)).toEqual({ verdict: "unmatched" });
  expect(await send("text", JSON.stringify(`"${"[".repeat(500)}`))).toEqual({ verdict: "unmatched" });
  for (const value of [nested(64), `["\\\\",${nested(63)}]`, nested(1_000_000)]) {
    expect(await send("past", value)).toEqual({ verdict: "malformed", detail: TOO_DEEP });
  }

  const refund = (depth: number) =>
    api("/v1/refunds", `{"orderId":"none","amount":1,"receipt":{"a":${nested(depth - 2)}}}`);
  expect((await refund(64)).json).toMatchObject({ code: "not_found" });
  for (const depth of [65, 30_000])
    expect((await refund(depth)).json).toMatchObject({ code: "invalid_request", detail: TOO_DEEP });
  expectBoundedMemory();
});

test("an event whose body is past its retention cannot be replayed, and is still a duplicate", async () => {
  const { deliver, api } = await cappedServe({ TILLBOOK_BODY_RETENTION: "1s" });
  await deliver(event("old"));
  await vi.waitUntil(async () => (await api("/v1/events/signed/old/replay", undefined, "POST")).status === 410, {
    timeout: 20_000,
    interval: 200,
  });
  expect((await deliver(event("old"))).json).toEqual({ verdict: "duplicate" });
});
