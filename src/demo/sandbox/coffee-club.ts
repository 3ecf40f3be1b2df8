import type { Subscription as Followed, Order } from "../../index.js";
import { CUSTOMER_KEY, SHOP_KEY } from "../../providers/ownership.js";
import type { Subscription } from "../../testing/fakes/stripe/billing/objects.js";
import type { SessionSubscription } from "../../testing/fakes/stripe/billing/sessions.js";
import type { FakeStripe } from "../../testing/fakes/stripe/fake-stripe.js";
import type { Session } from "../../testing/fakes/stripe/objects.js";

export const CLUB_PRICE = { amount: 1500, currency: "USD" } as const;

export const CLUB_MOVES = ["next_month", "fail_renewal", "pay_invoice", "cancel_later", "keep", "cancel_now"] as const;
export type ClubMove = (typeof CLUB_MOVES)[number];

/** The shop's monthly plan, as its provider sees it. Nothing here calls tillbook, which has only the markers to go by. */
export class CoffeeClub {
  private readonly price: string;

  constructor(
    private readonly fake: FakeStripe,
    private readonly shop: string,
  ) {
    this.price = fake.prices.create({ amount: CLUB_PRICE.amount, currency: "usd", interval: "month" }).id;
  }

  /** The page where a customer joins. They have one at a time, so that two tabs make no second subscription. */
  page(customer: string, urls: { success_url?: string; cancel_url?: string }, trialDays?: number): Session {
    const { checkout } = this.fake;
    const metadata = { [SHOP_KEY]: this.shop, [CUSTOMER_KEY]: customer };
    const subscription: SessionSubscription = { price: this.price, metadata, trialDays };
    const open = checkout.all().find((one) => one.status === "open" && one.metadata[CUSTOMER_KEY] === customer);
    return open ?? checkout.create({ subscription, metadata, ...urls });
  }

  /** The customer's subscription, unless it has ended or never began. */
  runningOf(customer: string): Subscription | undefined {
    return this.fake.subscriptions
      .all()
      .findLast(
        ({ metadata, status }) => metadata[CUSTOMER_KEY] === customer && ["active", "past_due"].includes(status),
      );
  }

  play(subscription: Subscription, move: ClubMove): void {
    const { subscriptions, invoices } = this.fake;
    const moves: Record<ClubMove, () => unknown> = {
      next_month: () => subscriptions.endPeriod(subscription),
      fail_renewal: () => subscriptions.renew(subscription, { decline: true }),
      pay_invoice: () => invoices.pay(subscriptions.latestInvoice(subscription)),
      cancel_later: () => subscriptions.cancel(subscription, "period_end"),
      keep: () => subscriptions.keep(subscription),
      cancel_now: () => subscriptions.cancel(subscription, "now"),
    };
    moves[move]();
  }

  /** Whether tillbook's view of a customer's newest subscription, and of their invoices, is the provider's own. */
  agreesWith(customer: string, seen: Followed | undefined, orders: Order[]): boolean {
    if (!seen) return !this.runningOf(customer);
    if ((this.runningOf(customer) ?? seen).id !== seen.id) return false;
    const { status, paidThrough, cancelAt } = this.fake.subscriptions.truth(seen.id);
    const timeOf = (text: string | null): number | null => (text === null ? null : Date.parse(text));
    // Once it has ended, tillbook gives the time of that as `cancelAt`.
    const endsAlike = status === "canceled" || cancelAt === timeOf(seen.cancelAt);
    const latest = this.fake.subscriptions.latestInvoice(seen.id);
    const isBooked = !orders.some(({ id, totals }) => id === latest.id && totals.paid < latest.amount_paid);
    return status === seen.status && paidThrough === timeOf(seen.paidThrough) && endsAlike && isBooked;
  }
}

export function movesOf({ status, cancel_at: cancelAt }: Subscription): ClubMove[] {
  if (status === "past_due") return ["pay_invoice", "cancel_now"];
  return cancelAt === null
    ? ["next_month", "fail_renewal", "cancel_later", "cancel_now"]
    : ["next_month", "keep", "cancel_now"];
}

/** Every move changes it, so a form that carries it is acted on only once. */
export function versionOf({ latest_invoice: invoice, status, cancel_at: cancelAt }: Subscription): string {
  return `${invoice} ${status} ${cancelAt}`;
}
