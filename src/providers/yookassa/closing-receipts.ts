import * as z from "zod";
import { checked, describeIssues } from "../../base/input.js";
import { type Money, sumOf } from "../../money/money.js";
import type { Receipt } from "../capabilities.js";
import type { ClosingReceiptRequest, ClosingReceiptState, ClosingReceipts } from "../closing-receipts.js";
import { understood } from "../errors.js";
import { faultInTotal, receiptDecimalSchema, scaled } from "../receipt-math.js";
import { KEY_LIFETIME, write, type YookassaApi } from "./api-client.js";
import { receiptStatusOf, toYookassaAmount } from "./normalize.js";
import {
  amountOf,
  faultInCurrency,
  newReceiptSchema,
  ordinaryVatCode,
  receiptMoneySchema,
  receipts,
} from "./receipts.js";
import { objectIdSchema } from "./schemas.js";

/** An item with one of these is paid for and not handed over, which is what the first receipt said. */
const PREPAYMENT_MODES: unknown[] = ["full_prepayment", "partial_prepayment", "advance"];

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

const itemsOf = (receipt: Receipt): Receipt[] => receipt.items as Receipt[];

/** An item with no mode would get the shop's default, which may be a prepayment. */
function paidInFull(item: Receipt): Receipt {
  if (item.payment_mode == null) return { ...item, payment_mode: "full_payment" };
  if (!PREPAYMENT_MODES.includes(item.payment_mode)) return item;
  return { ...item, payment_mode: "full_payment", vat_code: ordinaryVatCode(item.vat_code) };
}

/** Only a full prepayment for named goods has the line that their closing receipt needs. */
function isOnlyMoney({ payment_mode: mode, payment_subject: subject }: Receipt): boolean {
  return PREPAYMENT_MODES.includes(mode) && (mode !== "full_prepayment" || subject === "payment");
}

function check(receipt: Receipt, currency: string): ReturnType<ClosingReceipts["check"]> {
  const { data, error } = closingSchema.safeParse(receipt);
  if (!data) return { problem: describeIssues(error) };
  const prepaidItem = itemsOf(receipt).findIndex(isOnlyMoney);
  if (prepaidItem >= 0)
    return { problem: `items.${prepaidItem}.payment_mode: must be full_payment, for the goods that are handed over` };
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
  return {
    ...receipt,
    items: itemsOf(receipt).map(paidInFull),
    type: "payment",
    payment_id: paymentId,
    send: true,
    settlements,
  };
}

export function closingReceipts(api: YookassaApi): ClosingReceipts {
  return {
    keyLifetime: KEY_LIFETIME,
    check,
    lines: (receipt, currency) =>
      receipts.items(receipt, currency).map(({ description, amount }, at) => ({
        description,
        amount,
        paidInFull: itemsOf(receipt)[at]?.payment_mode === "full_payment",
      })),
    handedOver: (receipt, positions) => ({
      ...receipt,
      items: itemsOf(receipt).map((item, at) => (positions.includes(at) ? paidInFull(item) : item)),
    }),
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
