import { expect, test } from "vitest";
import { BASKET, EMAIL, item, openReceiptShop, receiptOf } from "../../support/receipts.js";
import { confirm, FORM, openForm, review } from "./refund-form.js";
import { hiddenFields, type Seen, signIn, type Visitor } from "./support.js";

/** Types a quantity into each of the form's item fields, in order. */
function choose(clerk: Visitor, form: Seen, ...quantities: string[]): Promise<Seen> {
  const names = [...form.html.matchAll(/ name="(item:[^"]*)"/g)].map(([, name]) => name);
  return review(clerk, form, Object.fromEntries(names.map((name, index) => [name, quantities[index] ?? ""])));
}

test("staff choose the returned items, and the amount and the receipt follow", async () => {
  const { shop, sent, order } = await openReceiptShop(BASKET);
  const clerk = await signIn(shop, "finance");
  const form = await openForm(clerk);
  expect(form.text).toContain("<b>Tea</b> 3 bought for 30.00 RUB; 3 left.");
  expect(form.html).not.toContain('name="amount"');
  const page = await choose(clerk, form, "2", "0,2");
  expect(page.text).toMatch(/Refund 26.00 RUB\?.*<b>Tea<\/b> 2 20.00 RUB Cheese 0.2 6.00 RUB/);
  expect(page.text).not.toContain("Bag");
  const made = await clerk.followed(await confirm(clerk, page));
  expect(made.text).toMatch(/Refund of 26.00 RUB.*Receipt Being registered.*Cheese 0.2 6.00 RUB/);
  expect(sent()).toMatchObject([{ receipt: receiptOf(item("<b>Tea</b>", 2, "10.00"), item("Cheese", 0.2, "30.00")) }]);

  const again = await openForm(clerk);
  expect(again.text).toMatch(/1 left.*0.3 left.*1 left/);
  await confirm(clerk, await review(clerk, again, { items: "all" }));
  expect(sent()[1].receipt.items).toMatchObject([{ quantity: 1 }, { quantity: 0.3 }, { quantity: 1 }]);
  expect((await order()).status).toBe("refunded");
  const orderPage = await clerk.get("/orders/A-1001");
  expect(orderPage.text).toContain("Received Being registered");
  for (const { html } of [form, page, made, orderPage]) expect(html).not.toContain(EMAIL);
});

test("returning everything at once sends no receipt, since the provider has it", async () => {
  const { shop, sent } = await openReceiptShop(BASKET);
  const clerk = await signIn(shop, "finance");
  await confirm(clerk, await review(clerk, await openForm(clerk), { items: "all" }));
  expect(sent()).toMatchObject([{ amount: { value: "49.00" } }]);
  expect(sent()[0].receipt).toBeUndefined();
});

test("counts what earlier refunds returned, unless they failed, and names each mistake", async () => {
  const { shop, account, paymentId, requestRefund, deliver } = await openReceiptShop(BASKET);
  const oneTea = { receipt: receiptOf(item("<b>Tea</b>", 1, "10.00")) };
  account.setRefundOutcome("failed");
  await requestRefund(1000, oneTea);
  account.setRefundOutcome("succeeded");
  await requestRefund(1000, oneTea);
  account.refund(paymentId, 2000);
  await deliver();
  const clerk = await signIn(shop, "finance");
  const form = await openForm(clerk);
  expect(form.text).toMatch(/An earlier refund named no items.*30.00 RUB; 2 left/);
  for (const typed of ["3", "-1", "one", "1_1"]) {
    expect(await choose(clerk, form, typed)).toMatchObject({ status: 422, text: expect.stringContaining("0 to 2.") });
  }
  expect((await choose(clerk, form)).text).toContain("Choose at least one item");
  expect((await choose(clerk, form, "2")).text).toContain("more than the 19.00 RUB that is left");
});

test("tells apart two lines that differ only in their marking code", async () => {
  const boots = (code: string) => item("Boots", 1, "24.50", { mark_code_info: { gs_1m: code } });
  const { shop, sent } = await openReceiptShop(receiptOf(boots("first"), boots("second")));
  const clerk = await signIn(shop, "finance");
  await confirm(clerk, await choose(clerk, await openForm(clerk), "", "1"));
  await confirm(clerk, await review(clerk, await openForm(clerk), { items: "all" }));
  expect(sent().map(({ receipt }) => receipt.items)).toEqual([[boots("second")], [boots("first")]]);
});

test("offers no items when the payment may be for either of two baskets, and says why a part is refused", async () => {
  const { shop, sent } = await openReceiptShop(BASKET, receiptOf(item("Coffee", 1, "49.00")));
  const clerk = await signIn(shop, "finance");
  const form = await openForm(clerk);
  expect(form.text).toContain("Only the whole payment");
  const refused = await review(clerk, form, { amount: "10" });
  expect(refused).toMatchObject({ status: 422, text: expect.stringContaining("its items are not known here") });
  const posted = await clerk.post(`${FORM}/confirm`, { ...hiddenFields(form, "/refund"), amount: "10" });
  expect(posted.text).toMatch(/The refund was not made.*its items are not known here/);
  expect(sent()).toEqual([]);
});
