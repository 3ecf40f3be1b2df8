import { expect, test } from "vitest";
import { InvalidRequest } from "../../src/index.js";
import { ORDER } from "../support/events.js";
import { openLibrary } from "../support/library.js";

const nested = (depth: number) => Array.from({ length: depth }).reduce<object>((inner) => ({ inner }), {});
const circular: Record<string, unknown> = {};
circular.self = circular;

test.each([
  ["too large", { note: "я".repeat(33_000) }, "at most 65536 bytes"],
  ["too deep", nested(64), "nested more than 64"],
  ["deeper than the stack", nested(100_000), "plain JSON"],
  ["circular", circular, "plain JSON"],
  ["not JSON", { amount: 1n }, "plain JSON"],
])("a receipt that is %s is refused", async (_, given, fault) => {
  const till = await openLibrary();
  await till.orders.create(ORDER);
  const receipt = given as Record<string, unknown>;
  const page = { source: "stripe", successUrl: "https://shop.example/a", cancelUrl: "https://shop.example/b", receipt };
  for (const call of [
    () => till.orders.checkout(ORDER.id, page),
    () => till.refunds.create({ orderId: ORDER.id, amount: 1, receipt }, "key"),
  ]) {
    await expect(call()).rejects.toThrow(InvalidRequest);
    await expect(call()).rejects.toThrow(fault);
  }
});
