import { getLogger } from "@logtape/logtape";
import { scoped } from "../base/collections.js";
import type { Mode } from "../base/input.js";
import { HOUR, MINUTE, SECOND } from "../base/time.js";
import { applyBilling } from "../billing/apply-billing.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import { lockOwners, type Owners, ownerOf } from "../books/lock-owners.js";
import { isDerivedFromKey } from "../books/rules/adopt-refund.js";
import { findOrdersOf } from "../books/storage/find-by-provider-id.js";
import type { OpenBooks } from "../books/unit-of-work.js";
import { type CaseRef, type Difference, failureOf } from "../cases/details.js";
import { closeCases, findOpenCase } from "../cases/open-and-close.js";
import type { Lease, NextRun } from "../jobs/queue.js";
import { ATTEMPTS_BEFORE_CASE, backoff, failingFor, fence, finishJobs, GIVE_UP_AFTER, keysOf } from "../jobs/queue.js";
import type { Money } from "../money/money.js";
import type { Abilities } from "../providers/abilities.js";
import type { Billing } from "../providers/billing.js";
import type { ReadContext, Reading, WholePayment } from "../providers/capabilities.js";
import { NO_ORDER } from "../store/schema.js";
import type { Tx } from "../store/tx.js";
import { bookPayment, refuseKeyConflicts } from "./book-payment.js";
import { differsFromBook } from "./compare-sweep-page.js";
import { reportReachable, reportUnreachable } from "./outage-cases.js";
import { schedulePoll } from "./poll-pending.js";
import { recordRead } from "./reread-log.js";
import {
  enqueueReread,
  flagAdverse,
  lastAdverseEnqueues,
  readCaseSubject,
  rereadJobOf,
  rereadQueue,
} from "./reread-queues.js";
import { deleteRelatedIds, saveRelatedIds } from "./store-related-ids.js";

const log = getLogger(["tillbook", "reconcile"]);

/** For how long an approved checkout waits for its order to be created, or for another capture to end. */
const APPROVAL_WAIT_MS = HOUR;
/** Between two reads of a payment whose events keep coming. */
const RERUN_GAP = SECOND;

/** The state of a re-read that was first enqueued for an odd answer, which a proxy may give about a forged id too. */
const UNPROVEN = "unproven";

/** What a read sets off in the features that are built on reads. */
export interface ReadHooks {
  /** Takes an approved checkout's money, if its order wants it. */
  onApproved(
    lease: Lease,
    approval: ApprovedCheckout,
    failure: (thrown: unknown) => ReadFailure,
  ): Promise<Omit<FinishedRead, "context">>;
  /** A reference has turned out to lead to this payment. */
  onAlias(tx: Tx, alias: string, paymentId: string): Promise<unknown>;
  /** These references have turned out to be another shop's. */
  onForeign(tx: Tx, references: string[]): Promise<unknown>;
  /** These references are the subscriptions of erased customers. */
  onErased(tx: Tx, references: string[]): Promise<unknown>;
}

export type ApprovedCheckout = Extract<Reading, { kind: "approved" }>;

/** The source whose reads are applied. */
export interface Reader extends ReadHooks, Pick<Abilities, "pollAfter">, Required<Pick<Abilities, "read">> {
  name: string;
  mode: Mode;
}

export interface FinishedRead {
  lease: Lease;
  context: ReadContext;
  reading: Exclude<Reading, { kind: "approved" }> | Uncaptured | ReadFailure;
}

/** The money stays with the customer. With `wait`, that may yet change. */
export interface Uncaptured {
  kind: "uncaptured";
  reason: string;
  wait: boolean;
  /** Undefined while nothing is stored of the order. */
  orderSeq: number | undefined;
  /** The order wanted this money, and it was the provider that said no. */
  refused?: { orderId: string; money: Money; buyersFault?: boolean };
}

export interface ReadFailure {
  kind: "failed";
  error: string;
  /** The provider as a whole cannot be reached; only this payment cannot; or its answer cannot be booked. */
  fault: "provider" | "payment" | "answer";
}

interface ComparedRead extends Pick<WholePayment, "completeness"> {
  kind: "booked" | "mismatch";
  /** The request ids of all the refunds of ours that the provider listed, where it listed them. */
  requestIds?: string[];
  /** The provider's ids of the refunds that tillbook may have sent, under a key that their tags do not tell. */
  ofUnknownKey?: string[];
  orderSeq: number | undefined;
  /** Whether any money moved or any notice was raised. */
  notable: boolean;
  /** For a mismatch: a person has resolved its case, so it holds up no refund. */
  caseResolved?: boolean;
}

export type ReadOutcome =
  | ComparedRead
  | { kind: "foreign" | "missing" | "uncaptured" }
  /** `paymentIds` are those of its newest invoice. */
  | { kind: "billing"; subscriptionId: string | undefined; paymentIds: string[] }
  | { kind: "alias"; paymentId: string }
  | { kind: "failed"; error: string };

/** Books a batch of finished reads, behind their leases, and finishes their jobs. */
export async function applyReads(
  tx: Tx,
  deps: Dependencies,
  reader: Reader,
  reads: FinishedRead[],
): Promise<ReadOutcome[]> {
  const source = reader.name;
  const paymentReads = reads.flatMap(({ reading }) => (reading.kind === "payment" ? [reading] : []));
  const refused = reads.flatMap(({ reading }) => (reading.kind === "uncaptured" && reading.refused) || []);
  const leases = reads.map(({ lease }) => lease);
  const orderIds = [...paymentReads, ...refused].map(({ orderId }) => orderId);
  const listedRefunds = paymentReads.flatMap((whole) => whole.refunds);
  const refundIds = listedRefunds.map(({ id }) => id);
  const holdIds = paymentReads.flatMap(({ payment }) => payment.capturedFrom?.holdId ?? []);
  const ids = { payments: [...keysOf(leases), ...holdIds], refunds: refundIds, holds: holdIds };
  const [open, payments, refunds, holds, enqueues, adverse] = await Promise.all([
    deps.books.open(tx, orderIds, true),
    findOrdersOf(tx, "payments", ids.payments),
    findOrdersOf(tx, "refunds", refundIds),
    findOrdersOf(tx, "holds", holdIds),
    fence(tx, leases),
    // After the fence, which keeps out later enqueues.
    lastAdverseEnqueues(tx, source, keysOf(leases)),
  ]);
  // For the payments that now name another order, or none.
  const answered = reads.filter(({ reading }) => reading.kind === "payment" || reading.kind === "foreign");
  const wanted = [...answered.map(({ lease }) => lease.key), ...holdIds].map((id) => ({ source, id }));
  const owners = await lockOwners(tx, open, wanted, { payments, refunds, holds }, ids);
  for (const { lease, reading } of reads) {
    const key = scoped(source, lease.key);
    if ((adverse.get(lease.key) ?? 0) > lease.enqueues) open.unread.add(key);
    else if (reading.kind === "payment") open.unread.delete(key);
  }
  const tagHolders = await open.refundIds.lookUp(tx, listedRefunds);
  const batch = new ReadBatch(tx, deps, source, reader, open, owners, adverse);
  const applied = reads.map((read, index) => {
    const { outcome, next } = batch.apply(read, enqueues[index] ?? 0);
    batch.record(read, outcome, next);
    return { ...read, outcome, next };
  });
  const billed = reads.flatMap(({ lease, reading }) =>
    reading.kind === "billing" ? { reference: lease.key, billing: reading, failingSince: lease.failingSince } : [],
  );
  await reader.onErased(tx, await applyBilling(tx, deps.books, open, source, billed));
  await refuseKeyConflicts(open, tagHolders, paymentReads);
  for (const read of applied) if (read.next.kind === "done") await forwardRelatedIds(tx, reader, read, read.outcome);
  const newRelatedIds = reads.flatMap(({ lease, context, reading }) =>
    (reading.kind === "payment" ? (reading.leads ?? []) : [])
      .filter((lead) => !context.leads.includes(lead))
      .map((lead) => ({ payment_id: lease.key, source, lead })),
  );
  if (newRelatedIds.length > 0) await saveRelatedIds(tx, newRelatedIds);
  const foreign = applied.flatMap(({ lease, outcome }) => (outcome.kind === "foreign" ? lease.key : []));
  await reader.onForeign(tx, foreign);
  for (const { source: to, paymentId, from } of batch.forwarded)
    if (adverse.has(from)) await flagAdverse(tx, to, [paymentId]);
  await closeCases(tx, batch.casesToClose);
  await open.save();
  for (const { lease, outcome } of applied) {
    if (outcome.kind !== "mismatch") continue;
    outcome.caseResolved = !(await findOpenCase(tx, { kind: "provider_mismatch", subject: scoped(source, lease.key) }));
  }
  await finishJobs(tx, applied);
  if (batch.outage !== undefined) await reportUnreachable(tx, deps.outbox, source, "read", batch.outage);
  else if (reads.some(({ reading }) => reading.kind !== "failed"))
    await reportReachable(tx, deps.outbox, source, "read");
  return applied.map(({ outcome }) => outcome);
}

/** What was kept under a reference that is no payment of this shop's goes to the payment that it leads to, or away. */
async function forwardRelatedIds(
  tx: Tx,
  { name: source, onAlias }: Reader,
  { lease: { key }, context, reading }: FinishedRead,
  { kind }: ReadOutcome,
): Promise<void> {
  if (kind === "alias" || kind === "foreign" || kind === "missing")
    await deleteRelatedIds(tx, source, key, context.leads);
  if (reading.kind !== "alias") return;
  const { paymentId, lead } = reading;
  await onAlias(tx, key, paymentId);
  const relatedIds = context.leads.concat(lead ?? []).map((one) => ({ payment_id: paymentId, source, lead: one }));
  await saveRelatedIds(tx, relatedIds);
}

function outcomeOf({ subscription, invoices }: Billing): ReadOutcome {
  const paymentIds = invoices.at(-1)?.payments.map(({ id }) => id) ?? [];
  return { kind: "billing", subscriptionId: subscription?.id, paymentIds };
}

class ReadBatch {
  readonly casesToClose: CaseRef[] = [];
  /** The reads that have been asked for in place of the read of `from`. */
  readonly forwarded: { source: string; paymentId: string; from: string }[] = [];
  /** The error of a read that has found the provider unreachable for some time. */
  outage: string | undefined;

  constructor(
    private readonly tx: Tx,
    private readonly deps: Dependencies,
    private readonly source: string,
    private readonly reader: Reader,
    private readonly open: OpenBooks,
    private readonly owners: Owners,
    private readonly adverse: ReadonlyMap<string, number>,
  ) {}

  apply({ lease, context, reading }: FinishedRead, enqueues: number): { outcome: ReadOutcome; next: NextRun } {
    const { tx, source } = this;
    const { worker } = this.deps;
    const owner = this.orderOf(lease.key);
    // If it was never enqueued and has no place in the books, the reference is only what a return page passed on.
    const isTrusted = enqueues > 0 || owner !== undefined;
    // What only an unsigned delivery has named opens no case, and is tried again from its own queue.
    const onlyUnsigned = context.unconfirmed && enqueues === 0;
    if (onlyUnsigned && reading.kind === "missing") return { outcome: reading, next: { kind: "done" } };
    if (onlyUnsigned && reading.kind === "failed") {
      const { error, fault } = reading;
      if (fault !== "answer") return { outcome: { kind: "failed", error }, next: { kind: "done" } };
      // The provider has the object, so a person must learn that it cannot be booked.
      worker.enqueue(tx, lease);
      return { outcome: { kind: "failed", error }, next: { kind: "retry", error, state: UNPROVEN } };
    }
    if (reading.kind === "failed") {
      const next = this.afterFailure(lease, reading, isTrusted);
      return { outcome: { kind: "failed", error: reading.error }, next };
    }
    const unproven = lease.state === UNPROVEN && enqueues === 1 && !owner;
    if (reading.kind === "missing" && isTrusted && !unproven) {
      const error = "the provider has no such object. Is the API key of the account that sends the webhooks?";
      return { outcome: reading, next: this.afterFailure(lease, { error, fault: "answer" }, true) };
    }

    this.casesToClose.push({ kind: "event_failed", subject: readCaseSubject(source, lease.key) });
    const next: NextRun = { kind: "done", rerunAt: worker.debounced(tx, RERUN_GAP) };
    if (reading.kind === "payment") return { outcome: this.book(reading, enqueues === lease.enqueues, context), next };
    if (reading.kind === "billing") {
      const { pending } = reading;
      return {
        outcome: outcomeOf(reading),
        next: pending ? { kind: "again", at: tx.now + pending.readAgainIn } : next,
      };
    }
    if (reading.kind === "uncaptured") {
      if (reading.refused) {
        const { orderId, money, buyersFault } = reading.refused;
        const failure = { money, source, reference: lease.key, error: reading.reason, buyersFault };
        this.open.apply(orderId, { kind: "captureFailed", failure });
      }
      return { outcome: { kind: "uncaptured" }, next: this.afterUncaptured(lease, reading) ?? next };
    }
    if (reading.kind === "alias" && isTrusted) {
      worker.enqueue(tx, rereadJobOf(source, reading.paymentId));
      this.forwarded.push({ source, paymentId: reading.paymentId, from: lease.key });
    }
    if (reading.kind !== "foreign" || !owner) return { outcome: reading, next };
    // The read began before a person booked the payment, and their move has asked for another.
    if (owner.movedByHand && context.orderId === undefined) return { outcome: reading, next };
    const difference = { field: "the order", stored: owner.orderId, seen: null };
    this.open.raiseMismatch(owner.orderId, source, lease.key, difference);
    this.reopenMismatch(owner.orderSeq, lease.key, difference, context);
    schedulePoll(tx, worker, source, lease.key, this.open.find(owner.orderId)?.book, this.reader.pollAfter);
    return { outcome: { kind: "mismatch", orderSeq: owner.orderSeq, notable: false }, next };
  }

  /** Keeps the reads whose order is known. Of a run of failures, only the first. */
  record({ lease, context, reading }: FinishedRead, outcome: ReadOutcome, next: NextRun): void {
    const { kind } = outcome;
    if (kind === "alias" || kind === "foreign" || kind === "billing") return;
    // Anybody can have a payment read again and again.
    if (context.unconfirmed && !("notable" in outcome && outcome.notable)) return;
    if ((kind === "failed" || kind === "missing") && lease.failingSince !== null) return;
    // It may yet be captured.
    if (kind === "uncaptured" && next.kind === "retry") return;
    const { source } = this;
    const uncaptured = reading.kind === "uncaptured" ? reading : undefined;
    const whole = reading.kind === "payment" ? reading : undefined;
    const paymentId = whole?.payment.id ?? lease.key;
    const booked = "orderSeq" in outcome ? outcome.orderSeq : undefined;
    const orderSeq = uncaptured?.orderSeq ?? booked ?? this.orderOf(paymentId)?.orderSeq;
    if (orderSeq === undefined) return;
    const error = next.kind === "retry" ? next.error : (uncaptured?.reason ?? null);
    recordRead(this.tx, { order_seq: orderSeq, source, payment_id: paymentId, outcome: kind, error });
  }

  private orderOf(paymentId: string, source: string = this.source) {
    return this.owners.payments.get(scoped(source, paymentId));
  }

  private book(whole: WholePayment, current: boolean, context: ReadContext): ReadOutcome {
    const { tx, source, open } = this;
    const { payment, completeness } = whole;
    const { books, worker } = this.deps;
    const owner = this.orderOf(payment.id);
    const holdId = payment.capturedFrom?.holdId;
    const hasIt = (other: string) => this.orderOf(payment.id, other) ?? (holdId && ownerOf(this.owners, other, holdId));
    const twin = owner ? undefined : books.siblingsOf(source).find(hasIt);
    if (twin !== undefined) return this.deferToTwin(twin, whole);

    const { orderId, notable, difference, leftOut } = bookPayment(
      open,
      this.reader,
      this.owners,
      whole,
      current,
      context.invoices,
    );
    const stored = open.find(orderId);
    if (leftOut && difference) this.reopenMismatch(stored?.seq ?? NO_ORDER, payment.id, difference, context);
    if (owner && owner.orderId !== orderId) {
      recordRead(tx, { order_seq: owner.orderSeq, source, payment_id: payment.id, outcome: "moved", error: orderId });
    }
    schedulePoll(tx, worker, source, payment.id, stored?.book, this.reader.pollAfter);
    const requestIds = whole.refunds.flatMap(({ requestId }) => requestId ?? []);
    const ofUnknownKey = whole.refunds.flatMap(({ id, requestId }) =>
      (requestId === null ? whole.mayHaveLostTag?.includes(id) : !isDerivedFromKey(requestId)) ? id : [],
    );
    const compared = { requestIds, ofUnknownKey, completeness, orderSeq: stored?.seq, notable };
    if (difference) return { kind: "mismatch", ...compared };
    // The case of a payment that was kept out of the books is not one that they know of.
    if (current && !owner) this.casesToClose.push({ kind: "provider_mismatch", subject: scoped(source, payment.id) });
    return { kind: "booked", ...compared };
  }

  /**
   * The books cannot follow this payment, so having resolved its case once must not let a refund go out unchecked, nor
   * a chargeback pass unseen.
   */
  private reopenMismatch(
    orderSeq: number,
    paymentId: string,
    difference: Difference,
    { refunding }: ReadContext,
  ): void {
    const { source } = this;
    if (!refunding && !this.adverse.has(paymentId)) return;
    const details = { kind: "provider_mismatch", source, paymentId, difference } as const;
    this.open.raise({ subject: scoped(source, paymentId), details }, orderSeq);
  }

  /** Two sources are one account, and the other has booked this payment. Only that one may follow it. */
  private deferToTwin(twin: string, whole: WholePayment): ReadOutcome {
    const { source } = this;
    const paymentId = whole.payment.id;
    const { worker } = this.deps;
    log.warn("Sources {source} and {twin} are one account: {paymentId} stays with {twin}", { source, twin, paymentId });
    enqueueReread(this.tx, worker, twin, paymentId);
    this.forwarded.push({ source: twin, paymentId, from: paymentId });
    const owner = this.orderOf(paymentId, twin);
    const book = owner && this.open.find(owner.orderId)?.book;
    // That read may never be made. If it is, it closes the case.
    if (!worker.serves(rereadQueue(twin)) && (!book || differsFromBook(whole, twin, book))) {
      const error =
        `source ${source}, which is the same account, shows a refund, a dispute or another change. Only ${twin} can ` +
        `book it, so put ${twin} back into the settings, with a key that ${source} does not use`;
      const details = failureOf(twin, "Payment", paymentId, error);
      this.open.raise({ subject: readCaseSubject(twin, paymentId), details }, owner?.orderSeq ?? NO_ORDER);
    }
    return { kind: "foreign" };
  }

  private afterUncaptured(lease: Lease, { reason, wait }: Uncaptured): NextRun | undefined {
    const { source, tx } = this;
    const { key, attempts } = lease;
    if (wait && failingFor(tx, lease) < APPROVAL_WAIT_MS) {
      return { kind: "retry", error: reason, at: tx.now + Math.min(backoff(attempts), MINUTE) };
    }
    log.warn("Checkout {key} of {source} is left uncaptured: {reason}", { key, source, reason });
    return undefined;
  }

  /** A read that the books need is given up only when the provider has answered badly for days, and a case is open. */
  private afterFailure(lease: Lease, { error, fault }: Omit<ReadFailure, "kind">, isTrusted: boolean): NextRun {
    const { source, tx } = this;
    const givesUp = fault === "answer" && failingFor(tx, lease) >= GIVE_UP_AFTER;
    const lasting = givesUp || lease.attempts >= ATTEMPTS_BEFORE_CASE;
    if (lasting && fault === "provider") {
      this.outage = error;
    } else if (lasting && isTrusted) {
      const details = failureOf(source, "Payment", lease.key, error);
      const orderSeq = this.orderOf(lease.key)?.orderSeq ?? NO_ORDER;
      this.open.raise({ subject: readCaseSubject(source, lease.key), details }, orderSeq);
    }
    return givesUp || (!isTrusted && (lasting || fault === "answer")) ? { kind: "done" } : { kind: "retry", error };
  }
}
