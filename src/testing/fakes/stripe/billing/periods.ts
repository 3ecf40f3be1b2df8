import { DAY } from "../account.js";
import type { Price, Subscription, SubscriptionItem } from "./objects.js";

/** In seconds. */
export interface Period {
  start: number;
  end: number;
}

/** The fake bills all of a subscription's items together, so the first speaks for them. */
export function firstItem(subscription: Subscription): SubscriptionItem {
  return subscription.items.data[0] as SubscriptionItem;
}

export function periodOf(subscription: Subscription): Period {
  const { current_period_start: start, current_period_end: end } = firstItem(subscription);
  return { start, end };
}

/** The subscription's items, moved to another period. */
export function itemsIn({ items }: Pick<Subscription, "items">, { start, end }: Period): Subscription["items"] {
  const data = items.data.map((item) => ({ ...item, current_period_start: start, current_period_end: end }));
  return { ...items, data };
}

/** Months end on the anchor's day, or on their last if they are too short: 31 January, 28 February, 31 March. */
export function periodFrom(start: number, { recurring }: Price, anchor = start): Period {
  const { interval, interval_count: count } = recurring;
  if (interval === "day" || interval === "week") {
    return { start, end: start + count * (interval === "week" ? 7 : 1) * DAY };
  }
  const from = new Date(start * 1000);
  const [year, month] = [from.getUTCFullYear(), from.getUTCMonth() + count * (interval === "year" ? 12 : 1)];
  const lastDay = new Date(Date.UTC(year, month + 1, 0)).getUTCDate();
  const day = Math.min(new Date(anchor * 1000).getUTCDate(), lastDay);
  return { start, end: Date.UTC(year, month, day) / 1000 + (anchor % DAY) };
}
