import { scoped } from "../base/collections.js";
import { invariant } from "../base/errors.js";
import { MINUTE } from "../base/time.js";
import { closeCases, openCase } from "../cases/cases.js";
import type { CaseRef, Concern, Difference } from "../cases/trouble.js";
import type { NewNotice, Outbox } from "../outbox/outbox.js";
import { inserting } from "../store/bulk.js";
import { prepared } from "../store/prepared.js";
import type { Tx } from "../store/tx.js";
import type { Book } from "./book.js";
import { type DecisionContext, decide, type Fact, type FactKind, type RefusalOf } from "./decide.js";
import { isWaiting } from "./order-facts.js";
import { loadBooks, type StoredBook, saveBook } from "./rows.js";
import { addTransfer, recountUnknownFees } from "./turnover.js";

export const OVERDUE_QUEUE = "overdue";
/** A shop often creates its order a moment after the payment; only a longer wait is a case. */
const OVERDUE_AFTER = 10 * MINUTE;

// The order's row is the lock, so it must exist even when the order does not: otherwise two nodes could create the
// order and book its payment without seeing each other. The update changes nothing, and locks a row that is there.
const locking = inserting("tillbook_orders", ["id"], { on: ["id"], action: "update set overdue = 0 where false" });
const lockOrders = prepared((db, ids: string[]) =>
  db.selectFrom("tillbook_orders").selectAll().where("id", "in", ids).orderBy("id").forUpdate(),
);
const posting = inserting("tillbook_transfers", [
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

/** Has a payment read from its provider, if that can be done. */
export type AskForRead = (tx: Tx, source: string, paymentId: string) => void;

/** Opens books inside a transaction. Every change to an order's money goes through here. */
export class Books {
  constructor(
    private readonly outbox: Outbox,
    private readonly rules: Pick<DecisionContext, "installedAt" | "pointsRates" | "providers">,
    private readonly askForRead: AskForRead,
  ) {}

  /** Locks and loads the orders. With `create`, one that is not there gets an empty book. */
  async open(tx: Tx, orderIds: Iterable<string>, create: boolean): Promise<OpenBooks> {
    const ids = [...new Set(orderIds)];
    if (create) for (const id of ids) tx.write(locking, { id });
    const context = { now: tx.now, ...this.rules, newRefundId: () => tx.newId("rf") };
    return new OpenBooks(tx, this.outbox, this.askForRead, context, await loadBooks(tx, await lockOrders(tx, ids)));
  }
}

export interface Booked {
  ok: true;
  book: Book;
  /** Whether any money moved or any notice was raised. */
  eventful: boolean;
  /** The notices that this fact raised. Those of its cases join them when the books are saved. */
  notices: NewNotice[];
  difference: Difference | undefined;
}

type CaseChange = { raise: Concern; orderSeq: number; notices: NewNotice[] } | { settle: CaseRef[] };

/** Locked books: facts are decided in memory, one after another, and saved together. */
export class OpenBooks {
  private readonly books = new Map<string, StoredBook & { loaded: Book }>();
  private readonly noticeLists: NewNotice[][] = [];
  private readonly caseChanges: CaseChange[] = [];

  constructor(
    private readonly tx: Tx,
    private readonly outbox: Outbox,
    private readonly askForRead: AskForRead,
    private readonly context: DecisionContext,
    stored: readonly StoredBook[],
  ) {
    for (const { seq, book } of stored) this.books.set(book.id, { seq, book, loaded: book });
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
    entry.book = decision.book;
    for (const transfer of decision.transfers) {
      tx.write(posting, { ...transfer, order_seq: orderSeq });
      addTransfer(tx, transfer);
    }
    const notices = decision.notices.map(({ type, data }) => ({ id: tx.newId("ntc"), type, data, orderSeq }));
    this.noticeLists.push(notices);
    if (decision.settled.length > 0) this.caseChanges.push({ settle: decision.settled });
    for (const raise of decision.raised) this.caseChanges.push({ raise, orderSeq, notices });
    return {
      ok: true,
      book: decision.book,
      difference: decision.difference,
      eventful: decision.transfers.length + notices.length > 0,
      notices,
    };
  }

  /** Opens a case that the book's own state does not show. Its notice joins the list when the books are saved. */
  raise(concern: Concern, orderSeq: number): NewNotice[] {
    const notices: NewNotice[] = [];
    this.noticeLists.push(notices);
    this.caseChanges.push({ raise: concern, orderSeq, notices });
    return notices;
  }

  raiseMismatch(orderSeq: number, source: string, paymentId: string, difference: Difference): NewNotice[] {
    const trouble = { kind: "provider_mismatch", source, paymentId, difference } as const;
    return this.raise({ subject: scoped(source, paymentId), trouble }, orderSeq);
  }

  /** Answers with the ids of the notices that a handler is to take. */
  async save(): Promise<Set<string>> {
    const { tx } = this;
    for (const { seq, book, loaded } of this.books.values()) {
      if (book === loaded) continue;
      saveBook(tx, seq, loaded, book);
      // From the first money, and again from the order's creation if it then waits for its checkout.
      const began = isWaiting(book) && (!isWaiting(loaded) || book.terms !== loaded.terms);
      if (!began) continue;
      this.outbox.worker.mark(tx, { queue: OVERDUE_QUEUE, key: book.id }, tx.now + OVERDUE_AFTER);
      // Only a read brings a checkout's total.
      if (book.terms) for (const { source, id } of book.payments) this.askForRead(tx, source, id);
    }
    for (const change of this.caseChanges) {
      if ("settle" in change) {
        await closeCases(tx, change.settle);
      } else {
        const notice = await openCase(tx, change.raise, change.orderSeq);
        if (notice) change.notices.push(notice);
      }
    }
    return this.outbox.publish(tx, this.noticeLists.flat());
  }
}
