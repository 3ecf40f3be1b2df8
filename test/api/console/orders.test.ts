import { expect, test } from "vitest";
import type { Role } from "../../../src/index.js";
import { connectedShop, sell } from "../../behaviour/effects/support.js";
import { openPaidShop } from "../../behaviour/refunding/support.js";
import { payment, refund } from "../../support/events.js";
import { openShop, type Shop } from "../../support/shop.js";
import { signIn } from "./support.js";

const MARKUP = "<b>/?#&";
const pageOf = (id: string) => `/console/orders/${encodeURIComponent(id)}`;

test("an order says where its money is, with the refund, points and notification states apart", async () => {
  const { shop, loyalty } = await connectedShop();
  await sell(shop, { description: MARKUP });
  await shop.runJobs();
  loyalty.reply = 500;
  const refunded = refund({ amount: 1000 });
  await shop.send(refunded);
  await shop.send(refund({ type: "refund.pending", refundId: "ref_2", amount: 500 }));
  await shop.runJobs();

  const { text, html } = await (await signIn(shop, "support")).get("/orders/A-1001");
  expect(text).toContain(
    "The customer paid 49.00 USD: 10.00 USD went back to them, 5.00 USD is on its way back, the shop keeps 34.00 USD.",
  );
  expect(text).toContain("c-17 · 49 points");
  expect(text).toContain("Payment 49.00 USD Received +49 Delivered Callback Delivered");
  expect(text).toMatch(/Refund 10.00 USD Refunded [^+−]*−10 Waiting Callback Delivered/);
  expect(text).toContain("Received 49.00 USD Unknown");
  expect(text).toMatch(/created the order.*Received from the customer: 49.00 USD.*Refunded to the customer: 10.00 USD/);
  expect(html).toContain(`/console/event?source=signed&amp;id=${refunded.id}"`);
  expect(text).toContain(MARKUP);
  expect(html).not.toContain("<b>");
});

test("a refund is offered only to those who may refund, and only where the source can", async () => {
  const offers = async (shop: Shop, role: Role) =>
    (await (await signIn(shop, role)).get("/orders/A-1001")).html.includes('/orders/A-1001/refund"');
  const { shop } = await openPaidShop();
  expect([await offers(shop, "support"), await offers(shop, "viewer")]).toEqual([true, false]);

  const withoutApi = await openShop();
  await sell(withoutApi);
  expect(await offers(withoutApi, "support")).toBe(false);
});

test("one exact hit leads to its page, and anything else to a list", async () => {
  const shop = await openShop();
  await shop.createOrder({ id: MARKUP, customer: "17" });
  await shop.createOrder({ id: "17" });
  await shop.createOrder({ id: "A-1" });
  await shop.createOrder({ id: "A-10" });
  const paid = payment({ orderId: MARKUP, paymentId: "pay_1" });
  await shop.send(paid);
  const viewer = await signIn(shop, "viewer");
  const search = (q: string) => viewer.get(`/search?${new URLSearchParams({ q })}`);

  expect((await search(' "pay_1" ')).location).toBe(pageOf(MARKUP));
  expect((await viewer.get(pageOf(MARKUP))).text).toContain("the shop has all of it");
  expect((await search("A-1")).location).toBe(pageOf("A-1"));
  expect((await search(paid.id)).location).toBe(`/console/event?source=signed&id=${paid.id}`);
  // Both an order's id and another order's customer.
  expect((await search("17")).text).toContain(`${MARKUP} Paid 49.00 USD 49.00 USD`);
  expect((await search("nobody")).text).toContain("Nothing found");
  expect((await search("")).text).toContain("What are you looking for?");

  const unpaid = await viewer.get("/orders?status=unpaid");
  expect(unpaid.text).toContain("A-10 Unpaid");
  expect(unpaid.text).not.toContain(MARKUP);
  expect((await viewer.get("/orders?status=lost")).status).toBe(400);
});

test("money that waits for its order is shown at the order's address", async () => {
  const shop = await openShop();
  const viewer = await signIn(shop, "viewer");
  expect((await viewer.get("/orders/A-1001")).status).toBe(404);
  await shop.send(payment());

  const waiting = await viewer.get("/search?q=pay_A-1001").then(viewer.followed);
  expect(waiting.text).toMatch(/A-1001 Not created yet.*pay_A-1001 signed Received 49.00 USD/);
});
