import { holdPrincipal } from "../access/principals.js";
import { LIBRARY, refundLimitIn } from "../access/rights.js";
import { checked, isId } from "../base/input.js";
import type { Page, PageQuery } from "../base/page.js";
import { rfc3339 } from "../base/time.js";
import type { Book } from "../books/book.js";
import { noSuchOrder } from "../books/order-facts.js";
import { readBook } from "../books/orders.js";
import { type RefundRefusal, type RefundWish, requestRefund } from "../books/refund-facts.js";
import { loadBooks } from "../books/rows.js";
import { paymentTotals, type Totals, totalsIn } from "../books/totals.js";
import type { Database } from "../store/database.js";
import { prepared } from "../store/prepared.js";
import { type NewRefund, newRefundSchema, type RefundSource } from "./desk.js";
import { listRefunds, type RefundView, readRefund } from "./view.js";

/** A payment that has brought money in, and what can still go back of it. */
export interface RefundablePayment {
  source: string;
  id: string;
  currency: string;
  at: string;
  paid: number;
  refundable: number;
  /** What any request for it would be refused with. */
  obstacle: RefundRefusal["code"] | null;
}

export type RefundPreview = { ok: true; needsApproval: boolean } | RefundRefusal;

/** `totals` are the order's, in the refund's currency. */
export type Approval = RefundView & { totals: Totals };

const ordersNamed = prepared((db, ids: string[]) =>
  db.selectFrom("tillbook_orders").selectAll().where("id", "in", ids),
);

/** What a person needs to know before acting on a refund. It only reads, and promises nothing. */
export class RefundOutlook {
  constructor(
    private readonly database: Database,
    private readonly sources: ReadonlyMap<string, RefundSource>,
  ) {}

  async payments(orderId: string): Promise<RefundablePayment[]> {
    const stored = await this.database.read((tx) => readBook(tx, orderId));
    if (!stored) return [];
    const { book } = stored;
    return book.payments.flatMap((payment) => {
      const { source, id, currency, at } = payment;
      const { paid, refundable } = paymentTotals(book, payment);
      if (paid === 0) return [];
      const least = this.rehearse(book, { amount: 1, source, paymentId: id }, () => 0);
      return { source, id, currency, at: rfc3339(at), paid, refundable, obstacle: least.ok ? null : least.code };
    });
  }

  /** How the books would take this request now. */
  async preview(input: NewRefund, by: string = LIBRARY.id): Promise<RefundPreview> {
    const wish = checked(newRefundSchema, input);
    const [stored, requester] = await this.database.transact((tx) =>
      Promise.all([readBook(tx, wish.orderId), holdPrincipal(tx, by)]),
    );
    if (!stored) return noSuchOrder();
    return this.rehearse(stored.book, wish, (currency) => (requester ? refundLimitIn(requester, currency) : 0));
  }

  /** The refund that was asked for under this key. */
  async withKey(idempotencyKey: string): Promise<RefundView | null> {
    if (!isId(idempotencyKey)) return null;
    return this.database.read(async (tx) => {
      const request = await tx.db
        .selectFrom("tillbook_refund_requests")
        .select("refund_id")
        .where("idempotency_key", "=", idempotencyKey)
        .executeTakeFirst();
      return request ? readRefund(tx, request.refund_id) : null;
    });
  }

  /** From when an unknown refund can be abandoned, unless it is sent again. Null if its source cannot be read. */
  async abandonableAt({ id, source, status }: RefundView): Promise<string | null> {
    const refunder = this.sources.get(source)?.refunder;
    if (status !== "unknown" || !refunder) return null;
    const request = await this.database.read((tx) =>
      tx.db
        .selectFrom("tillbook_refund_requests")
        .select("last_sent_at")
        .where("refund_id", "=", id)
        .executeTakeFirst(),
    );
    return request?.last_sent_at ? rfc3339(request.last_sent_at + refunder.keyLifetime) : null;
  }

  /** The refunds that wait for a second person, newest first. */
  async approvals(query: PageQuery = {}): Promise<Page<Approval>> {
    const { data, next } = await listRefunds(this.database, { ...query, status: "awaiting_approval" });
    const ids = data.map(({ orderId }) => orderId);
    const stored = await this.database.read(async (tx) => loadBooks(tx, await ordersNamed(tx, ids)));
    const books = new Map(stored.map(({ book }) => [book.id, book]));
    const approvals = data.flatMap((refund) => {
      const book = books.get(refund.orderId);
      return book ? { ...refund, totals: totalsIn(book, refund.currency) } : [];
    });
    return { data: approvals, next };
  }

  private rehearse(book: Book, wish: Omit<NewRefund, "orderId">, limitIn: RefundWish["limitIn"]): RefundPreview {
    const result = requestRefund(
      book,
      {
        id: "",
        amount: wish.amount,
        currency: wish.currency ?? undefined,
        source: wish.source ?? undefined,
        paymentId: wish.paymentId ?? undefined,
        reason: null,
        limitIn,
        canRefund: (source) => this.sources.has(source),
      },
      this.database.host.now(),
    );
    return result.ok ? { ok: true, needsApproval: result.book.refunds.at(-1)?.status === "awaiting_approval" } : result;
  }
}
