import * as z from "zod";
import { type Money, toDecimal } from "../../../money/money.js";
import type { Receipt } from "../../../providers/capabilities.js";

// The conditions that CloudPayments' docs set for a receipt to be issued. The API takes a call that breaks them.

const numberSchema = z
  .union([z.number().transform(String), z.string()])
  .pipe(z.string().regex(/^\d+(\.\d\d?0*)?$/))
  .transform(Number);

const itemSchema = z.object({
  label: z.string().min(1),
  price: numberSchema,
  quantity: numberSchema,
  amount: numberSchema,
  vat: numberSchema.nullable(),
});

const receiptSchema = z.object({
  items: z.array(itemSchema).refine((items) => items.some(({ amount }) => amount > 0)),
});
const dataSchema = z.object({ cloudpayments: z.object({ customerreceipt: receiptSchema }) });

/** Whether a transaction's `JsonData` has a receipt that the cash register issues. Keys count in any case. */
export function hasIssuableReceipt(data: string | null): boolean {
  try {
    return dataSchema.safeParse(JSON.parse(data?.toLowerCase() ?? "null")).success;
  } catch {
    return false;
  }
}

/** Takes a receipt whose keys are in lower case. */
export function isIssuable(receipt: unknown): boolean {
  return receiptSchema.safeParse(receipt).success;
}

/** A sound receipt of two lines. */
export function sampleReceipt({ amount, currency }: Money, paidBy: "electronic" | "advancePayment"): Receipt {
  const major = (minor: number): number => Number(toDecimal({ amount: minor, currency }));
  const line = (label: string, minor: number): object => {
    return { label, price: major(minor), quantity: 1, amount: major(minor), vat: 22 };
  };
  const delivery = Math.floor(amount / 4);
  return {
    Items: [line("Чайник", amount - delivery), line("Доставка", delivery)],
    email: "buyer@example.com",
    amounts: { [paidBy]: major(amount) },
  };
}
