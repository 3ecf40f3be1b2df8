import { type Refusal, refuse } from "../base/errors.js";

export const ROLES = ["shop", "viewer", "support", "finance", "admin"] as const;
export type Role = (typeof ROLES)[number];

/** Each right, and the roles that have it besides `admin`. */
const ROLES_OF_RIGHT = {
  /** Create, change, cancel, check out and sync orders. */
  sell: ["shop"],
  /** Capture and release holds. */
  capture: ["shop", "finance"],
  /** Have closing fiscal receipts issued. */
  closeReceipts: ["shop", "finance"],
  /** Read orders, subscriptions, notices and a customer's points. */
  follow: ["shop", "viewer", "support", "finance"],
  /** Read everything else, except keys, users and backups. */
  read: ["viewer", "support", "finance"],
  /** Resolve cases, and retry or acknowledge effects. */
  assist: ["support", "finance"],
  /** Request, approve and cancel refunds. */
  refund: ["support", "finance"],
  /** Start sweeps, replay events and abandon refunds. */
  reconcile: ["finance"],
  /** Correct the books: move, record and void payments, and accept, create, reprice, cancel and sync orders. */
  correct: ["finance"],
  admin: [],
} as const satisfies Record<string, readonly Role[]>;
export type Right = keyof typeof ROLES_OF_RIGHT;

/** A key or a person, as stored at the moment of asking. */
export interface Principal {
  id: string;
  name: string;
  role: Role;
  /** The most that one order may have refunded, by currency. */
  refundLimit: Record<string, number> | null;
  revoked: boolean;
}

export type RoleAndLimit = Pick<Principal, "role" | "refundLimit">;

/** The shop's own code, calling the library. It has the database, so it has every right. */
export const LIBRARY: Principal = { id: "library", name: "library", role: "admin", refundLimit: null, revoked: false };

export function rolesWith(right: Right): Role[] {
  return [...ROLES_OF_RIGHT[right], "admin"];
}

export function may(principal: Principal | undefined, right: Right): principal is Principal {
  if (!principal || principal.revoked) return false;
  return rolesWith(right).includes(principal.role);
}

const UNKNOWN_ACTOR =
  "`by` is not the id of any key or user, so it has no rights. To act for a person who has no user in tillbook, " +
  'pass onBehalfOf("their name"). To act as the shop\'s own code, leave `by` out.';

/** Says why `may` said no. */
export function lacksRight(principal: Principal | undefined): Refusal<"forbidden"> {
  return refuse("forbidden", principal ? "This key or user may not do that." : UNKNOWN_ACTOR);
}

export function isUnlimited({ role, refundLimit }: RoleAndLimit): boolean {
  return refundLimit === null && (role === "finance" || role === "admin");
}

export function refundLimitIn(rights: RoleAndLimit, currency: string): number {
  return isUnlimited(rights) ? Number.POSITIVE_INFINITY : (rights.refundLimit?.[currency] ?? 0);
}
