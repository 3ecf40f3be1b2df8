import type { Account } from "../account.js";
import type { InvoiceLine, Subscription, SubscriptionItem } from "./objects.js";
import type { Period } from "./periods.js";

/** Something to bill for, before it is a line of an invoice. */
export interface Billable {
  /** `item` is a one-off invoice item; the others come from a subscription's item. */
  kind: "period" | "trial" | "proration" | "item";
  amount: number;
  period: Period;
  description?: string;
  item?: SubscriptionItem;
}

export interface Discount {
  id: string;
  percent: number;
}

export function fullPrice({ price, quantity }: Pick<SubscriptionItem, "price" | "quantity">): number {
  return price.unit_amount * quantity;
}

export function discountOn(amount: number, percent = 0): number {
  return Math.round((amount * percent) / 100);
}

/** One for each item, for the period that it is in. Stripe lists the newest item first. */
export function periodCharges({ items, status }: Subscription): Billable[] {
  return items.data.toReversed().map((item) => ({
    kind: status === "trialing" ? "trial" : "period",
    amount: status === "trialing" ? 0 : fullPrice(item),
    period: { start: item.current_period_start, end: item.current_period_end },
    description: status === "trialing" ? "Trial period for Plan" : `${item.quantity} × Plan`,
    item,
  }));
}

/** What an item costs from `at` to its period's end, after the discount: charged, or with `sign` -1 given back. */
export function proration(item: SubscriptionItem, at: number, sign: 1 | -1, discount?: Discount): Billable {
  const { current_period_start: start, current_period_end: end } = item;
  const price = fullPrice(item) - discountOn(fullPrice(item), discount?.percent);
  const amount = Math.round((price * (end - at)) / (end - start));
  const description = `${sign < 0 ? "Unused" : "Remaining"} time on Plan`;
  return { kind: "proration", amount: amount && sign * amount, period: { start: at, end }, description, item };
}

interface Context {
  invoice: string;
  currency: string;
  subscription?: Subscription;
  discount?: Discount;
}

export function lineOf(account: Account, billable: Billable, context: Context): InvoiceLine {
  const { kind, amount, period, description = null, item } = billable;
  const { invoice, currency, subscription, discount } = context;
  const source = { proration: kind === "proration", subscription: subscription?.id ?? null };
  const discountable = kind !== "proration" && amount >= 0;
  return {
    id: account.id("il"),
    object: "line_item",
    amount,
    currency,
    description,
    discount_amounts:
      discount && discountable ? [{ amount: discountOn(amount, discount.percent), discount: discount.id }] : [],
    discountable,
    invoice,
    livemode: account.livemode,
    metadata: item && !source.proration ? { ...subscription?.metadata } : {},
    parent: {
      type: item ? "subscription_item_details" : "invoice_item_details",
      invoice_item_details: item ? null : { ...source, invoice_item: account.id("ii") },
      subscription_item_details: item
        ? { ...source, invoice_item: source.proration ? account.id("ii") : null, subscription_item: item.id }
        : null,
    },
    period,
    pricing: item
      ? { type: "price_details", price_details: { price: item.price.id, product: item.price.product } }
      : null,
    quantity: item?.quantity ?? 1,
    subtotal: amount,
  };
}
