import * as z from "zod";
import { describeIssues } from "../../base/input.js";
import { sumOf } from "../../money/money.js";
import type { Receipt } from "../capabilities.js";
import type { ClosingReceiptRequest, ClosingReceipts } from "../closing-receipts.js";
import { decimalNumber } from "../decimal-amounts.js";
import { Unreadable, understood } from "../errors.js";
import type { ReceiptStatus } from "../payment-states.js";
import { faultInTotal } from "../receipt-math.js";
import { type CloudPaymentsApi, declinedOrThrow, KEY_LIFETIME, write } from "./api-client.js";
import { inAnyCase, issuableSchema, linesSchema, moneySchema } from "./receipt-schemas.js";

// CloudKassir's calls go to CloudPayments' address, with the same credentials. It cannot be asked for an order's receipts.

/** The values of the fiscal tag 1214 for a full prepayment, a part of one, and an advance. */
const PREPAYMENT_METHODS = ["1", "2", "3"];

const handedOverSchema = inAnyCase({
  items: z.array(
    inAnyCase({
      method: z
        .unknown()
        .refine((method) => !PREPAYMENT_METHODS.includes(String(method)), "must not be a prepayment. Use 4")
        .optional(),
    }),
  ),
});

function closingSchema(currency: string) {
  const money = moneySchema(currency);
  const other = money.nullish();
  const advancepayment = money.refine((amount) => amount > 0, "must be the prepaid money that the receipt sets off");
  return inAnyCase({
    items: linesSchema(currency),
    amounts: inAnyCase({ advancepayment, electronic: other, cash: other, credit: other, provision: other }).nullish(),
  });
}

function check(receipt: Receipt, currency: string): ReturnType<ClosingReceipts["check"]> {
  const { data, error } = closingSchema(currency).safeParse(receipt);
  if (!data) return { problem: describeIssues(error) };
  const lineError = issuableSchema.safeParse(receipt).error ?? handedOverSchema.safeParse(receipt).error;
  if (lineError) return { problem: describeIssues(lineError) };
  const amounts = data.amounts ?? { advancepayment: sumOf(data.items, ({ amount }) => amount) };
  const problem = faultInTotal(data.items, { amount: sumOf(Object.values(amounts), (part) => part ?? 0), currency });
  if (problem) return { problem };
  return amounts.advancepayment > 0 ? { amount: amounts.advancepayment } : { problem: "the items add up to nothing" };
}

/** With no `amounts`, nothing would tell the register that this money has had a receipt already. */
function withAdvance(request: ClosingReceiptRequest): Receipt {
  const fields = Object.entries(request.receipt);
  const isAmounts = (key: string): boolean => key.toLowerCase() === "amounts";
  if (fields.some(([key, value]) => isAmounts(key) && value != null)) return request.receipt;
  const rest = Object.fromEntries(fields.filter(([key]) => !isAmounts(key)));
  return { ...rest, amounts: { advancePayment: decimalNumber(request) } };
}

const queuedSchema = z.object({ Id: z.string().min(1) });

const STATUSES = new Map<unknown, ReceiptStatus | null>([
  ["Queued", "pending"],
  ["Processed", "succeeded"],
  ["Error", "failed"],
  ["NotFound", null],
]);

export function closingReceipts(api: CloudPaymentsApi, inn: string): ClosingReceipts {
  return {
    keyLifetime: KEY_LIFETIME,
    check,
    async send(request) {
      const params = { Inn: inn, Type: "Income", InvoiceId: request.orderId, CustomerReceipt: withAdvance(request) };
      const answer = await write(api, "/kkt/receipt", params, request.id);
      if ("kind" in answer) return answer;
      if (!answer.Success) return declinedOrThrow(answer);
      return { kind: "made", receipt: { id: understood(queuedSchema, answer.Model).Id, status: "pending" } };
    },
    async status(id) {
      const status = STATUSES.get((await api.find("/kkt/receipt/status/get", { Id: id })) ?? "NotFound");
      if (status === undefined) throw new Unreadable(`receipt ${id} has a status that is not known`);
      return status;
    },
  };
}
