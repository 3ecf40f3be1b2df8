import { expect, test } from "vitest";
import { timeText } from "../../../src/text/format.js";
import { connectedShop, sell } from "../../behaviour/effects/support.js";
import { openStripeShop } from "../../support/stripe-shop.js";
import { signIn, Visitor } from "./support.js";

const pageOf = (id: string) => `/console/customer?${new URLSearchParams({ id })}`;

test("a customer's page has their points and only their orders, a page at a time, until they are erased", async () => {
  const { shop } = await connectedShop();
  await sell(shop);
  await shop.runJobs();
  await shop.createOrder({ id: "other", customer: "c-170", description: "c-17" });
  for (let number = 1; number <= 25; number++) await shop.createOrder({ id: `B-${number}`, customer: "c-17" });
  const viewer = await signIn(shop, "viewer");

  expect((await viewer.get("/search?q=c-17")).location).toBe(pageOf("c-17"));
  for (const path of ["/orders", "/orders/A-1001"]) expect((await viewer.get(path)).html).toContain(pageOf("c-17"));
  const first = await viewer.get(pageOf("c-17"));
  expect(first.text).toMatch(/Loyalty points 49 points .*B-25 Unpaid .*B-1 Unpaid/);
  expect(first.text).not.toMatch(/A-1001|Subscription/);
  const second = await viewer.get(/rel="next" href="([^"]*)"/.exec(first.html)?.[1]?.replace("&amp;", "&") ?? "");
  expect(second.text).toContain("A-1001 Paid");
  expect(second.text).not.toMatch(/B-1|other/);
  expect((await new Visitor(shop).get(pageOf("c-17"))).location).toContain("/sign-in");

  expect((await shop.api("POST", "/v1/customers/c-17/erase")).status).toBe(200);
  for (const path of [pageOf("c-17"), pageOf("nobody"), pageOf("a\0b"), pageOf("x".repeat(999)), "/customer"]) {
    const { status, text } = await viewer.get(path);
    expect([status, text.includes("personal data was erased")], path).toEqual([404, true]);
  }
});

test("any id works in the address of a customer's page, and stays text", async () => {
  const { shop } = await connectedShop();
  const viewer = await signIn(shop, "viewer");
  for (const [index, customer] of ["..", "<b>/?#&id=%2F+", " Анна ", "Анна"].entries()) {
    await shop.createOrder({ id: `A-${index}`, customer });
    expect((await viewer.get(`/orders/A-${index}`)).html).toContain(`href="${pageOf(customer)}"`);
    const { text, html } = await viewer.get(pageOf(customer));
    expect(text.match(/A-\d/g)).toEqual([`A-${index}`]);
    expect(text).toContain(customer.trim());
    expect(html).not.toContain("<b>");
  }
});

test("a subscriber is found by the subscription's id, and their page and its renewal say how it stands", async () => {
  const { shop, fake, deliver } = await openStripeShop();
  const metadata = { tillbook_shop: "acme", tillbook_customer: "c-17" };
  const { id, items } = fake.subscriptions.create({ price: { amount: 1500 }, metadata, trialDays: 7 });
  await deliver();
  const viewer = await signIn(shop, "viewer");
  const dateOf = (at: number | null) => timeText("en", "UTC", at ?? 0, "date");
  const trialEnd = dateOf(fake.subscriptions.truth(id).paidThrough);

  for (const q of [id, "c-17"]) expect((await viewer.get(`/search?q=${q}`)).location).toBe(pageOf("c-17"));
  const onTrial = (await viewer.get(pageOf("c-17"))).text;
  expect(onTrial).toContain(`${id} stripe On trial ${trialEnd} No end is set ${items.data[0]?.price.id}`);
  expect(onTrial).toMatch(/Subscription Active.*has no orders yet/);

  const renewal = fake.subscriptions.renew(id, { decline: true });
  fake.subscriptions.cancel(id, "period_end");
  await deliver();
  const overdue = (await viewer.get(pageOf("c-17"))).text;
  expect(overdue).toMatch(/Subscription Not active.*Payment overdue/);
  expect(overdue).toContain(`${trialEnd} ${dateOf(fake.subscriptions.truth(id).cancelAt)}`);
  expect(overdue).toContain(`${renewal.id} By subscription Unpaid 15.00 USD`);
  const order = await viewer.get(`/orders/${renewal.id}`);
  expect(order.text).toContain(`Subscription ${id} This order is a renewal`);
  expect(order.html).toContain(`${pageOf("c-17")}#subscriptions`);
});
