import { scoped } from "../base/collections.js";
import type { Books, OpenBooks } from "../books/books.js";
import { findOwners, type Owners } from "../books/owners.js";
import { mismatch } from "../books/provider-facts.js";
import { closeCases } from "../cases/cases.js";
import { isSettled } from "../effects/handler-wait.js";
import { EFFECT_OF_EVENT } from "../effects/joins.js";
import { findJobs } from "../outbox/jobs.js";
import type { NewNotice, Outbox } from "../outbox/outbox.js";
import type { Worker } from "../outbox/worker.js";
import { paymentIdOf, type Snapshot } from "../providers/facts.js";
import type { Meaning, ParsedEvent } from "../providers/provider.js";
import { keepLeads, type Lead } from "../reconcile/leads.js";
import { markReread, rereadQueue } from "../reconcile/marks.js";
import { inserting } from "../store/bulk.js";
import { prepared } from "../store/prepared.js";
import { NO_ORDER } from "../store/schema.js";
import type { Tx } from "../store/tx.js";
import type { Ruling, Verdict } from "./verdict.js";

/** An event that has passed the checks of size, signature, form and mode. */
export interface Arrival {
  source: string;
  event: ParsedEvent;
  body: Uint8Array;
  /** When it came: the time of its journal line. */
  at: number;
  /** Judge it again although it is stored. The books make that harmless. */
  replay?: boolean;
}

export interface Intake extends Ruling {
  /** The handler's effect that must succeed before the event is done. */
  awaits?: { orderSeq: number; noticeId: string };
  /** This arrival gave the event its first row. */
  storedEvent: boolean;
}

/** What is known of an event: from its row, or from an earlier arrival in this batch. */
interface Known extends Ruling {
  orderSeq: number | null;
  awaits: string | null;
  /** The payment to be read, where the order is not known yet. */
  reference?: string;
  /** Its handler has failed before, so the arrival that sees it through earns the verdict. */
  retried?: boolean;
  notices?: NewNotice[];
}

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
const forgetEvent = prepared((db, source: string, id: string) =>
  db.deleteFrom("tillbook_events").where("id", "=", id).where("source", "=", source),
);

function referenceOf(meaning: Meaning): string[] {
  if (meaning.kind === "snapshot") return [paymentIdOf(meaning.snapshot)];
  return meaning.kind === "hint" ? [meaning.reference] : [];
}

/** Takes a batch of events in one transaction: load all, decide each, save all. */
export async function takeIn(tx: Tx, books: Books, outbox: Outbox, arrivals: readonly Arrival[]): Promise<Intake[]> {
  if (arrivals.length === 0) return [];
  const meanings = arrivals.map(({ event }) => event.meaning);
  const snapshots = meanings.filter((meaning) => meaning.kind === "snapshot");
  const references = meanings.flatMap(referenceOf);
  const orderIds = snapshots.map(({ orderId }) => orderId);
  const refundIds = snapshots.flatMap(({ snapshot }) => (snapshot.kind === "refund" ? [snapshot.refund.id] : []));
  const eventIds = arrivals.map(({ event }) => event.id);
  const readable = arrivals.filter(({ event }) => event.meaning.kind !== "unreadable");
  // In this order: locks first; and jobs before owners, so that a re-read that ends meanwhile shows in one of them.
  const [open, rows, jobs, payments, refunds] = await Promise.all([
    books.open(tx, orderIds, true),
    storedEvents(tx, eventIds),
    findJobs(tx, [...new Set(arrivals.map(({ source }) => rereadQueue(source)))], references),
    findOwners(tx, "payments", references),
    findOwners(tx, "refunds", refundIds),
    outbox.handledIn(tx),
    // If an earlier try at one of these events failed, this commit ends that.
    closeCases(
      tx,
      readable.map(({ source, event }) => ({ kind: "event_failed", subject: scoped(source, event.id) })),
    ),
  ]);
  const judge = new Judge(
    tx,
    outbox.worker,
    open,
    new Set(jobs.map(({ queue, key }) => scoped(queue, key))),
    payments,
    refunds,
  );

  const known = new Map<string, Known>();
  for (const row of rows) {
    const awaits = isSettled(row.state) ? null : row.awaits;
    const verdict = row.verdict as Verdict;
    known.set(scoped(row.source, row.id), { verdict, orderSeq: row.order_seq, awaits, retried: Boolean(row.attempts) });
  }
  const stored = new Set(known.keys());
  // An event keeps its first time, by which the journal finds its first line.
  const firstAt = new Map(rows.map(({ source, id, at }) => [scoped(source, id), at]));
  const toSave = new Map<string, { arrival: Arrival; outcome: Known }>();

  const judged = arrivals.map((arrival): { outcome: Known; repeat?: boolean; storedEvent?: boolean } => {
    const key = scoped(arrival.source, arrival.event.id);
    const earlier = known.get(key);
    // An event that could not be read was never dealt with, and may come again corrected.
    const repeat = earlier && earlier.verdict !== "malformed" && !(arrival.replay && earlier.awaits === null);
    if (repeat) return { outcome: earlier, repeat };
    const outcome = judge.rule(arrival);
    // A replay does not rewrite the record of a booking.
    if (earlier?.verdict !== "applied" && earlier?.verdict !== "unmatched" && outcome.verdict !== "duplicate") {
      known.set(key, outcome);
      toSave.set(key, { arrival, outcome });
    }
    const storedEvent = toSave.has(key) && !firstAt.has(key);
    if (storedEvent) firstAt.set(key, arrival.at);
    return { outcome, storedEvent };
  });

  if (judge.leads) await keepLeads(tx, judge.leads);
  const forHandlers = await open.save();
  for (const [key, { arrival, outcome }] of toSave) {
    outcome.awaits = outcome.notices?.findLast(({ id }) => forHandlers.has(id))?.id ?? null;
    const { source, event, body } = arrival;
    const { verdict, orderSeq: order_seq, awaits, reference = null } = outcome;
    const at = firstAt.get(key) ?? arrival.at;
    const row = { source, id: event.id, type: event.type, verdict, order_seq, awaits, at, body, reference };
    // A new row, because bodies are dropped in the order of their rows.
    if (stored.has(key)) await forgetEvent(tx, source, event.id);
    tx.write(storing, row);
  }
  return judged.map(
    ({ outcome: { verdict, detail, orderSeq, awaits, retried }, repeat, storedEvent = false }): Intake => {
      if (awaits === null || orderSeq === null)
        return repeat ? { verdict: "duplicate", storedEvent } : { verdict, detail, storedEvent };
      return {
        verdict: repeat && !retried ? "duplicate" : verdict,
        detail,
        awaits: { orderSeq, noticeId: awaits },
        storedEvent,
      };
    },
  );
}

/** Rules on the events of one batch, each seeing what those before it did. */
class Judge {
  leads: Lead[] | undefined;

  constructor(
    private readonly tx: Tx,
    private readonly worker: Worker,
    private readonly open: OpenBooks,
    private readonly waitingReads: Set<string>,
    private readonly payments: Owners,
    private readonly refunds: Owners,
  ) {}

  rule({ source, event: { id, meaning }, replay }: Arrival): Known {
    switch (meaning.kind) {
      case "ignored":
      case "foreign":
        return { verdict: meaning.kind, orderSeq: null, awaits: null };
      // Only a replay brings one here, and nobody waits for its answer.
      case "question":
        return { verdict: "ignored", orderSeq: null, awaits: null };
      case "unreadable": {
        const trouble = { kind: "event_failed", source, reference: `Event ${id}`, error: meaning.problem } as const;
        this.open.raise({ subject: scoped(source, id), trouble }, NO_ORDER);
        return { verdict: "malformed", detail: meaning.problem, orderSeq: null, awaits: null };
      }
      case "hint": {
        const { reference, orderId, lead } = meaning;
        const familiar = this.payments.has(scoped(source, reference)) || this.isBeingRead(source, reference);
        if (orderId === null && !familiar) return { verdict: "foreign", orderSeq: null, awaits: null };
        if (lead !== undefined) {
          this.leads ??= [];
          this.leads.push({ payment_id: reference, source, lead });
        }
        return this.queue(source, reference);
      }
      case "snapshot": {
        const paymentId = paymentIdOf(meaning.snapshot);
        // A waiting re-read means that something else has happened, which this snapshot may not know.
        if (this.isBeingRead(source, paymentId)) return this.queue(source, paymentId);
        return this.book(source, meaning.orderId, meaning.snapshot, replay ?? false);
      }
    }
  }

  private isBeingRead(source: string, reference: string): boolean {
    return this.waitingReads.has(scoped(rereadQueue(source), reference));
  }

  private queue(source: string, reference: string): Known {
    markReread(this.tx, this.worker, source, reference);
    this.waitingReads.add(scoped(rereadQueue(source), reference));
    const owner = this.payments.get(scoped(source, reference));
    return {
      verdict: "queued",
      awaits: null,
      ...(owner ? { orderSeq: owner.orderSeq } : { orderSeq: null, reference }),
    };
  }

  private book(source: string, orderId: string, snapshot: Snapshot, replay: boolean): Known {
    const paymentId = paymentIdOf(snapshot);
    // An event ties only its own object to the order: a refund that names the wrong one must not shut its payment out.
    const [owners, key] =
      snapshot.kind === "refund"
        ? [this.refunds, scoped(source, snapshot.refund.id)]
        : [this.payments, scoped(source, paymentId)];
    const rival = [this.payments.get(scoped(source, paymentId)), owners.get(key)].find(
      (owner) => owner && owner.orderId !== orderId,
    );
    const orderSeq = rival?.orderSeq ?? this.open.find(orderId)?.seq ?? NO_ORDER;
    const result = rival
      ? mismatch("the order", rival.orderId, orderId)
      : this.open.apply(orderId, { kind: "snapshot", source, snapshot });
    if (!result.ok) {
      const notices = this.open.raiseMismatch(orderSeq, source, paymentId, result.difference);
      const detail = "It contradicts the books, so nothing was booked and a case is open.";
      return { verdict: "ignored", detail, orderSeq, awaits: null, notices };
    }
    owners.set(key, { orderId, orderSeq });
    if (replay && !result.eventful) return { verdict: "duplicate", orderSeq, awaits: null };
    return { verdict: result.book.terms ? "applied" : "unmatched", orderSeq, awaits: null, notices: result.notices };
  }
}
