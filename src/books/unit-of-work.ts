import { scoped } from "../base/collections.js";
import type { DeriveId } from "../base/derived-id.js";
import { invariant } from "../base/errors.js";
import { MINUTE } from "../base/time.js";
import type { CaseRef, Difference, NewCase } from "../cases/details.js";
import { type CaseIds, caseIds, closeCases, findOpenCase, openCase } from "../cases/open-and-close.js";
import type { JobRef } from "../jobs/queue.js";
import type { NewNotice, Outbox } from "../outbox/outbox.js";
import { inserting } from "../store/bulk-writes.js";
import { prepared } from "../store/prepared-query.js";
import { NO_ORDER } from "../store/schema.js";
import type { Tx } from "../store/tx.js";
import { type DecisionContext, decide, type Fact, type FactKind, type RefusalOf } from "./decide.js";
import { addRollup, recountUnknownFees, rollupOf } from "./ledger/rollups.js";
import { type Book, findPayment, mayYetShip } from "./model/book.js";
import { assignNoticeIds, type IdGenerators } from "./notices/assign-ids.js";
import { differsFromRequest } from "./rules/adopt-refund.js";
import { isWaiting } from "./rules/change-order.js";
import { erasureJobOf, isErased } from "./rules/erase-order.js";
import type { PendingReads } from "./rules/flag-payments-before-shipping.js";
import { type MovedPayment, takePayment } from "./rules/move-payment.js";
import { unreadAtCreation } from "./rules/part-payments.js";
import { nextReminderAt } from "./rules/reminders.js";
import { RefundIds } from "./storage/assign-refund-ids.js";
import { loadBooks, type StoredBook } from "./storage/load.js";
import { deleteHold, saveBook, saveMove } from "./storage/save.js";

export const OVERDUE_QUEUE = "overdue";
/** Stored jobs have this name. It also serves holds. */
export const REMINDER_QUEUE = "dispute-reminders";
/** A shop often creates its order a moment after the payment; only a longer wait is a case. */
const OVERDUE_AFTER = 10 * MINUTE;

// The order's row is the lock, so it must exist even when the order does not: otherwise two nodes could create the
// order and book its payment without seeing each other. The update changes nothing, and locks a row that is there.
const locking = inserting("tillbook_orders", ["id"], { on: ["id"], action: "update set overdue = 0 where false" });
const lockOrders = prepared((db, ids: string[]) =>
  db.selectFrom("tillbook_orders").selectAll().where("id", "in", ids).orderBy("id").forUpdate(),
);
const addingTransfer = inserting("tillbook_transfers", [
  "order_seq",
  "kind",
  "source",
  "reference",
  "debit",
  "credit",
  "amount",
  "currency",
  "at",
]);

/** What the books need from the queue of payment reads. */
export interface PaymentReads extends Required<Pick<PendingReads, "mayBeStale">> {
  /** Enqueues a read of the payment, if its source can read. */
  enqueue(tx: Tx, source: string, paymentId: string): void;
  /** Which of the payments, as `scoped(source, id)`, have a read waiting for a refund, a dispute or a review. */
  findAdverse(tx: Tx, payments: readonly { source: string; id: string }[]): Promise<Iterable<string>>;
}

/** What the books need from the table of refund requests. */
export interface RefundRequestRows {
  /** Deletes requests whose key an earlier refund has used, so that the earlier request can be repeated. */
  drop(tx: Tx, refundIds: string[]): Promise<unknown>;
  move(tx: Tx, refundIds: string[], orderId: string): Promise<unknown>;
}

/** All of an order's pages at one source are withdrawn by one job. */
function withdrawalJobOf(source: string, orderId: string): JobRef {
  return { queue: withdrawalQueue(source), key: orderId };
}

export function withdrawalQueue(source: string): string {
  return `withdraw.${source}`;
}

type BookSettings = Pick<DecisionContext, "installedAt" | "pointsRates" | "providers"> & { deriveId: DeriveId };

/** Locks and loads orders inside a transaction. Every change to an order's money goes through here. */
export class Books {
  constructor(
    readonly outbox: Outbox,
    readonly rules: BookSettings,
    readonly reads: PaymentReads,
    readonly requests: RefundRequestRows,
  ) {}

  /** With `create`, an order that has no row gets an empty book. */
  async open(tx: Tx, orderIds: Iterable<string>, create: boolean): Promise<OpenBooks> {
    const open = new OpenBooks(tx, this);
    await open.include(orderIds, create);
    return open;
  }

  /** The other sources of the same provider, any of which may be the same account under another key. */
  siblingsOf(source: string): string[] {
    const { providers } = this.rules;
    if (!providers) return [];
    return [...providers.keys()].filter((name) => name !== source && providers.get(name) === providers.get(source));
  }
}

export interface Booked {
  ok: true;
  book: Book;
  /** Whether any money moved or any notice was raised. */
  notable: boolean;
  /** The notices that this fact raised. Those of its cases join them when the books are saved. */
  notices: NewNotice[];
  difference: Difference | undefined;
  raised: NewCase[];
  settled: CaseRef[];
}

type CaseChange =
  | { raise: NewCase; orderSeq: number; notices: NewNotice[]; ids?: CaseIds }
  | { update: NewCase; orderSeq: number }
  | { settle: CaseRef[] };

/** A unit of work on locked orders. Facts are applied in memory, one after another, and then saved together. */
export class OpenBooks {
  private readonly books = new Map<string, StoredBook & { loaded: Book }>();
  private readonly noticeLists: NewNotice[][] = [];
  private readonly caseChanges: CaseChange[] = [];
  private readonly moves: { fromSeq: number; toId: string; moved: MovedPayment }[] = [];
  private readonly context: DecisionContext;
  private readonly ids: IdGenerators;
  /** See `PendingReads`. Callers add a payment when an adverse event comes, and remove it when its read is booked. */
  readonly unread = new Set<string>();
  private assumedRead: string | undefined;
  readonly refundIds: RefundIds;
  /** The ids of refunds that have no row yet. */
  private readonly newRefunds = new Set<string>();
  /** The ids of refunds that were requested for another amount or payment than the provider has. */
  private readonly supersededRequests: string[] = [];

  constructor(
    private readonly tx: Tx,
    private readonly deps: Books,
  ) {
    const { rules, reads } = deps;
    this.ids = { deriveId: rules.deriveId, newId: (prefix) => tx.newId(prefix) };
    this.refundIds = new RefundIds(rules.deriveId);
    this.context = {
      now: tx.now,
      ...rules,
      unread: this.unread,
      mayBeStale: reads.mayBeStale,
      newRefundId: (source, seen) => this.refundIds.take(source, seen),
    };
  }

  /** For a preview: decides as if the reads that the next facts call for had been made, and had shown nothing new. */
  assumeReadsAgree(readAgain?: string): void {
    this.context.mayBeStale = undefined;
    this.assumedRead = readAgain;
  }

  /** Locks and loads the orders that are not open yet. */
  async include(orderIds: Iterable<string>, create: boolean): Promise<void> {
    const { tx } = this;
    const ids = [...new Set(orderIds)].filter((id) => !this.books.has(id));
    if (create) for (const id of ids) tx.write(locking, { id });
    // Another node may have brought a source or a rate of points since this one started.
    const [rows] = await Promise.all([lockOrders(tx, ids), this.deps.outbox.settings.read(tx)]);
    const stored = await loadBooks(tx, rows);
    for (const { seq, book } of stored) this.books.set(book.id, { seq, book, loaded: book });
    const unshipped = stored.flatMap(({ book }) =>
      mayYetShip(book) ? book.payments.filter(({ captured }) => captured > 0) : [],
    );
    if (unshipped.length === 0) return;
    for (const key of await this.deps.reads.findAdverse(tx, unshipped))
      if (key !== this.assumedRead) this.unread.add(key);
  }

  find(orderId: string): StoredBook | undefined {
    return this.books.get(orderId);
  }

  apply<Kind extends FactKind>(orderId: string, fact: { kind: Kind } & Fact<Kind>): Booked | RefusalOf<Kind> {
    const entry = this.books.get(orderId);
    invariant(entry, "a fact needs its book open");
    const decision = decide<Kind>(entry.book, fact, this.context);
    if (!("transfers" in decision)) return decision;
    const { tx } = this;
    const orderSeq = entry.seq;
    if (decision.book !== entry.book) recountUnknownFees(tx, entry.book, decision.book);
    if (decision.book.refunds !== entry.book.refunds) this.trackRefunds(entry.book, decision.book);
    const withIds = assignNoticeIds(decision.book, decision.notices, this.ids);
    entry.book = withIds.book;
    for (const transfer of decision.transfers) {
      tx.write(addingTransfer, { ...transfer, order_seq: orderSeq });
      addRollup(tx, rollupOf(transfer));
    }
    const notices = withIds.notices.map(({ id, type, data }) => ({ id, type, data, orderSeq }));
    this.noticeLists.push(notices);
    if (decision.settled.length > 0) this.caseChanges.push({ settle: decision.settled });
    for (const raise of decision.raised) {
      const ids = raise.cause && caseIds(this.ids.deriveId, [orderId, raise.details.kind, ...raise.cause]);
      this.caseChanges.push({ raise, orderSeq, notices, ids });
    }
    for (const update of decision.updated) this.caseChanges.push({ update, orderSeq });
    const notable = decision.transfers.length + notices.length > 0;
    const { difference, raised, settled } = decision;
    return { ok: true, book: withIds.book, difference, notable, notices, raised, settled };
  }

  private trackRefunds(before: Book, after: Book): void {
    const stored = [...before.refunds, ...this.moves.flatMap(({ moved }) => moved.refunds)];
    const byId = new Map(stored.map((refund) => [refund.id, refund]));
    for (const refund of after.refunds) {
      const old = byId.get(refund.id);
      if (!old) this.newRefunds.add(refund.id);
      else if (differsFromRequest(refund, old)) this.supersededRequests.push(refund.id);
    }
  }

  /** Opens a case that the book's own state does not show. Its notice joins the list when the books are saved. */
  raise(newCase: NewCase, orderSeq: number): NewNotice[] {
    const notices: NewNotice[] = [];
    this.noticeLists.push(notices);
    this.caseChanges.push({ raise: newCase, orderSeq, notices });
    return notices;
  }

  /** Marks the payment as mismatched, which blocks shipping and opens a case. An unbooked one gets only the case. */
  raiseMismatch(orderId: string, source: string, paymentId: string, difference: Difference): NewNotice[] {
    const stored = this.find(orderId);
    if (stored && findPayment(stored.book, source, paymentId)) {
      return this.apply(orderId, { kind: "mismatch", source, paymentId, difference }).notices;
    }
    const details = { kind: "provider_mismatch", source, paymentId, difference } as const;
    return this.raise({ subject: scoped(source, paymentId), details }, stored?.seq ?? NO_ORDER);
  }

  /** Takes a payment out of its order, for the read or the person that books it to `toId`. */
  movePaymentOut(
    fromId: string,
    toId: string,
    source: string,
    paymentId: string,
    byHand = false,
  ): Booked & { moved: MovedPayment } {
    const from = this.find(fromId);
    invariant(from, "a move needs both books open");
    const { moved } = takePayment(from.book, source, paymentId);
    this.moves.push({ fromSeq: from.seq, toId, moved });
    return {
      ...this.apply(fromId, { kind: "movePaymentOut", source, paymentId, byHandTo: byHand ? toId : undefined }),
      moved,
    };
  }

  /** Returns the ids of the notices that have a handler. */
  async save(): Promise<Set<string>> {
    const { tx } = this;
    const { outbox, reads, requests } = this.deps;
    for (const { fromSeq, toId, moved } of this.moves) {
      await saveMove(tx, fromSeq, moved);
      const refundIds = moved.refunds.map(({ id }) => id);
      await requests.move(tx, refundIds, toId);
    }
    if (this.supersededRequests.length > 0) await requests.drop(tx, this.supersededRequests);
    for (const { seq, book, loaded } of this.books.values()) {
      if (isErased(loaded)) outbox.worker.enqueue(tx, erasureJobOf(book.id));
      if (book === loaded) continue;
      for (const old of loaded.payments)
        if (old.captured === 0 && !findPayment(book, old.source, old.id)) await deleteHold(tx, seq, old);
      saveBook(tx, seq, loaded, book, (id) => this.newRefunds.delete(id));
      for (const [position, { source, state }] of book.pages.entries()) {
        if (state !== "withdrawing" || loaded.pages[position]?.state === state) continue;
        outbox.worker.enqueue(tx, withdrawalJobOf(source, book.id));
      }
      const remindAt = nextReminderAt(book, tx.now);
      if (remindAt !== undefined && (book.disputes !== loaded.disputes || remindAt !== nextReminderAt(loaded, tx.now)))
        outbox.worker.enqueue(tx, { queue: REMINDER_QUEUE, key: book.id }, remindAt);
      // The wait starts with the first money, and again when the order is created without its checkout's total.
      const startedWaiting = isWaiting(book) && (!isWaiting(loaded) || book.terms !== loaded.terms);
      if (startedWaiting) outbox.worker.enqueue(tx, { queue: OVERDUE_QUEUE, key: book.id }, tx.now + OVERDUE_AFTER);
      // Only a read brings a checkout's total, or lets an early part be announced.
      const toRead = startedWaiting && book.terms ? book.payments : unreadAtCreation(loaded, book);
      for (const { source, id } of toRead) reads.enqueue(tx, source, id);
    }
    for (const change of this.caseChanges) {
      if ("settle" in change) {
        await closeCases(tx, change.settle);
      } else if ("update" in change) {
        const { subject, details } = change.update;
        if (await findOpenCase(tx, { kind: details.kind, subject })) await openCase(tx, change.update, change.orderSeq);
      } else {
        const notice = await openCase(tx, change.raise, change.orderSeq, change.ids);
        if (notice) change.notices.push(notice);
      }
    }
    return outbox.publish(tx, this.withSubscriptionIds(this.noticeLists.flat()));
  }

  private withSubscriptionIds(notices: NewNotice[]): NewNotice[] {
    const ids = new Map<number, string>();
    for (const { seq, book } of this.books.values())
      if (book.terms?.subscriptionId) ids.set(seq, book.terms.subscriptionId);
    return notices.map((notice) => {
      const subscriptionId = ids.get(notice.orderSeq);
      return subscriptionId ? { ...notice, data: { ...notice.data, subscriptionId } } : notice;
    });
  }
}
