import * as z from "zod";
import { describeIssues } from "../../../base/input.js";
import { DAY, SECOND } from "../../../base/time.js";
import { INVOICE_STATUSES, type InvoiceStatus } from "../../billing.js";
import type { Meaning } from "../../provider.js";
import type { OwnershipFields } from "../ownership.js";
import { pricesOf, subscriptionOf } from "./normalize.js";
import { isMarked, marksOf, mayBeOurSubscription, parentOf, type StripeMarkers } from "./ownership.js";
import {
  type BillingKind,
  invoiceReference,
  referenceOfInvoice,
  subscriptionReference,
  thinReference,
} from "./references.js";
import {
  type InvoiceHead,
  invoiceHeadSchema,
  itemsSchema,
  ofInvoiceSchema,
  subscriptionHeadSchema,
  subscriptionSchema,
} from "./schemas.js";

// An event of Billing only says what to read. Every read costs a call, so one that tells nothing new is ignored.

export type Hint = Exclude<Meaning, { kind: "snapshot" }>;

export const eventDataSchema = z.object({
  object: z.unknown().optional(),
  previous_attributes: z.record(z.string(), z.unknown()).nullish().catch(null),
});
type EventData = z.infer<typeof eventDataSchema>;
type Changes = EventData["previous_attributes"];

/** The events that say nothing but that an invoice has reached this status. */
const STATUS_BY_TYPE = new Map<string, InvoiceStatus>([
  ["invoice.finalized", "open"],
  ["invoice.marked_uncollectible", "uncollectible"],
  ["invoice.voided", "void"],
  ["invoice.paid", "paid"],
  ["invoice.payment_succeeded", "paid"],
]);

/** What the books keep of a subscription follows from these, and from its items' prices. */
const KEPT_FIELDS = ["status", "cancel_at", "cancel_at_period_end", "ended_at", "metadata"];

/** A daily plan makes fewer invoices in this time than every read lists anyway. */
const LONG_DRAFT = 7 * DAY;

const IGNORED = { kind: "ignored" } as const;

const unreadable = (error: z.ZodError): Hint => ({
  kind: "unreadable",
  problem: `data.object: ${describeIssues(error)}`,
});

export function thinHint(kind: BillingKind, type: string, id: string): Hint {
  const announces = kind === "invoice" ? ({ kind, id, status: STATUS_BY_TYPE.get(type) } as const) : undefined;
  return { kind: "hint", reference: thinReference(kind, id), announces };
}

/** With no `type`, the object is from a list, and shows its present state. */
export function billingHint(kind: BillingKind, type: string | null, data: EventData, markers: StripeMarkers): Hint {
  if (kind === "invoice") return invoiceHint(type, data, markers);
  if (kind === "subscription") return subscriptionHint(type, data, markers);
  const { data: linked, error } = ofInvoiceSchema.safeParse(data.object);
  if (error) return unreadable(error);
  // The default payment settles its invoice, which `invoice.paid` announces.
  if (!linked.invoice || linked.is_default) return IGNORED;
  const id = linked.invoice;
  return { kind: "hint", reference: invoiceReference(id), orderId: null, announces: { kind: "invoice", id } };
}

/** A Session in subscription mode. Its subscription is read once it is complete, if either of them is marked. */
export function sessionHint(
  session: OwnershipFields & { status?: string | null; subscription?: string | null },
  markers: StripeMarkers,
): Hint {
  const marks = marksOf(session, markers);
  if (!session.subscription) return { kind: isMarked(marks) && session.status !== "complete" ? "ignored" : "foreign" };
  const reference = subscriptionReference(session.subscription);
  return { kind: "hint", reference, orderId: isMarked(marks) ? marks.orderId : null };
}

function invoiceHint(type: string | null, { object, previous_attributes }: EventData, markers: StripeMarkers): Hint {
  const { data: invoice, error } = invoiceHeadSchema.safeParse(object);
  if (error) return unreadable(error);
  if (invoice.status === "draft" || (type === "invoice.updated" && !isInvoiceNews(previous_attributes))) return IGNORED;
  const parent = parentOf(invoice);
  const mayBeOurs = parent !== undefined && mayBeOurSubscription(parent, markers);
  const status = type === null ? INVOICE_STATUSES.find((one) => one === invoice.status) : STATUS_BY_TYPE.get(type);
  return {
    kind: "hint",
    reference: referenceOfInvoice(invoice),
    orderId: marksOf(invoice, markers).orderId ?? (mayBeOurs ? undefined : null),
    announces: { kind: "invoice", id: invoice.id, status },
    lead: parent && wasLongDraft(invoice) ? invoice.id : undefined,
  };
}

/** The books know nothing of a draft, so a read must be told to look for one that later invoices have passed. */
function wasLongDraft({ created, status_transitions: times }: InvoiceHead): boolean {
  return Boolean(created && times?.finalized_at && (times.finalized_at - created) * SECOND > LONG_DRAFT);
}

/** A change of status has its own event, and finalising is one. A bank debit that has begun shows only as `attempted`. */
function isInvoiceNews(changes: Changes): boolean {
  if (!changes || "metadata" in changes) return true;
  return !("status" in changes) && ("amount_due" in changes || "attempted" in changes);
}

function subscriptionHint(type: string | null, data: EventData, markers: StripeMarkers): Hint {
  const { data: subscription, error } = subscriptionHeadSchema.safeParse(data.object);
  if (error) return unreadable(error);
  const isNews =
    type !== "customer.subscription.updated" || isSubscriptionNews(data.previous_attributes, subscription.items);
  // News is read even if the books show it, since a read that is under way may be about to store an earlier state.
  const shown = isNews ? undefined : subscriptionSchema.safeParse(subscription).data;
  return {
    kind: "hint",
    reference: subscriptionReference(subscription.id),
    orderId: mayBeOurSubscription(subscription, markers) ? undefined : null,
    announces: shown && { kind: "subscription", subscription: subscriptionOf(shown) },
  };
}

/** Since basil the period is on the items, so they change with every renewal. */
function isSubscriptionNews(changes: Changes, items: unknown): boolean {
  if (!changes || KEPT_FIELDS.some((field) => field in changes)) return true;
  if (!("items" in changes)) return false;
  const [before, now] = [changes.items, items].map((list) => itemsSchema.safeParse(list).data);
  return !before || !now || now.has_more === true || pricesOf(before).join() !== pricesOf(now).join();
}
