import { Buffer } from "node:buffer";
import * as z from "zod";
import { parseJson } from "../../http/body.js";
import { keepingNumbers } from "../decimal-amounts.js";
import { understood } from "../errors.js";
import { type Metadata, metadataSchema } from "../ownership.js";

// Payments, refunds and payouts are all transactions. Every JSON number arrives here as its source text.

export const TRANSACTION_TYPES = { payment: "0", refund: "1", payout: "2" };

export function isTransactionId(text: unknown): text is string {
  return typeof text === "string" && /^[1-9]\d{0,18}$/.test(text) && BigInt(text) < 2n ** 63n;
}

export const transactionIdSchema = z.string().refine(isTransactionId, "must be a transaction's number");

/** The date fields without "Iso" in their name hold milliseconds. Chargebacks have only this form. */
export const dateSchema = z
  .string()
  .regex(/^\/Date\(\d{1,14}\)\/$/)
  .transform((text) => Number(text.slice(6, -2)));

/** In UTC, with no mark of the zone. */
const isoDateSchema = z.iso
  .datetime({ local: true })
  .transform((text) => Date.parse(text.endsWith("Z") ? text : `${text}Z`));

/** `Data` and `JsonData` hold whatever the shop's page passed, as JSON or as its text. */
export const dataSchema = z
  .unknown()
  .optional()
  .transform((data): Metadata => {
    const json = typeof data === "string" ? parseJson(Buffer.from(data), keepingNumbers) : data;
    return metadataSchema.safeParse(json).data;
  });

const transactionSchema = z.looseObject({
  TransactionId: transactionIdSchema,
  Type: z.string(),
  OriginalTransactionId: transactionIdSchema.nullish(),
  InvoiceId: z.string().nullish(),
  SubscriptionId: z.string().nullish(),
  JsonData: dataSchema,
});

/** Only the ownership fields are validated, so that another shop's malformed transaction causes no error here. */
export type Transaction = z.output<typeof transactionSchema>;

export function transactionOf(row: unknown): Transaction {
  return understood(transactionSchema, row);
}

export const detailsSchema = z.object({
  Amount: z.string(),
  Currency: z.string(),
  Status: z.string(),
  TestMode: z.boolean(),
  Refunded: z.boolean().nullish(),
  Reason: z.string().nullish(),
  CreatedDate: dateSchema.nullish(),
  CreatedDateIso: isoDateSchema.nullish().catch(null),
  AuthDate: dateSchema.nullish().catch(null),
  AuthDateIso: isoDateSchema.nullish().catch(null),
  ConfirmDate: dateSchema.nullish(),
  ConfirmDateIso: isoDateSchema.nullish().catch(null),
  TotalFee: z.string().nullish(),
  VatAboveTotalFee: z.string().nullish(),
});
export type Details = z.output<typeof detailsSchema>;
