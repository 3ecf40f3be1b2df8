import { scoped } from "../base/collections.js";
import type { Mode } from "../base/input.js";
import { SECOND } from "../base/time.js";
import type { OpenBooks } from "../books/books.js";
import { findOwners, type Owners } from "../books/owners.js";
import { closeCases } from "../cases/cases.js";
import type { CaseRef, Difference } from "../cases/trouble.js";
import { ATTEMPTS_BEFORE_CASE, fence, GIVE_UP_AFTER, type Lease, type Next, settleJobs } from "../outbox/jobs.js";
import type { Reading, WholePayment } from "../providers/abilities.js";
import { NO_ORDER } from "../store/schema.js";
import type { Tx } from "../store/tx.js";
import { rereadOf } from "./marks.js";
import type { Parts } from "./parts.js";
import { reportReachable, reportUnreachable } from "./reachability.js";
import { followAlias, recordRead } from "./read-record.js";
import { planReview } from "./reviews.js";

/** Between two reads of a payment whose events keep coming. */
const RERUN_GAP = SECOND;

export interface FinishedRead {
  lease: Lease;
  reading: Reading | Failure;
}

interface Failure {
  kind: "failed";
  error: string;
  /** The provider as a whole cannot be reached; only this payment cannot; or its answer cannot be booked. */
  fault: "provider" | "payment" | "answer";
}

export type ReadOutcome =
  /** `requestIds` are those of all the refunds of ours that the provider listed, where it listed them. */
  | { kind: "booked" | "mismatch"; requestIds?: string[] }
  | { kind: "foreign" | "missing" }
  | { kind: "alias"; paymentId: string }
  | { kind: "failed"; error: string };

/** Books a batch of finished reads, behind their leases, and settles their jobs. */
export async function landReads(
  tx: Tx,
  parts: Parts,
  source: string,
  mode: Mode,
  reads: FinishedRead[],
): Promise<ReadOutcome[]> {
  const wholes = reads.flatMap(({ reading }) => (reading.kind === "payment" ? [reading] : []));
  const leases = reads.map(({ lease }) => lease);
  const [open, payments, refunds, marks] = await Promise.all([
    parts.books.open(
      tx,
      wholes.map(({ orderId }) => orderId),
      true,
    ),
    findOwners(
      tx,
      "payments",
      leases.map(({ key }) => key),
    ),
    findOwners(
      tx,
      "refunds",
      wholes.flatMap((whole) => whole.refunds.map(({ id }) => id)),
    ),
    fence(tx, leases),
  ]);
  const landing = new Landing(tx, parts, source, mode, open, payments, refunds);
  const landed = reads.map((read, index) => {
    const { outcome, next } = landing.land(read, marks[index] ?? 0);
    landing.record(read, outcome, next);
    return { lease: read.lease, outcome, next };
  });
  for (const { lease, outcome } of landed) {
    if (outcome.kind === "alias") await followAlias(tx, source, lease.key, outcome.paymentId);
  }
  await closeCases(tx, landing.settled);
  await open.save();
  await settleJobs(tx, landed);
  if (landing.outage !== undefined) await reportUnreachable(tx, parts.outbox, source, "read", landing.outage);
  else if (reads.some(({ reading }) => reading.kind !== "failed"))
    await reportReachable(tx, parts.outbox, source, "read");
  return landed.map(({ outcome }) => outcome);
}

class Landing {
  readonly settled: CaseRef[] = [];
  /** The error of a read that has found the provider unreachable for some time. */
  outage: string | undefined;

  constructor(
    private readonly tx: Tx,
    private readonly parts: Parts,
    private readonly source: string,
    private readonly mode: Mode,
    private readonly open: OpenBooks,
    private readonly payments: Owners,
    private readonly refunds: Owners,
  ) {}

  land({ lease, reading }: FinishedRead, marks: number): { outcome: ReadOutcome; next: Next } {
    const { tx, source } = this;
    const { worker } = this.parts.outbox;
    const owner = this.payments.get(scoped(source, lease.key));
    // With no mark and no place in the books, the reference is only what a return page passed on.
    const vouchedFor = marks > 0 || owner !== undefined;
    if (reading.kind === "failed") {
      const next = this.afterFailure(lease, reading, vouchedFor);
      return { outcome: { kind: "failed", error: reading.error }, next };
    }
    if (reading.kind === "missing" && vouchedFor) {
      const error = "the provider has no such object. Is the API key of the account that sends the webhooks?";
      return { outcome: reading, next: this.afterFailure(lease, { error, fault: "answer" }, true) };
    }

    this.settled.push({ kind: "event_failed", subject: this.faultSubject(lease) });
    const next: Next = { kind: "done", rerunAt: worker.later(tx, RERUN_GAP) };
    if (reading.kind === "payment") return { outcome: this.book(reading, marks === lease.marks), next };
    if (reading.kind === "alias" && vouchedFor) worker.mark(tx, rereadOf(source, reading.paymentId));
    if (reading.kind !== "foreign" || !owner) return { outcome: reading, next };
    this.open.raiseMismatch(owner.orderSeq, source, lease.key, {
      field: "the order",
      stored: owner.orderId,
      seen: null,
    });
    return { outcome: { kind: "mismatch" }, next };
  }

  /** Keeps the reads whose order is known. Of a run of failures, only the first. */
  record({ lease, reading }: FinishedRead, { kind }: ReadOutcome, next: Next): void {
    if (kind === "alias" || kind === "foreign") return;
    if ((kind === "failed" || kind === "missing") && lease.failingSince !== null) return;
    const { source } = this;
    const whole = reading.kind === "payment" ? reading : undefined;
    const paymentId = whole?.payment.id ?? lease.key;
    const orderSeq =
      this.payments.get(scoped(source, paymentId))?.orderSeq ?? (whole && this.open.find(whole.orderId)?.seq);
    if (orderSeq === undefined) return;
    const error = next.kind === "retry" ? next.error : null;
    recordRead(this.tx, { order_seq: orderSeq, source, payment_id: paymentId, outcome: kind, error });
  }

  private book(whole: WholePayment, current: boolean): ReadOutcome {
    const { tx, source, open } = this;
    const { orderId, payment } = whole;
    const owner = this.payments.get(scoped(source, payment.id));
    const obstacle = this.obstacle(whole);
    const difference = obstacle ?? this.apply(whole, current);
    const requestIds = obstacle ? undefined : whole.refunds.flatMap(({ requestId }) => requestId ?? []);
    if (difference) {
      open.raiseMismatch(owner?.orderSeq ?? open.find(orderId)?.seq ?? NO_ORDER, source, payment.id, difference);
      return { kind: "mismatch", requestIds };
    }
    if (current) this.settled.push({ kind: "provider_mismatch", subject: scoped(source, payment.id) });
    planReview(tx, this.parts.outbox.worker, source, payment.id, open.find(orderId)?.book);
    return { kind: "booked", requestIds };
  }

  /** What keeps the whole read off the books. */
  private obstacle({ orderId, mode, payment, refunds }: WholePayment): Difference | undefined {
    if (mode !== null && mode !== this.mode) return { field: "the mode", stored: this.mode, seen: mode };
    const owners = [
      this.payments.get(scoped(this.source, payment.id)),
      ...refunds.map(({ id }) => this.refunds.get(scoped(this.source, id))),
    ];
    const rival = owners.find((owner) => owner && owner.orderId !== orderId);
    return rival && { field: "the order", stored: rival.orderId, seen: orderId };
  }

  private apply(
    { orderId, rivalOrderId, payment, refunds, disputes }: WholePayment,
    current: boolean,
  ): Difference | undefined {
    const { difference } = this.open.apply(orderId, {
      kind: "read",
      source: this.source,
      payment,
      refunds,
      disputes,
      current,
    });
    return (
      difference ?? (rivalOrderId ? { field: "the checkout's order", stored: orderId, seen: rivalOrderId } : undefined)
    );
  }

  /** What the books are owed is given up only when the provider has answered badly for days, and a case is open. */
  private afterFailure(lease: Lease, { error, fault }: Omit<Failure, "kind">, vouchedFor: boolean): Next {
    const { source, tx } = this;
    const spent = fault === "answer" && tx.now - (lease.failingSince ?? tx.now) >= GIVE_UP_AFTER;
    const lasting = spent || lease.attempts >= ATTEMPTS_BEFORE_CASE;
    if (lasting && fault === "provider") {
      this.outage = error;
    } else if (lasting && vouchedFor) {
      const trouble = { kind: "event_failed", source, reference: `Payment ${lease.key}`, error } as const;
      const orderSeq = this.payments.get(scoped(source, lease.key))?.orderSeq ?? NO_ORDER;
      this.open.raise({ subject: this.faultSubject(lease), trouble }, orderSeq);
    }
    return spent || (!vouchedFor && (lasting || fault === "answer")) ? { kind: "done" } : { kind: "retry", error };
  }

  private faultSubject(lease: Lease): string {
    return `read of ${scoped(this.source, lease.key)}`;
  }
}
