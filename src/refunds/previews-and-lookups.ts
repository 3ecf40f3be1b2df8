import { readPrincipal } from "../access/principal-lookup.js";
import { LIBRARY, refundLimitIn } from "../access/rights.js";
import type { DeriveId } from "../base/derived-id.js";
import { checked, isId } from "../base/input.js";
import type { Page, PageQuery } from "../base/pagination.js";
import { rfc3339 } from "../base/time.js";
import { type Book, belongsTo, findPayment, type Payment } from "../books/model/book.js";
import { paymentTotals, type Totals, totalsIn } from "../books/model/totals.js";
import { noSuchOrder } from "../books/rules/change-order.js";
import {
  type BadReceipt,
  type RefundRefusal,
  type RefundToReserve,
  reserveRefund,
} from "../books/rules/reserve-refund.js";
import { refundIdOfKey } from "../books/storage/assign-refund-ids.js";
import { readBook, readBooks } from "../books/storage/load.js";
import type { Receipt, ReceiptItem } from "../providers/capabilities.js";
import { type ReceiptLine, receiptLineSchema } from "../providers/capabilities.js";
import { afterHandover } from "../receipts/closed-goods.js";
import { ReceiptRules } from "../receipts/refund-rules.js";
import { type ReturnableItem, receiptForReturn, returnableItems } from "../receipts/returnable-items.js";
import { sendTimesOf } from "../reconcile/refund-send-times.js";
import type { Database } from "../store/database-transactions.js";
import { prepared } from "../store/prepared-query.js";
import type { Tx } from "../store/tx.js";
import { abandonableFrom } from "./abandon-rules.js";
import { formsOfKey } from "./erase.js";
import { requestOf } from "./locked-refund.js";
import { canRefund, type RefundSources } from "./refund-sources.js";
import { listRefunds, type RefundView, readRefund } from "./refund-view.js";
import { moneyOf, type NewRefund, newRefundSchema, requestWithKey } from "./service.js";

/** A payment that has brought money in, and what can still go back of it. */
export interface RefundablePayment {
  source: string;
  id: string;
  currency: string;
  at: string;
  paid: number;
  refundable: number;
  /** What any request for it would be refused with. */
  obstacle: Exclude<RefundPreview, { ok: true }>["code"] | null;
  /** A refund of less than `paid` must have a receipt. */
  partNeedsReceipt: boolean;
  /** The lines of the receipt that it was made with; null if that is not known. */
  items: ReturnableItem[] | null;
  /** It has `items`, and a refund that has not said which of them it returned. */
  refundedWithoutItems: boolean;
  /** A part needs a receipt, its `items` are not known, and `returningLine` can make one. */
  takesReceiptLine: boolean;
  /** Staff recorded it. Its refunds are only recorded too, and staff hand the money back themselves. */
  manual: boolean;
}

/** What a refund of some items comes to. `receipt` names the customer, and is null where the payment's own will do. */
export interface Returning {
  amount: number;
  items: ReceiptItem[];
  receipt: Receipt | null;
}

export type RefundPreview = { ok: true; needsApproval: boolean } | RefundRefusal | BadReceipt;

/** `totals` are the order's, in the refund's currency. */
export type Approval = RefundView & { totals: Totals };

const partSchema = newRefundSchema.pick({ amount: true }).partial();

const receiptsOfRefunds = prepared((db, ids: string[]) =>
  db.selectFrom("tillbook_refund_requests").select("receipt").where("refund_id", "in", ids),
);

async function readReceipts(tx: Tx, refundIds: string[]): Promise<Receipt[]> {
  const requests = await receiptsOfRefunds(tx, refundIds);
  return requests.flatMap(({ receipt }) => (receipt === null ? [] : [JSON.parse(receipt) as Receipt]));
}

/** What a person needs to know before acting on a refund. It only reads, and promises nothing. */
export class RefundPreviews {
  constructor(
    private readonly database: Database,
    private readonly sources: RefundSources,
    private readonly deriveId: DeriveId,
  ) {}

  payments(orderId: string): Promise<RefundablePayment[]> {
    return this.database.read(async (tx) => {
      const opened = await this.open(tx, orderId);
      if (!opened) return [];
      const { book, rules } = opened;
      const payments: RefundablePayment[] = [];
      for (const payment of book.payments) {
        const { source, id, currency, at } = payment;
        const { paid, refundable } = paymentTotals(book, payment);
        if (paid === 0) continue;
        const least = this.dryRun(book, { amount: 1, source, paymentId: id }, { limitIn: () => 0 });
        const obstacle = least.ok ? null : least.code;
        const goods = await this.receiptItemsOf(tx, book, rules, payment);
        payments.push({
          source,
          id,
          currency,
          at: rfc3339(at),
          paid,
          refundable,
          obstacle,
          manual: payment.manual !== undefined,
          ...goods,
        });
      }
      return payments;
    });
  }

  /**
   * The refund for so much of each of a payment's `items`, by position. Null if it has none.
   * @param amount a lower sum, to divide among the chosen items, or among all that have money left if none is chosen
   */
  async returning(
    orderId: string,
    { source, id }: Pick<RefundablePayment, "source" | "id">,
    quantities: readonly string[],
    amount?: number,
  ): Promise<Returning | null> {
    checked(partSchema, { amount });
    return this.database.read(async (tx) => {
      const opened = await this.open(tx, orderId);
      const payment = opened && findPayment(opened.book, source, id);
      const original = payment && opened.rules.original(payment);
      if (!payment || !original) return null;
      const { currency, captured } = payment;
      const left = (await this.receiptItemsOf(tx, opened.book, opened.rules, payment)).items ?? [];
      const { receipt, amount: sum } = receiptForReturn(original, left, { quantities, amount, currency });
      const items = sum > 0 ? original.receipts.items(receipt, currency) : [];
      const settled = sum > 0 ? await afterHandover(tx, this.sources, opened.book, payment, receipt, left) : null;
      return { amount: sum, items, receipt: settled ?? (sum === captured ? null : receipt) };
    });
  }

  /** The refund of an amount on a receipt of one line. Null if the payment's source cannot make such a receipt. */
  returningLine(
    { source, currency }: Pick<RefundablePayment, "source" | "currency">,
    line: ReceiptLine,
    amount: number,
  ): Returning | null {
    checked(partSchema.required(), { amount });
    const receipts = this.sources.get(source)?.receipts;
    const receipt = receipts?.ofLine?.(checked(receiptLineSchema, line), { amount, currency });
    return receipts && receipt ? { amount, items: receipts.items(receipt, currency), receipt } : null;
  }

  /** The lines of the receipt that a refund was asked for with. */
  async items({ id, source, currency }: RefundView): Promise<ReceiptItem[]> {
    const receipts = this.sources.get(source)?.receipts;
    if (!receipts) return [];
    const [receipt] = await this.database.read((tx) => readReceipts(tx, [id]));
    return receipt ? receipts.items(receipt, currency) : [];
  }

  /** How the books would take this request now. */
  async preview(input: NewRefund, by: string = LIBRARY.id): Promise<RefundPreview> {
    const params = checked(newRefundSchema, input);
    const [opened, requester] = await this.database.read((tx) =>
      Promise.all([this.open(tx, params.orderId), readPrincipal(tx, by)]),
    );
    if (!opened) return noSuchOrder();
    return this.dryRun(opened.book, params, {
      limitIn: (currency) => (requester && !params.askApproval ? refundLimitIn(requester, currency) : 0),
      checkReceipt: opened.rules.checker(params.amount, params.receipt),
    });
  }

  /** The refund that was asked for under this key, also if only the provider has remembered it. */
  async withKey(idempotencyKey: string): Promise<RefundView | null> {
    if (!isId(idempotencyKey)) return null;
    return this.database.read(async (tx) => {
      const [request] = await requestWithKey(tx, formsOfKey(this.deriveId, idempotencyKey));
      return readRefund(tx, request?.refund_id ?? refundIdOfKey(this.deriveId, idempotencyKey));
    });
  }

  /** From when an unknown refund can be abandoned, unless it is sent again. Null if its source cannot be read. */
  async abandonableAt({ id, source, status }: RefundView): Promise<string | null> {
    const refunder = this.sources.get(source)?.refunder;
    if (status !== "unknown" || !refunder) return null;
    const [request] = await this.database.read((tx) => requestOf(tx, id));
    const sent = sendTimesOf(request);
    return sent ? rfc3339(abandonableFrom(refunder, sent.lastSentAt)) : null;
  }

  /** The refunds that wait for a second person, newest first. */
  async approvals(query: PageQuery = {}): Promise<Page<Approval>> {
    const { data, next } = await listRefunds(this.database, { ...query, status: "awaiting_approval" });
    const ids = data.map(({ orderId }) => orderId);
    const books = await this.database.read((tx) => readBooks(tx, ids));
    const approvals = data.flatMap((refund) => {
      const book = books.get(refund.orderId);
      return book ? { ...refund, totals: totalsIn(book, refund.currency) } : [];
    });
    return { data: approvals, next };
  }

  private async open(tx: Tx, orderId: string): Promise<{ book: Book; rules: ReceiptRules } | undefined> {
    const stored = await readBook(tx, orderId);
    return stored && { book: stored.book, rules: await ReceiptRules.read(tx, this.sources, stored.book) };
  }

  private async receiptItemsOf(
    tx: Tx,
    book: Book,
    rules: ReceiptRules,
    payment: Payment,
  ): Promise<Pick<RefundablePayment, "partNeedsReceipt" | "items" | "refundedWithoutItems" | "takesReceiptLine">> {
    const partNeedsReceipt = rules.partNeedsReceipt(payment);
    const original = rules.original(payment);
    const takesReceiptLine =
      partNeedsReceipt && !original && this.sources.get(payment.source)?.receipts?.ofLine !== undefined;
    if (!original) return { partNeedsReceipt, takesReceiptLine, items: null, refundedWithoutItems: false };
    const ids = book.refunds
      .filter((refund) => belongsTo(payment, refund) && !["failed", "canceled", "refused"].includes(refund.status))
      .map(({ id }) => id);
    const returns = await readReceipts(tx, ids);
    const items = returnableItems(original.receipts, original.receipt, returns, payment.currency);
    return { partNeedsReceipt, takesReceiptLine, items, refundedWithoutItems: returns.length < ids.length };
  }

  private dryRun(
    book: Book,
    params: Omit<NewRefund, "orderId">,
    checks: Pick<RefundToReserve, "limitIn" | "checkReceipt">,
  ): RefundPreview {
    const served = { canRefund: (_: string, payment: Payment) => canRefund(this.sources, payment) };
    const asked = { id: "", reason: null, replaces: params.replaces ?? undefined, ...moneyOf(params) };
    const result = reserveRefund(book, { ...asked, ...checks, ...served }, this.database.host.now());
    return result.ok ? { ok: true, needsApproval: result.book.refunds.at(-1)?.status === "awaiting_approval" } : result;
  }
}
