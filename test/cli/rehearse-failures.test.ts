import { describe, test } from "vitest";
import { worldOf } from "../../src/testing/fakes/clock-and-random.js";
import type { Call } from "../../src/testing/fakes/faults.js";
import type { StripeAccount } from "../../src/testing/fakes/stripe/provider-under-test.js";
import { FakeCloudPayments, FakePayPal, yookassaSubject } from "../../src/testing/index.js";
import { exceptionsIn, reportIn, STEPS, settingsOf, stripeAccount } from "./rehearsal-support.js";
import { workspace } from "./support.js";

const IMPATIENT = ["rehearse", "--json", "--wait", "2s"];
const ALWAYS = { times: Number.POSITIVE_INFINITY };

/** How the id of the order that is left for the sweep ends, in JSON. */
const SWEPT_ORDER = `-${STEPS.indexOf("sweep") + 1}"`;

const makesHold = ({ body }: Call) => body.includes("capture_method=manual");
const holdsOf = (account: StripeAccount) => account.fake.payments.all().filter((it) => it.capture_method === "manual");

/** Each is a way in which a provider might differ from what tillbook takes it to do. */
const MISBEHAVIOURS: [what: string, step: string, field: string, plant: (account: StripeAccount) => void][] = [
  [
    "forgets idempotency keys",
    "the same refund key again",
    "refunds.length",
    ({ fake, faults, isRefundCall }) => {
      const made = new Set<string>();
      const makeAnother = ({ id, payment_intent, amount }) =>
        made.has(id) ? fake.refunds.create(payment_intent, { amount }) : void made.add(id);
      faults.edit(makeAnother, { where: isRefundCall, ...ALWAYS });
    },
  ],
  [
    "captures the whole of a hold",
    "hold and partial capture",
    "totals.paid",
    ({ fake }) => {
      const capture = fake.payments.capture.bind(fake.payments);
      fake.payments.capture = (id) => capture(id);
    },
  ],
  [
    "leaves a withdrawn page open",
    "page withdrawal",
    "page.payable",
    ({ fake, faults }) =>
      faults.edit(
        ({ id }: { id: string }) => {
          fake.checkout.get(id).status = "open";
        },
        { path: /\/expire$/, ...ALWAYS },
      ),
  ],
  [
    "leaves a payment out of its lists",
    "sweep",
    "totals.paid",
    ({ faults }) =>
      faults.edit(
        (list) => ({ ...list, data: list.data.filter((item) => !JSON.stringify(item).includes(SWEPT_ORDER)) }),
        {
          where: ({ query }) => query.includes("created"),
          ...ALWAYS,
        },
      ),
  ],
  [
    "never announces a chargeback",
    "chargeback",
    "event",
    ({ faults }) =>
      faults.edit((list) => ({ ...list, data: list.data.filter(({ type }) => type !== "charge.dispute.created") }), {
        path: "/v1/events",
        ...ALWAYS,
      }),
  ],
  [
    "drops a payment's metadata",
    "payment",
    "tillbook_shop",
    ({ fake, faults }) =>
      faults.edit(
        ({ id }: { id: string }) => {
          fake.payments.get(id).metadata = {};
        },
        { method: "POST", path: "/v1/payment_intents", where: ({ body }) => /-2(&|$)/.test(body) },
      ),
  ],
  [
    "names another fee each time",
    "payment",
    "fee",
    ({ faults, calls }) =>
      faults.edit(
        ({ latest_charge }) => {
          if (latest_charge?.balance_transaction?.fee) latest_charge.balance_transaction.fee += calls.length;
        },
        { method: "GET", path: /^\/v1\/payment_intents\//, ...ALWAYS },
      ),
  ],
];

describe.concurrent("a provider that misbehaves", () => {
  test.for(MISBEHAVIOURS)("one that %s fails the step %j on %s", async ([, step, field, plant], context) => {
    const { account, env, space } = await stripeAccount(context);
    plant(account);
    const outcome = await space.run(IMPATIENT, env);

    const { steps } = reportIn(outcome);
    context
      .expect(
        steps.find((each) => each.step === step),
        outcome.stdout,
      )
      .toMatchObject({ result: "disagreed", field });
    context.expect(steps.find((each) => each.step === "decline")?.result).toBe("agreed");
    context.expect(outcome.stderr).toContain(`"${step}" (${field})`);
    context.expect([outcome.status, JSON.parse(outcome.stdout).ok]).toEqual([1, false]);
  });

  test("one that takes longer than --wait over a chargeback has shown nothing either way", async (context) => {
    const { fake, env, space } = await stripeAccount(context);
    fake.settings.bankDelay = 600_000;
    const outcome = await space.run(IMPATIENT, env);
    context
      .expect(exceptionsIn(reportIn(outcome)))
      .toEqual({ "failed refund": "skipped", chargeback: "skipped", renewal: "skipped" });
    context.expect(outcome.stdout).toContain("had not opened the chargeback after 2 s. A longer --wait may show it.");
    context.expect(outcome.status).toBe(0);
  });
});

describe.concurrent("a key that will not do", () => {
  test.for([
    ["rak_dispute_read", "key"],
    ["rak_payment_intent_write", "payment"],
    ["rak_checkout_session_write", "checkout page"],
    ["rak_charge_write", "partial refund"],
  ] as const)("the missing %s is named at the step %j, and the account is not", async ([permission, step], context) => {
    const { fake, env, space } = await stripeAccount(context);
    fake.settings.deniedPermissions = [permission];
    const outcome = await space.run(IMPATIENT, env);

    const failed = reportIn(outcome).steps.find((each) => each.step === step);
    context
      .expect(failed)
      .toMatchObject({ result: "failed", reason: context.expect.stringContaining(permission.slice(4)) });
    context.expect(outcome.stdout).not.toMatch(new RegExp(`acct_|sk_test|${env.STRIPE_SECRET_KEY?.slice(-4)}'`));
    context.expect(outcome.status).toBe(1);
  });

  test("a PayPal app without a scope is told which feature to tick, and the other steps are played", async (context) => {
    const fake = new FakePayPal({}, "test");
    fake.account.settings.features = { ...fake.account.settings.features, disputes: false };
    const outcome = await workspace(context).run(IMPATIENT, await settingsOf(context, "paypal", fake));
    const [key, payment] = reportIn(outcome).steps;
    context.expect(key?.reason).toContain('tick "Customer disputes"');
    context.expect([key?.result, payment?.result, outcome.status]).toEqual(["failed", "agreed", 1]);
  });

  test.for([
    ["stripe", "STRIPE_SECRET_KEY", "sk_test_wrongKey", /Invalid API Key/],
    ["paypal", "PAYPAL_CLIENT_SECRET", "wrongKey", /refuses the client id and secret/],
    ["yookassa", "YOOKASSA_SECRET_KEY", "test_wrongKey", /does not accept this shop id and secret key/],
    ["cloudpayments", "CLOUDPAYMENTS_API_SECRET", "wrongKey", /401/],
  ] as const)("a wrong one ends the rehearsal of %s at once", async ([name, variable, key, cause], context) => {
    const account = {
      stripe: async () => (await stripeAccount(context)).account,
      paypal: () => new FakePayPal({}, "test"),
      yookassa: () => yookassaSubject.open(worldOf({}), "test"),
      cloudpayments: () => new FakeCloudPayments(worldOf({}), "test"),
    };
    const env = await settingsOf(context, name, await account[name]());
    const { status, stdout, stderr } = await workspace(context).run(["rehearse"], { ...env, [variable]: key });
    context.expect(stdout).toMatch(cause);
    context.expect(stdout).toContain(`${name}: 1 failed, ${STEPS.length - 1} not run.`);
    context.expect(stdout + stderr).not.toContain("wrongKey");
    context.expect(status).toBe(1);
  });

  test("with no key at all, it says which to set", async (context) => {
    context.expect(await workspace(context).run(["rehearse"])).toMatchObject({
      status: 2,
      stderr: context.expect.stringContaining("Set a test key, such as STRIPE_SECRET_KEY"),
    });
  });

  test("a good card that the account refuses is reported in the provider's words", async (context) => {
    const { account, env, space } = await stripeAccount(context);
    const intent = { id: "pi_1", created: 1, status: "requires_payment_method" };
    const error = { type: "card_error", message: "A rule has blocked it.", payment_intent: intent };
    account.faults.fail({ status: 402, body: { error }, where: ({ body }) => /pm_card_createDispute/.test(body) });
    const outcome = await space.run(IMPATIENT, env);
    context.expect(exceptionsIn(reportIn(outcome))).toEqual({ chargeback: "failed" });
    context.expect(outcome.stdout).toContain("A rule has blocked it.");
  });

  test("an address that the provider quotes stays out of the report", async (context) => {
    const { account, env, space } = await stripeAccount(context);
    const error = { type: "invalid_request_error", message: "Ask the owner, ann.lee+shop@example.com, to verify it." };
    account.faults.fail({ status: 400, body: { error }, method: "POST", path: "/v1/payment_intents", ...ALWAYS });
    context.expect((await space.run(IMPATIENT, env)).stdout).toContain("Ask the owner, [email], to verify it.");
  });
});

describe.concurrent("a rehearsal that is cut short", () => {
  test.for(["SIGINT", "SIGHUP"] as const)("%s releases the hold, and reports what had run", async (signal, context) => {
    const { account, env, space } = await stripeAccount(context);
    account.fake.settings.bankDelay = 600_000;
    const gate = account.faults.hold({ where: makesHold, when: "after" });
    const running = space.start(["rehearse", "--json"], env);
    await gate.reached;
    running.child.kill(signal);
    await running.prints("stderr", /Stopping, and releasing/);
    context.expect(holdsOf(account)).toMatchObject([{ status: "requires_capture" }]);
    gate.open();
    const outcome = await running.ended;

    context.expect(holdsOf(account)).toMatchObject([{ status: "canceled" }]);
    const { steps, stopped, leftovers } = reportIn(outcome);
    context
      .expect(steps.map(({ result }) => result))
      .toEqual([...Array(3).fill("agreed"), ...Array(STEPS.length - 3).fill("not_run")]);
    context.expect([stopped?.cause, leftovers, outcome.status]).toEqual(["interrupted", [], 1]);
    context.expect(outcome.stderr).toMatch(/The rehearsal of stripe was interrupted\.\n$/);
  });

  test("a lost reply, a rate limit and a failed read end nothing, and make no second hold", async (context) => {
    const { account, env, space } = await stripeAccount(context);
    account.faults.loseReply({ where: makesHold });
    account.faults.rateLimit();
    account.faults.rateLimit({ path: "/v1/balance_transactions" });
    account.faults.fail({
      path: "/v1/checkout/sessions",
      where: ({ query }) => /payment_intent/.test(query),
      times: 2,
    });
    const { status, stdout } = await space.run(["rehearse"], env);
    context.expect(status, stdout).toBe(0);
    // One for each step that makes a hold.
    context.expect(holdsOf(account).map(({ status }) => status)).toEqual(["succeeded", "succeeded", "canceled"]);
  });

  test("a hold whose reply is lost at Ctrl-C is found by its key, and released", async (context) => {
    const { account, env, space } = await stripeAccount(context);
    account.faults.loseReply({ where: makesHold, ...ALWAYS });
    const running = space.start(["rehearse", "--json"], env);
    await context.expect.poll(() => holdsOf(account), { timeout: 60_000 }).toHaveLength(1);
    running.child.kill("SIGINT");
    await running.prints("stderr", /Stopping, and releasing/);
    account.faults.clear();
    context.expect(reportIn(await running.ended).leftovers).toEqual([]);
    context.expect(holdsOf(account)).toMatchObject([{ status: "canceled" }]);
  });

  test("a provider that goes down for good leaves a hold, which is named", async (context) => {
    const { account, env, space } = await stripeAccount(context);
    account.faults.fail({ status: 503, where: () => holdsOf(account).length > 0, ...ALWAYS });
    const { status, stdout, stderr } = await space.run(["rehearse", "--wait", "1s"], env);
    context
      .expect(stdout)
      .toMatch(/A test hold of 49\.00 USD for the order rehearsal-\w+-4 may be left \(Stripe answered 503/);
    context.expect(stderr).toContain("stopped, because the provider gave no usable answer.");
    context.expect(status).toBe(1);
  });

  test("a provider that is down from the start is said to be", async (context) => {
    const { account, env, space } = await stripeAccount(context);
    account.faults.loseReply({ when: "before", ...ALWAYS });
    const { status, stderr } = await space.run(["rehearse", "--wait", "1s"], env);
    context.expect(stderr).toContain("The rehearsal of stripe stopped, because the provider gave no usable answer.");
    context.expect(status).toBe(1);
  });
});
