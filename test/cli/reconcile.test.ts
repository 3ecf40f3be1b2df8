import { expect, test } from "vitest";
import { PAYMENT, stripeShop } from "./stripe-shop.js";

const ALWAYS = Number.POSITIVE_INFINITY;

test("reconcile outlasts a passing failure, and ends once the missed payment is booked", async (context) => {
  const { fake, run, json } = await stripeShop(context);
  fake.payments.pay(PAYMENT);
  fake.faults.fail({ path: /^\/v1\/payment_intents\/./, times: 2 });
  expect(await run("reconcile")).toEqual({
    status: 0,
    stdout: expect.stringMatching(/^SOURCE.*MISSED +WAITING\nstripe +done .* 1 +0\n$/),
    stderr: expect.stringMatching(/^stripe: /),
  });
  expect((await json("orders show A-1")).status).toBe("paid");
});

test("--since reaches a payment from before the installation", async (context) => {
  let now = Date.now;
  const { fake, json } = await stripeShop(context, () => now());
  // Only for the payment: a provider whose clock stayed there would show the installation to lie in the future.
  now = () => Date.UTC(2025, 5, 1);
  fake.payments.pay(PAYMENT);
  now = Date.now;
  expect(await json("reconcile")).toMatchObject({ data: [{ state: "idle", seen: 0 }] });
  expect(await json("reconcile --since 2025-05-31")).toMatchObject({ data: [{ state: "idle", waiting: 0 }] });
  expect((await json("orders show A-1")).status).toBe("paid");
});

test.for([
  ["the sweep", /^\/v1\/events/],
  ["a re-read", /^\/v1\/payment_intents\/./],
] as const)("reconcile gives up, with the cause, when %s keeps failing", async ([, path], context) => {
  const { fake, run } = await stripeShop(context);
  fake.payments.pay(PAYMENT);
  fake.faults.fail({ path, status: 401, times: ALWAYS });
  const { status, stdout, stderr } = await run("reconcile --patience 1s --json");
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^tillbook: .*stripe keeps failing.*401: Invalid API Key provided\.\n$/),
  ]);
  expect(JSON.parse(stdout).data[0].error).toContain("401");
});

test("--no-wait only asks, and bad flags are wrong usage", async (context) => {
  const { fake, run } = await stripeShop(context);
  fake.faults.fail({ times: ALWAYS });
  expect(await run("reconcile --no-wait")).toEqual({ status: 0, stdout: "Asked for a sweep of stripe.\n", stderr: "" });
  expect(await run("reconcile --since yesterday")).toMatchObject({ status: 2, stderr: expect.stringMatching("since") });
  expect(await run("reconcile --patience 0s")).toMatchObject({ status: 2, stderr: expect.stringMatching("patience") });
});

test("an order is paid through `orders checkout` and `orders sync`", async (context) => {
  const { fake, run } = await stripeShop(context);
  const checkout = "orders checkout A-1 --success-url https://shop.example/ok --cancel-url https://shop.example/no";
  const { stdout } = await run(checkout);
  const [session] = fake.checkout.all();
  expect(stdout).toBe(`${session?.url}\n`);
  expect(session).toMatchObject({ success_url: "https://shop.example/ok", cancel_url: "https://shop.example/no" });
  const { id } = fake.checkout.complete(session ?? "");
  expect((await run(`orders sync A-1 ${id}`)).stdout).toMatch(/^status +paid$/m);
  expect(await run(checkout)).toMatchObject({ status: 1, stderr: expect.stringContaining("(order_conflict)") });
  expect((await run(`orders sync A-1 ${id} --source signed`)).stderr).toContain("(unsupported)");
});
