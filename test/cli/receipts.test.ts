import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { worldOf } from "../../src/testing/fakes/clock-and-random.js";
import { stripeSubject, yookassaSubject } from "../../src/testing/index.js";
import { BASKET, item, receiptOf } from "../support/receipts.js";
import { SETTINGS, workspace } from "./support.js";

test("--receipt sends a file's receipt with a checkout, with a refund, and as a closing receipt", async (context) => {
  const space = workspace(context);
  const account = yookassaSubject.open(worldOf({}), "test");
  const api = await account.listen();
  context.onTestFinished(() => api.close());
  const { shopId, secretKey, apiUrl } = account.options(api.url);
  const yookassa = { YOOKASSA_SHOP_ID: String(shopId), YOOKASSA_SECRET_KEY: secretKey, YOOKASSA_API_URL: apiUrl };
  const { url } = await space.serve({ ...SETTINGS, ...yookassa });
  const run = (line: string) => space.run(line.split(" "), { ...SETTINGS, TILLBOOK_URL: url });
  const bag = receiptOf(item("Bag", 1, "4.00"));
  for (const [name, receipt] of Object.entries({ basket: BASKET, bag, list: [] })) {
    writeFileSync(join(space.folder, `${name}.json`), JSON.stringify(receipt));
  }

  await run("orders create A-1 --amount 4900 --currency RUB");
  const urls = "--success-url https://shop.example/a --cancel-url https://shop.example/b";
  const page = await run(`orders checkout A-1 --source yookassa ${urls} --receipt basket.json`);
  await account.payAt(page.stdout.trim());
  await run(`orders sync A-1 ${account.payments()[0]?.id} --source yookassa`);
  expect(await run("refund A-1 --amount 400 --yes --receipt list.json")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--receipt list.json must hold one JSON object"),
  });
  expect(await run("refund A-1 --amount 400 --yes --receipt bag.json")).toMatchObject({ status: 0 });
  const writes = account.calls.filter(({ method }) => method === "POST");
  expect(writes.map(({ body }) => JSON.parse(body).receipt)).toEqual([BASKET, bag]);

  account.faults.fail({ where: account.closing.isCall, status: 400 });
  const refused = await run("receipts close A-1 --receipt bag.json --key box-1 --json");
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("It was not issued") });
  const retried = await run(`receipts retry A-1 ${JSON.parse(refused.stdout).id}`);
  expect(retried).toMatchObject({ status: 0, stdout: expect.stringMatching(/status +pending\namount +4.00 RUB/) });
});

test("--receipt is refused for a source that has no receipts", async (context) => {
  const space = workspace(context);
  const account = stripeSubject.open(worldOf({}), "test");
  const api = await account.listen();
  context.onTestFinished(() => api.close());
  const { secretKey, apiUrl } = account.options(api.url);
  const { url } = await space.serve({
    ...SETTINGS,
    STRIPE_WEBHOOK_SECRET: "whsec_unused",
    STRIPE_SECRET_KEY: secretKey,
    STRIPE_API_URL: apiUrl,
  });
  const run = (line: string) => space.run(line.split(" "), { ...SETTINGS, TILLBOOK_URL: url });
  writeFileSync(join(space.folder, "basket.json"), JSON.stringify(BASKET));
  const refusal = { status: 2, stderr: expect.stringContaining("the source stripe issues no fiscal receipts") };

  await run("orders create A-1 --amount 4900 --currency USD");
  const urls = "--success-url https://shop.example/a --cancel-url https://shop.example/b";
  expect(await run(`orders checkout A-1 --source stripe ${urls} --receipt basket.json`)).toMatchObject(refusal);
  const paymentId = account.pay({ shop: "acme", orderId: "A-1", amount: 4900, currency: "USD" });
  await run(`orders sync A-1 ${paymentId} --source stripe`);
  expect(await run("refund A-1 --amount 4900 --yes --receipt basket.json")).toMatchObject(refusal);
  expect(account.calls.filter(({ method }) => method === "POST")).toEqual([]);
});
