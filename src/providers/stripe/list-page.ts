import type Stripe from "stripe";
import type { Host } from "../../base/host.js";
import { DAY, SECOND } from "../../base/time.js";
import type { SweepWindow } from "../capabilities.js";
import { cursorAfter, listSchema, PAGE_SIZE, type StripeApi } from "./api-client.js";

/** Stripe keeps events for 30 days. One day is left as a margin for the sweep's own duration. */
const EVENTS_KEPT = 29 * DAY;
/** How long after it was made a refund may still fail, a dispute be decided anew, or an invoice be paid. */
export const CHANGES_WITHIN = 180 * DAY;

export type ListRequest = (
  sdk: Stripe,
  params: Stripe.PaginationParams & { created: Stripe.RangeQueryParam },
) => Promise<unknown>;

/** If the window's first events have expired, only the objects show what changed, so older ones must be listed too. */
export function haveEventsExpired(host: Host, { from }: SweepWindow): boolean {
  return host.now() - from > EVENTS_KEPT;
}

/** One page of what was made within the window. */
export async function listPage(
  api: StripeApi,
  request: ListRequest,
  { from, to }: SweepWindow,
  cursor: string | null,
): Promise<{ items: Record<string, unknown>[]; next: string | null }> {
  const created = { gte: Math.floor(from / SECOND), lte: to === null ? undefined : Math.floor(to / SECOND) };
  const params = { created, limit: PAGE_SIZE, starting_after: cursor ?? undefined };
  const page = await api.call(listSchema, (sdk) => request(sdk, params));
  return { items: page.data, next: cursorAfter(page, cursor) };
}
