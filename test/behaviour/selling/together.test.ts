import { expect, test } from "vitest";
import type { ClosingReceipt } from "../../../src/index.js";
import { yookassaSubject } from "../../../src/testing/index.js";
import { expectCleanAudit } from "../../support/audit.js";
import { openProviderShop, SUBJECTS } from "../../support/provider-shop.js";
import { item, receiptOf } from "../../support/receipts.js";

const PREPAID = { payment_mode: "full_prepayment", vat_code: 12 };

test.each(SUBJECTS)("a part that $name holds is captured for less, and the rest is owed", async (subject) => {
  const { shop, createOrder, openPage, payAt, deliver, capture, order, noticeTypes, openCaseKinds } =
    await openProviderShop(subject);
  await createOrder({ partPayments: true });
  await payAt(await openPage({ amount: 2000, capture: "manual" }));
  const hold = (await order()).payments.find((payment) => payment.hold);
  await openPage();
  expect(await capture(hold?.id ?? "", { amount: 1500 })).toMatchObject({ status: 200, body: { amount: 4900 } });
  await deliver();
  await payAt(await openPage());

  expect(await order()).toMatchObject({ status: "paid", totals: { paid: 4900, authorized: 0 } });
  const told = (await noticeTypes()).filter((type) => type.startsWith("order."));
  expect([told, await openCaseKinds()]).toEqual([["order.part_paid", "order.paid"], []]);
  await expectCleanAudit(shop);
});

test("a basket that is captured for less and handed over goes back as the captured goods, paid in full", async () => {
  const { shop, account, createOrder, openPage, payAt, deliver, skip, capture, order, openCaseKinds } =
    await openProviderShop(yookassaSubject);
  const [tea, cheese] = [item("Tea", 3, "10.00", PREPAID), item("Cheese", 1, "19.00", PREPAID)];
  const items = [
    { name: "Tea", quantity: 3, unitAmount: 1000 },
    { name: "Cheese", quantity: 1, unitAmount: 1900 },
  ];
  await createOrder();
  await payAt(await openPage({ items, receipt: receiptOf(tea, cheese), capture: "manual" }));
  const receipt = receiptOf(tea);
  await capture((await order()).payments[0]?.id ?? "", { amount: 3000, receipt });
  await deliver();
  const key = { "idempotency-key": "k" };
  const closing = await shop.api<ClosingReceipt>("POST", "/v1/orders/A-1001/receipts", { receipt }, key);
  account.closing?.finish(closing.body.providerId ?? "", "succeeded");
  await skip(120_000);
  await shop.api("POST", "/v1/refunds", { orderId: "A-1001", amount: 3000 }, key);
  await deliver();

  const sent = account.calls.filter(account.isRefundCall).map(({ body }) => JSON.parse(body).receipt?.items);
  expect(sent).toMatchObject([[{ description: "Tea", payment_mode: "full_payment" }]]);
  expect(await order()).toMatchObject({ status: "refunded", amount: 3000 });
  expect(await openCaseKinds()).toEqual([]);
  await expectCleanAudit(shop);
});
