import { Buffer } from "node:buffer";
import * as z from "zod";
import { InvalidRequest } from "../base/errors.js";

const MAX_BYTES = 16 * 1024;
const MAX_DEPTH = 10;
const MAX_SHOWN_KEY = 60;
/** Every marker that tillbook writes begins so. */
const MARKER_PREFIX = "tillbook_";

type Fields = Record<string, unknown>;
type Path = readonly string[];

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Some providers ignore the case of a field's name, so no check here depends on it. */
const folded = (key: string): string => key.normalize("NFKC").trim().toUpperCase().toLowerCase();

function keyProblem(key: string): string | null {
  // In a form-encoded request, the key `a[b]` is the field `b` of `a`.
  if (/[[\]]/.test(key)) return "must be written as nested objects, without brackets in a name";
  if (key.trim() === "" || /\p{C}/u.test(key) || key === "__proto__") return "is not a field's name";
  return folded(key).startsWith(MARKER_PREFIX) ? "is one of tillbook's markers, and cannot be set" : null;
}

function formatProblem(value: unknown, path: Path): { path: Path; message: string } | undefined {
  if (typeof value === "string") return value.isWellFormed() ? undefined : { path, message: "must be valid Unicode" };
  if (value === null || value === undefined || typeof value === "boolean" || Number.isFinite(value)) return undefined;
  const isPlain = isFields(value) ? Object.prototype.toString.call(value) === "[object Object]" : Array.isArray(value);
  if (!isPlain) return { path, message: "must be plain JSON" };
  if (path.length >= MAX_DEPTH) return { path, message: `is nested more than ${MAX_DEPTH} levels deep` };
  for (const [key, inner] of Object.entries(value)) {
    const within = [...path, key.replace(/\p{C}/gu, "?").slice(0, MAX_SHOWN_KEY)];
    const message = keyProblem(key);
    const problem = message ? { path: within, message } : formatProblem(inner, within);
    if (problem) return problem;
  }
  return undefined;
}

/** Gives a copy in plain JSON, so that what is checked is what is sent. */
export const providerOptionsSchema = z
  .record(z.string(), z.unknown())
  .check(({ value, issues }) => {
    const problem = formatProblem(value, []);
    if (problem) issues.push({ code: "custom", message: problem.message, path: [...problem.path], input: undefined });
    else if (Buffer.byteLength(JSON.stringify(value)) > MAX_BYTES)
      issues.push({ code: "custom", message: `must be at most ${MAX_BYTES} bytes as JSON`, input: undefined });
  })
  .pipe(z.record(z.string(), z.unknown()).overwrite((options) => JSON.parse(JSON.stringify(options)) as Fields))
  .describe(
    "Merged into the provider's own request, in its own names and units. It can change neither the amount nor the markers, and is not stored",
  );

/**
 * The fields that `providerOptions` must leave alone, each with the words that finish "providerOptions.x cannot be set: ".
 * A field is a dotted path, in which `*` is any one name or index. Whatever is inside it is protected too.
 */
export type ProtectedFields = Readonly<Record<string, string>>;

function refuseOption(path: Path, problem: string): never {
  throw new InvalidRequest(`${["providerOptions", ...path].join(".")}: ${problem}`);
}

function isAt(field: string, path: Path): boolean {
  const names = field.split(".");
  return names.length === path.length && path.every((key, at) => ["*", folded(key)].includes(folded(names[at] ?? "")));
}

function merged(ours: unknown, theirs: unknown, path: Path, fields: ProtectedFields): unknown {
  const reason = Object.entries(fields).find(([field]) => isAt(field, path))?.[1];
  if (reason !== undefined) refuseOption(path, `cannot be set: ${reason}`);
  // Replacing a whole object or list of ours would remove the protected fields in it.
  if (isFields(ours) && !isFields(theirs)) refuseOption(path, "must be an object");
  if (Array.isArray(ours) && !(Array.isArray(theirs) && theirs.length <= ours.length))
    refuseOption(path, `must be a list of at most ${ours.length}, which is merged into tillbook's own entry by entry`);
  if (Array.isArray(theirs)) {
    const own: unknown[] = Array.isArray(ours) ? ours : [];
    const entries = theirs.map((entry, at) => merged(own[at], entry, [...path, String(at)], fields));
    return [...entries, ...own.slice(entries.length)];
  }
  if (!isFields(theirs)) return theirs;
  const own = isFields(ours) ? ours : {};
  const result = new Map(Object.entries(own));
  for (const [key, value] of Object.entries(theirs)) {
    const name = Object.keys(own).find((ownKey) => folded(ownKey) === folded(key)) ?? key;
    result.set(name, merged(result.get(name), value, [...path, key], fields));
  }
  return Object.fromEntries(result);
}

/**
 * Merges a checkout's `providerOptions` into the request that an adapter has built: objects by name, and lists by position.
 * Any other value replaces the adapter's. Throws `InvalidRequest` for an option that touches a protected field.
 */
export function withProviderOptions<Body extends object>(
  body: Body,
  options: Readonly<Fields> | undefined,
  fields: ProtectedFields,
): Body {
  return options ? (merged(body, options, [], fields) as Body) : body;
}

/** The usual reasons for `ProtectedFields`. */
export const BECAUSE = {
  amount: "it would change the amount or the currency",
  marker: "tillbook finds the order by it",
  capture: 'it decides whether the payment is a hold. Use capture: "manual"',
  receipt: "tillbook must check and keep the receipt. Use receipt",
  page: "the result would not be a payment page",
} as const;
