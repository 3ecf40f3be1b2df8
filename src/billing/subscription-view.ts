import * as z from "zod";
import { timeSchema } from "../base/input.js";
import { rfc3339OrNull } from "../base/time.js";
import type { Row } from "../store/schema.js";

export type SubscriptionRow = Row<"tillbook_subscriptions">;

export const subscriptionSchema = z.object({
  source: z.string(),
  id: z.string(),
  customer: z.string().nullable().describe("Null once the customer has been erased"),
  status: z.string().describe("In the provider's own words"),
  active: z.boolean().describe("The status is `trialing` or `active`"),
  paidThrough: timeSchema.nullable().describe("The end of the latest period that an invoice has paid for"),
  cancelAt: timeSchema.nullable().describe("When it ends or has ended, if that is settled"),
  prices: z.array(z.string()).describe("The provider's ids of its prices"),
});
export type Subscription = z.infer<typeof subscriptionSchema>;

export function viewSubscription(row: Omit<SubscriptionRow, "seq">): Subscription {
  const { source, id, customer, status } = row;
  return {
    source,
    id,
    customer,
    status,
    active: row.active === 1,
    paidThrough: rfc3339OrNull(row.paid_through),
    cancelAt: rfc3339OrNull(row.cancel_at),
    prices: JSON.parse(row.prices) as string[],
  };
}
