import type { Account } from "../account.js";
import { Refusal } from "../errors.js";
import type { Events } from "../events.js";
import type { EventType, Ref } from "../objects.js";
import { change } from "./change.js";
import type { InvoiceSteps } from "./invoice-steps.js";
import type { Invoice, Subscription } from "./objects.js";

type Status = Subscription["status"];

/** The changes of a subscription, with their events, and the status that its invoices give it. */
export class SubscriptionStatus {
  constructor(
    private readonly account: Account,
    private readonly events: Events,
    private readonly invoices: InvoiceSteps,
  ) {
    events.listeners.push((type, object) => {
      if (object.object === "invoice") this.#follow(type, object);
      if (type !== "payment_intent.processing") return;
      for (const { invoice } of account.billing.payments.all(object)) {
        this.#follow(type, account.billing.invoices.get(invoice));
      }
    });
  }

  expect(ref: Ref, ...statuses: Status[]): Subscription {
    const subscription = this.account.billing.subscriptions.get(ref);
    const { id, status } = subscription;
    if (statuses.includes(status)) return subscription;
    throw new Refusal(`Subscription ${id} is ${status}, and must be one of: ${statuses.join(", ")}.`);
  }

  update(subscription: Subscription, changes: Partial<Subscription>): Subscription {
    const previous = change(subscription, changes);
    if (Object.keys(previous).length > 0) this.events.emit("customer.subscription.updated", subscription, previous);
    return subscription;
  }

  end(subscription: Subscription, at: number, changes: Partial<Subscription> = {}): Subscription {
    Object.assign(subscription, changes, { ended_at: at, status: "canceled" });
    this.events.emit("customer.subscription.deleted", subscription);
    this.stopCollecting(subscription);
    return subscription;
  }

  /** Its invoices stay as they are, and can still be paid. */
  stopCollecting(subscription: Subscription): void {
    for (const invoice of this.account.billing.invoices.all(subscription)) {
      this.invoices.update(invoice, { auto_advance: false, next_payment_attempt: null });
    }
  }

  #follow(type: EventType, invoice: Invoice): void {
    if (!invoice.parent) return;
    const { billing } = this.account;
    const subscription = billing.subscriptions.get(invoice.parent.subscription_details.subscription);
    const newest = billing.invoices.all(subscription).findLast(({ status }) => status !== "draft" && status !== "void");
    const status = nextStatus(subscription.status, type, invoice, newest);
    if (status === "incomplete_expired")
      this.update(subscription, { status, ended_at: billing.timeOf(invoice.customer) });
    else if (status) this.update(subscription, { status });
  }
}

/** Only the newest invoice that is neither a draft nor void counts, and an uncollectible one counts as settled. */
function nextStatus(
  status: Status,
  type: EventType,
  invoice: Invoice,
  newest: Invoice | undefined,
): Status | undefined {
  if (status === "incomplete") {
    if (type === "invoice.voided") return "incomplete_expired";
    // A bank debit starts the subscription before its money arrives.
    return ["invoice.paid", "invoice.marked_uncollectible", "payment_intent.processing"].includes(type)
      ? "active"
      : undefined;
  }
  if (type === "invoice.payment_failed" || type === "invoice.payment_action_required") {
    return status === "active" && invoice === newest && invoice.status === "open" ? "past_due" : undefined;
  }
  const settles = ["invoice.paid", "invoice.voided", "invoice.marked_uncollectible"].includes(type);
  return settles && (status === "past_due" || status === "unpaid") && newest?.status !== "open" ? "active" : undefined;
}
