import { expect, test } from "vitest";
import { payment } from "../support/events.js";
import { startProbe, temporaryFolder } from "./support.js";

test("an object whose shop has changed serves only what shows and ends the conflict", async () => {
  const folder = temporaryFolder();
  const first = await startProbe({}, folder);
  await first.client.sell("A-1");
  await first.stop();
  const { client } = await startProbe({ TILLBOOK_SHOP: "Acme" }, folder);

  const refused = { code: "bad_settings", detail: expect.stringMatching(/^TILLBOOK_SHOP .*rename-shop acme Acme/) };
  for (const answer of [await client.deliver(payment()), await client.create("A-2"), await client.send("/readyz")])
    expect(answer).toMatchObject({ status: 503, body: refused });
  expect((await client.send("/v1/doctor")).body.findings).toContainEqual(
    expect.objectContaining({ check: "identity", level: "error" }),
  );
  const rename = { body: JSON.stringify({ from: "acme", to: "Acme" }) };
  const keyless = await client.send("/v1/identity/rename-shop", { ...rename, headers: { authorization: "" } });
  expect(keyless.status).toBe(401);

  expect((await client.send("/v1/identity/rename-shop", rename)).status).toBe(200);

  expect((await client.sell("A-2")).body.verdict).toBe("applied");
  expect((await client.order("A-1")).status).toBe("paid");
});
