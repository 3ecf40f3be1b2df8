import { groupBy, scoped } from "../../base/collections.js";
import { loadKnownBilling } from "../../billing/known-billing.js";
import { lockOwners } from "../../books/lock-owners.js";
import { isErased } from "../../books/rules/erase-order.js";
import { findOrdersOf } from "../../books/storage/find-by-provider-id.js";
import type { Books } from "../../books/unit-of-work.js";
import type { CaseRef } from "../../cases/details.js";
import { closeCases } from "../../cases/open-and-close.js";
import { EFFECT_OF_EVENT } from "../../effects/sql-joins.js";
import { isSettled } from "../../effects/wait-for-handlers.js";
import { findJobs } from "../../jobs/queue.js";
import { paymentIdOf } from "../../providers/payment-states.js";
import type { Meaning } from "../../providers/provider.js";
import { flagAdverse, rereadQueue } from "../../reconcile/reread-queues.js";
import { saveRelatedIds } from "../../reconcile/store-related-ids.js";
import { inserting } from "../../store/bulk-writes.js";
import { prepared } from "../../store/prepared-query.js";
import type { Tx } from "../../store/tx.js";
import type { Ruling, Verdict } from "../verdict.js";
import { EventApplier, type EventState, type VerifiedEvent } from "./apply-to-books.js";
import type { ForeignBodies } from "./drop-foreign-bodies.js";

export interface EventResult extends Ruling {
  /** The handler's effect that must succeed before the event is done. */
  awaits?: { orderSeq: number; noticeId: string };
  /** This delivery gave the event its first row. */
  storedEvent: boolean;
}

type Applied = { outcome: EventState; repeat: boolean; storedEvent: boolean };

const storedEvents = prepared((db, ids: string[]) =>
  db
    .selectFrom("tillbook_events as v")
    .leftJoin("tillbook_effects as e", (join) => join.on(EFFECT_OF_EVENT))
    .select(["v.source", "v.id", "v.verdict", "v.order_seq", "v.awaits", "v.at", "e.state", "e.attempts"])
    .where("v.id", "in", ids),
);
// No `on conflict`: if another node stores the event first, this transaction must fail and be run again.
const storing = {
  ...inserting("tillbook_events", [
    "source",
    "id",
    "type",
    "verdict",
    "order_seq",
    "awaits",
    "at",
    "body",
    "reference",
  ]),
  lockOrder: ["id", "source"],
};
const deleteEvent = prepared((db, source: string, id: string) =>
  db.deleteFrom("tillbook_events").where("id", "=", id).where("source", "=", source),
);

const erasedOrders = prepared((db, ids: string[]) =>
  db.selectFrom("tillbook_orders").select("id").where("id", "in", ids).where("erased_at", "is not", null),
);

function orderNamedBy(meaning: Meaning): string[] {
  return "orderId" in meaning && meaning.orderId ? [meaning.orderId] : [];
}

function referenceOf(meaning: Meaning): string[] {
  if (meaning.kind === "snapshot") return [paymentIdOf(meaning.snapshot)];
  return meaning.kind === "hint" ? [meaning.reference] : [];
}

/** Locks and loads all that a batch of events needs. */
async function loadBatch(tx: Tx, books: Books, batch: readonly VerifiedEvent[]) {
  const { worker } = books.outbox;
  const meanings = batch.map(({ event }) => event.meaning);
  const snapshots = meanings.filter((meaning) => meaning.kind === "snapshot");
  const references = meanings.flatMap(referenceOf);
  const orderIds = snapshots.map(({ orderId }) => orderId);
  // The order of a snapshot is opened anyway, so only the others are looked up for erasure.
  const otherOrderIds = meanings.flatMap((meaning) => (meaning.kind === "snapshot" ? [] : orderNamedBy(meaning)));
  const refundStates = snapshots.flatMap(({ snapshot }) => (snapshot.kind === "refund" ? snapshot.refund : []));
  const refundIds = refundStates.map(({ id }) => id);
  const doubtfulHints = meanings.flatMap((meaning) =>
    meaning.kind === "hint" && (meaning.orderId === null || meaning.announces) ? meaning : [],
  );
  const eventIds = batch.map(({ event }) => event.id);
  const failureCases = batch
    .filter(({ event }) => event.meaning.kind !== "unreadable")
    .map(({ source, event }): CaseRef => ({ kind: "event_failed", subject: scoped(source, event.id) }));
  // Locks come first. Jobs come before owners, so that a read that finishes meanwhile shows in one of the two.
  const [open, rows, jobs, foundPayments, foundRefunds, erased, compare] = await Promise.all([
    books.open(tx, orderIds, true),
    storedEvents(tx, eventIds),
    findJobs(tx, [...new Set(batch.map(({ source }) => rereadQueue(source)))], references),
    findOrdersOf(tx, "payments", references),
    findOrdersOf(tx, "refunds", refundIds),
    erasedOrders(tx, otherOrderIds),
    loadKnownBilling(tx, doubtfulHints),
    // If an earlier attempt at one of these events failed, this commit closes its case.
    closeCases(tx, failureCases),
  ]);
  // An event that names the wrong order records a mismatch in its payment's book, so that book is opened too.
  const wanted = batch.flatMap(({ source, event: { meaning } }) =>
    // Where the payment can be read, the read decides.
    meaning.kind === "snapshot" && !worker.serves(rereadQueue(source))
      ? { source, id: paymentIdOf(meaning.snapshot) }
      : [],
  );
  const found = { payments: foundPayments, refunds: foundRefunds };
  const { payments, refunds } = await lockOwners(tx, open, wanted, found, { payments: references, refunds: refundIds });
  await open.refundIds.lookUp(tx, refundStates);

  const waitingReads = new Set(jobs.map(({ queue, key }) => scoped(queue, key)));
  const applier = new EventApplier(tx, worker, books, open, waitingReads, payments, refunds, compare);
  const isOfErasedOrder = ({ source, event: { meaning } }: VerifiedEvent): boolean =>
    orderNamedBy(meaning).some((id) => isErased(open.find(id)?.book) || erased.some((row) => row.id === id)) ||
    referenceOf(meaning).some((reference) => payments.get(scoped(source, reference))?.erasedAt);
  return { open, rows, applier, isOfErasedOrder };
}

/** Whether an event that has come before must be left alone. */
function isRepeat({ event, replay }: VerifiedEvent, earlier: EventState): boolean {
  // A malformed event was never applied, and may come again corrected.
  if (earlier.verdict === "malformed") return false;
  // A foreign event has no body to replay, so it is applied if it comes again and is now this shop's.
  if (earlier.verdict === "foreign" && orderNamedBy(event.meaning).length > 0) return false;
  return !(replay && earlier.awaits === null);
}

/** Records a batch of events in one transaction: it loads all, applies each that is new, and saves all. */
export async function recordEvents(
  tx: Tx,
  books: Books,
  foreign: ForeignBodies,
  batch: readonly VerifiedEvent[],
): Promise<EventResult[]> {
  if (batch.length === 0) return [];
  const { open, rows, applier, isOfErasedOrder } = await loadBatch(tx, books, batch);

  const known = new Map<string, EventState>();
  for (const row of rows) {
    const awaits = isSettled(row.state) ? null : row.awaits;
    const verdict = row.verdict as Verdict;
    known.set(scoped(row.source, row.id), { verdict, orderSeq: row.order_seq, awaits, retried: Boolean(row.attempts) });
  }
  const stored = new Set(known.keys());
  // An event keeps its first time, by which the journal finds its first line.
  const firstAt = new Map(rows.map(({ source, id, at }) => [scoped(source, id), at]));
  const toSave = new Map<string, { verified: VerifiedEvent; outcome: EventState }>();

  const applied = batch.map((verified): Applied => {
    const key = scoped(verified.source, verified.event.id);
    const earlier = known.get(key);
    if (earlier && isRepeat(verified, earlier)) return { outcome: earlier, repeat: true, storedEvent: false };
    const outcome = applier.apply(verified);
    // A replay does not rewrite the record of a booking.
    if (earlier?.verdict !== "applied" && earlier?.verdict !== "unmatched" && outcome.verdict !== "duplicate") {
      known.set(key, outcome);
      toSave.set(key, { verified, outcome });
    }
    const storedEvent = toSave.has(key) && !firstAt.has(key);
    if (storedEvent) firstAt.set(key, verified.at);
    return { outcome, repeat: false, storedEvent };
  });

  if (applier.relatedIds.length > 0) await saveRelatedIds(tx, applier.relatedIds);
  for (const [source, reads] of groupBy(applier.adverse, (read) => read.source)) {
    const references = reads.map(({ reference }) => reference);
    await flagAdverse(tx, source, references);
  }
  const withHandler = await open.save();
  for (const [key, { verified, outcome }] of toSave) {
    const { source, event } = verified;
    const { verdict, orderSeq: order_seq, reference = null } = outcome;
    const awaited = outcome.notices?.findLast(({ id, orderSeq }) => orderSeq === order_seq && withHandler.has(id));
    const awaits = awaited?.id ?? null;
    outcome.awaits = awaits;
    const mayKeepBody = order_seq !== null || foreign.keepFor > 0 || !foreign.isForeign(source, verdict);
    const body = mayKeepBody && !isOfErasedOrder(verified) ? verified.body : null;
    const at = firstAt.get(key) ?? verified.at;
    // It gets a new row, because bodies are dropped in the order of their rows.
    if (stored.has(key)) await deleteEvent(tx, source, event.id);
    tx.write(storing, { source, id: event.id, type: event.type, verdict, order_seq, awaits, at, body, reference });
  }
  return applied.map(toResult);
}

function toResult({ outcome, repeat, storedEvent }: Applied): EventResult {
  const { verdict, detail, orderSeq, awaits: noticeId, retried } = outcome;
  if (noticeId === null || orderSeq === null)
    return repeat ? { verdict: "duplicate", storedEvent } : { verdict, detail, storedEvent };
  return { verdict: repeat && !retried ? "duplicate" : verdict, detail, awaits: { orderSeq, noticeId }, storedEvent };
}
