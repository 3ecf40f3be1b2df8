import type { Money } from "../../money/money.js";

/** What the provider says now of a subscription, read without the adapter. */
export interface SubscriptionRecord {
  status: string;
  /** The end of its current period, in milliseconds. */
  periodEnd: number;
  /** Oldest first. */
  invoices: { id: string; paid: number; paymentId: string | null }[];
}

/**
 * One monthly subscription on a clock of its own, which the provider can move on. Each member may be repeated after a
 * lost reply, and throws `UnsupportedScenario` if the key lacks a permission for it.
 */
export interface TestClock {
  /** Subscribes a new customer with a good card, and answers with the subscription's id. */
  subscribe(terms: Money & { shop: string; customer: string }): Promise<string>;
  read(subscriptionId: string): Promise<SubscriptionRecord>;
  /** Starts to move the clock to a time when the period that ends at `periodEnd` has been renewed and collected. */
  advancePast(periodEnd: number): Promise<void>;
  isAdvancing(): Promise<boolean>;
  /** The provider's events about an invoice that were not yet handed out, as deliveries that the source accepts. */
  deliveries(invoiceId: string): Promise<Request[]>;
  /** Removes all that was made, as far as the provider lets it. With nothing made, it calls nothing. */
  remove(): Promise<void>;
}
