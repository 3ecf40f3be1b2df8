import * as z from "zod";
import type { Mode } from "../base/input.js";
import type { Money } from "../money/money.js";
import type { Billing, BillingContext, InvoiceLink, InvoiceState, SubscriptionState } from "./billing.js";
import type { DisputeState, PaymentState, RefundState } from "./payment-states.js";
import type { Shipping } from "./shipping-address.js";

// The optional capabilities of a source. Each call throws `Unreachable` when the provider as a whole fails, and
// `Unreadable` when its answer about one object cannot be booked.

/** A payment's current state, with all of its refunds and disputes. */
export interface WholePayment {
  kind: "payment";
  orderId: string;
  /** Another order that the provider's records name for the same payment. */
  rivalOrderId?: string;
  /** The shop's markers were removed from the payment, so `orderId` comes from the `ReadContext`. */
  disowned?: boolean;
  /** Null for a provider that does not say. */
  mode: Mode | null;
  payment: PaymentState;
  refunds: RefundState[];
  disputes: DisputeState[];
  /** The provider's ids of listed refunds that have no tag, but that tillbook may have sent. */
  mayHaveLostTag?: readonly string[];
  /** The default is `complete`. */
  completeness?: Completeness;
  /** Related ids that a later read could not find by itself. They are stored and given to every later read. */
  leads?: readonly string[];
}

/** How much a read proves about the refunds that it does not list. */
export type Completeness =
  /** There are no others. */
  | { kind: "complete" }
  /** The provider shows refunds late, so only those sent before `until` are sure to be listed. */
  | { kind: "lagging"; until: number }
  /** Like `lagging`. A listed refund may also be one of these requests, so they are neither resent nor abandoned. */
  | { kind: "ambiguous"; until: number; requestIds: readonly string[] }
  /** Money was returned in a refund that cannot be found yet. The order does not ship, and no new refund is sent. */
  | { kind: "partial" };

/** A refund that was sent before this time, and that the read does not list, was certainly not made. */
export function provenUntil(completeness: Completeness = { kind: "complete" }): number {
  if (completeness.kind === "complete") return Number.POSITIVE_INFINITY;
  return completeness.kind === "partial" ? 0 : completeness.until;
}

/** Whether a refund that the read lists without a tag may be this request's. */
export function mayBeListed(completeness: Completeness | undefined, requestId: string): boolean {
  return completeness?.kind === "ambiguous" && completeness.requestIds.includes(requestId);
}

/** What tillbook knows when it asks for a read. It serves providers that cannot list a payment's refunds. */
export interface ReadContext {
  /** Only an unsigned webhook named the reference, so the read must not use the rate limit of real payments. */
  unconfirmed: boolean;
  /** The provider's ids of the payment's refunds that are in the books. */
  refundIds: readonly string[];
  /** The provider's ids of the payment's disputes that are in the books. */
  disputeIds?: readonly string[];
  /** The booked refunds that were made outside tillbook. */
  outsideRefunds?: readonly Pick<RefundState, "id" | "status" | "amount" | "code" | "at">[];
  /** The related ids that hints, aliases, list entries and reads have stored, in the adapter's own format. */
  leads: readonly string[];
  /** Refunds that were sent and never answered. The read must find each one that was made. */
  unanswered: readonly { id: string; amount: number; firstSentAt: number; lastSentAt: number }[];
  /** A refund may be sent after this read, so it should also look for changes that no webhook announced. */
  refunding?: boolean;
  /** For each swept list, by name, the time from which its entries may be missing from the books. */
  checkpoints?: Readonly<Record<string, number>>;
  /** The order that the payment is booked to. If its markers were removed, still read it, and set `disowned`. */
  orderId?: string;
  /** It is not booked yet, and a person asks to book it to `orderId`. Another shop's payment is then still `foreign`. */
  unbooked?: boolean;
  /** The order has raised `order.paid` or is fulfilled. Until then a read must find all refunds or be `partial`. */
  shipped?: boolean;
  /** The invoices that the payment is attached to, oldest first. They name its order if it has no markers. */
  invoices?: readonly InvoiceLink[];
  /** An event or a list has announced a refund, a dispute or a review. It is set only with `invoices`. */
  adverse?: boolean;
  /** Set if the books hold a subscription or an invoice under this reference. */
  billing?: BillingContext;
}

export const NOTHING_KNOWN: ReadContext = { unconfirmed: false, refundIds: [], leads: [], unanswered: [] };

export type Reading =
  | WholePayment
  | Billing
  /** The reference names an object that belongs to a payment. The payment is then read under its own id. */
  | { kind: "alias"; paymentId: string; lead?: string }
  /** The customer has approved. No money moves until `capture`, which is called only if the order accepts it. */
  | { kind: "approved"; orderId: string; money: Money; pageId?: string; hold?: boolean }
  | { kind: "foreign" }
  | { kind: "missing" };

export interface SweepWindow {
  from: number;
  /** Null for "up to now". */
  to: number | null;
  /** Only unsigned webhooks asked for this sweep, so it must not use the rate limit of real payments. */
  unconfirmed?: boolean;
  /** The books hold an invoice or a subscription of this source, so a list of them must not fail in silence. */
  billing?: boolean;
}

/** One entry of a provider's list. It may already be stale, so it can only cause a re-read or fill in a fee. */
export interface Sighting {
  reference: string;
  /** The order that the entry names. Null if it names none, and left out if this kind of object never does. */
  orderId?: string | null;
  /** A related id, which is stored and given to every later read of the payment. */
  lead?: string;
  /** The event that the entry comes from, in a list of events. */
  event?: { id: string; at: number };
  shows:
    | { kind: "payment"; payment: PaymentState }
    | { kind: "refund"; refund: RefundState }
    | { kind: "refundTotal"; amount: number }
    | { kind: "dispute"; dispute: DisputeState }
    | { kind: "checkout" }
    | { kind: "fee"; fee: Money }
    /** For these two, `orderId` is null if the object has no markers, and left out if it has this shop's. */
    | { kind: "invoice"; id: string; status?: InvoiceState["status"] }
    | { kind: "subscription"; subscription: Pick<SubscriptionState, "status" | "cancelAt" | "prices"> }
    | { kind: "unclear" };
}

export interface SweepPage {
  sightings: Sighting[];
  /** The cursor of the next page; null after the last. */
  next: string | null;
  /** Set on the last page of a list that lags. Later entries may still appear, so the next sweep starts here. */
  wholeUntil?: number;
}

/** One of the lists that a sweep pages through. */
export interface SweepList {
  /**
   * Whether every sweep reads it. Other lists are read less often, to stay within the provider's rate limit.
   * `with_billing` means every sweep once the books hold an invoice or a subscription of this source.
   */
  readonly always: boolean | "with_billing";
  /** Its checkpoint is stored under this name. */
  readonly name: string;
  /** How long after its own time something may first show in the list. */
  readonly lag?: number;
  page(window: SweepWindow, cursor: string | null): Promise<SweepPage>;
}

export const receiptSchema = z.record(z.string(), z.unknown());

export type Receipt = z.infer<typeof receiptSchema>;

export interface ReceiptItem {
  description: string;
  /** Decimal text, since goods are also sold by weight. */
  quantity: string;
  /** The total of the line, and not the price of one unit. */
  amount: number;
}

export const VAT_RATES = [
  "none",
  "0",
  "5",
  "7",
  "10",
  "20",
  "22",
  "5/105",
  "7/107",
  "10/110",
  "20/120",
  "22/122",
] as const;
const SUBJECTS = ["commodity", "job", "service"] as const;
const SETTLEMENTS = ["full_payment", "full_prepayment"] as const;
/** In the order in which the providers number them. */
export const TAX_SYSTEMS = ["general", "income", "profit", "imputed", "agricultural", "patent"] as const;

export const MAX_LINE_LENGTH = 128;

/** One line in no provider's own form. Staff type it for a payment whose receipt tillbook does not have. */
export const receiptLineSchema = z.object({
  description: z
    .string()
    .trim()
    .min(1)
    .max(MAX_LINE_LENGTH)
    .regex(/^\P{C}*$/u),
  vat: z.enum(VAT_RATES),
  subject: z.enum(SUBJECTS),
  settlement: z.enum(SETTLEMENTS),
  /** Needed only where the cash register is set up for several. */
  taxSystem: z.enum(TAX_SYSTEMS).optional(),
  /** Where the customer's copy goes. Every cash register takes an email address, and not all take a phone. */
  email: z.string().trim().pipe(z.email().max(254)),
});
export type ReceiptLine = z.infer<typeof receiptLineSchema>;

/** Fiscal receipts, in the provider's own form. None of these calls the provider. */
export interface Receipts {
  /** Returns the problem with a receipt that is malformed or does not add up to the money, or else null. */
  check(receipt: Receipt, money: Money): string | null;
  /** The lines of a receipt that has passed `check`. */
  items(receipt: Receipt, currency: string): ReceiptItem[];
  /**
   * Builds a refund's receipt. `quantities` has decimal text for each line in order, and "0" leaves a line out.
   * @param amounts what goes back for each line, where that is less than its price
   */
  returning(
    receipt: Receipt,
    quantities: readonly string[],
    currency: string,
    amounts?: readonly number[],
  ): { receipt: Receipt; amount: number };
  /** Builds a receipt that puts all the money on one line. */
  ofLine?(line: ReceiptLine, money: Money): Receipt;
}

export interface CheckoutItem {
  name: string;
  quantity: number;
  unitAmount: number;
}

export interface CheckoutRequest extends Money {
  /** tillbook's id of the page. Mark the page with it, and report it as `pageId` on what is paid there. */
  pageId: string;
  orderId: string;
  description: string | null;
  /** Whether the order takes its amount from the checkout, which may then offer coupons. */
  adjustable: boolean;
  successUrl: string;
  cancelUrl: string;
  receipt?: Receipt;
  /** Given only to a source that `takesShipping`. */
  shipping?: Shipping;
  /** They add up to the amount. */
  items?: readonly CheckoutItem[];
  customerEmail?: string;
  /** Asks for a hold. Given only to a source that has `holds`. */
  capture?: "manual";
  /** To be merged into the provider's own request. */
  providerOptions?: Record<string, unknown>;
}

export interface MadePage {
  kind: "made";
  url: string;
  /** The provider's id of the page, which `pages` is given. */
  id?: string;
  /** When the page expires. A page is reused only if this or `pages.check` says that it is still open. */
  expiresAt?: number;
}

export type PageState =
  | { kind: "open" }
  /** The buyer has paid or approved there. `read` takes the reference. */
  | { kind: "used"; reference: string }
  /** It can take no money: it has expired, was withdrawn, or is unknown to the provider. */
  | { kind: "closed" };

export type PageMarks = Pick<CheckoutRequest, "pageId" | "orderId">;

/** What can be done with a page after it was made. */
export interface Pages {
  /** Changes nothing. */
  check?(id: string, marks: PageMarks): Promise<PageState>;
  /** Ends a page that has not been used. A repeat is harmless. */
  withdraw?(id: string, marks: PageMarks): Promise<Exclude<PageState, { kind: "open" }>>;
}

/** The provider refused the call, and certainly did nothing. */
export interface Declined {
  kind: "declined";
  code: string;
  message: string;
  /** Set on a capture that failed because of the buyer's card or account, and not because of the shop. */
  buyersFault?: boolean;
}

export interface RefundRequest extends Money {
  /** tillbook's id: the idempotency key, and the tag by which the refund is found again. */
  id: string;
  orderId: string;
  paymentId: string;
  receipt?: Receipt;
}

export interface Refunder {
  /** For how long the provider answers a repeated key with the first result. */
  readonly keyLifetime: number;
  /** How long after an attempt a read can prove that it made no refund, if that is longer than `keyLifetime`. */
  readonly provableAfter?: number;
  /** Sends once, with no retries of its own. Any error other than `TurnedAway` leaves the outcome unknown. */
  send(request: RefundRequest): Promise<{ kind: "made"; refund: RefundState } | Declined>;
}

/** The result of one of `doctor`'s checks. */
export type Remark = { level: "ok"; summary: string } | { level: "warning" | "error"; summary: string; advice: string };

export interface Checkup {
  /** Keyed by each check's stable name. After an error under `provider_key`, no more calls are made. */
  remarks: { provider_key: Remark; [check: string]: Remark };
  /** How many milliseconds our clock is ahead of the provider's; null if it did not say. */
  clockAhead: number | null;
}
