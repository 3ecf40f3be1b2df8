import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { stripeShop } from "./stripe-shop.js";

test("orders checkout asks for a part, with a basket, an email address, a hold and options", async (context) => {
  const { fake, run, json, space } = await stripeShop(context);
  writeFileSync(space.path("items.json"), JSON.stringify([{ name: "Lesson", quantity: 3, unitAmount: 500 }]));
  writeFileSync(space.path("options.json"), JSON.stringify({ client_reference_id: "term-1" }));
  expect(await json("orders create B-2 --amount 4500 --currency USD --part-payments")).toMatchObject({
    partPayments: true,
  });
  const checkout = "orders checkout B-2 --success-url https://shop.example/ok --cancel-url https://shop.example/no";

  expect(await run(`${checkout} --items options.json`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--items options.json must hold one JSON list"),
  });
  const more = "--customer-email a@example.com --capture manual --provider-options options.json";
  expect(await run(`${checkout} --amount 1500 --items items.json ${more}`)).toMatchObject({ status: 0 });
  const session = fake.checkout.complete(fake.checkout.all()[0] ?? "");
  expect(session).toMatchObject({ amount_total: 1500, customer_email: "a@example.com", client_reference_id: "term-1" });
  expect(fake.payments.get(session).status).toBe("requires_capture");
});
