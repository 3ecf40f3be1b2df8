import { z } from "zod";
import { merged } from "../edit-metadata.js";
import { Refusal } from "../errors.js";
import type { Closed, Part } from "../sdk-type-helpers.js";

/** Schemas for some of the parameters that the SDK declares for a call. */
export type Accepted<Params> = { [Name in keyof Params]?: z.ZodType<Part<Closed<Params[Name]>>> };

export const text = z.string().min(1);

export const boolean = z.enum(["true", "false"], "Invalid boolean").transform((value) => value === "true");

export function integer(min: number, max = 999_999_999_999): z.ZodType<number> {
  return z
    .string()
    .regex(/^-?\d+$/, "Invalid integer")
    .transform(Number)
    .pipe(z.number().min(min).max(max));
}

/** `a[]=x&a[]=y` and `a[0]=x&a[1]=y` alike. */
export function array<T>(item: z.ZodType<T>, max = 100): z.ZodType<T[]> {
  const values = (value: unknown): unknown =>
    value && typeof value === "object" ? Object.values(value).flat() : value;
  return z.preprocess(values, z.array(item).max(max));
}

/** Parameters that Stripe knows, and that change nothing in the fake. */
export function ignored<Params>(...names: (keyof Params & string)[]): Record<never, never> {
  return Object.fromEntries(names.map((name) => [name, z.unknown().optional()]));
}

export const currency = z.string().regex(/^[a-z]{3}$/i, "Invalid currency");

export const metadata = z
  .preprocess((value) => (value === "" ? {} : value), z.record(z.string().max(40), z.string().max(500)))
  .refine((value) => Object.keys(value).length <= 50, "Metadata can have up to 50 keys")
  .transform((value) => merged({}, value))
  .optional();

export const recurring = z.strictObject({
  interval: z.enum(["day", "week", "month", "year"]),
  interval_count: integer(1).optional(),
});

const time = integer(0).optional();

export const paging = {
  limit: integer(1, 100).optional(),
  starting_after: text.optional(),
  ending_before: text.optional(),
  created: z
    .preprocess(
      (value) => (typeof value === "string" ? { gte: value, lte: value } : value),
      z.strictObject({ gt: time, gte: time, lt: time, lte: time }),
    )
    .optional(),
};

type Hash = Record<string, unknown>;

/** Reads `a[b][c]=x` as nested hashes. Arrays are left to `array`, or a metadata key such as `0` would make one. */
export function decodeForm(form: string): Hash {
  const root: Hash = Object.create(null);
  for (const [name, value] of new URLSearchParams(form)) {
    const [, first = name, inBrackets] = /^([^[]+)\[(.*)\]$/s.exec(name) ?? [];
    if (first) withValue(root, [first, ...(inBrackets?.split("][") ?? [])], value);
  }
  return root;
}

/** Values that share a name are gathered in an array, which only `array` accepts. */
function withValue(node: unknown, path: string[], value: string): unknown {
  if (node !== undefined && (path.length === 0 || typeof node === "string" || Array.isArray(node))) {
    return [node, withValue(undefined, path, value)].flat();
  }
  if (path.length === 0) return value;
  // With no prototype, a name such as `__proto__` is a key like any other.
  const hash: Hash = node ?? Object.create(null);
  const key = path[0] || "0";
  hash[key] = withValue(hash[key], path.slice(1), value);
  return hash;
}

export function check<T>(schema: z.ZodType<T>, params: unknown): T {
  const result = schema.safeParse(params, { reportInput: true });
  if (result.success) return result.data;
  const { issues } = result.error;
  throw refusalFor(issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue));
}

function refusalFor(issue: z.core.$ZodIssue): Refusal {
  const unknown = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
  const param = [...issue.path, ...unknown].map((key, index) => (index ? `[${String(key)}]` : String(key))).join("");
  if (unknown.length) return new Refusal(`Received unknown parameter: ${param}`, { code: "parameter_unknown", param });
  if (issue.input === undefined) {
    return new Refusal(`Missing required param: ${param}.`, { code: "parameter_missing", param });
  }
  if (issue.input === "") {
    return new Refusal(`You passed an empty string for '${param}'.`, { code: "parameter_invalid_empty", param });
  }
  const numeric = typeof issue.input === "number" || issue.message === "Invalid integer";
  return new Refusal(`${param}: ${issue.message}`, { code: numeric ? "parameter_invalid_integer" : undefined, param });
}
