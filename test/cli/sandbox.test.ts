import { appendFileSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "./support.js";

test("after init, the sandbox serves the other commands, ignores real settings and leaves nothing", async (context) => {
  const space = workspace(context);
  await space.run(["init"]);
  appendFileSync(space.path(".env"), "TILLBOOK_DATABASE=real.db\nSTRIPE_SECRET_KEY=sk_live_real\n");
  const running = space.start(["sandbox", "--empty", "--port", "0"], { TMPDIR: space.folder });
  const url = (await running.prints("stdout", /(?<=export TILLBOOK_URL=)\S+\n/)).trim();
  const run = (line: string) => space.run(line.split(" "), { TILLBOOK_URL: url });

  await run("orders create A-1 --amount 4900 --currency USD");
  const checkout = await run(
    `orders checkout A-1 --success-url ${url}/shop/orders/A-1?session={CHECKOUT_SESSION_ID} --cancel-url ${url}/shop`,
  );
  const body = new URLSearchParams({ how: "pay" });
  await fetch(checkout.stdout.trim(), { method: "POST", headers: { origin: url }, body });
  const refund = await run("refund A-1 --amount 1000 --yes --json");
  expect(JSON.parse(refund.stdout)).toMatchObject({ status: "succeeded", amount: 1000 });

  const second = await space.run(["sandbox", "--port", new URL(url).port]);
  expect(second).toMatchObject({ status: 2, stderr: expect.stringContaining("--port") });
  expect(await running.stop("SIGINT")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("finance@example.com"),
  });
  expect(readdirSync(space.folder)).toEqual([".env"]);
}, 60_000);
