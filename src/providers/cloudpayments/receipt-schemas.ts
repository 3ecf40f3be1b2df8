import * as z from "zod";
import { fromDecimal } from "../../money/money.js";
import type { Receipt } from "../capabilities.js";
import { lineAmount, quantitySchema, receiptDecimalSchema, scaled } from "../receipt-math.js";

// A `CustomerReceipt` goes to CloudPayments as the shop wrote it. Its docs spell the keys in either case.

const isRecord = (value: unknown): value is Receipt =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function inAnyCase<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value, context) => {
    if (!isRecord(value)) return value;
    const lowered = Object.fromEntries(Object.entries(value).map(([key, field]) => [key.toLowerCase(), field]));
    if (Object.keys(lowered).length < Object.keys(value).length) {
      context.addIssue({ code: "custom", message: "has one key in two spellings" });
    }
    return lowered;
  }, z.object(shape));
}

/** Takes the key in lower case. */
export function fieldOf(record: Receipt, key: string): unknown {
  return Object.entries(record).find(([written]) => written.toLowerCase() === key)?.[1];
}

/** The record with these fields set, under its own spelling of those that it has. */
export function withFields(record: Receipt, fields: Receipt): Receipt {
  const spelt = (key: string): string => Object.keys(record).find((own) => own.toLowerCase() === key) ?? key;
  return { ...record, ...Object.fromEntries(Object.entries(fields).map(([key, value]) => [spelt(key), value])) };
}

export function moneySchema(currency: string): z.ZodType<number> {
  return receiptDecimalSchema
    .transform((text) => fromDecimal(text, currency))
    .pipe(z.number(`must be a whole number of minor units of ${currency}`));
}

export interface Line {
  label: string;
  price: number;
  quantity: string;
  amount: number;
}

export function linesSchema(currency: string): z.ZodType<Line[]> {
  const money = moneySchema(currency);
  const item = inAnyCase({ label: z.string().min(1), price: money, quantity: quantitySchema, amount: money }).refine(
    // A lower amount is a discount.
    ({ price, quantity, amount }) => amount <= lineAmount(price, quantity),
    { path: ["amount"], message: "must not be more than price times quantity", when: ({ issues }) => !issues.length },
  );
  return z.array(item).min(1);
}

/** The cash register accepts at most two decimals. This is 0.01 in the units of `scaled`. */
export const QUANTITY_STEP = 10_000n;

export const excessDecimals = (quantity: string): bigint => (scaled(quantity) ?? 0n) % QUANTITY_STEP;

const BAD_VAT = "must be a VAT rate such as 22, or null for no VAT";

/** What the cash register also requires. Only a receipt to be sent is checked, since a stored one may lack it. */
export const issuableSchema: z.ZodType = inAnyCase({
  items: z.array(
    inAnyCase({
      quantity: receiptDecimalSchema.refine((text) => excessDecimals(text) === 0n, "must have at most 2 decimals"),
      vat: z.union([z.null(), z.int(BAD_VAT).min(0, BAD_VAT), z.string().regex(/^\d+$/, BAD_VAT)], BAD_VAT),
    }),
  ),
});
