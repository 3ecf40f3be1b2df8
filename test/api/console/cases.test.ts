import { expect, test } from "vitest";
import { payment } from "../../support/events.js";
import { openShop } from "../../support/shop.js";
import { openStripeShop } from "../../support/stripe-shop.js";
import { HOUR } from "../../support/time.js";
import { signIn } from "./support.js";

test("a case gives its advice, and is resolved once, with a note and a name", async () => {
  const shop = await openShop();
  await shop.createOrder();
  await shop.send(payment({ amount: 9800 }));
  const page = `/cases/${(await shop.openCases())[0]?.id}`;
  const [support, viewer] = [await signIn(shop, "support", { name: "Olga" }), await signIn(shop, "viewer")];

  expect((await viewer.get("/cases?kind=overpaid")).html).toContain(page);
  expect((await viewer.get("/cases?kind=dispute")).html).not.toContain(page);
  expect((await support.get(page)).html).toContain('/orders/A-1001/refund"');
  viewer.cookies.set("tillbook_lang", "ru");
  const readOnly = await viewer.get(page);
  expect(readOnly.text).toMatch(/Переплата.*98,00 USD/);
  expect(readOnly.html).not.toMatch(/\/(resolve|refund)"/);
  expect((await viewer.post(`${page}/resolve`, { note: "no" })).status).toBe(403);

  const blank = await support.post(`${page}/resolve`, { note: " " });
  expect(blank).toMatchObject({ status: 400, text: expect.stringContaining("Say what was done.") });
  const resolved = await support.post(`${page}/resolve`, { note: "<i>A tip</i>" }).then(support.followed);
  expect(resolved.text).toContain("Resolved by Olga Note <i>A tip</i>");
  const late = await support.post(`${page}/resolve`, { note: "Second thoughts" });
  expect(late).toMatchObject({ status: 409, text: expect.stringContaining("not saved: Second thoughts") });
  expect((await support.get("/cases")).text).toContain("Nothing needs you");
  expect((await support.get("/cases?state=resolved")).html).toContain(page);
});

test("finance can start a sweep from a case about missed webhooks", async () => {
  const { shop, pay, sweep } = await openStripeShop();
  await shop.createOrder();
  pay();
  await shop.advance(2 * HOUR);
  await sweep();
  expect(await shop.openCaseKinds()).toEqual(["missed_webhooks"]);
  const page = `/cases/${(await shop.openCases())[0]?.id}`;
  const [support, finance] = [await signIn(shop, "support"), await signIn(shop, "finance")];

  expect((await support.get(page)).html).not.toContain(`${page}/sweep`);
  expect((await support.post(`${page}/sweep`)).status).toBe(403);
  expect((await finance.get(page)).html).toContain(`${page}/sweep`);
  expect((await finance.post(`${page}/sweep`)).status).toBe(303);
  expect(await shop.list("/v1/actions", { actor: finance.user.id })).toContainEqual(
    expect.objectContaining({ action: "reconcile.start" }),
  );
});
