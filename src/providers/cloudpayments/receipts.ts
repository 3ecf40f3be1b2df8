import * as z from "zod";
import { checked, describeIssues } from "../../base/input.js";
import { sumOf, toDecimal } from "../../money/money.js";
import type { Receipt, ReceiptItem, Receipts } from "../capabilities.js";
import { TAX_SYSTEMS } from "../capabilities.js";
import { faultInTotal, lineAmount, quantityText, returnedLines, scaled, shareOfLine } from "../receipt-math.js";
import {
  excessDecimals,
  fieldOf,
  inAnyCase,
  issuableSchema,
  type Line,
  linesSchema,
  moneySchema,
  QUANTITY_STEP,
  withFields,
} from "./receipt-schemas.js";

interface Fiscal {
  items: Line[];
  amounts?: { electronic: number } | null;
}

function fiscalSchema(currency: string): z.ZodType<Fiscal> {
  const money = moneySchema(currency);
  const none = money.refine((amount) => amount === 0, "must be 0, since the payment pays the whole receipt").nullish();
  return inAnyCase({
    items: linesSchema(currency),
    amounts: inAnyCase({
      electronic: money,
      cash: none,
      advancepayment: none,
      credit: none,
      provision: none,
    }).nullish(),
  });
}

/** A stored line may have more decimals than the register accepts. Its last part is rounded up, to be returnable. */
function issuableQuantity(part: string, bought: string): string {
  const excess = excessDecimals(part);
  return excess > 0n && excess === excessDecimals(bought)
    ? quantityText((scaled(part) ?? 0n) - excess + QUANTITY_STEP)
    : part;
}

/** A stored line with no rate was sold with no VAT. */
function withVat(item: Receipt): Receipt {
  return withFields(item, { vat: fieldOf(item, "vat") ?? null });
}

const writtenSchema = inAnyCase({
  items: z.array(z.record(z.string(), z.unknown())),
  amounts: z.record(z.string(), z.unknown()).nullish(),
});

/** The values of the fiscal tags 1214 and 1212. */
export const METHODS = { full_prepayment: 1, full_payment: 4 };
const OBJECTS = { commodity: 1, job: 3, service: 4 };

export const receipts: Receipts = {
  check(receipt, money) {
    const { data, error } = fiscalSchema(money.currency).safeParse(receipt);
    if (!data) return describeIssues(error);
    const registerError = issuableSchema.safeParse(receipt).error;
    if (registerError) return describeIssues(registerError);
    const electronic = data.amounts?.electronic ?? money.amount;
    const electronicFault = electronic === money.amount ? null : `amounts.electronic: must be ${toDecimal(money)}`;
    return faultInTotal(data.items, money) ?? electronicFault;
  },

  items: (receipt, currency): ReceiptItem[] =>
    checked(fiscalSchema(currency), receipt).items.map(({ label, quantity, amount }) => ({
      description: label,
      quantity,
      amount,
    })),

  returning(receipt, quantities, currency, amounts) {
    const written = checked(writtenSchema, receipt);
    const returned = returnedLines(checked(fiscalSchema(currency), receipt).items, quantities).map(
      ({ line, index, quantity }) => {
        const amount = amounts?.[index] ?? Math.min(shareOfLine(line, quantity), lineAmount(line.price, quantity));
        return { index, quantity: issuableQuantity(quantity, line.quantity), amount };
      },
    );
    const amount = sumOf(returned, (line) => line.amount);
    // A JSON number keeps 15 digits. Beyond that, `check` finds that the receipt does not add up.
    const major = (minor: number): number => Number(toDecimal({ amount: minor, currency }));
    const items = returned.map((line) =>
      withFields(withVat(written.items[line.index] ?? {}), {
        quantity: Number(line.quantity),
        amount: major(line.amount),
      }),
    );
    const paidBy = written.amounts && { amounts: withFields(written.amounts, { electronic: major(amount) }) };
    return { receipt: withFields(receipt, { items, ...paidBy }), amount };
  },

  ofLine({ description: label, vat, subject, settlement, taxSystem, email }, money) {
    const amount = Number(toDecimal(money));
    // A computed rate, such as 22/122, goes by its divisor.
    const rate = vat === "none" ? null : Number(vat.split("/").at(-1));
    const kind = { method: METHODS[settlement], object: OBJECTS[subject], measurementUnit: "шт" };
    return {
      Items: [{ label, price: amount, quantity: 1, amount, vat: rate, ...kind }],
      email,
      amounts: { electronic: amount },
      ...(taxSystem && { taxationSystem: TAX_SYSTEMS.indexOf(taxSystem) }),
    };
  },
};
