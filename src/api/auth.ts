import { createHash, timingSafeEqual } from "node:crypto";
import { type Refusal, refuse } from "../base/errors.js";
import type { Settings } from "../options.js";

/** Who may call a route. */
export type Access = "anyone" | "admin";

export interface Caller {
  ok: true;
  /** Recorded with what the caller does. */
  name: string;
}

const NO_KEY_CONFIGURED =
  "No API key is configured, so every route that needs one is closed. " +
  "Pass apiKey to createTillbook, or set TILLBOOK_API_KEY.";

export function needsKey(access: Access | undefined): boolean {
  return access !== "anyone";
}

/** The one gate in front of every route. */
export function admit(
  request: Request,
  access: Access | undefined,
  settings: Settings,
): Caller | Refusal<"unauthorized"> {
  if (!needsKey(access)) return { ok: true, name: "anonymous" };
  if (settings.apiKey === undefined) return refuse("unauthorized", NO_KEY_CONFIGURED);
  const [, key] = /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "") ?? [];
  if (!key) return refuse("unauthorized", "Send the API key in the header `Authorization: Bearer <key>`.");
  if (!timingSafeEqual(digest(key), digest(settings.apiKey)))
    return refuse("unauthorized", "The API key is not valid.");
  return { ok: true, name: "admin" };
}

// Digests are of one length, so the comparison does not give away the key's.
function digest(key: string): Uint8Array {
  return createHash("sha256").update(key).digest();
}
