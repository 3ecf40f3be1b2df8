import * as z from "zod";
import { checked, describeIssues } from "../../base/input.js";
import { type Money, sumOf } from "../../money/money.js";
import type { Receipt } from "../capabilities.js";
import type { ClosingReceipts } from "../closing-receipts.js";
import { decimalNumber } from "../decimal-amounts.js";
import { Unreadable, understood } from "../errors.js";
import type { ReceiptStatus } from "../payment-states.js";
import { faultInTotal } from "../receipt-math.js";
import { type CloudPaymentsApi, declinedOrThrow, KEY_LIFETIME, write } from "./api-client.js";
import { INN } from "./options.js";
import { fieldOf, inAnyCase, issuableSchema, linesSchema, moneySchema, withFields } from "./receipt-schemas.js";
import { METHODS } from "./receipts.js";

// CloudKassir's calls go to CloudPayments' address, with the same credentials. It cannot be asked for an order's receipts.

/** The values of the fiscal tag 1214 for a full prepayment, a part of one, and an advance. */
const PREPAYMENT_METHODS = [1, 2, 3];
/** The value of the fiscal tag 1212 for a payment, as against goods. */
const OBJECT_PAYMENT = 10;

const NO_INN =
  "CloudKassir needs the seller's INN for a closing receipt. Set CLOUDPAYMENTS_INN (in code, the option `inn`), or add `Inn` to the receipt.";

const itemsOf = (receipt: Receipt): Receipt[] => fieldOf(receipt, "items") as Receipt[];
/** 0 is CloudKassir's "unknown". */
const methodOf = (item: Receipt): number => Number(fieldOf(item, "method") ?? 0);

function paidInFull(item: Receipt): Receipt {
  if (methodOf(item) === 0) return withFields(item, { method: METHODS.full_payment });
  if (!PREPAYMENT_METHODS.includes(methodOf(item))) return item;
  // A computed rate, such as 22/122, goes by its divisor.
  const rate = Number(fieldOf(item, "vat"));
  return withFields(item, { method: METHODS.full_payment, ...(rate > 100 && { vat: rate - 100 }) });
}

/** Only a full prepayment for named goods has the line that their closing receipt needs. */
function isOnlyMoney(item: Receipt): boolean {
  if (methodOf(item) === METHODS.full_prepayment) return Number(fieldOf(item, "object")) === OBJECT_PAYMENT;
  return PREPAYMENT_METHODS.includes(methodOf(item));
}

function closingSchema(currency: string) {
  const money = moneySchema(currency).nullish();
  return inAnyCase({
    inn: z.coerce.string().regex(INN.form, INN.rule).nullish(),
    items: linesSchema(currency),
    amounts: inAnyCase({
      advancepayment: money,
      electronic: money,
      cash: money,
      credit: money,
      provision: money,
    }).nullish(),
  });
}

function check(receipt: Receipt, currency: string): { amount: number } | { problem: string } {
  const { data, error } = closingSchema(currency).safeParse(receipt);
  if (!data) return { problem: describeIssues(error) };
  const lineError = issuableSchema.safeParse(receipt).error;
  if (lineError) return { problem: describeIssues(lineError) };
  const prepaidItem = itemsOf(receipt).findIndex(isOnlyMoney);
  if (prepaidItem >= 0)
    return { problem: `items.${prepaidItem}.method: must be 4, for the goods that are handed over` };
  const total = sumOf(data.items, ({ amount }) => amount);
  const amounts = data.amounts ?? { electronic: total };
  const problem = faultInTotal(data.items, { amount: sumOf(Object.values(amounts), (part) => part ?? 0), currency });
  if (problem) return { problem };
  // The checkout's form, in which the payment pays for everything, means that the payment is set off.
  return { amount: amounts.electronic === total ? total : (data.amounts?.advancepayment ?? 0) };
}

/** Without `advancePayment`, the register would report this money as received a second time. */
function customerReceipt(receipt: Receipt, prepaid: Money): Receipt {
  const written = (fieldOf(receipt, "amounts") ?? {}) as Receipt;
  const amounts = Number(fieldOf(written, "advancepayment")) > 0 ? written : { advancePayment: decimalNumber(prepaid) };
  const fields = Object.fromEntries(Object.entries(receipt).filter(([key]) => key.toLowerCase() !== "inn"));
  return withFields(fields, { items: itemsOf(receipt).map(paidInFull), amounts });
}

const queuedSchema = z.object({ Id: z.string().min(1) });

const STATUSES = new Map<unknown, ReceiptStatus | null>([
  ["Queued", "pending"],
  ["Processed", "succeeded"],
  ["Error", "failed"],
  ["NotFound", null],
]);

export function closingReceipts(api: CloudPaymentsApi, inn: string | undefined): ClosingReceipts {
  const innOf = (receipt: Receipt): string | undefined => fieldOf(receipt, "inn")?.toString() ?? inn;
  return {
    keyLifetime: KEY_LIFETIME,
    check(receipt, currency) {
      const result = check(receipt, currency);
      return "problem" in result || innOf(receipt) !== undefined ? result : { notSetUp: NO_INN };
    },
    lines: (receipt, currency) =>
      checked(inAnyCase({ items: linesSchema(currency) }), receipt).items.map(({ label, amount }, at) => ({
        description: label,
        amount,
        paidInFull: methodOf(itemsOf(receipt)[at] ?? {}) === METHODS.full_payment,
      })),
    handedOver: (receipt, positions) =>
      withFields(receipt, {
        items: itemsOf(receipt).map((item, at) => (positions.includes(at) ? paidInFull(item) : item)),
      }),
    async send(request) {
      const { receipt, orderId } = request;
      const params = {
        Inn: innOf(receipt),
        Type: "Income",
        InvoiceId: orderId,
        CustomerReceipt: customerReceipt(receipt, request),
      };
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
