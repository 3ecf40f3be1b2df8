import { InvalidRequest } from "../base/errors.js";

const KEY_HEADER = "Idempotency-Key";

/** The `headers` of a route that needs a key for each `what` that it makes. */
export function keyHeader(what: string): Record<string, string> {
  return { [KEY_HEADER]: `Names this one ${what}, in up to 255 characters. Send the same on every retry` };
}

export function optionalKey({ headers }: Request): string | undefined {
  return headers.get(KEY_HEADER) || undefined;
}

/** @param harm finishes "so that a retry cannot" */
export function requiredKey(request: Request, harm: string): string {
  const key = optionalKey(request);
  if (key === undefined) throw new InvalidRequest(`Send the header ${KEY_HEADER}, so that a retry cannot ${harm}.`);
  return key;
}
