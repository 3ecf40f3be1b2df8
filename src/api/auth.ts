import { may, type Right, ROLES, type Role } from "../access/rights.js";
import { type Refusal, refuse } from "../base/errors.js";
import type { OpenTill } from "../tillbook.js";

/** Who may call a route: anyone, or the holders of a right. */
export type Access = "anyone" | Right;

export interface Caller {
  ok: true;
  /** The id of the key or user, which is recorded with what the caller does. */
  id: string;
}

// No key or user has this id, so the library grants it nothing.
const STRANGER: Caller = { ok: true, id: "anonymous" };

const NO_ADMIN_KEY =
  " No admin key is configured, so only stored keys work. " +
  "To have one, pass apiKey to createTillbook, or set TILLBOOK_API_KEY.";

/** The roles that get in, or `null` where no key is needed. */
export function rolesFor(access: Access = "admin"): Role[] | null {
  if (access === "anyone") return null;
  return ROLES.filter((role) => may({ id: "", name: "", role, refundLimit: null, revoked: false }, access));
}

/** The one gate in front of every route. */
export async function admit(
  request: Request,
  access: Access | undefined,
  { authenticate, settings }: OpenTill,
): Promise<Caller | Refusal<"unauthorized" | "forbidden">> {
  const roles = rolesFor(access);
  if (!roles) return STRANGER;
  const [, key] = /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "") ?? [];
  const principal = key ? await authenticate(key) : null;
  if (!principal) {
    const why = key ? "The API key is not valid." : "Send the API key in the header `Authorization: Bearer <key>`.";
    return refuse("unauthorized", settings.apiKey === undefined ? why + NO_ADMIN_KEY : why);
  }
  return roles.includes(principal.role)
    ? { ok: true, id: principal.id }
    : refuse("forbidden", `The role ${principal.role} may not do this. It is open to: ${roles.join(", ")}.`);
}
