import * as z from "zod";
import { checked, describeIssues } from "../../base/input.js";
import { type Money, sumOf, toDecimal } from "../../money/money.js";
import type { Receipt, Receipts } from "../capabilities.js";
import { type ReceiptLine, TAX_SYSTEMS } from "../capabilities.js";
import { decimalMoneySchema } from "../decimal-amounts.js";
import {
  faultInTotal,
  lineAmount,
  quantitySchema,
  receiptDecimalSchema,
  returnedLines,
  shareOfLine,
} from "../receipt-math.js";

// A receipt goes to YooKassa as the shop wrote it. Only what every receipt needs is checked here.

const MAX_ITEMS = 100;

const contactSchema = z.string().min(1).optional();

export const receiptMoneySchema = z
  .object({ value: receiptDecimalSchema, currency: z.string() })
  .pipe(decimalMoneySchema);

const itemSchema = z.object({
  description: z.string().min(1).max(128),
  quantity: quantitySchema,
  /** The price of one. */
  amount: receiptMoneySchema,
  vat_code: receiptDecimalSchema.refine((code) => /^([1-9]|1[0-2])$/.test(code), "must be from 1 to 12"),
});

const fiscalSchema = z.object({
  customer: z
    .object({ email: contactSchema, phone: contactSchema })
    .refine(({ email, phone }) => email ?? phone, "must have an email or a phone"),
  items: z.array(itemSchema).min(1).max(MAX_ITEMS),
});

const MEASURES = `piece gram kilogram ton centimeter decimeter meter square_centimeter square_decimeter square_meter
  milliliter liter cubic_meter kilowatt_hour gigacalorie day hour minute second kilobyte megabyte gigabyte terabyte
  another`.split(/\s+/);
const PAYMENT_MODES =
  "full_prepayment partial_prepayment advance full_payment partial_payment credit credit_payment".split(" ");

const oneOf = (values: string[]) => z.enum(values, `must be one of ${values.join(", ")}`).nullish();

/**
 * The shop's cash register decides whether these are required (`measure` is from FFD 1.2), but none accepts other
 * values. Stored receipts are not checked against this, so that one accepted earlier can still be read.
 */
export const newReceiptSchema = fiscalSchema.extend({
  items: z
    .array(itemSchema.extend({ measure: oneOf(MEASURES), payment_mode: oneOf(PAYMENT_MODES) }))
    .min(1)
    .max(MAX_ITEMS),
});

export function amountOf({ amount: price, quantity }: z.output<typeof itemSchema>): number {
  return lineAmount(price.amount, quantity);
}

export function faultInCurrency(list: string, entries: readonly { amount: Money }[], currency: string): string | null {
  const wrong = entries.findIndex(({ amount }) => amount.currency !== currency);
  return wrong < 0 ? null : `${list}.${wrong}.amount.currency: must be ${currency}`;
}

/** A line has only a price and a quantity. Where no price makes this quantity come to the money, it is one unit. */
function pricedAt({ amount, currency }: Money, quantity: string): Receipt {
  const price = shareOfLine({ amount, quantity }, "1");
  const fits = lineAmount(price, quantity) === amount;
  const value = toDecimal({ amount: fits ? price : amount, currency });
  return { quantity: fits ? Number(quantity) : 1, amount: { value, currency } };
}

const VAT_CODES: Record<ReceiptLine["vat"], number> = {
  none: 1,
  0: 2,
  10: 3,
  20: 4,
  "10/110": 5,
  "20/120": 6,
  5: 7,
  7: 8,
  "5/105": 9,
  "7/107": 10,
  22: 11,
  "22/122": 12,
};

/** The code of 22% for that of 22/122. Any other stays as it was written. */
export function ordinaryVatCode(code: unknown): unknown {
  const [rate, divisor] =
    Object.entries(VAT_CODES)
      .find(([, one]) => one === Number(code))?.[0]
      .split("/") ?? [];
  return divisor ? VAT_CODES[rate as ReceiptLine["vat"]] : code;
}

export const receipts: Receipts = {
  check(receipt, money) {
    const { data, error } = newReceiptSchema.safeParse(receipt);
    if (!data) return describeIssues(error);
    const lines = data.items.map((item) => ({ amount: amountOf(item) }));
    return faultInCurrency("items", data.items, money.currency) ?? faultInTotal(lines, money);
  },

  items: (receipt) =>
    checked(fiscalSchema, receipt).items.map((item) => ({
      description: item.description,
      quantity: item.quantity,
      amount: amountOf(item),
    })),

  returning(receipt, quantities, currency, amounts) {
    const written = receipt.items as Receipt[];
    const lines = returnedLines(checked(fiscalSchema, receipt).items, quantities).map(({ line, index, quantity }) => {
      const atFullPrice = amountOf({ ...line, quantity });
      const amount = amounts?.[index] ?? atFullPrice;
      // A quantity has at most 15 digits, which a JSON number keeps.
      const item = { ...written[index], quantity: Number(quantity) };
      return { amount, item: amount === atFullPrice ? item : { ...item, ...pricedAt({ amount, currency }, quantity) } };
    });
    return {
      receipt: { ...receipt, items: lines.map(({ item }) => item) },
      amount: sumOf(lines, (line) => line.amount),
    };
  },

  ofLine: ({ description, vat, subject, settlement, taxSystem, email }, money) => ({
    customer: { email },
    items: [
      {
        description,
        ...pricedAt(money, "1"),
        measure: "piece",
        vat_code: VAT_CODES[vat],
        payment_mode: settlement,
        payment_subject: subject,
      },
    ],
    ...(taxSystem && { tax_system_code: TAX_SYSTEMS.indexOf(taxSystem) + 1 }),
  }),
};
