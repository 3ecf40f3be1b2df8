import * as z from "zod";
import { timeSchema } from "../../base/input.js";
import { rfc3339 } from "../../base/time.js";
import { CLOSING_STATUSES, type ClosingReceipt } from "../model/closing-receipt.js";

export const closingReceiptSchema = z.object({
  id: z.string(),
  source: z.string(),
  providerId: z.string().nullable(),
  paymentId: z.string().describe("The payment that it is filed under. It may set off the order's other payments too"),
  status: z.enum(CLOSING_STATUSES),
  amount: z.int().describe("The prepaid money that it sets off"),
  currency: z.string(),
  code: z.string().nullable().describe("Why it failed"),
  error: z.string().nullable().describe("The provider's own words for that"),
  adopted: z.boolean().describe("The provider already had one with the same goods and money, so nothing was sent"),
  replacedBy: z.string().nullable().describe("The later receipt that stands in for this failed one"),
  at: timeSchema,
});
export type ClosingReceiptView = z.infer<typeof closingReceiptSchema>;

export function viewClosingReceipt(stored: ClosingReceipt): ClosingReceiptView {
  const { stuck: _stuck, code = null, error = null, adopted = false, replacedBy = null, at, ...receipt } = stored;
  return { ...receipt, code, error, adopted, replacedBy, at: rfc3339(at) };
}
