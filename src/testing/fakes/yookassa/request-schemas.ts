import * as z from "zod";
import { Rejection } from "./errors.js";

// The requests of YooKassa's OpenAPI file, as far as the fake takes them.

const CURRENCIES = ["RUB", "EUR", "USD", "KZT", "BYN", "UAH", "UZS", "TRY", "INR", "MDL", "AZN", "AMD"] as const;

export const amountSchema = z
  .object({ value: z.string().regex(/^\d{1,13}(\.\d\d?)?$/), currency: z.enum(CURRENCIES) })
  .transform(({ value, currency }) => ({ amount: Math.round(Number(value) * 100), currency }));
const positiveAmountSchema = amountSchema.refine(({ amount }) => amount > 0);

const metadataSchema = z
  .record(z.string().max(32), z.string().max(512))
  .refine((metadata) => Object.keys(metadata).length <= 16);

/** What it must hold depends on the shop. */
const receiptSchema = z.looseObject({}).optional();

const common = { amount: positiveAmountSchema, metadata: metadataSchema.optional(), receipt: receiptSchema };

const cardSchema = z.object({
  number: z.string().regex(/^\d{14,19}$/),
  expiry_year: z.string().regex(/^\d{4}$/),
  expiry_month: z.string().regex(/^(0[1-9]|1[0-2])$/),
  csc: z
    .string()
    .regex(/^\d{3,4}$/)
    .optional(),
});
export type CardData = z.output<typeof cardSchema>;

export const paymentRequestSchema = z.object({
  ...common,
  description: z.string().max(128).optional(),
  capture: z.boolean().default(false),
  payment_method_data: z.object({ type: z.literal("bank_card"), card: cardSchema.optional() }).optional(),
  confirmation: z
    .object({
      type: z.literal("redirect"),
      return_url: z.url().max(2048),
      locale: z.enum(["ru_RU", "en_US"]).optional(),
    })
    .optional(),
  save_payment_method: z.boolean().optional(),
  payment_method_id: z.string().optional(),
  statements: z
    .array(
      z.object({
        type: z.literal("payment_overview"),
        delivery_method: z.object({ type: z.literal("email"), email: z.email() }),
      }),
    )
    .optional(),
});

/** Its customer and items are those of any receipt. */
export const receiptRequestSchema = z.looseObject({
  type: z.literal("payment"),
  payment_id: z.string().length(36),
  send: z.literal(true),
  items: z.array(z.looseObject({ quantity: z.coerce.number(), amount: amountSchema })),
  settlements: z
    .array(z.object({ type: z.enum(["cashless", "prepayment", "postpayment", "consideration"]), amount: amountSchema }))
    .min(1),
});

export const captureRequestSchema = z.object({ amount: positiveAmountSchema.optional(), receipt: receiptSchema });

export const refundRequestSchema = z.object({
  ...common,
  payment_id: z.string().length(36),
  description: z.string().max(250).optional(),
});

export const listRequestSchema = z.object({
  limit: z.coerce.number().int().min(1).max(100).default(10),
  cursor: z.string().optional(),
  status: z.enum(["pending", "waiting_for_capture", "succeeded", "canceled"]).optional(),
  payment_id: z.string().length(36).optional(),
});

export function parseOrReject<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const parameter = error.issues[0]?.path.join(".");
  throw new Rejection(400, `Invalid or missing parameter ${parameter}`, parameter);
}

/** The filters on one time, with both ends counting; undefined when there are none. */
export function rangeIn(query: URLSearchParams, field: string): { from: number; to: number } | undefined {
  const [gte, gt, lte, lt] = ["gte", "gt", "lte", "lt"].map((bound) => {
    const text = query.get(`${field}.${bound}`);
    if (text === null) return undefined;
    if (!z.iso.datetime({ offset: true }).safeParse(text).success) throw new Rejection(400, "Invalid time", field);
    return Date.parse(text);
  });
  if ((gte ?? gt ?? lte ?? lt) === undefined) return undefined;
  return { from: Math.max(gte ?? 0, (gt ?? -1) + 1), to: Math.min(lte ?? Infinity, (lt ?? Infinity) - 1) };
}
