import * as z from "zod";
import { checked, describeIssues } from "../../base/input.js";
import { type Money, sumOf } from "../../money/money.js";
import type { Receipt } from "../capabilities.js";
import type { ClosingReceiptRequest, ClosingReceiptState, ClosingReceipts } from "../closing-receipts.js";
import { understood } from "../errors.js";
import { faultInTotal, receiptDecimalSchema, scaled } from "../receipt-math.js";
import { KEY_LIFETIME, write, type YookassaApi } from "./api-client.js";
import { receiptStatusOf, toYookassaAmount } from "./normalize.js";
import { amountOf, faultInCurrency, newReceiptSchema, receiptMoneySchema } from "./receipts.js";
import { objectIdSchema } from "./schemas.js";

/** An item with one of these is paid for and not handed over, which is what the first receipt said. */
const PREPAYMENT_MODES = new Set(["full_prepayment", "partial_prepayment", "advance"]);

const closingSchema = newReceiptSchema.extend({
  type: z.literal("payment").optional(),
  refund_id: z.null("must be left out").optional(),
  settlements: z
    .array(
      z.object({
        type: z.enum(["cashless", "prepayment", "postpayment", "consideration"]),
        amount: receiptMoneySchema,
      }),
    )
    .nullish(),
});

const stateSchema = z.object({ id: objectIdSchema, status: z.string() });
const lineSchema = z.object({ description: z.string(), quantity: receiptDecimalSchema, amount: receiptMoneySchema });
const listedSchema = stateSchema.extend({
  type: z.string(),
  payment_id: z.string().nullish(),
  items: z.array(lineSchema),
  settlements: z.array(z.object({ type: z.string(), amount: receiptMoneySchema })).nullish(),
});

function stateOf({ id, status }: z.output<typeof stateSchema>): ClosingReceiptState {
  return { id, status: receiptStatusOf(status) };
}

function prepaidIn(settlements: readonly { type: string; amount: Money }[]): number {
  return sumOf(settlements, ({ type, amount }) => (type === "prepayment" ? amount.amount : 0));
}

/** YooKassa keeps no mark of ours on a receipt, so only its goods and money can tell it. */
function goodsOf(items: readonly z.output<typeof lineSchema>[]): string {
  const lines = items.map((item) => `${scaled(item.quantity)} ${item.amount.amount} ${item.description.trim()}`);
  return JSON.stringify(lines.sort());
}

function check(receipt: Receipt, currency: string): ReturnType<ClosingReceipts["check"]> {
  const { data, error } = closingSchema.safeParse(receipt);
  if (!data) return { problem: describeIssues(error) };
  const prepaidItem = data.items.findIndex(({ payment_mode: mode }) => PREPAYMENT_MODES.has(mode ?? ""));
  if (prepaidItem >= 0)
    return { problem: `items.${prepaidItem}.payment_mode: must be full_payment, since the goods are now handed over` };
  const lines = data.items.map((item) => ({ amount: amountOf(item) }));
  const total = { amount: sumOf(lines, ({ amount }) => amount), currency };
  const settlements = data.settlements ?? [{ type: "prepayment", amount: total }];
  const problem =
    faultInCurrency("items", data.items, currency) ??
    faultInCurrency("settlements", settlements, currency) ??
    faultInTotal(lines, { amount: sumOf(settlements, ({ amount }) => amount.amount), currency });
  return problem ? { problem } : { amount: prepaidIn(settlements) };
}

function bodyOf(request: ClosingReceiptRequest): object {
  const { receipt, paymentId } = request;
  const settlements = receipt.settlements ?? [{ type: "prepayment", amount: toYookassaAmount(request) }];
  return { ...receipt, type: "payment", payment_id: paymentId, send: true, settlements };
}

export function closingReceipts(api: YookassaApi): ClosingReceipts {
  return {
    keyLifetime: KEY_LIFETIME,
    check,
    send: (request) =>
      write(api, async () => {
        const answer = await api.post("/receipts", request.id, bodyOf(request));
        return { kind: "made", receipt: stateOf(understood(stateSchema, answer)) } as const;
      }),
    async status(id) {
      const found = await api.find(stateSchema, "receipts", id, "read");
      return found && stateOf(found).status;
    },
    async list(paymentIds, request) {
      const goods = goodsOf(checked(z.object({ items: z.array(lineSchema) }), request.receipt).items);
      const lists = await Promise.all(paymentIds.map((id) => api.allOf(listedSchema, "receipts", id, "read")));
      return lists.flat().flatMap((listed) => {
        // The payment's own receipt is in the list too, and sets nothing off.
        const amount = listed.type === "payment" ? prepaidIn(listed.settlements ?? []) : 0;
        const alike = amount === request.amount && goodsOf(listed.items) === goods;
        return amount > 0 ? { ...stateOf(listed), amount, alike } : [];
      });
    },
  };
}
