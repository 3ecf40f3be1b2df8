import type { Events } from "../events.js";
import type { Attempt } from "../payments.js";
import type { InvoiceSteps } from "./invoice-steps.js";
import type { Invoices } from "./invoices.js";
import type { Billable, Discount } from "./lines.js";
import type { Invoice, Subscription } from "./objects.js";
import type { Period } from "./periods.js";

/** How far a subscription's new invoice gets, and how its payment goes. */
export interface Collecting extends Attempt {
  /** Stops at a `draft`, as for a renewal's first hour, or at an `open` invoice. `invoices.pay` goes on. */
  leave?: "draft" | "open";
}

/** Makes a subscription's invoices, and collects them. */
export class SubscriptionInvoices {
  /** By the subscription's id. */
  readonly discounts = new Map<string, Discount>();
  /** What waits for the next invoice, newest first, by the subscription's id. */
  readonly #pending = new Map<string, Billable[]>();

  constructor(
    private readonly events: Events,
    private readonly steps: InvoiceSteps,
    private readonly invoices: Invoices,
  ) {}

  defer({ id }: Subscription, ...billables: Billable[]): void {
    this.#pending.set(id, [...billables, ...(this.#pending.get(id) ?? [])]);
  }

  /** What was waiting comes first. */
  draft(subscription: Subscription, reason: Invoice["billing_reason"], own: Billable[], looksBackOn?: Period): Invoice {
    const { id, customer, currency } = subscription;
    const billables = [...(this.#pending.get(id) ?? []), ...own];
    this.#pending.delete(id);
    const discount = this.discounts.get(id);
    return this.steps.draft({ customer, currency, billables, reason, subscription, discount, looksBackOn });
  }

  collect({ status, pause_collection }: Subscription, invoice: Invoice, how: Collecting): Invoice {
    const behavior = status === "unpaid" ? "keep_as_draft" : pause_collection?.behavior;
    if (behavior === "keep_as_draft") invoice.auto_advance = false;
    this.events.emit("invoice.created", invoice);
    if (behavior === "keep_as_draft" || how.leave === "draft") return invoice;
    if (this.invoices.finalize(invoice).status === "paid") return invoice;
    if (behavior === "void") return this.invoices.void(invoice);
    if (behavior === "mark_uncollectible") return this.invoices.markUncollectible(invoice);
    return how.leave === "open" ? invoice : this.invoices.pay(invoice, how);
  }
}
