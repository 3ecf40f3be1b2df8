import { SECOND } from "../../../base/time.js";
import { sumOf } from "../../../money/money.js";
import type { InvoicePayment, InvoiceState, SubscriptionState } from "../../billing.js";
import { minorUnits } from "../normalize.js";
import type { Invoice, Line, Subscription } from "./schemas.js";

type Trial = Pick<Subscription, "trial_start" | "trial_end">;

const ENDED = ["canceled", "incomplete_expired"];

const timeOf = (seconds: number | null | undefined): number | null => (seconds ? seconds * SECOND : null);

export function pricesOf(items: Subscription["items"]): string[] {
  return [...new Set(items.data.flatMap(({ price }) => price ?? []))].sort();
}

/** Stripe's portal sets only `cancel_at` in flexible billing, and older subscriptions only `cancel_at_period_end`. */
function cancelAtOf(subscription: Subscription): number | null {
  const { ended_at, cancel_at, cancel_at_period_end, current_period_end, items } = subscription;
  const ends = items.data.flatMap((item) => item.current_period_end ?? current_period_end ?? []);
  return timeOf(ended_at ?? cancel_at ?? (cancel_at_period_end && ends.length > 0 ? Math.min(...ends) : null));
}

export function subscriptionOf(subscription: Subscription): Omit<SubscriptionState, "customer"> {
  const { id, status, items } = subscription;
  return {
    id,
    status,
    active: status === "trialing" || status === "active",
    ended: ENDED.includes(status),
    cancelAt: cancelAtOf(subscription),
    prices: pricesOf(items),
  };
}

function isProration({ parent }: Line): boolean {
  return Boolean(parent?.subscription_item_details?.proration || parent?.invoice_item_details?.proration);
}

/**
 * Whether discounts or credit took away all of a price. An invoice also asks for nothing when its total is below
 * Stripe's minimum charge, when its prorations cancel out, and when its prices are 0.
 */
function isCoveredWithoutMoney(invoice: Invoice): boolean {
  const { total, lines } = invoice;
  const credit = Math.max(0, -(invoice.starting_balance ?? 0)) + (invoice.pre_payment_credit_notes_amount ?? 0);
  if (total > 0) return credit >= total;
  const reductions = [invoice.total_discount_amounts, invoice.total_pretax_credit_amounts];
  const isReduced = [...reductions, ...lines.data.map((line) => line.discount_amounts)].some((amounts) =>
    amounts?.some(({ amount }) => amount > 0),
  );
  // The credit for an earlier plan's unused time can pay for a whole period of the new one.
  return isReduced || lines.data.some((line) => line.amount > 0 && !isProration(line));
}

/** The lines give the time that was sold. The invoice's own `period_end` is when the period before them ended. */
function coversUntil(invoice: Invoice, { trial_start, trial_end }: Trial): number | null {
  if (invoice.status !== "paid") return null;
  const isPaidFor = invoice.amount_due > 0 || isCoveredWithoutMoney(invoice);
  const ends = invoice.lines.data
    .filter(({ period }) => isPaidFor || (period.start < (trial_end ?? 0) && period.end > (trial_start ?? 0)))
    .map(({ period }) => period.end);
  return timeOf(Math.max(0, ...ends));
}

/** A payment record has no id here: it stands for money that Stripe did not move. */
function paymentsOf({ payments, attempt_count: attempts, attempted, currency }: Invoice): InvoicePayment[] {
  return (payments?.data ?? []).flatMap(({ payment, status, is_default: isDefault, amount_paid: paid }) => {
    const id = payment.payment_intent ?? payment.charge;
    if (!id) return [];
    if (status === "paid") return { id, amount: minorUnits(paid, currency, "the invoice payment's amount_paid") };
    // Stripe makes the default payment with the invoice. One that was attached and then cancelled is free again.
    return (isDefault ? attempts || (attempted && status === "open") : status === "open") ? { id, amount: null } : [];
  });
}

/** Money from outside shows as a payment record, or only as a paid invoice that its payments do not explain. */
function paidOutside({ status, amount_due: due, payments, currency }: Invoice): number {
  const sum = (throughStripe: boolean): number =>
    sumOf(payments?.data ?? [], (one) =>
      one.status === "paid" && Boolean(one.payment.payment_intent ?? one.payment.charge) === throughStripe
        ? (one.amount_paid ?? 0)
        : 0,
    );
  return minorUnits(Math.max(sum(false), status === "paid" ? due - sum(true) : 0), currency, "what was paid outside");
}

function descriptionOf({ description, lines, number }: Invoice): string | null {
  return description || lines.data.find((line) => !isProration(line))?.description || number || null;
}

/** The invoice must have all of its lines and payments. */
export function invoiceOf(invoice: Invoice, orderId: string | null, trial: Trial = {}): InvoiceState {
  const { id, status, currency } = invoice;
  return {
    id,
    status,
    amount: minorUnits(invoice.amount_due, currency, "amount_due"),
    currency,
    orderId,
    description: descriptionOf(invoice),
    payments: paymentsOf(invoice),
    attempts: invoice.attempt_count ?? 0,
    paidOutside: paidOutside(invoice),
    coversUntil: coversUntil(invoice, trial),
    createdAt: invoice.created * SECOND,
    paidAt: status === "paid" ? timeOf(invoice.status_transitions?.paid_at ?? invoice.created) : null,
  };
}
