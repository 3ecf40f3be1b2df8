import { expect, test } from "vitest";
import { stripeSubject } from "../../../src/testing/index.js";
import { openProviderShop } from "../../support/provider-shop.js";

test("an order that a failover loses while its page is being made is not found, and gets no page", async () => {
  const { shop, account, createOrder, checkout } = await openProviderShop(stripeSubject);
  await createOrder();
  const gate = account.faults.hold({ method: "POST" });
  const asked = checkout();
  await gate.reached;
  await shop.sql("delete from tillbook_orders");
  gate.open();

  expect(await asked).toMatchObject({ status: 404, body: { code: "not_found" } });
  expect(await shop.sql("select id from tillbook_pages")).toEqual([]);
});
