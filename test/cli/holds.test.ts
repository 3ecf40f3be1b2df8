import { expect, test } from "vitest";
import { PAYMENT, stripeShop } from "./stripe-shop.js";

test("a hold is released or captured only after a yes, and the command succeeds only once that is confirmed", async (context) => {
  const { fake, run } = await stripeShop(context);
  const hold = async () => {
    const { id } = fake.payments.pay({ ...PAYMENT, hold: true });
    expect((await run(`orders sync A-1 ${id}`)).stdout).toMatch(/authorized .* lapses 20/);
    return id;
  };
  expect((await run(`payments release stripe ${await hold()} --yes`)).stdout).toContain("release succeeded");

  const capture = `payments capture stripe ${await hold()} --amount 3000 --key ship-1`;
  expect(await run(capture)).toMatchObject({ status: 1, stderr: expect.stringContaining("Nothing was captured") });
  fake.faults.rateLimit({ method: "POST", times: Infinity });
  expect(await run(`${capture} --yes`)).toMatchObject({ status: 1, stderr: expect.stringContaining("--key ship-1") });
});
