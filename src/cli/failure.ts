import { SettingsError, StoreUnavailable } from "../base/errors.js";

/** Exit status: the answer is no. */
export const NO = 1;
/** Exit status: wrong usage or settings. */
export const USAGE = 2;

/** An expected end of a command: one line for the user, and no stack trace. */
export class Failure extends Error {
  override readonly name = "Failure";

  constructor(
    readonly status: typeof NO | typeof USAGE,
    message: string,
  ) {
    super(message);
  }
}

/** Undefined for an error that was not expected. */
export function exitStatusOf(error: unknown): number | undefined {
  if (error instanceof Failure) return error.status;
  if (error instanceof SettingsError) return USAGE;
  return error instanceof StoreUnavailable ? NO : undefined;
}
