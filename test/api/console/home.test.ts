import { expect, test } from "vitest";
import { payment, refund } from "../../support/events.js";
import { openShop } from "../../support/shop.js";
import { signIn } from "./support.js";

test("the home page starts with first steps, and then shows what needs a person and each currency apart", async () => {
  const shop = await openShop();
  const viewer = await signIn(shop, "viewer");
  const first = await viewer.get("/");
  expect(first.text).toMatch(/Nothing needs your attention.*What to do first.*\/webhooks\/signed/);
  expect(first.html).not.toContain("<svg");

  await shop.createOrder();
  await shop.createOrder({ id: "B", amount: 900, currency: "JPY" });
  await shop.send(payment({ fee: 100 }));
  await shop.send(refund({ amount: 1000 }));
  await shop.send(payment({ orderId: "B", amount: 500, currency: "JPY" }));
  const { text, html } = await viewer.get("/");
  expect(text).toMatch(/Needs attention 1 Open cases Underpaid/);
  expect(text).toContain("In 49.00 USD Out 11.00 USD Net 38.00 USD");
  expect(text).toContain("In 500 JPY Out 0 JPY");
  expect(text).toContain("signed Working");
  expect(text).not.toContain("What to do first");
  const axes = html.match(/<svg.*?<\/svg>/g)?.map((svg) => [...svg.matchAll(/"end">([^<]*)/g)].map(([, tick]) => tick));
  expect(axes).toEqual([
    ["600", "400", "200", "0"],
    ["60", "40", "20", "0", "−20"],
  ]);
});

test("a user of role shop lands on the orders", async () => {
  const visitor = await signIn(await openShop(), "shop");
  expect(await visitor.get("/")).toMatchObject({ status: 303, location: "/console/orders" });
  expect((await visitor.get("/statement.csv")).status).toBe(403);
});
