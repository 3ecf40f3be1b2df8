import * as z from "zod";
import { sha256Hex } from "../../../base/derived-id.js";
import type { Host } from "../../../base/host.js";
import type { Money } from "../../../money/money.js";
import type { Receipt } from "../../../providers/capabilities.js";
import { decimalMoneySchema } from "../../../providers/decimal-amounts.js";
import { understood } from "../../../providers/errors.js";
import { ORDER_KEY, paymentMetadata, REFUND_KEY, SHOP_KEY } from "../../../providers/ownership.js";
import type { YookassaApi } from "../../../providers/yookassa/api-client.js";
import { toYookassaAmount } from "../../../providers/yookassa/normalize.js";
import type { PaymentTruth } from "../../conformance/provider-under-test.js";
import { type Card, type TestAccount, type TestPurchase, UnsupportedScenario } from "../../conformance/test-account.js";

// A client of a real test shop. It reads YooKassa's objects for itself, so that it can disagree with the adapter.

const CURRENCY = "RUB";

/** From yookassa.ru/developers/payment-acceptance/testing-and-going-live/testing. None of them has 3-D Secure. */
const CARDS: Record<Card, { number: string } | { missing: string }> = {
  succeeds: { number: "5555555555554444" },
  held: { number: "5555555555554444" },
  declined: { number: "5555555555554600" },
  refund_fails: { missing: "YooKassa has no test card whose refund fails." },
  charged_back: { missing: "YooKassa's API shows no chargebacks." },
};

const metadataSchema = z.record(z.string(), z.string().nullable()).nullish();

const paymentSchema = z.object({
  id: z.string(),
  status: z.enum(["pending", "waiting_for_capture", "succeeded", "canceled"]),
  paid: z.boolean(),
  amount: decimalMoneySchema,
  income_amount: decimalMoneySchema.nullish(),
  metadata: metadataSchema,
  expires_at: z.string().transform(Date.parse).nullish(),
  payment_method: z.object({}).nullish(),
  confirmation: z.object({ confirmation_url: z.string().nullish() }).nullish(),
  cancellation_details: z.object({ party: z.string(), reason: z.string() }).nullish(),
});
type Payment = z.output<typeof paymentSchema>;

const refundSchema = z.object({
  id: z.string(),
  status: z.enum(["pending", "succeeded", "canceled"]),
  amount: decimalMoneySchema,
  metadata: metadataSchema,
});

export function openTestAccount(api: YookassaApi, host: Host, demandsReceipts: boolean): TestAccount {
  const expiry = { expiry_month: "12", expiry_year: String(new Date(host.now()).getUTCFullYear() + 2) };
  const priced = (money: Money): object => ({
    amount: toYookassaAmount(money),
    receipt: demandsReceipts ? receiptFor(money) : undefined,
  });

  async function read(id: string): Promise<Payment> {
    const payment = await api.find(paymentSchema, "payments", id, "read");
    if (!payment) throw new Error(`YooKassa has no payment ${id}.`);
    return payment;
  }

  /** The key follows from what is meant, so a repeat is carried out once. */
  async function write(action: string, path: string, meant: string[], fields: object): Promise<Payment> {
    const key = sha256Hex(JSON.stringify([path, ...meant]));
    try {
      return understood(paymentSchema, await api.post(path, key, fields));
    } catch (thrown) {
      if (!api.rest.refused(thrown, 403)) throw thrown;
      throw new Error(`The shop lacks the permission to ${action}; ask YooKassa's support for it. ${thrown.message}`);
    }
  }

  async function pay({ shop, orderId, card: kind, amount, currency }: TestPurchase): Promise<string> {
    const card = CARDS[kind];
    if ("missing" in card) throw new UnsupportedScenario(card.missing);
    const payment = await write("send card data through the API", "/payments", [shop, orderId, String(amount)], {
      ...priced({ amount, currency }),
      capture: kind !== "held",
      payment_method_data: { type: "bank_card", card: { ...card, ...expiry, csc: "123" } },
      confirmation: { type: "redirect", return_url: "https://example.com/" },
      description: "tillbook rehearsal",
      metadata: paymentMetadata(shop, orderId),
    });
    if (payment.status === "pending" && !payment.paid && payment.confirmation?.confirmation_url) {
      throw new UnsupportedScenario("YooKassa asks for 3-D Secure on this test card, which needs a browser.");
    }
    return payment.id;
  }

  return {
    currency: CURRENCY,
    ...(demandsReceipts ? { receiptFor } : {}),
    pay,
    async capture(id, amount) {
      const fields = priced({ amount, currency: CURRENCY });
      return (await write("capture a payment", `/payments/${id}/capture`, [], fields)).id;
    },
    async release(id) {
      if ((await read(id)).status !== "waiting_for_capture") return;
      await write("cancel a payment", `/payments/${id}/cancel`, [], {});
    },
    async readPayment(id) {
      const payment = await read(id);
      // A scenario makes far fewer refunds than a page holds.
      const { items } = await api.page("refunds", { payment_id: id }, null);
      return recordOf(payment, understood(z.array(refundSchema), items).reverse());
    },
    async page(url) {
      const id = new URL(url).searchParams.get("orderId");
      if (!id) throw new UnsupportedScenario("The address of YooKassa's payment page does not name its payment.");
      const { amount, status, paid } = await read(id);
      return { ...amount, payable: status === "pending" && !paid };
    },
  };
}

function receiptFor(money: Money): Receipt {
  const item = { description: "tillbook rehearsal", quantity: 1, measure: "piece", amount: toYookassaAmount(money) };
  return {
    customer: { email: "rehearsal@example.com" },
    // A shop under any tax system may sell without VAT.
    items: [{ ...item, vat_code: 1, payment_mode: "full_payment", payment_subject: "commodity" }],
  };
}

function recordOf(payment: Payment, refunds: z.output<typeof refundSchema>[]): PaymentTruth {
  const { id, status, metadata, income_amount: income } = payment;
  const { amount, currency } = payment.amount;
  const taken = status === "succeeded";
  return {
    id,
    shop: metadata?.[SHOP_KEY] ?? null,
    orderId: metadata?.[ORDER_KEY] ?? null,
    currency,
    captured: taken ? amount : 0,
    held: status === "waiting_for_capture" ? amount : 0,
    heldUntil: status === "waiting_for_capture" ? (payment.expires_at ?? undefined) : undefined,
    fee: taken && income ? { amount: amount - income.amount, currency } : null,
    refunds: refunds.map((refund) => ({
      id: refund.id,
      requestId: refund.metadata?.[REFUND_KEY] ?? null,
      amount: refund.amount.amount,
      status: refund.status === "canceled" ? "failed" : refund.status,
    })),
    disputed: 0,
    status: statusOf(payment),
  };
}

function statusOf({ status, payment_method: method, cancellation_details: details }: Payment): PaymentTruth["status"] {
  if (status === "pending") return method ? "pending" : "created";
  if (status !== "canceled") return status === "succeeded" ? status : "authorized";
  return !details || details.party === "merchant" || details.reason.startsWith("expired_on_") ? "canceled" : "failed";
}
