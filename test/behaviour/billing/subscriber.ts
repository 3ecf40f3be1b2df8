import type { Subscription } from "../../../src/index.js";
import type { Ref } from "../../../src/testing/index.js";
import type { Shop } from "../../support/shop.js";

export const VERSIONS = ["2024-12-18.acacia", "2026-12-16.endive"] as const;
export const PRICE = { amount: 1500 };

export function subscriberMarkers(customer = "ann"): Record<string, string> {
  return { tillbook_shop: "acme", tillbook_customer: customer };
}

/** What the shop's own database says of a subscription. */
export async function subscriptionIn(shop: Shop, subscription: Ref): Promise<Subscription | undefined> {
  const id = typeof subscription === "string" ? subscription : subscription.id;
  return (await shop.list<Subscription>("/v1/subscriptions", { id }))[0];
}

export function timeText(ms: number | null): string | null {
  return ms === null ? null : new Date(ms).toISOString();
}

export async function countNotices(shop: Shop, type: string, orderId?: string): Promise<number> {
  return (await shop.noticeTypes(orderId)).filter((each) => each === type).length;
}
