import { lockPrincipal } from "../access/principal-lookup.js";
import { may } from "../access/rights.js";
import { invariant } from "../base/errors.js";
import { MINUTE } from "../base/time.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import { type HoldFailure, type HoldOperation, isUnderWay } from "../books/model/hold.js";
import { findOperation, type HoldTransition, reasonNotToSendOperation } from "../books/rules/hold-operations.js";
import type { OpenBooks } from "../books/unit-of-work.js";
import { failureOf } from "../cases/details.js";
import { backoff, type Lease } from "../jobs/queue.js";
import type { RunOutcome } from "../jobs/worker.js";
import { keyLifeOf } from "../operations/key-life.js";
import { isBooked, type Unanswered, weighAnswer, whyUnread } from "../operations/outcomes.js";
import { type Checked, OperationSender } from "../operations/sender.js";
import type { Receipt, Receipts } from "../providers/capabilities.js";
import type { CaptureRequest, Holds } from "../providers/holds.js";
import { saveReceipt } from "../receipts/stored-receipts.js";
import type { ReadOutcome } from "../reconcile/apply-reads.js";
import type { Rereads } from "../reconcile/reread-job.js";
import { enqueueReread, hasPendingReread } from "../reconcile/reread-queues.js";
import type { Tx } from "../store/tx.js";
import { type LocatedPayment, lockHold, orderOfHold, readHold } from "./locate.js";
import {
  countSend,
  dropReceipt,
  forgetSends,
  type HoldRequestRow,
  holdQueue,
  isRestored,
  readRequest,
} from "./requests.js";

/** No call is under way for this long. A hold that a later read still shows proves that the call did nothing. */
const CALL_ENDS_WITHIN = 10 * MINUTE;
/** A provider may answer every repeat of a key with its first error. Giving up lets the shop try another key in time. */
const MAX_SENDS = 8;
/** The hold is running out meanwhile, so the usual backoff is cut short. */
const LONGEST_WAIT = 5 * MINUTE;

export interface HoldSource {
  holds: Holds;
  receipts?: Receipts;
  rereads: Pick<Rereads, "readNow" | "providerNow">;
}

type Answer = Awaited<ReturnType<Holds["capture"]>>;

interface LockedOperation extends LocatedPayment {
  open: OpenBooks;
  operation: HoldOperation;
  request: HoldRequestRow;
}

const receiptOf = ({ receipt }: HoldRequestRow): Receipt | undefined =>
  receipt === null ? undefined : (JSON.parse(receipt) as Receipt);

/** Takes one source's captures and releases from stored to ended. The books end one when its payment shows the result. */
export class HoldSender extends OperationSender<ReadOutcome | undefined, CaptureRequest, Answer> {
  constructor(
    deps: Dependencies,
    private readonly sourceName: string,
    private readonly source: HoldSource,
    private readonly settingsKey: string | undefined,
  ) {
    super(deps, holdQueue(sourceName));
  }

  protected async read(id: string): Promise<ReadOutcome | undefined> {
    const due = await this.deps.database.read(async (tx) => {
      const request = await readRequest(tx, id);
      const held = request && (await readHold(tx, request.source, request.payment_id));
      const found = held && findOperation(held.book, id);
      return found && isUnderWay(found.operation) ? found.payment : undefined;
    });
    // Somebody may have ended the hold in the dashboard; and an earlier try may have worked.
    return due && this.source.rereads.readNow(due.id);
  }

  protected async check(
    tx: Tx,
    lease: Lease,
    read: ReadOutcome | undefined,
    mayReadAgain: boolean,
  ): Promise<Checked<CaptureRequest, Answer>> {
    const locked = await this.lock(tx, lease.key);
    if (!locked) return this.finish(tx, lease, { kind: "done" });
    const { book, payment, operation, request } = locked;
    if (!isUnderWay(operation)) return this.end(tx, lease, locked);
    if (!isBooked(read)) return this.wait(tx, lease, whyUnread(read));
    // An event came during the read. It may tell of the very review or capture that should stop this one.
    if (await hasPendingReread(tx, payment.source, payment.id))
      return mayReadAgain ? "stale" : this.wait(tx, lease, "the payment keeps changing");

    const { holds, rereads } = this.source;
    const providerNow = rereads.providerNow();
    const key = keyLifeOf(holds.keyLifetime, request.first_sent_at ?? undefined, providerNow);
    const isSent = operation.status !== "queued";
    if (payment.held === 0) {
      if (payment.status !== "pending") return this.fail(tx, lease, locked, isSent ? "declined" : "hold_ended");
      if (!isSent || operation.kind === "release") return this.fail(tx, lease, locked, "captured_elsewhere");
      // The provider has the capture, and may take days to decide on it.
      if (operation.status === "unknown") await this.change(locked, { status: "accepted" });
      return this.finish(tx, lease, { kind: "again", at: tx.now + Math.ceil(Math.max(LONGEST_WAIT, key.nextReadIn)) });
    }

    const objection = reasonNotToSendOperation(book, payment, operation) ?? (await this.objection(tx, request));
    if (isSent) {
      // Something has been sent, so no failed check proves anything: it only stops another try.
      const isOver = providerNow - (request.last_sent_at ?? 0) >= CALL_ENDS_WITHIN;
      const mayTry = operation.status === "unknown" && !objection && request.sends < MAX_SENDS;
      if (!mayTry && isOver) return this.fail(tx, lease, locked, objection ?? "no_answer");
      if (!mayTry || !(key.mayResend || isOver)) return this.wait(tx, lease, "the provider still shows the hold");
    } else if (objection) {
      return this.fail(tx, lease, locked, objection);
    }

    await countSend(tx, operation.id, providerNow);
    await this.change(locked, { status: "unknown" });
    const { id, kind, orderId, amount } = operation;
    const call = {
      id,
      orderId,
      paymentId: payment.id,
      amount,
      currency: payment.currency,
      receipt: receiptOf(request),
    };
    return { call, send: (cleared) => holds[kind](cleared) };
  }

  /** Why a request that fits the books must still not be sent. */
  private async objection(tx: Tx, request: HoldRequestRow): Promise<HoldFailure | undefined> {
    if (isRestored(request)) return "restored";
    return may(await lockPrincipal(tx, request.requested_by, this.settingsKey), "capture")
      ? undefined
      : "authority_revoked";
  }

  protected async record(tx: Tx, lease: Lease, _: CaptureRequest, result: Answer | Unanswered): Promise<RunOutcome> {
    const locked = await this.lock(tx, lease.key);
    if (!locked) return this.finish(tx, lease, { kind: "done" });
    const { payment, operation, request } = locked;
    // An event or a read that got there first knows better than the answer.
    if (!isUnderWay(operation)) return this.end(tx, lease, locked);
    const answer = weighAnswer(result, request.sends, this.deps.explain);
    const readAtOnce = () => this.finish(tx, lease, { kind: "again", at: tx.now });
    switch (answer.kind) {
      case "made":
        await this.change(locked, { status: "accepted" });
        return readAtOnce();
      case "unknown":
        // The caller is still waiting, and a read can usually give them the outcome.
        return request.sends === 1 ? readAtOnce() : this.wait(tx, lease, answer.error);
      case "unsent":
        await forgetSends(tx, operation.id);
        await this.change(locked, { status: "queued" });
        return this.wait(tx, lease, answer.error);
      case "declined":
        // The hold may have ended since it was read, or by this very refusal.
        enqueueReread(tx, this.deps.worker, payment.source, payment.id);
        return this.fail(tx, lease, locked, "declined", this.deps.explain(answer.code));
    }
  }

  protected async describeFault(tx: Tx, id: string, error: string) {
    const paymentId = (await readRequest(tx, id))?.payment_id ?? id;
    const order = await orderOfHold(tx, this.sourceName, paymentId);
    return { details: failureOf(this.sourceName, "Hold", paymentId, error), orderSeq: order?.orderSeq };
  }

  /** Undefined if its hold has ended and left the books, as the rest of one does whose captures have their own ids. */
  private async lock(tx: Tx, id: string): Promise<LockedOperation | undefined> {
    const request = await readRequest(tx, id);
    invariant(request, "an operation's job has its request");
    const locked = await lockHold(tx, this.deps.books, request.source, request.payment_id);
    const found = locked && findOperation(locked.book, id);
    if (found) return { ...locked, ...found, request };
    await dropReceipt(tx, id);
    return undefined;
  }

  private async change({ open, book, operation }: LockedOperation, to: Omit<HoldTransition, "id">): Promise<void> {
    open.apply(book.id, { kind: "setHoldOperationStatus", id: operation.id, ...to });
    await open.save();
  }

  private wait(tx: Tx, lease: Lease, error: string): Promise<RunOutcome> {
    return this.retry(tx, lease, error, tx.now + Math.min(backoff(lease.attempts), LONGEST_WAIT));
  }

  private async fail(tx: Tx, lease: Lease, locked: LockedOperation, failure: HoldFailure, code?: string) {
    await this.change(locked, { status: "failed", failure, code });
    return this.end(tx, lease, locked);
  }

  /** A capture's receipt takes the place of its page's, since a refund must list the items that were sold. */
  private async end(tx: Tx, lease: Lease, { book, payment, operation, request }: LockedOperation): Promise<RunOutcome> {
    const receipt = receiptOf(request);
    const { receipts } = this.source;
    if (receipt && receipts && operation.status === "succeeded") {
      const { source, currency, movedFrom: orderId = book.id } = payment;
      saveReceipt(tx, receipts, receipt, { orderId, source, amount: operation.amount, currency }, payment.pageId);
    }
    if (receipt) await dropReceipt(tx, operation.id);
    return this.finish(tx, lease, { kind: "done" });
  }
}
