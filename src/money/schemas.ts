// Apart from money.ts, so that a command which only prints amounts does not load zod.
import * as z from "zod";
import { exponentOf } from "./money.js";

export const amountSchema = z
  .int("must be a whole number of minor units, at most 2^53 - 1")
  .min(0, "must not be negative");

export const currencySchema = z
  .string()
  .regex(/^[A-Za-z]{3}$/, { error: "must be an ISO 4217 code such as USD", abort: true })
  .toUpperCase()
  .refine((code) => exponentOf(code) !== undefined, "must be an ISO 4217 code such as USD");

export const moneySchema = z.object({ amount: z.int(), currency: z.string() });
