import type { NoticeType } from "../outbox/notice.js";
import type { SubscriptionState } from "../providers/billing.js";
import { type SubscriptionRow, viewSubscription } from "./subscription-view.js";

type State = Omit<SubscriptionRow, "seq">;

export interface SubscriptionRead {
  source: string;
  reference: string;
  seen: SubscriptionState;
  paidThrough: number | null;
  /** When the read was first tried. It may have failed for days since. */
  askedAt: number;
}

/** The state that a read leads to, and the notices of that change. It is pure. */
export function followSubscription(
  old: State | undefined,
  { source, reference, seen, paidThrough, askedAt }: SubscriptionRead,
  { now, installedAt }: { now: number; installedAt: number },
): { next: State; notices: NoticeType[]; isChanged: boolean } {
  const next: State = {
    source: old?.source ?? source,
    id: seen.id,
    reference,
    // The provider still has the marker of a customer who has been erased.
    customer: old?.customer === null ? null : seen.customer,
    status: seen.status,
    active: seen.active ? 1 : 0,
    ended: seen.ended ? 1 : 0,
    started: old?.started || seen.active ? 1 : 0,
    paid_through: paidThrough,
    cancel_at: seen.cancelAt,
    prices: JSON.stringify(seen.prices),
    first_seen_at: old?.first_seen_at ?? askedAt,
  };
  const isChanged = !old || JSON.stringify(viewSubscription(old)) !== JSON.stringify(viewSubscription(next));
  const notices: NoticeType[] = [];
  if (next.started && !old?.started) notices.push("subscription.started");
  // Nobody needs to act on one that ended before tillbook was installed.
  else if (next.ended && (old ? !old.ended : (seen.cancelAt ?? now) >= installedAt)) notices.push("subscription.ended");
  else if (old && isChanged) notices.push("subscription.changed");
  return { next, notices, isChanged };
}
