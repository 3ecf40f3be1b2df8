import { scoped } from "../base/collections.js";
import { loadKnownBilling, type Report } from "../billing/known-billing.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import { type Book, findPayment, isInProgress } from "../books/model/book.js";
import { paymentTotals } from "../books/model/totals.js";
import { readBooksOfPayments } from "../books/storage/find-by-provider-id.js";
import { findJobs } from "../jobs/queue.js";
import { sumOf } from "../money/money.js";
import type { Sighting, WholePayment } from "../providers/capabilities.js";
import { prepared } from "../store/prepared-query.js";
import type { Tx } from "../store/tx.js";
import { enqueueReread, flagAdverse, rereadQueue, unconfirmedQueues } from "./reread-queues.js";
import { saveRelatedIds } from "./store-related-ids.js";

const receivedEvents = prepared((db, source: string, ids: string[]) =>
  db.selectFrom("tillbook_events").select("id").where("id", "in", ids).where("source", "=", source),
);

const eventsAbout = prepared((db, references: string[]) =>
  db.selectFrom("tillbook_events").select(["source", "reference", "at"]).where("reference", "in", references),
);

interface Times {
  /** The books should have the webhooks of all events from this time on. */
  receivingSince: number;
  /** The webhook of a payment that was made in this time should have come. */
  overdue: { from: number; to: number };
}

export interface PageTally {
  enqueued: number;
  /** Changes to this shop's payments, since installation, whose event never came. */
  missed: number;
}

/** Compares one page of a sweep with the books. The page may be stale, so it only enqueues re-reads and fills in fees. */
export async function comparePage(
  tx: Tx,
  deps: Dependencies,
  source: string,
  { receivingSince, overdue }: Times,
  page: Sighting[],
): Promise<PageTally> {
  const entries = newestOfEach(page);
  const references = entries.map(({ reference }) => reference);
  const eventIds = entries.flatMap(({ event }) => event?.id ?? []);
  const [jobs, books, events, compare] = await Promise.all([
    findJobs(tx, [rereadQueue(source)], references),
    readBooksOfPayments(tx, references),
    receivedEvents(tx, source, eventIds),
    loadKnownBilling(
      tx,
      entries.flatMap((entry) => billingReportOf(entry) ?? []),
    ),
  ]);
  const bookOf = ({ reference }: Sighting): Book | undefined => books.get(scoped(source, reference));
  await fillFees(tx, deps, source, entries, bookOf);

  const waiting = new Set(jobs.map(({ key }) => key));
  const received = new Set(events.map(({ id }) => id));
  const siblings = deps.books.siblingsOf(source);
  const enqueued = new Set<string>();
  const adverse: string[] = [];
  const missed = new Set<string>();
  const silent = new Map<string, number>();
  for (const entry of entries) {
    const { reference, orderId, event, shows } = entry;
    const book = bookOf(entry);
    // Another source of the same account may have booked it, and may be gone. The read then passes the news on.
    const twin = book ? undefined : siblings.find((other) => books.has(scoped(other, reference)));
    const holder = twin ?? source;
    if (event && received.has(event.id)) continue;
    const report = billingReportOf(entry);
    if (report) {
      const { reference: toRead, isKnown, isBooked } = compare(source, report);
      // A read that is under way may be about to store an earlier state of a subscription.
      const isSettled = isBooked && (shows.kind === "invoice" || !waiting.has(toRead));
      if (isSettled || (orderId === null && !isKnown && !waiting.has(toRead) && !enqueued.has(toRead))) continue;
      if (!enqueued.has(toRead)) enqueueReread(tx, deps.worker, source, toRead);
      enqueued.add(toRead);
      // Only an invoice's status never goes back, so that a difference proves a loss.
      const isNews = shows.kind === "invoice" && shows.status !== undefined && !waiting.has(toRead);
      if (isNews && isKnown && event && event.at >= receivingSince) missed.add(toRead);
      continue;
    }
    if (!differs(entry, holder, books.get(scoped(holder, reference)), waiting.has(reference))) continue;
    // Enqueued even if a read is under way, since that one may have begun before the change.
    if (!enqueued.has(reference)) enqueueReread(tx, deps.worker, source, reference);
    enqueued.add(reference);
    if (shows.kind === "refund" || shows.kind === "refundTotal" || shows.kind === "dispute") adverse.push(reference);
    // Its webhook may have gone to the twin.
    if (twin !== undefined) continue;
    const news = (book ? !mayBeOutdated(entry, book) : orderId) && !waiting.has(reference);
    if (event && event.at >= receivingSince && news) missed.add(reference);
    if (event || !news || shows.kind !== "payment") continue;
    const { status, at } = shows.payment;
    const unbooked = status === "succeeded" && (!book || findPayment(book, source, reference)?.status !== status);
    if (unbooked && at >= overdue.from && at <= overdue.to) silent.set(reference, at);
  }
  await flagAdverse(tx, source, adverse);
  for (const reference of await unannounced(tx, source, silent)) missed.add(reference);
  const relatedIds = entries.flatMap((entry) => {
    const { reference, lead } = entry;
    const mayBeOurs = bookOf(entry) || enqueued.has(reference) || waiting.has(reference);
    return lead !== undefined && mayBeOurs ? { payment_id: reference, source, lead } : [];
  });
  await saveRelatedIds(tx, relatedIds);
  return { enqueued: enqueued.size, missed: missed.size };
}

function billingReportOf({ reference, shows }: Sighting): Report | undefined {
  return shows.kind === "invoice" || shows.kind === "subscription" ? { reference, announces: shows } : undefined;
}

/** For lists that name no events: those of the payments, given with their times, of which no webhook has told. */
async function unannounced(tx: Tx, source: string, paidAt: ReadonlyMap<string, number>): Promise<string[]> {
  const references = [...paidAt.keys()];
  const [jobs, events] = await Promise.all([
    findJobs(tx, unconfirmedQueues(source), references),
    eventsAbout(tx, references),
  ]);
  const told = (reference: string, since: number): boolean =>
    jobs.some(({ key }) => key === reference) ||
    events.some((event) => event.reference === reference && event.source === source && event.at >= since);
  return [...paidAt].flatMap(([reference, at]) => (told(reference, at) ? [] : reference));
}

/** An event from the middle of an object's life, on a later page than its last. It proves no loss of anything new. */
function mayBeOutdated({ shows }: Sighting, book: Book): boolean {
  if (shows.kind === "refund") {
    const { id, status } = shows.refund;
    return book.refunds.some(
      (stored) => stored.providerId === id && (status === "pending" || stored.failedAt !== null),
    );
  }
  if (shows.kind === "dispute") {
    return book.disputes.some(({ id, status }) => id === shows.dispute.id && status !== "inquiry" && status !== "open");
  }
  return shows.kind === "refundTotal" && shows.amount <= sumOf(book.refunds, ({ amount }) => amount);
}

/** Lists are newest first, and an object's earlier events are bound to differ from its present state. */
function newestOfEach(page: Sighting[]): Sighting[] {
  const newest = new Map<string, Sighting>();
  for (const entry of page) {
    const { reference, shows, lead = "" } = entry;
    const id = shows.kind === "refund" ? shows.refund.id : shows.kind === "dispute" ? shows.dispute.id : "";
    const key = `${shows.kind} ${shows.kind === "invoice" ? `${shows.id} ${shows.status}` : id} ${reference} ${lead}`;
    if (!newest.has(key)) newest.set(key, entry);
  }
  return [...newest.values()];
}

async function fillFees(
  tx: Tx,
  { books }: Dependencies,
  source: string,
  entries: Sighting[],
  bookOf: (entry: Sighting) => Book | undefined,
): Promise<void> {
  const fees = entries.flatMap((entry) => {
    const { reference: paymentId, shows } = entry;
    const book = bookOf(entry);
    if (shows.kind !== "fee" || !book || findPayment(book, source, paymentId)?.fee) return [];
    return { orderId: book.id, paymentId, fee: shows.fee };
  });
  if (fees.length === 0) return;
  const orderIds = fees.map(({ orderId }) => orderId);
  const open = await books.open(tx, orderIds, false);
  for (const { orderId, paymentId, fee } of fees) open.apply(orderId, { kind: "fee", source, paymentId, fee });
  await open.save();
}

/** Whether a read shows a payment, a refund or a dispute otherwise than the book has it under this source. */
export function differsFromBook(
  { payment, refunds, disputes, completeness }: WholePayment,
  source: string,
  book: Book,
): boolean {
  const shown: Sighting["shows"][] = [
    { kind: "payment", payment },
    ...refunds.map((refund) => ({ kind: "refund", refund }) as const),
    ...disputes.map((dispute) => ({ kind: "dispute", dispute }) as const),
  ];
  return (
    completeness?.kind === "partial" ||
    shown.some((shows) => differs({ reference: payment.id, shows }, source, book, false))
  );
}

function differs(
  { reference, orderId, shows }: Sighting,
  source: string,
  book: Book | undefined,
  beingRead: boolean,
): boolean {
  if (shows.kind === "fee") return false;
  const payment = book && findPayment(book, source, reference);
  if (!book || !payment) {
    const untried = shows.kind === "payment" && shows.payment.status === "created";
    return (orderId !== null || beingRead) && !untried;
  }
  if (orderId && orderId !== book.id && !payment.movedByHand) return true;
  switch (shows.kind) {
    case "payment": {
      const seen = shows.payment;
      const isFinal = (status: string): boolean => status === "succeeded" || status === "canceled";
      if (isFinal(payment.status) && !isFinal(seen.status)) return false;
      if (seen.underReview && !payment.underReview && !book.paidNoticed) return true;
      if (isInProgress(seen) !== isInProgress(payment)) return true;
      return seen.status !== payment.status || seen.captured !== payment.captured || seen.held !== payment.held;
    }
    case "refund": {
      const stored = book.refunds.find((refund) => refund.providerId === shows.refund.id && refund.source === source);
      return stored?.status !== shows.refund.status || stored.amount !== shows.refund.amount;
    }
    case "refundTotal": {
      const { refunded, refundPending } = paymentTotals(book, payment);
      return shows.amount !== refunded + refundPending;
    }
    case "dispute": {
      const seen = shows.dispute;
      const stored = book.disputes.find((dispute) => dispute.id === seen.id && dispute.source === source);
      return (
        stored?.status !== seen.status ||
        stored.amount !== seen.amount ||
        seen.dueBy !== stored.dueBy ||
        Boolean(seen.answered) !== Boolean(stored.answered) ||
        (seen.fee !== null && seen.fee.amount !== stored.fee?.amount)
      );
    }
    case "checkout":
      return payment.checkoutTotal === null && book.terms?.amountFrom === "checkout" && !book.paidNoticed;
    case "invoice":
    case "subscription":
    case "unclear":
      return true;
  }
}
