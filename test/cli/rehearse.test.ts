import { readdirSync, writeFileSync } from "node:fs";
import { describe, test } from "vitest";
import { worldOf } from "../../src/testing/fakes/clock-and-random.js";
import { FakeCloudPayments, FakePayPal, stripeSubject, yookassaSubject } from "../../src/testing/index.js";
import { exceptionsIn, reportIn, settingsOf, stripeAccount } from "./rehearsal-support.js";
import { API_KEY, listAll, SETTINGS, workspace } from "./support.js";

const JSON_REPORT = ["rehearse", "--json"];

function cloudpayments(mode: "test" | "live" = "test") {
  const fake = new FakeCloudPayments(worldOf({}), mode);
  for (const card of ["4000000000003055", "4111111111111111"]) fake.saveCard(card);
  return fake;
}

function fiscalYookassa() {
  const account = yookassaSubject.open(worldOf({}), "test");
  account.shop.fiscalization = "ffd_1.2";
  return account;
}

describe.concurrent("against a fake over HTTP", () => {
  test("Stripe agrees at every step, shown as a table with progress", async (context) => {
    const { account, env, space } = await stripeAccount(context);
    writeFileSync(
      space.path(".env"),
      `STRIPE_SECRET_KEY=${env.STRIPE_SECRET_KEY}\nSTRIPE_API_URL=${env.STRIPE_API_URL}\n`,
    );
    const { status, stdout, stderr } = await space.run(["rehearse"], { STRIPE_READS_PER_SECOND: "1000" });

    context.expect(stdout.split("\n").map((line) => line.split(/ {2,}/))).toEqual([
      [""],
      ["STEP", "RESULT", "BOOKS", "STRIPE"],
      ...[
        ["key", "-"],
        ["payment", "paid 49.00, fee 1.72 USD"],
        ["decline", "no money"],
        ["hold and partial capture", "paid 30.00"],
        ["part payments", "paid 49.00 USD, payments 2"],
        ["capture through tillbook", "paid 30.00"],
        ["release through tillbook", "no money"],
        ["checkout page", "open page for 49.00 USD"],
        ["page withdrawal", "withdrawn page for 49.00 USD"],
        ["partial refund", "paid 49.00, refunded 10.00"],
        ["the same refund key again", "paid 49.00, refunded 10.00"],
        ["failed refund", "paid 49.00, refund failed 10.00"],
        ["chargeback", "paid 49.00, disputed 49.00"],
        ["sweep", "paid 49.00"],
        ["renewal", "active, 49.00 USD + 49.00 USD"],
        ["audit", "-"],
      ].map(([step, seen]) => [step, "agreed", seen, seen]),
      [""],
      ["stripe: 16 agreed."],
      [""],
    ]);
    context.expect(stderr).toMatch(/\[1\/16\] key: agreed\n(.*\n)*\[16\/16\] audit: agreed\n$/);
    context.expect(status).toBe(0);
    const payments = account.payments();
    context
      .expect(payments.map(({ captured }) => captured).sort())
      .toEqual([0, 0, 1500, 3000, 3000, 3400, ...Array(8).fill(4900)]);
    context.expect(payments.flatMap(({ refunds }) => refunds)).toHaveLength(3);
    context.expect(readdirSync(space.folder)).toEqual([".env"]);
  });

  const NO_BILLING = { renewal: "skipped" };
  const NO_TRIGGERS = { "failed refund": "skipped", chargeback: "skipped", ...NO_BILLING };
  test.for([
    [
      "paypal",
      () => new FakePayPal({}, "test"),
      { "page withdrawal": "skipped", "failed refund": "skipped", ...NO_BILLING },
    ],
    ["yookassa", () => yookassaSubject.open(worldOf({}), "test"), { "page withdrawal": "skipped", ...NO_TRIGGERS }],
    ["yookassa", fiscalYookassa, { "page withdrawal": "skipped", ...NO_TRIGGERS }],
    ["cloudpayments", cloudpayments, NO_TRIGGERS],
  ] as const)("%s agrees as far as its API goes, and says why not further", async ([name, open, skipped], context) => {
    const account = open();
    const env = await settingsOf(context, name, account);
    const outcome = await workspace(context).run(JSON_REPORT, env);

    const report = reportIn(outcome);
    context.expect(exceptionsIn(report), outcome.stdout).toEqual(skipped);
    for (const { reason } of report.steps.filter(({ step }) => step in skipped)) context.expect(reason).toMatch(/\.$/);
    context.expect(outcome.status).toBe(0);
    context.expect(account.payments().filter(({ held }) => held > 0)).toEqual([]);
    const keys = Object.entries(env).filter(([variable]) => /SECRET|_ID$/.test(variable));
    for (const [, key] of keys) context.expect(outcome.stdout + outcome.stderr).not.toContain(key);
  });

  test("an account that can play no payment is told that nothing was shown", async (context) => {
    const env = await settingsOf(context, "cloudpayments", new FakeCloudPayments(worldOf({}), "test"));
    context
      .expect((await workspace(context).run(["rehearse"], env)).stdout)
      .toMatch(/14 skipped\.\nNO PAYMENT WAS PLAYED/);
  });

  test("every account is rehearsed, or the one that --source names", async (context) => {
    const { account, env, space } = await stripeAccount(context);
    const other = await settingsOf(context, "yookassa", yookassaSubject.open(worldOf({}), "test"));
    const second = Object.fromEntries(Object.entries(other).map(([name, value]) => [`${name}__RU`, value]));
    const sourcesOf = async (...flags: string[]) =>
      JSON.parse((await space.run([...JSON_REPORT, ...flags], { ...env, ...second })).stdout).sources.map(
        ({ source }) => source,
      );

    context.expect(await sourcesOf("--source", "yookassa-ru")).toEqual(["yookassa-ru"]);
    context.expect(account.calls).toEqual([]);
    context.expect(await sourcesOf()).toEqual(["stripe", "yookassa-ru"]);
    context.expect(await space.run(["rehearse", "--source", "signed"], { ...env, ...second })).toMatchObject({
      status: 2,
      stderr: "tillbook: The source signed cannot be rehearsed. Those that can are: stripe, yookassa-ru.\n",
    });
  });

  test("a till that serves the same account books none of it", async (context) => {
    const { account, env, space } = await stripeAccount(context);
    const settings = { ...SETTINGS, ...env, STRIPE_ORDER_KEY: "tillbook_order" };
    const { url } = await space.serve(settings);
    context.expect((await space.run(["rehearse"], settings)).status).toBe(0);

    account.webhooks.receiver = async (request) =>
      fetch(`${url}/webhooks/stripe`, { method: "POST", headers: request.headers, body: await request.text() });
    const answers = await account.webhooks.deliver();
    context.expect(answers.length).toBeGreaterThan(8);
    // A refund's or a dispute's event takes a read to tell whose it is.
    const headers = { authorization: `Bearer ${API_KEY}` };
    const metrics = async () => (await fetch(`${url}/metrics`, { headers })).text();
    await context.expect
      .poll(metrics, { timeout: 60_000 })
      .not.toMatch(/^tillbook_jobs\{queue="reread\.stripe"\} [1-9]/m);
    for (const list of ["orders", "ledger", "cases", "notices"]) context.expect(await listAll(url, list)).toEqual([]);
  });
});

describe.concurrent("never with real money", () => {
  test.for([
    [{ TILLBOOK_MODE: "live" }, "TILLBOOK_MODE must be test, since a rehearsal makes payments."],
    [{ STRIPE_SECRET_KEY: "sk_live_keyOfALiveAccount" }, "STRIPE_SECRET_KEY is a live key"],
  ] as const)("%o is refused before any call", async ([setting, message], context) => {
    const { account, env, space } = await stripeAccount(context);
    const { status, stderr } = await space.run(["rehearse"], { ...env, ...setting });
    context.expect([status, account.calls]).toEqual([2, []]);
    context.expect(stderr).toContain(message);
  });

  test.for([
    ["paypal", () => new FakePayPal({}, "live")],
    ["yookassa", () => yookassaSubject.open(worldOf({}), "live")],
    ["cloudpayments", () => cloudpayments("live")],
  ] as const)("a live account at %s is left as it was", async ([name, open], context) => {
    const account = open();
    const before = account.payments();
    const env = await settingsOf(context, name, account);
    const { status, stderr } = await workspace(context).run(["rehearse"], env);
    context.expect(status, stderr).toBe(2);
    context.expect(stderr).toMatch(/live/);
    context.expect([account.payments(), account.pages?.()]).toEqual([before, []]);
  });

  test("a test key that reads live payments goes no further", async (context) => {
    const account = stripeSubject.open(worldOf({}), "test");
    account.pay({ shop: "acme", orderId: "1", amount: 100, currency: "USD", otherMode: true });
    const { status } = await workspace(context).run(["rehearse"], await settingsOf(context, "stripe", account));
    context.expect([status, account.calls.map(({ method }) => method)]).toEqual([2, ["GET"]]);
  });
});
