import { invariant } from "../base/errors.js";
import { DAY, HOUR, MINUTE, SECOND } from "../base/time.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import type { Book } from "../books/model/book.js";
import { type ClosingReceipt, isUnfinished } from "../books/model/closing-receipt.js";
import type { ClosingChange } from "../books/rules/closing-receipts.js";
import { findClosingReceipt, leftToClose, prepaymentsOf } from "../books/rules/closing-receipts.js";
import { orderRow, readBook } from "../books/storage/load.js";
import type { OpenBooks } from "../books/unit-of-work.js";
import { type CaseDetails, failureOf } from "../cases/details.js";
import type { Lease, NextRun } from "../jobs/queue.js";
import type { RunOutcome } from "../jobs/worker.js";
import { sumOf } from "../money/money.js";
import { keyLifeOf } from "../operations/key-life.js";
import { type Unanswered, weighAnswer, whyUnread } from "../operations/outcomes.js";
import { type Checked, OperationSender } from "../operations/sender.js";
import type { Receipt } from "../providers/capabilities.js";
import type {
  ClosingReceiptRequest,
  ClosingReceiptState,
  ClosingReceipts,
  ListedClosingReceipt,
} from "../providers/closing-receipts.js";
import type { ReceiptStatus } from "../providers/payment-states.js";
import { readClosingContext } from "../receipts/closed-goods.js";
import type { Rereads } from "../reconcile/reread-job.js";
import { readPause } from "../refunds/pause-state.js";
import type { Tx } from "../store/tx.js";
import { type ClosingRequest, closingQueue, findRequest, updateRequest } from "./requests.js";

/** A receipt that has been pending this long needs a person. */
const REGISTERS_WITHIN = 3 * DAY;
const POLL_FOR = 120 * DAY;
const LONGEST_GAP = 12 * HOUR;

/** No call can show whether the provider has it, and none may be made. */
const UNCONFIRMED = { status: "unknown", stuck: true } as const;

type Answer = Awaited<ReturnType<ClosingReceipts["send"]>>;

type Reads =
  | { kind: "nothing" }
  | { kind: "failed"; error: string }
  | { kind: "status"; status: ReceiptStatus | null }
  /** `listed` is undefined where the provider has no list. */
  | { kind: "search"; listed: ListedClosingReceipt[] | undefined };

interface Locked {
  tx: Tx;
  lease: Lease;
  open: OpenBooks;
  book: Book;
  receipt: ClosingReceipt;
  request: ClosingRequest;
}

function callOf({ id, paymentId, amount, currency }: ClosingReceipt, request: ClosingRequest): ClosingReceiptRequest {
  invariant(request.receipt !== null, "a receipt is kept while it may be sent");
  const receipt = JSON.parse(request.receipt) as Receipt;
  return { id, orderId: request.order_id, paymentId, amount, currency, receipt };
}

function providerIdsIn(books: readonly Book[]): Set<string | null> {
  return new Set(books.flatMap(({ closingReceipts = [] }) => closingReceipts.map(({ providerId }) => providerId)));
}

/**
 * From when books that are lost may have sent it: since it was stored or, for a request that may be a repeat while
 * restored books are under review, since their backup.
 */
async function unknownSince({ tx, book, receipt }: Locked): Promise<number> {
  const pause = await readPause(tx);
  // A person who sends one in another's place has been told to look first.
  const isReplacement = book.closingReceipts?.some(
    ({ code, replacedBy }) => code === "abandoned" && replacedBy === receipt.id,
  );
  if (!pause?.backedUpAt || isReplacement) return receipt.at;
  const paidAt = Math.min(...prepaymentsOf(book).map(({ at }) => at));
  return paidAt < pause.at ? Math.min(receipt.at, Math.max(pause.backedUpAt, paidAt)) : receipt.at;
}

/** Takes one source's closing receipts from stored to sent, and then asks about each until it is registered. */
export class ClosingReceiptSender extends OperationSender<Reads, ClosingReceiptRequest, Answer> {
  constructor(
    deps: Dependencies,
    private readonly source: string,
    private readonly receipts: ClosingReceipts,
    private readonly rereads: Rereads | undefined,
  ) {
    super(deps, closingQueue(source));
  }

  protected async read(id: string): Promise<Reads> {
    const { request, book } = await this.deps.database.read(async (tx) => {
      const request = await findRequest(tx, id);
      return { request, book: request && (await readBook(tx, request.order_id))?.book };
    });
    const receipt = book && findClosingReceipt(book, id);
    if (!request || !receipt || !isUnfinished(receipt)) return { kind: "nothing" };
    try {
      if (receipt.providerId !== null)
        return { kind: "status", status: await this.receipts.status(receipt.providerId) };
      const paymentIds = prepaymentsOf(book).flatMap(({ source, id }) => (source === this.source ? id : []));
      // Somebody may have refunded in the dashboard.
      for (const paymentId of receipt.status === "queued" ? paymentIds : []) {
        const read = await this.rereads?.readNow(paymentId);
        if (read?.kind === "failed") return { kind: "failed", error: whyUnread(read) };
      }
      const searched = [...new Set([...paymentIds, receipt.paymentId])];
      return { kind: "search", listed: await this.receipts.list?.(searched, callOf(receipt, request)) };
    } catch (thrown) {
      return { kind: "failed", error: this.deps.explain(thrown) };
    }
  }

  protected async check(tx: Tx, lease: Lease, reads: Reads): Promise<Checked<ClosingReceiptRequest, Answer>> {
    const locked = await this.lock(tx, lease);
    if (!isUnfinished(locked.receipt)) return this.finish(tx, lease, { kind: "done" });
    switch (reads.kind) {
      case "nothing":
        return this.finish(tx, lease, { kind: "again", at: tx.now });
      case "failed":
        return this.retry(tx, lease, reads.error);
      case "status":
        return this.follow(locked, { status: reads.status ?? "pending" });
      case "search":
        return this.checkUnanswered(locked, reads.listed);
    }
  }

  /** Finds the receipt at the provider, or clears a call, or says why there can be none. */
  private async checkUnanswered(
    locked: Locked,
    listed: ListedClosingReceipt[] | undefined,
  ): Promise<Checked<ClosingReceiptRequest, Answer>> {
    const { tx, lease, book, receipt, request } = locked;
    const isFirst = receipt.status === "queued";
    // A listed receipt bears no key, so with two unanswered there would be no telling whose it is.
    if (listed && isFirst && book.closingReceipts?.some((other) => other.status === "unknown" && !other.stuck)) {
      const wait = Math.min(Math.max(SECOND, (tx.now - receipt.at) / 4), HOUR);
      return this.finish(tx, lease, { kind: "again", at: tx.now + wait });
    }
    const context = await readClosingContext(tx, this.deps.sources, book);
    const known = providerIdsIn([book, ...context.formerOrders.map((former) => former.book)]);
    // Made by an earlier try, by books that a restore has lost, or outside tillbook.
    const unknown = (listed ?? []).filter(({ id, status }) => !known.has(id) && status !== "failed");
    const own = unknown.find(({ alike }) => alike);
    if (own) return this.follow(locked, { providerId: own.id, status: own.status, adopted: isFirst });

    const providerNow = this.rereads?.providerNow() ?? tx.now;
    const { keyLifetime } = this.receipts;
    const mayResend =
      keyLifeOf(keyLifetime, request.first_sent_at ?? undefined, providerNow).mayResend &&
      (listed !== undefined || keyLifeOf(keyLifetime, await unknownSince(locked), tx.now).mayResend);
    if (!mayResend) return this.end(locked, listed ? { status: "failed", code: "not_made" } : UNCONFIRMED);
    if (isFirst) {
      const left = leftToClose(book, context);
      if (left < 0) return this.end(locked, { status: "failed", code: "exceeds_prepaid" });
      if (left < sumOf(unknown, ({ amount }) => amount))
        return this.end(locked, { status: "failed", code: "already_closed" });
    }
    const first_sent_at = request.first_sent_at ?? providerNow;
    await updateRequest(tx, receipt.id, { sends: request.sends + 1, first_sent_at });
    await this.change(locked, { status: "unknown" });
    return { call: callOf(receipt, request), send: (call) => this.receipts.send(call) };
  }

  protected async record(
    tx: Tx,
    lease: Lease,
    _: ClosingReceiptRequest,
    given: Answer | Unanswered,
  ): Promise<RunOutcome> {
    const { explain } = this.deps;
    const locked = await this.lock(tx, lease);
    const answer = weighAnswer(given, locked.request.sends, explain);
    switch (answer.kind) {
      case "made":
        return this.recordMade(locked, answer.receipt);
      case "declined":
        return this.end(locked, { status: "failed", code: explain(answer.code), error: explain(answer.message) });
      case "unsent":
        await updateRequest(tx, lease.key, { sends: 0, first_sent_at: null });
        await this.change(locked, { status: "queued" });
        return this.retry(tx, lease, answer.error);
      case "unknown":
        return this.retry(tx, lease, answer.error);
    }
  }

  private recordMade(locked: Locked, { id, status }: ClosingReceiptState): Promise<RunOutcome> {
    // After a restore, a twin of this receipt has adopted the one that this key had made. So the two have only one.
    if (providerIdsIn([locked.book]).has(id)) return this.end(locked, { status: "failed", code: "not_made" });
    return this.follow(locked, { providerId: id, status });
  }

  /** Stores the provider's word. One that is pending is asked about whenever it has been pending twice as long. */
  private follow(locked: Locked, seen: Omit<ClosingChange, "id">): Promise<RunOutcome> {
    if (seen.status !== "pending")
      return this.end(locked, seen.status === "failed" ? { ...seen, code: "not_registered" } : seen);
    const { now } = locked.tx;
    const { first_sent_at: sentAt, ended_at: foundAt } = locked.request;
    // By the provider's clock where that is known, since ours may have been corrected meanwhile.
    const age = sentAt === null ? now - (foundAt ?? now) : (this.rereads?.providerNow() ?? now) - sentAt;
    const at = now + Math.min(Math.max(MINUTE, age), LONGEST_GAP);
    const next: NextRun = age > POLL_FOR ? { kind: "done" } : { kind: "again", at };
    return this.end(locked, age >= REGISTERS_WITHIN ? { ...seen, stuck: true } : seen, next);
  }

  /** Stores a state from which it is never sent. Its contents stay, for a retry and for refunds' receipts. */
  private async end(locked: Locked, state: Omit<ClosingChange, "id">, next?: NextRun): Promise<RunOutcome> {
    const { tx, lease, request } = locked;
    await updateRequest(tx, request.id, { ended_at: request.ended_at ?? tx.now });
    await this.change(locked, state);
    return this.finish(tx, lease, next ?? { kind: "done" });
  }

  private async change({ open, book, receipt }: Locked, state: Omit<ClosingChange, "id">): Promise<void> {
    open.apply(book.id, { kind: "changeClosingReceipt", change: { id: receipt.id, ...state } });
    await open.save();
  }

  private async lock(tx: Tx, lease: Lease): Promise<Locked> {
    // The job's lease keeps others from changing the request between this and the order's lock.
    const request = await findRequest(tx, lease.key);
    invariant(request, "a closing receipt's job has its request");
    const open = await this.deps.books.open(tx, [request.order_id], false);
    const book = open.find(request.order_id)?.book;
    const receipt = book && findClosingReceipt(book, lease.key);
    invariant(receipt, "a closing receipt is in its order's book");
    return { tx, lease, open, book, receipt, request };
  }

  protected async describeFault(
    tx: Tx,
    id: string,
    error: string,
  ): Promise<{ details: CaseDetails; orderSeq: number | undefined }> {
    const request = await findRequest(tx, id);
    const [order] = request ? await orderRow(tx, request.order_id) : [];
    return { details: failureOf(this.source, "Receipt", id, error), orderSeq: order?.seq };
  }
}
