import { getLogger } from "@logtape/logtape";
import { lockPrincipal } from "../access/principal-lookup.js";
import { may, refundLimitIn } from "../access/rights.js";
import { invariant } from "../base/errors.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import { findPayment, RESTORED } from "../books/model/book.js";
import { KEY_CONFLICT, POSSIBLE_REPEAT, predates } from "../books/rules/adopt-refund.js";
import { isUnsent, reasonNotToSend, refundTotalWith } from "../books/rules/unsent-refunds.js";
import { failureOf } from "../cases/details.js";
import { ATTEMPTS_BEFORE_CASE, backoff, type Lease } from "../jobs/queue.js";
import type { RunOutcome } from "../jobs/worker.js";
import { type KeyLife, keyLifeOf } from "../operations/key-life.js";
import { isBooked, type Unanswered, weighAnswer, whyUnread } from "../operations/outcomes.js";
import { type Checked, OperationSender } from "../operations/sender.js";
import { mayBeListed, type Refunder, type RefundRequest } from "../providers/capabilities.js";
import type { ReadOutcome } from "../reconcile/apply-reads.js";
import { sendTimesOf } from "../reconcile/refund-send-times.js";
import { enqueueReread, hasPendingReread } from "../reconcile/reread-queues.js";
import type { Tx } from "../store/tx.js";
import { isRestored } from "./after-restore.js";
import {
  lookalikesIn,
  lookalikesOf,
  type PaymentRead,
  paymentsToSearch,
  readPayments,
  whyEarlierRefundMayExist,
} from "./find-lost-refunds.js";
import { refundQueue, type StoredRequest } from "./job-and-request-rows.js";
import { LockedRefund, orderOfRefund } from "./locked-refund.js";
import { expiryOf, shareLockPause } from "./pause-state.js";
import { type RefundSource, type RefundSources, recordedRefund } from "./refund-sources.js";
import { isUnderWay, type RefundView, readRefund, SENDING } from "./refund-view.js";

const log = getLogger(["tillbook", "refunds"]);

type RefundAnswer = Awaited<ReturnType<Refunder["send"]>>;

interface RefundReads {
  /** Of the refund's own payment. Undefined if the refund was not due. */
  read?: ReadOutcome;
  others: readonly PaymentRead[];
}

/** When to retry an unsent refund, which must be looked at when it expires. */
const retryAt = (tx: Tx, { attempts }: Lease, request: StoredRequest): number =>
  Math.min(tx.now + backoff(attempts), request.expires_at);

/** Who may confirm a refund that is held: its own requester, unless it needed a second person anyway. */
function holdOf({ refund }: LockedRefund, request: StoredRequest, isOverLimit: boolean): StoredRequest["held_as"] {
  const needsSecond = isOverLimit || request.approved_by !== null || refund.status === "awaiting_approval";
  return request.held_as ?? (needsSecond ? "second_person" : "own_word");
}

/** Takes one source's refunds from reserved to answered. */
export class RefundSender extends OperationSender<RefundReads, RefundRequest, RefundAnswer> {
  constructor(
    deps: Dependencies,
    private readonly source: string,
    private readonly refunder: Refunder | null,
    private readonly rereads: RefundSource["rereads"],
    private readonly sources: RefundSources,
    private readonly settingsKey: string | undefined,
  ) {
    super(deps, refundQueue(source));
  }

  protected async read(id: string): Promise<RefundReads> {
    const refund = await this.deps.database.read((tx) => readRefund(tx, id));
    // One that is about to expire unapproved may have been approved and sent by books that are lost.
    const isDue = refund && (isUnderWay(refund) || (isUnsent(refund) && this.hasExpired(refund)));
    if (!isDue) return { others: [] };
    // First, so that a refund that is found there is adopted before its own payment's balance can refuse it.
    const others = isUnsent(refund) ? await this.readOtherPayments(refund) : [];
    // Somebody may have refunded in the dashboard; and an earlier try may have worked.
    return { others, read: await this.rereads.readNow(refund.paymentId) };
  }

  private hasExpired({ expiresAt }: RefundView): boolean {
    return expiresAt !== null && this.deps.database.host.now() >= Date.parse(expiresAt);
  }

  /** An earlier request under the same key may have chosen another of the order's payments. */
  private async readOtherPayments({ orderId, paymentId }: RefundView): Promise<PaymentRead[]> {
    const payments = await this.deps.database.read((tx) => paymentsToSearch(tx, orderId));
    const others = payments.filter(({ source, id }) => source !== this.source || id !== paymentId);
    return readPayments(this.sources, others);
  }

  protected async check(
    tx: Tx,
    lease: Lease,
    { read, others }: RefundReads,
    mayReadAgain: boolean,
  ): Promise<Checked<RefundRequest, RefundAnswer>> {
    const locked = await LockedRefund.lock(tx, this.deps.books, lease.key);
    invariant(locked, "a refund's job has its refund");
    const { refund, orderId } = locked;
    if (!isUnsent(refund) && refund.status !== "unknown") return this.finish(tx, lease, { kind: "done" });
    invariant(locked.request, "a refund that is under way has its request");
    const pause = await shareLockPause(tx);
    const request = { ...locked.request, expires_at: await expiryOf(tx, locked.request, pause) };

    let unread: string | undefined;
    if (!isBooked(read)) {
      unread = whyUnread(read);
    } else if (await hasPendingReread(tx, this.source, refund.paymentId)) {
      // An event came during the read. It may tell of the very refund or chargeback that should stop this one.
      if (mayReadAgain) return "stale";
      unread = "the payment keeps changing";
    } else if (mayBeListed(read.completeness, refund.id)) {
      unread = "the provider shows a refund that may be this one";
    } else if (read.completeness?.kind === "partial" && refund.status !== "unknown") {
      // It may be the very refund that is wanted. A resend goes ahead, since its key cannot make a second one.
      unread = "the payment shows a refund that the provider does not list yet";
    }
    const reads = read ? [...others, { source: this.source, id: refund.paymentId, read }] : [];
    if (isUnsent(refund)) unread ??= whyEarlierRefundMayExist(reads, refund.id);
    // Nothing else would tell a person that another payment is what holds the refund up.
    const wait = (reason: string): Promise<RunOutcome> => {
      const cause = whyEarlierRefundMayExist(others, refund.id);
      return cause && lease.attempts >= ATTEMPTS_BEFORE_CASE
        ? this.retry(tx, lease, cause, retryAt(tx, lease, request))
        : this.postpone(tx, lease, request, reason);
    };
    const markers = JSON.stringify([this.deps.shop, orderId]);
    const objection = await this.reasonToRefuse(tx, locked, request);
    if (refund.status === "unknown") {
      // Something has been sent, so no failed check proves anything: it only stops a second try.
      const keyIsFresh = this.keyLife(request).mayResend;
      // A provider refuses a key that comes again with other metadata, as after a move or a rename of the shop.
      const isChanged = (request.sent_markers ?? markers) !== markers;
      if (pause)
        return this.keepUnknown(tx, lease, locked, unread ?? "the provider does not show it, and refunds are paused");
      if (isChanged || unread || objection || !keyIsFresh)
        return this.keepUnknown(tx, lease, locked, unread ?? "the provider does not show it");
    } else if (objection && objection !== "needs_approval") {
      await locked.setStatus("refused", objection);
      return this.finish(tx, lease, { kind: "done" });
    } else if (!unread && (await this.holdIfRepeat(tx, locked, request, reads, objection !== undefined))) {
      return this.finish(tx, lease, { kind: "again", at: request.expires_at });
    } else if (isRestored(request) && refund.code === null) {
      // Only once the provider is known to lack it is a person asked.
      if (refund.status === "queued" && unread) return wait(unread);
      await locked.hold(RESTORED, { held_as: holdOf(locked, request, objection !== undefined) });
      return this.finish(tx, lease, { kind: "again", at: request.expires_at });
    } else if (objection || refund.status === "awaiting_approval") {
      if (refund.status === "queued")
        await Promise.all([locked.updateRequest({ approved_by: null }), locked.setStatus("awaiting_approval")]);
      return this.finish(tx, lease, { kind: "again", at: request.expires_at });
    } else if (pause) {
      return this.finish(tx, lease, { kind: "again", at: request.expires_at });
    } else if (!read) {
      // Approved since this run began.
      return this.finish(tx, lease, { kind: "again", at: tx.now });
    } else if (unread) {
      return wait(unread);
    }

    await locked.recordSend(this.rereads.providerNow(), markers);
    await locked.setStatus("unknown", request.sends === 0 ? SENDING : undefined);
    const { refunder } = this;
    if (!refunder) return this.recordManual(tx, lease, locked);
    const { id, paymentId, amount, currency } = refund;
    const receipt = request.receipt === null ? undefined : (JSON.parse(request.receipt) as RefundRequest["receipt"]);
    return { call: { id, orderId, paymentId, amount, currency, receipt }, send: (call) => refunder.send(call) };
  }

  /** With no call to make, it succeeds in the commit of its last check, and so is never left `unknown`. */
  private async recordManual(tx: Tx, lease: Lease, { open, orderId, refund }: LockedRefund): Promise<RunOutcome> {
    const answer = { id: refund.id, source: this.source, refund: recordedRefund(refund, tx.now) };
    invariant(open.apply(orderId, { kind: "refundAnswer", ...answer }).ok, "a refund agrees with itself");
    await open.save();
    return this.finish(tx, lease, { kind: "done" });
  }

  /** Leaves an unsent refund to a person if the provider shows one that may be it, and nobody was shown that one yet. */
  private async holdIfRepeat(
    tx: Tx,
    locked: LockedRefund,
    request: StoredRequest,
    reads: PaymentRead[],
    isOverLimit: boolean,
  ): Promise<boolean> {
    const lookalikes = await lookalikesOf(tx, locked.book, locked.refund, reads);
    const shown = lookalikesIn(request);
    if (lookalikes.every((id) => shown.includes(id))) return false;
    const held_as = holdOf(locked, request, isOverLimit);
    await locked.hold(POSSIBLE_REPEAT, { held_as, lookalikes: JSON.stringify(lookalikes) });
    return true;
  }

  private keyLife(request: StoredRequest | undefined): KeyLife {
    return keyLifeOf(this.refunder?.keyLifetime ?? 0, sendTimesOf(request)?.firstSentAt, this.rereads.providerNow());
  }

  /** Rights as they are stored now, expiry, chargebacks and the balance. */
  private async reasonToRefuse(
    tx: Tx,
    { book, refund }: LockedRefund,
    request: StoredRequest,
  ): Promise<string | undefined> {
    const requester = await lockPrincipal(tx, request.requested_by, this.settingsKey);
    const decider =
      request.approved_by === null ? requester : await lockPrincipal(tx, request.approved_by, this.settingsKey);
    if (!may(requester, "refund") || !may(decider, "refund")) return "authority_revoked";
    if (tx.now >= request.expires_at) return "expired";
    const overLimit = refundTotalWith(book, refund) > refundLimitIn(decider, refund.currency);
    return reasonNotToSend(book, refund) ?? (overLimit ? "needs_approval" : undefined);
  }

  protected async record(
    tx: Tx,
    lease: Lease,
    call: RefundRequest,
    result: RefundAnswer | Unanswered,
  ): Promise<RunOutcome> {
    const { source } = this;
    const locked = await LockedRefund.lock(tx, this.deps.books, lease.key);
    invariant(locked, "a refund's job has its refund");
    const { open, refund, request, orderId } = locked;
    // A re-read that got there first knows better than the answer.
    if (refund.providerId !== null) return this.finish(tx, lease, { kind: "done" });
    invariant(request, "a refund that is under way has its request");
    const answer = weighAnswer(result, request.sends, this.deps.explain);
    if (answer.kind === "unknown") return this.keepUnknown(tx, lease, locked, answer.error);
    if (answer.kind === "unsent") {
      await locked.undoSend();
      if (orderId === call.orderId) return this.retry(tx, lease, answer.error, retryAt(tx, lease, request));
      // The move would have refused it, had it been known to be unsent.
      await locked.setStatus("refused", "payment_moved");
      return this.postpone(tx, lease, request, answer.error);
    }
    if (answer.kind === "declined") {
      await locked.setStatus("failed", this.deps.explain(answer.code));
    } else if (predates(answer.refund, refund) && !findPayment(locked.book, source, answer.refund.paymentId)) {
      // The provider has replayed its answer to an earlier use of the key, on another order, and has made nothing.
      if (request.sends > 1) return this.keepUnknown(tx, lease, locked, "the provider has its key on another order");
      await locked.undoSend();
      await locked.setStatus("refused", KEY_CONFLICT);
    } else {
      const booked = open.apply(orderId, { kind: "refundAnswer", id: refund.id, source, refund: answer.refund });
      if (!booked.ok) {
        open.raiseMismatch(orderId, source, refund.paymentId, booked.difference);
        return this.keepUnknown(tx, lease, locked, "the provider's answer contradicts the request");
      }
      await open.save();
    }
    // A replayed answer can be old, and a read that is under way may have missed this refund.
    enqueueReread(tx, this.deps.worker, source, refund.paymentId);
    return this.finish(tx, lease, { kind: "done" });
  }

  private postpone(tx: Tx, lease: Lease, request: StoredRequest, error: string): Promise<RunOutcome> {
    return this.finish(tx, lease, { kind: "retry", error, at: retryAt(tx, lease, request) });
  }

  /** The provider may have paid. Releasing the reservation would let somebody refund the same money again. */
  private async keepUnknown(tx: Tx, lease: Lease, locked: LockedRefund, error: string): Promise<RunOutcome> {
    const { open, refund, request, orderSeq } = locked;
    if (refund.code === SENDING) await locked.setStatus("unknown");
    const { id: refundId, source, amount, currency } = refund;
    log.warn("The outcome of refund {refundId} is unknown: {error}", { refundId, error });
    const { mayResend, nextReadIn } = this.keyLife(request);
    if ((!mayResend || lease.attempts >= ATTEMPTS_BEFORE_CASE) && refund.status === "unknown") {
      const details = { kind: "refund_unknown", money: { amount, currency }, source, refundId } as const;
      open.raise({ subject: refundId, details }, orderSeq);
    }
    await open.save();
    // Should it turn up, its webhook or a sweep also tells.
    return this.finish(tx, lease, { kind: "retry", error, at: mayResend ? undefined : tx.now + nextReadIn });
  }

  protected async describeFault(tx: Tx, id: string, error: string) {
    const [order] = await orderOfRefund(tx, id);
    return { details: failureOf(this.source, "Refund", id, error), orderSeq: order?.seq };
  }
}
