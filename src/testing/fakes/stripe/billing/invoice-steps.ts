import { sumOf } from "../../../../money/money.js";
import type { Account } from "../account.js";
import { Refusal } from "../errors.js";
import type { Events } from "../events.js";
import type { Metadata, Ref } from "../objects.js";
import { change } from "./change.js";
import type { Customers } from "./customers.js";
import { type Billable, type Discount, lineOf } from "./lines.js";
import type { Invoice, Subscription } from "./objects.js";
import type { Period } from "./periods.js";

/** How many lines an invoice carries in itself. */
const FIRST_PAGE = 10;

/** Stripe's for the dollar and the yen. Less than this is added to the customer's next invoice. */
const MINIMUM_CHARGE = 50;

const ENDINGS = {
  paid: ["invoice.paid", "paid_at"],
  void: ["invoice.voided", "voided_at"],
  uncollectible: ["invoice.marked_uncollectible", "marked_uncollectible_at"],
} as const;

interface Draft {
  customer: Ref;
  currency: string;
  billables: Billable[];
  reason: Invoice["billing_reason"];
  metadata?: Metadata;
  subscription?: Subscription;
  discount?: Discount;
  /** The period that has just ended. Only a renewal has one. */
  looksBackOn?: Period;
}

/** The changes of an invoice itself, with their events. Its payments are `InvoicePayments`' business. */
export class InvoiceSteps {
  #numbered = 0;

  constructor(
    private readonly account: Account,
    private readonly events: Events,
    private readonly customers: Customers,
  ) {}

  expect(ref: Ref, ...statuses: Invoice["status"][]): Invoice {
    const invoice = this.account.billing.invoices.get(ref);
    if (statuses.includes(invoice.status)) return invoice;
    throw new Refusal(`Invoice ${invoice.id} is ${invoice.status}, and must be one of: ${statuses.join(", ")}.`);
  }

  /** Makes a draft, and leaves `invoice.created` to the caller, which may have its own event to send first. */
  draft({ currency, billables, reason, metadata, subscription, discount, looksBackOn, ...draft }: Draft): Invoice {
    const { billing, livemode } = this.account;
    const customer = this.customers.get(draft.customer);
    const [id, created] = [this.account.id("in"), billing.timeOf(customer)];
    const lines = billables.map((one) => lineOf(this.account, one, { invoice: id, currency, subscription, discount }));
    const subtotal = sumOf(lines, ({ amount }) => amount);
    const off = sumOf(lines, ({ discount_amounts }) => discount_amounts[0]?.amount ?? 0);
    const due = Math.max(0, subtotal - off + customer.balance);
    billing.facts.set(id, { lines, buysUntil: timeBought(billables, subtotal - off), asked: 0, paidOutside: 0 });
    const invoice: Invoice = {
      id,
      object: "invoice",
      amount_due: due,
      amount_overpaid: 0,
      amount_paid: 0,
      amount_remaining: due,
      attempt_count: 0,
      attempted: false,
      auto_advance: subscription !== undefined,
      billing_reason: reason,
      collection_method: "charge_automatically",
      created,
      currency,
      customer: customer.id,
      customer_email: customer.email,
      discounts: discount ? [discount.id] : [],
      ending_balance: null,
      lines: {
        object: "list",
        data: lines.slice(0, FIRST_PAGE),
        has_more: lines.length > FIRST_PAGE,
        url: `${billing.invoices.url}/${id}/lines`,
      },
      livemode,
      metadata: { ...metadata },
      next_payment_attempt: null,
      number: null,
      parent: subscription ? parentOf(subscription) : null,
      period_end: looksBackOn?.end ?? created,
      period_start: looksBackOn?.start ?? created,
      post_payment_credit_notes_amount: 0,
      pre_payment_credit_notes_amount: 0,
      starting_balance: customer.balance,
      status: "draft",
      status_transitions: { finalized_at: null, marked_uncollectible_at: null, paid_at: null, voided_at: null },
      subtotal,
      test_clock: customer.test_clock,
      total: subtotal - off,
      total_discount_amounts: discount ? [{ amount: off, discount: discount.id }] : [],
    };
    return billing.invoices.add(invoice, customer.id, ...(subscription ? [subscription.id] : []));
  }

  /** Applies the customer's balance, and freezes the subscription's metadata. `announce` sends the events. */
  open(invoice: Invoice, usesBalance: boolean): { announce(): void } {
    const { billing } = this.account;
    const starting_balance = usesBalance ? this.customers.get(invoice.customer).balance : 0;
    const owed = invoice.total + starting_balance;
    const due = owed < MINIMUM_CHARGE && usesBalance ? 0 : owed;
    const facts = billing.factsOf(invoice);
    facts.asked = due;
    // Too little to charge is a debt put off, and no trial, discount or credit.
    if (due === 0 && owed > 0 && invoice.total > 0) facts.buysUntil = null;
    this.customers.credit(invoice.customer, starting_balance - (owed - due));
    const subscription = invoice.parent?.subscription_details.subscription;
    const previous = change(invoice, {
      amount_due: due,
      amount_remaining: due,
      ending_balance: owed - due,
      number: `FAKE-${String(++this.#numbered).padStart(4, "0")}`,
      parent: subscription ? parentOf(billing.subscriptions.get(subscription)) : null,
      starting_balance,
      status: "open",
      status_transitions: { ...invoice.status_transitions, finalized_at: billing.timeOf(invoice.customer) },
    });
    return {
      announce: () => {
        this.events.emit("invoice.updated", invoice, previous);
        this.events.emit("invoice.finalized", invoice);
      },
    };
  }

  update(invoice: Invoice, changes: Partial<Invoice>): void {
    const previous = change(invoice, changes);
    if (Object.keys(previous).length > 0) this.events.emit("invoice.updated", invoice, previous);
  }

  end(invoice: Invoice, status: keyof typeof ENDINGS, changes: Partial<Invoice> = {}): void {
    const [type, time] = ENDINGS[status];
    const status_transitions = { ...invoice.status_transitions, [time]: this.account.billing.timeOf(invoice.customer) };
    this.update(invoice, { ...changes, auto_advance: false, next_payment_attempt: null, status, status_transitions });
    this.events.emit(type, invoice);
  }
}

function parentOf({ id, metadata }: Subscription): Invoice["parent"] {
  const subscription_details = { metadata: { ...metadata }, subscription: id };
  return { type: "subscription_details", quote_details: null, subscription_details };
}

/**
 * An invoice for nothing buys time only as a trial, or when a discount or credit covers a period that has a price. A free
 * plan buys none, and nor do prorations that cancel out.
 */
function timeBought(billables: Billable[], total: number): number | null {
  const covered = billables.some(({ kind, amount }) => kind === "trial" || (kind === "period" && amount > 0));
  return total > 0 || covered ? Math.max(...billables.map(({ period }) => period.end)) : null;
}
