import { scoped } from "../../base/collections.js";
import type { CompareReport } from "../../billing/known-billing.js";
import { mismatch } from "../../books/rules/merge-provider-state.js";
import type { OrdersById } from "../../books/storage/find-by-provider-id.js";
import type { Books, OpenBooks } from "../../books/unit-of-work.js";
import { failureOf } from "../../cases/details.js";
import type { Worker } from "../../jobs/worker.js";
import type { NewNotice } from "../../outbox/outbox.js";
import { paymentIdOf, type Snapshot } from "../../providers/payment-states.js";
import type { ParsedEvent } from "../../providers/provider.js";
import { enqueueReread, rereadQueue } from "../../reconcile/reread-queues.js";
import type { RelatedId } from "../../reconcile/store-related-ids.js";
import { NO_ORDER } from "../../store/schema.js";
import type { Tx } from "../../store/tx.js";
import type { Ruling } from "../verdict.js";

/** An event that has passed the checks of size, signature, form and mode. */
export interface VerifiedEvent {
  source: string;
  event: ParsedEvent;
  body: Uint8Array;
  /** When it came: the time of its journal line. */
  at: number;
  /** Apply it again although it is stored. The books make that harmless. */
  replay?: boolean;
}

/** What became of an event, according to its row or to an earlier delivery in this batch. */
export interface EventState extends Ruling {
  orderSeq: number | null;
  /** The id of the notice whose handler must succeed before the event is done. */
  awaits: string | null;
  /** The payment to be read, where the order is not known yet. */
  reference?: string;
  /** Its handler has failed before, so the delivery that completes it gets the event's verdict and not `duplicate`. */
  retried?: boolean;
  notices?: NewNotice[];
}

/** Applies the events of one batch to the books. Each event sees what those before it did. */
export class EventApplier {
  readonly relatedIds: RelatedId[] = [];
  /** The reads that this batch has enqueued for a refund, a dispute or a review. */
  readonly adverse: { source: string; reference: string }[] = [];

  constructor(
    private readonly tx: Tx,
    private readonly worker: Worker,
    private readonly books: Books,
    private readonly open: OpenBooks,
    private readonly waitingReads: Set<string>,
    private readonly payments: OrdersById,
    private readonly refunds: OrdersById,
    private readonly compareWithBilling: CompareReport,
  ) {}

  apply({ source, event: { id, meaning }, replay }: VerifiedEvent): EventState {
    switch (meaning.kind) {
      case "ignored":
      case "foreign":
        return { verdict: meaning.kind, orderSeq: null, awaits: null };
      // Only a replay brings one here, and nobody waits for its answer.
      case "question":
        return { verdict: "ignored", orderSeq: null, awaits: null };
      case "unreadable": {
        const details = failureOf(source, "Event", id, meaning.problem);
        this.open.raise({ subject: scoped(source, id), details }, NO_ORDER);
        return { verdict: "malformed", detail: meaning.problem, orderSeq: null, awaits: null };
      }
      case "hint": {
        const { orderId, lead, adverse } = meaning;
        const { reference, isKnown, isBooked } = this.compareWithBilling(source, meaning);
        if (isBooked && !adverse && !replay) {
          const orderSeq = this.payments.get(scoped(source, reference))?.orderSeq ?? null;
          return { verdict: "ignored", detail: "An earlier read has already booked this.", orderSeq, awaits: null };
        }
        if (orderId === null && !isKnown && !this.isKnownPayment(source, reference))
          return { verdict: "foreign", orderSeq: null, awaits: null };
        if (lead !== undefined) this.relatedIds.push({ payment_id: reference, source, lead });
        if (adverse) {
          this.adverse.push({ source, reference });
          this.open.unread.add(scoped(source, reference));
        }
        return this.enqueueRead(source, reference);
      }
      case "snapshot": {
        const paymentId = paymentIdOf(meaning.snapshot);
        // A waiting re-read means that something else has happened, which this snapshot may not know.
        if (this.isBeingRead(source, paymentId) || this.isBookedElsewhere(source, paymentId, meaning.orderId)) {
          return this.enqueueRead(source, paymentId);
        }
        const owner = this.payments.get(scoped(source, paymentId));
        return this.book(
          source,
          owner?.movedByHand ? owner.orderId : meaning.orderId,
          meaning.snapshot,
          replay ?? false,
        );
      }
    }
  }

  private isKnownPayment(source: string, reference: string): boolean {
    return (
      this.payments.has(scoped(source, reference)) ||
      this.isBeingRead(source, reference) ||
      this.isBookedBySibling(source, reference)
    );
  }

  private isBookedBySibling(source: string, paymentId: string): boolean {
    return this.books.siblingsOf(source).some((other) => this.payments.has(scoped(other, paymentId)));
  }

  private isBeingRead(source: string, reference: string): boolean {
    return this.waitingReads.has(scoped(rereadQueue(source), reference));
  }

  /** It is booked to another order, or by another source of its account. Only a read can tell which is right. */
  private isBookedElsewhere(source: string, paymentId: string, orderId: string): boolean {
    const owner = this.payments.get(scoped(source, paymentId));
    const elsewhere = owner ? owner.orderId !== orderId : this.isBookedBySibling(source, paymentId);
    return elsewhere && this.worker.serves(rereadQueue(source));
  }

  private enqueueRead(source: string, reference: string): EventState {
    enqueueReread(this.tx, this.worker, source, reference);
    this.waitingReads.add(scoped(rereadQueue(source), reference));
    const owner = this.payments.get(scoped(source, reference));
    if (owner) return { verdict: "queued", orderSeq: owner.orderSeq, awaits: null };
    return { verdict: "queued", orderSeq: null, awaits: null, reference };
  }

  private book(source: string, orderId: string, snapshot: Snapshot, replay: boolean): EventState {
    const paymentId = paymentIdOf(snapshot);
    // An event ties only its own object to the order: a refund that names the wrong one must not shut its payment out.
    const [owners, key] =
      snapshot.kind === "refund"
        ? [this.refunds, scoped(source, snapshot.refund.id)]
        : [this.payments, scoped(source, paymentId)];
    const otherOwner = [this.payments.get(scoped(source, paymentId)), owners.get(key)].find(
      (owner) => owner && owner.orderId !== orderId,
    );
    const orderSeq = otherOwner?.orderSeq ?? this.open.find(orderId)?.seq ?? NO_ORDER;
    const result = otherOwner
      ? mismatch("the order", otherOwner.orderId, orderId)
      : this.open.apply(orderId, { kind: "snapshot", source, snapshot });
    if (!result.ok) {
      const notices = this.open.raiseMismatch(otherOwner?.orderId ?? orderId, source, paymentId, result.difference);
      // Only a read can clear the mismatch.
      if (this.worker.serves(rereadQueue(source))) this.enqueueRead(source, paymentId);
      const detail = "It contradicts the books, so nothing was booked and a case is open.";
      return { verdict: "ignored", detail, orderSeq, awaits: null, notices };
    }
    owners.set(key, { ...owners.get(key), orderId, orderSeq });
    if (replay && !result.notable) return { verdict: "duplicate", orderSeq, awaits: null };
    return { verdict: result.book.terms ? "applied" : "unmatched", orderSeq, awaits: null, notices: result.notices };
  }
}
