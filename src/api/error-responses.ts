import { getLogger } from "@logtape/logtape";
import { type Explain, InvalidRequest, StoreUnavailable } from "../base/errors.js";
import { problemResponse } from "../http/problem-details.js";

const log = getLogger(["tillbook", "api"]);

/** Every `code` that the API can answer with, and the status that carries it. */
export const PROBLEM_STATUS = {
  invalid_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  order_conflict: 409,
  payment_in_progress: 409,
  payment_conflict: 409,
  refund_conflict: 409,
  idempotency_conflict: 409,
  effect_conflict: 409,
  identity_conflict: 409,
  erasure_conflict: 409,
  user_conflict: 409,
  email_taken: 409,
  not_empty: 409,
  restore_conflict: 409,
  body_dropped: 410,
  too_large: 413,
  unsupported: 422,
  invalid_backup: 422,
  exceeds_refundable: 422,
  exceeds_prepaid: 422,
  payment_required: 422,
  receipt_required: 422,
  currency_mismatch: 422,
  disputed: 422,
  provider_declined: 422,
  too_many_attempts: 429,
  body_consumed: 500,
  internal_error: 500,
  source_unreachable: 502,
  store_unavailable: 503,
} as const;
export type ProblemCode = keyof typeof PROBLEM_STATUS;

const HEADERS: Partial<Record<ProblemCode, Record<string, string>>> = {
  unauthorized: { "www-authenticate": 'Bearer realm="tillbook"' },
  store_unavailable: { "retry-after": "1" },
};

export function renderProblem(
  problem: { code: ProblemCode; detail: string; retryAfter?: number },
  headers: Record<string, string> = {},
): Response {
  const { code, retryAfter } = problem;
  const wait: Record<string, string> = retryAfter === undefined ? {} : { "retry-after": String(retryAfter) };
  return problemResponse(PROBLEM_STATUS[code], problem, { ...HEADERS[code], ...wait, ...headers });
}

/** The response explains only a mistake of the caller's. The cause of any other error goes to the log. */
export function renderThrown(error: unknown, operation: string, explain: Explain): Response {
  if (error instanceof InvalidRequest) return renderProblem({ code: error.code, detail: explain(error) });
  log.error("{operation} failed: {error}", { operation, error: explain(error) });
  return renderProblem(
    error instanceof StoreUnavailable
      ? { code: error.code, detail: "The database is not available. The request can be repeated." }
      : { code: "internal_error", detail: "The request failed inside tillbook. The server's log has the cause." },
  );
}
