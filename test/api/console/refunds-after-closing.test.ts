import { expect, test } from "vitest";
import type { ClosingReceipt } from "../../../src/index.js";
import { item, openReceiptShop, receiptOf } from "../../support/receipts.js";
import { confirm, openForm, review } from "./refund-form.js";
import { signIn } from "./support.js";

const PREPAID = { payment_mode: "full_prepayment", vat_code: 12 };
const PAID = { payment_mode: "full_payment", vat_code: 11 };
const tea = item("Tea", 3, "10.00", PREPAID);
const cheese = item("Cheese", 1, "15.00", PREPAID);
const bag = item("Bag", 1, "4.00", PREPAID);

async function open() {
  const { shop, account, sent, skip } = await openReceiptShop(receiptOf(tea, cheese, bag));
  const clerk = await signIn(shop, "finance");
  return {
    shop,
    sent,
    refund: async (items: string) => confirm(clerk, await review(clerk, await openForm(clerk), { items })),
    async handOver(key: string, ...items: object[]) {
      const [body, headers] = [{ receipt: receiptOf(...items) }, { "idempotency-key": key }];
      const reply = await shop.api<ClosingReceipt>("POST", "/v1/orders/A-1001/receipts", body, headers);
      if (reply.body.providerId) account.closing?.finish(reply.body.providerId, "succeeded");
      await skip(120_000);
      return reply;
    },
  };
}

test("goods that were handed over go back as paid in full, and leave the rest of the prepayment to be set off", async () => {
  const { sent, refund, handOver } = await open();
  await handOver("first", tea);
  await refund("3_0_1");
  expect(sent()[0].receipt.items).toMatchObject([PAID, PREPAID]);
  expect((await handOver("too much", cheese, bag)).body.code).toBe("exceeds_prepaid");
  expect((await handOver("second", cheese)).body.status).toBe("pending");
});

test("a whole refund after the closing receipt has a receipt of its own, whatever the goods were called", async () => {
  const { sent, refund, handOver } = await open();
  await handOver("all", item("Hamper", 1, "49.00"));
  await refund("all");
  expect(sent()).toMatchObject([{ amount: { value: "49.00" }, receipt: { items: [PAID, PAID, PAID] } }]);
});

test("a whole refund through the API without a receipt returns what was handed over as paid in full", async () => {
  const { shop, sent, handOver } = await open();
  await handOver("first", tea);
  const ask = () => shop.api("POST", "/v1/refunds", { orderId: "A-1001", amount: 4900 }, { "idempotency-key": "all" });
  expect([(await ask()).status, (await ask()).status]).toEqual([201, 200]);
  expect(sent()).toMatchObject([{ amount: { value: "49.00" }, receipt: { items: [PAID, PREPAID, PREPAID] } }]);
});
