import { expect, test } from "vitest";
import { startProbe } from "../workers/support.js";
import { bearer } from "./support.js";

test("on Workers, wrong keys are counted by CF-Connecting-IP", async () => {
  const { client } = await startProbe();
  const from = async (address: string) =>
    (await client.send("/v1/orders", { headers: { ...bearer("wrong"), "cf-connecting-ip": address } })).status;
  for (let tries = 0; tries < 100; tries += 1) expect(await from("192.0.2.1")).toBe(401);
  expect([await from("192.0.2.1"), await from("192.0.2.2")]).toEqual([429, 401]);
});
