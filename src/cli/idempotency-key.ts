import { MAX_ID_LENGTH } from "../base/limits.js";
import { EXIT_USAGE, Failure } from "./exit-errors.js";

/** The header for a command's `--key`, which must be fit to travel in one. */
export function keyHeader(key: string): Record<string, string> {
  if (!/^[!-~]+$/.test(key) || key.length > MAX_ID_LENGTH) {
    throw new Failure(EXIT_USAGE, `--key must be 1 to ${MAX_ID_LENGTH} ASCII characters, without spaces.`);
  }
  return { "idempotency-key": key };
}
