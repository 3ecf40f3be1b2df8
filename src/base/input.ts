import * as z from "zod";
import { InvalidRequest } from "./errors.js";
import { MAX_ID_LENGTH, MAX_TEXT_LENGTH } from "./limits.js";

export const modeSchema = z.enum(["test", "live"]);
export type Mode = z.infer<typeof modeSchema>;

// Databases refuse or alter NUL and lone surrogates, which would make two different ids one.
export const idSchema = z
  .string()
  .min(1, "must not be empty")
  .max(MAX_ID_LENGTH, `must be at most ${MAX_ID_LENGTH} characters`)
  .refine((id) => !/[\p{Cc}\p{Cs}]/u.test(id), "must not contain control characters");

/** A query string gives it as text. */
export const flagSchema = z.union([z.boolean(), z.stringbool()]);

export const textSchema = z
  .string()
  .max(MAX_TEXT_LENGTH, `must be at most ${MAX_TEXT_LENGTH} characters`)
  .refine((text) => !/[\0\p{Cs}]/u.test(text), "must be valid Unicode without NUL");

export const timeSchema = z.iso.datetime({ offset: true });
export const timeOrDateSchema = z.union(
  [timeSchema, z.iso.date()],
  "must be a time such as 2027-01-31T12:00:00Z, or a date",
);

/** Names each bad field and its fault, and never quotes a value. */
export function describeIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, 5)
    .map((issue) => (issue.path.length > 0 ? `${issue.path.join(".")}: ${issue.message}` : issue.message))
    .join("; ");
}

export function checked<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (!result.success) throw new InvalidRequest(describeIssues(result.error));
  return result.data;
}

const hotIdSchema = z.compile(idSchema);

export function isId(value: unknown): value is string {
  return hotIdSchema.safeParse(value).success;
}

/** A provider's id of a payment or a checkout. It comes from a person, and goes into the path of a call. */
export const paymentReferenceSchema = idSchema.regex(
  /^\w[\w.-]*$/,
  "must be an id of the provider's, such as a payment's or a checkout's",
);
