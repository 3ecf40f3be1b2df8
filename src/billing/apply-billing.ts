import { sha256Hex } from "../base/derived-id.js";
import { DAY } from "../base/time.js";
import type { OrderTerms } from "../books/model/book.js";
import type { Books, OpenBooks } from "../books/unit-of-work.js";
import type { NewNotice } from "../outbox/outbox.js";
import type { Billing, InvoiceState } from "../providers/billing.js";
import { inserting, upserting } from "../store/bulk-writes.js";
import { prepared } from "../store/prepared-query.js";
import { subscriptionKey } from "../store/schema.js";
import type { Tx } from "../store/tx.js";
import { followSubscription } from "./follow-subscription.js";
import { type InvoiceRow, invoicesUnder, subscriptionsUnder } from "./stored-invoices.js";
import { type SubscriptionRow, viewSubscription } from "./subscription-view.js";

/** What was paid this long before tillbook first saw the subscription, the shop has dealt with by itself. */
const HISTORY_AFTER = 3 * DAY;

// An erasure must not come between the reading of the customer and the orders that are made for them.
const lockSubscriptions = prepared((db, references: string[]) =>
  db.selectFrom("tillbook_subscriptions").selectAll().where("reference", "in", references).orderBy("seq").forUpdate(),
);
const SUBSCRIPTION_COLUMNS = [
  "source",
  "id",
  "customer",
  "status",
  "active",
  "ended",
  "started",
  "paid_through",
  "cancel_at",
  "prices",
  "first_seen_at",
] as const;
// No `on conflict`: if another source of the account stores it first, this transaction must fail and be run again.
const addingSubscription = inserting("tillbook_subscriptions", ["reference", ...SUBSCRIPTION_COLUMNS]);
const savingSubscription = upserting("tillbook_subscriptions", ["reference"], SUBSCRIPTION_COLUMNS);
const savingInvoice = upserting(
  "tillbook_invoices",
  ["id", "source"],
  ["reference", "order_id", "status", "amount", "covers_until", "checkout", "digest", "created_at"],
);
const addingLink = inserting("tillbook_invoice_payments", ["payment_id", "source", "invoice_id", "amount"]);
const deleteLinks = prepared((db, source: string, invoiceIds: string[]) =>
  db.deleteFrom("tillbook_invoice_payments").where("invoice_id", "in", invoiceIds).where("source", "=", source),
);

export interface BillingRead {
  reference: string;
  /** Since when it has been tried in vain, if it has. */
  failingSince?: number | null;
  billing: Billing;
}

interface InvoiceChange {
  invoice: InvoiceState;
  old: InvoiceRow | undefined;
  row: InvoiceRow;
  subscription: Omit<SubscriptionRow, "seq"> | undefined;
}

/**
 * Books the reads of invoices and subscriptions, which the caller has fenced. Money is booked only from payments, so
 * the payments of each invoice that has changed are read next. Answers with the references of erased subscriptions.
 */
export async function applyBilling(
  tx: Tx,
  books: Books,
  open: OpenBooks,
  source: string,
  reads: readonly BillingRead[],
): Promise<string[]> {
  if (reads.length === 0) return [];
  const references = reads.map(({ reference }) => reference);
  const [subscriptions, allInvoices] = await Promise.all([
    lockSubscriptions(tx, references),
    invoicesUnder(tx, references),
  ]);
  const changes: InvoiceChange[] = [];
  const announced: (Omit<NewNotice, "orderSeq"> & { reference: string })[] = [];
  const erased: string[] = [];
  for (const { reference, billing, failingSince } of reads) {
    const ofReference = allInvoices.filter((row) => row.reference === reference);
    const rows = new Map(ofReference.filter((row) => row.source === source).map((row) => [row.id, row]));
    const changed = billing.invoices.flatMap((invoice) => {
      const old = rows.get(invoice.id);
      const row = rowOf(source, reference, invoice, billing, old);
      rows.set(invoice.id, row);
      return old?.digest === row.digest ? [] : { invoice, old, row };
    });
    let subscription: InvoiceChange["subscription"];
    if (billing.subscription) {
      const old = subscriptions.find((row) => row.reference === reference);
      const paidThrough = paidThroughOf([...rows.values(), ...ofReference.filter((row) => row.source !== source)]);
      const read = { source, reference, seen: billing.subscription, paidThrough, askedAt: failingSince ?? tx.now };
      const { next, notices, isChanged } = followSubscription(old, read, { ...books.rules, now: tx.now });
      if (isChanged) tx.write(old ? savingSubscription : addingSubscription, next);
      if (next.customer === null) erased.push(reference);
      const { id: subscriptionId, ...view } = viewSubscription(next);
      for (const type of notices) {
        // A state can recur with nothing at the provider to tell the two times apart.
        const id = type === "subscription.changed" ? tx.newId("ntc") : books.rules.deriveId("ntc", reference, type);
        announced.push({ reference, id, type, data: { amount: null, currency: null, subscriptionId, ...view } });
      }
      subscription = next;
    }
    changes.push(...changed.map((change) => ({ ...change, subscription })));
  }
  await applyInvoices(tx, books, open, source, changes);

  // A new subscription has its number only now.
  const saved = await subscriptionsUnder(
    tx,
    announced.map(({ reference }) => reference),
  );
  const notices = saved.flatMap(({ seq, reference }) =>
    announced.flatMap((notice) =>
      notice.reference === reference ? { ...notice, orderSeq: subscriptionKey(seq) } : [],
    ),
  );
  await books.outbox.publish(tx, notices);
  return erased;
}

export function paidThroughOf(invoices: Iterable<Pick<InvoiceRow, "covers_until">>): number | null {
  const ends = [...invoices].flatMap(({ covers_until }) => covers_until ?? []);
  return ends.length > 0 ? ends.reduce((latest, end) => Math.max(latest, end)) : null;
}

function rowOf(
  source: string,
  reference: string,
  invoice: InvoiceState,
  billing: Billing,
  old: InvoiceRow | undefined,
): InvoiceRow {
  const { id, status, amount, coversUntil, payments, attempts, paidOutside } = invoice;
  const isOwnOrder = billing.subscription !== undefined && !invoice.ofOtherShop && (amount > 0 || old?.order_id === id);
  const order_id = invoice.orderId ?? (isOwnOrder ? id : null);
  // A checkout is looked up only once.
  const checkout = invoice.checkout ? JSON.stringify(invoice.checkout) : (old?.checkout ?? null);
  const state = [
    order_id,
    status,
    amount,
    coversUntil,
    payments,
    attempts,
    paidOutside,
    checkout,
    billing.subscription?.id,
  ];
  const digest = sha256Hex(JSON.stringify(state)).slice(0, 24);
  return {
    id,
    source,
    reference,
    order_id,
    status,
    amount,
    covers_until: coversUntil,
    checkout,
    digest,
    created_at: invoice.createdAt,
  };
}

async function applyInvoices(
  tx: Tx,
  books: Books,
  open: OpenBooks,
  source: string,
  changes: InvoiceChange[],
): Promise<void> {
  const orderIds = changes.flatMap(({ old, row }) => [old?.order_id ?? [], row.order_id ?? []].flat());
  await Promise.all([
    open.include(orderIds, true),
    deleteLinks(
      tx,
      source,
      changes.flatMap(({ old }) => old?.id ?? []),
    ),
  ]);
  for (const { invoice, old, row, subscription } of changes) {
    const { id, order_id: orderId } = row;
    tx.write(savingInvoice, row);
    if (old?.order_id && old.order_id !== orderId) open.apply(old.order_id, { kind: "dropInvoice", source, id });
    if (orderId === null) continue;
    const terms = subscription && invoice.orderId === null ? renewalTerms(invoice, subscription, tx.now) : undefined;
    const isRepriced = old !== undefined && old.amount !== invoice.amount;
    open.apply(orderId, { kind: "invoice", source, invoice, subscriptionId: subscription?.id, terms, isRepriced });
    for (const { id: payment_id, amount } of invoice.payments) {
      tx.write(addingLink, { payment_id, source, invoice_id: id, amount });
      books.reads.enqueue(tx, source, payment_id);
    }
  }
}

function renewalTerms(invoice: InvoiceState, subscription: Omit<SubscriptionRow, "seq">, now: number): OrderTerms {
  const { amount, currency, description, paidAt } = invoice;
  const { id: subscriptionId, customer, first_seen_at: firstSeenAt } = subscription;
  const fulfilled = paidAt !== null && paidAt < firstSeenAt - HISTORY_AFTER;
  const terms = {
    amount,
    currency,
    customer,
    description,
    amountFrom: null,
    fulfilled,
    subscriptionId,
    createdAt: now,
  };
  return customer === null ? { ...terms, description: null, erasedAt: now } : terms;
}
