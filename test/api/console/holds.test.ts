import { expect, test } from "vitest";
import { stripeSubject, yookassaSubject } from "../../../src/testing/index.js";
import { openProviderShop } from "../../support/provider-shop.js";
import { BASKET, EMAIL, item, receiptOf } from "../../support/receipts.js";
import { signIn } from "./support.js";

const ORDER = "/orders/A-1001";

test("staff capture the items that they ship, once, and a refund then offers those", async () => {
  const { shop, account, createOrder, openPage, payAt, order } = await openProviderShop(yookassaSubject);
  await createOrder();
  await payAt(await openPage({ capture: "manual", receipt: BASKET }));
  const hold = `${ORDER}/holds/yookassa/${(await order()).payments[0]?.id}`;
  const [clerk, support] = [await signIn(shop, "finance"), await signIn(shop, "support")];
  expect((await support.get(ORDER)).text).toMatch(/Held 49.00 RUB Lapses .*Your role cannot capture/);
  expect((await support.get(`${hold}/capture`)).status).toBe(403);

  const [form, stale] = [await clerk.get(`${hold}/capture`), await clerk.get(`${hold}/release`)];
  const review = (fields: Record<string, string>) => clerk.submit(form, "/capture", fields);
  expect((await review({ "quantity:0": "4" })).text).toContain("Type a quantity from 0 to 3.");
  expect((await review({})).text).toContain("Choose at least one item.");
  expect((await review({ "quantity:0": "1", amount: "11" })).text).toContain("more than the chosen items come to");
  const page = await review({ "quantity:0": "2", "quantity:1": "0,2" });
  expect(page.text).toMatch(/Capture 26.00 RUB\?.*other 23.00 RUB.*from 49.00 RUB to 26.00 RUB.*<b>Tea<\/b> 2 20.00/);
  expect(page.html).not.toContain(EMAIL);

  for (const _click of [1, 2]) expect((await clerk.submit(page, "/confirm")).text).toContain("has been captured");
  expect((await clerk.submit(stale, "/release")).text).toMatch(/not carried out The hold had already been captured/);
  expect(account.calls.filter((call) => account.isHoldCall?.(call)).map(({ body }) => JSON.parse(body))).toMatchObject([
    { amount: { value: "26.00" }, receipt: receiptOf(item("<b>Tea</b>", 2, "10.00"), item("Cheese", 0.2, "30.00")) },
  ]);
  expect((await clerk.get(ORDER)).text).toMatch(/Asked to capture a hold.*49.00 RUB → 26.00 RUB/);
  const refund = await clerk.followed(await clerk.get(`${ORDER}/refund`));
  expect(refund.text).toContain("<b>Tea</b> 2 bought for 20.00 RUB");
});

test("a refused capture's case leads back to the hold, and one under way offers no button", async () => {
  const fixture = await openProviderShop(stripeSubject);
  const { shop, account } = fixture;
  await fixture.createOrder();
  const id = account.hold?.(fixture.purchase()) ?? "";
  await fixture.deliver();
  const clerk = await signIn(shop, "finance");
  const capture = `${ORDER}/holds/stripe/${id}/capture`;
  const confirm = async () => clerk.submit(await clerk.get(`${capture}/confirm?amount=4900`), "/confirm");
  expect((await clerk.submit(await clerk.get(capture), "/capture", { amount: "50" })).text).toContain(
    "Only 49.00 USD is held",
  );

  account.faults.fail({ method: "POST", status: 400 });
  expect((await confirm()).text).toMatch(/not carried out The provider refused.*stripe refused to capture 49.00 USD/);
  const [opened] = await fixture.openCases();
  expect((await clerk.get(`/cases/${opened?.id}`)).html).toContain(capture);

  account.faults.rateLimit({ method: "POST", times: Infinity });
  const waiting = await confirm();
  expect(waiting.text).toContain("A capture of 49.00 USD is under way");
  expect(waiting.html).not.toContain("/holds/");
  await fixture.expectOpenCases([]);
});
