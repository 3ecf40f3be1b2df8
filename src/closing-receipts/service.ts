import stableJson from "safe-stable-stringify";
import * as z from "zod";
import { recordAction } from "../access/action-log.js";
import { lockPrincipal } from "../access/principal-lookup.js";
import { LIBRARY, lacksRight, may } from "../access/rights.js";
import { sha256Hex } from "../base/derived-id.js";
import { InvalidRequest, invariant, type Refusal, refuse } from "../base/errors.js";
import { checked, idSchema, isId } from "../base/input.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import type { Book } from "../books/model/book.js";
import { type ClosingReceipt, isReplaceable } from "../books/model/closing-receipt.js";
import { type ClosingReceiptView, viewClosingReceipt } from "../books/orders/closing-receipt-view.js";
import { noSuchOrder } from "../books/rules/change-order.js";
import type { ClosingRefusal } from "../books/rules/closing-receipts.js";
import {
  findClosingReceipt,
  prepaymentsOf,
  reserveClosingReceipt,
  whyNotReplaceable,
} from "../books/rules/closing-receipts.js";
import { readBook } from "../books/storage/load.js";
import type { OpenBooks } from "../books/unit-of-work.js";
import { afterFirstTry } from "../operations/first-try.js";
import type { Receipt } from "../providers/capabilities.js";
import type { ClosingReceipts } from "../providers/closing-receipts.js";
import { readClosingContext } from "../receipts/closed-goods.js";
import { givenReceiptSchema } from "../receipts/validation.js";
import { ERASED } from "../store/erased.js";
import type { Tx } from "../store/tx.js";
import { addRequest, closingJobOf, findRequest } from "./requests.js";

export const newClosingReceiptSchema = z.strictObject({
  receipt: givenReceiptSchema.describe("The goods that are handed over, as a receipt in the provider's own form"),
  source: idSchema.nullish().describe("Needed only if the order was paid through two that issue closing receipts"),
  replaces: idSchema.nullish().describe("The id of the failed closing receipt that this one corrects"),
});
const inputSchema = newClosingReceiptSchema.extend({ idempotencyKey: idSchema });
export type NewClosingReceipt = z.input<typeof inputSchema>;

type Refused =
  ClosingRefusal | Refusal<"forbidden" | "not_found" | "unsupported" | "idempotency_conflict" | "body_dropped">;
export type ClosingReceiptResult = { ok: true; receipt: ClosingReceiptView; created: boolean } | Refused;

type Stored = { ok: true; receipt: ClosingReceipt; created: boolean };

interface Asked {
  id: string;
  receipt: Receipt;
  source?: string;
  replaces?: string;
}

interface Locked {
  tx: Tx;
  open: OpenBooks;
  book: Book;
  currency: string;
}

function fingerprintOf({ receipt, source, replaces }: Asked): string {
  return sha256Hex(stableJson([receipt, source ?? null, replaces ?? null]));
}

/** What people do with closing receipts. Each call answers once the first try has ended, or after ten seconds. */
export class ClosingReceiptService {
  constructor(private readonly deps: Dependencies) {}

  /** Has the receipt issued that sets an order's prepayment off against the goods. One key makes at most one. */
  async closeReceipt(
    orderId: string,
    input: NewClosingReceipt,
    by: string = LIBRARY.id,
  ): Promise<ClosingReceiptResult> {
    const { idempotencyKey, receipt, source, replaces } = checked(inputSchema, input);
    const id = this.deps.books.rules.deriveId("rcpt", idempotencyKey);
    const asked: Asked = { id, receipt, source: source ?? undefined, replaces: replaces ?? undefined };
    return this.storeAndSend(orderId, by, async (locked) => {
      const earlier = await findRequest(locked.tx, id);
      if (!earlier) return this.store(locked, asked, "orders.closeReceipt", by);
      const stored = findClosingReceipt(locked.book, id);
      // Erasure has left nothing to compare with.
      if (stored && [fingerprintOf(asked), ERASED].includes(earlier.fingerprint))
        return { ok: true, receipt: stored, created: false };
      return refuse("idempotency_conflict", "This idempotency key has been used for another request.");
    });
  }

  /** Sends the contents of a failed or unconfirmed receipt again, as a new receipt. A repeat answers with that one. */
  async retryReceipt(orderId: string, receiptId: string, by: string = LIBRARY.id): Promise<ClosingReceiptResult> {
    return this.storeAndSend(orderId, by, async (locked) => {
      const old = findClosingReceipt(locked.book, receiptId);
      if (!old) return refuse("not_found", "The order has no such closing receipt.");
      const id = this.deps.books.rules.deriveId("rcpt", "in place of", old.id);
      const stored = findClosingReceipt(locked.book, id);
      if (stored) return { ok: true, receipt: stored, created: false };
      const asked = await this.askedAgain(locked.tx, old, id);
      return "ok" in asked ? asked : this.store(locked, asked, "orders.retryReceipt", by);
    });
  }

  /** The refusal that `retryReceipt` would give to somebody with the right to call it, or else null. */
  whyNotRetryReceipt(orderId: string, receiptId: string): Promise<Refused | null> {
    return this.deps.database.read(async (tx) => {
      const book = (await readBook(tx, orderId))?.book;
      const old = book && findClosingReceipt(book, receiptId);
      if (!old) return refuse("not_found", "The order has no such closing receipt.");
      const asked = await this.askedAgain(tx, old, "");
      if ("ok" in asked) return asked;
      const issuer = this.issuerOf(book, old.source);
      if ("ok" in issuer) return issuer;
      const setOff = issuer.receipts.check(asked.receipt, old.currency);
      if ("notSetUp" in setOff) return refuse("unsupported", setOff.notSetUp);
      const fact = { ...old, ...asked, context: await readClosingContext(tx, this.deps.sources, book) };
      const reserved = reserveClosingReceipt(book, fact, tx.now);
      return reserved.ok ? null : reserved;
    });
  }

  private async askedAgain(tx: Tx, old: ClosingReceipt, id: string): Promise<Asked | Refused> {
    if (!isReplaceable(old)) return refuse("order_conflict", whyNotReplaceable(old));
    const text = (await findRequest(tx, old.id))?.receipt;
    if (!text)
      return refuse("body_dropped", "The receipt's contents are no longer kept. Send them anew, with `replaces`.");
    return { id, receipt: JSON.parse(text) as Receipt, source: old.source, replaces: old.id };
  }

  private async storeAndSend(
    orderId: string,
    by: string,
    store: (locked: Locked) => Promise<Stored | Refused>,
  ): Promise<ClosingReceiptResult> {
    const { database, books } = this.deps;
    const result = await database.transact(async (tx) => {
      const open = await books.open(tx, isId(orderId) ? [orderId] : [], false);
      const requester = await lockPrincipal(tx, by);
      if (!may(requester, "closeReceipts")) return lacksRight(requester);
      const book = open.find(orderId)?.book;
      return book?.terms ? store({ tx, open, book, currency: book.terms.currency }) : noSuchOrder();
    });
    if (!result.ok) return result;
    const look = async (tx: Tx): Promise<ClosingReceipt | null> => {
      const stored = await readBook(tx, orderId);
      return (stored && findClosingReceipt(stored.book, result.receipt.id)) ?? null;
    };
    const isUnderWay = ({ status, stuck }: ClosingReceipt): boolean =>
      status === "queued" || (status === "unknown" && !stuck);
    const receipt = await afterFirstTry(this.deps, closingJobOf(result.receipt), result.receipt, look, isUnderWay);
    return { ok: true, receipt: viewClosingReceipt(receipt), created: result.created && !receipt.adopted };
  }

  private async store(locked: Locked, asked: Asked, action: string, by: string): Promise<Stored | Refused> {
    const { tx, open, book, currency } = locked;
    const { id, receipt, replaces } = asked;
    const issuer = this.issuerOf(book, asked.source);
    if ("ok" in issuer) return issuer;
    const setOff = issuer.receipts.check(receipt, currency);
    if ("notSetUp" in setOff) return refuse("unsupported", setOff.notSetUp);
    if ("problem" in setOff) throw new InvalidRequest(`receipt: ${setOff.problem}`);
    if (setOff.amount <= 0) throw new InvalidRequest("receipt: it sets no prepaid money off");

    const money = { amount: setOff.amount, currency };
    const context = await readClosingContext(tx, this.deps.sources, book);
    const fact = { id, source: issuer.source, ...money, replaces, context };
    const reserved = open.apply(book.id, { kind: "requestClosingReceipt", asked: fact });
    if (!reserved.ok) return reserved;
    const stored = findClosingReceipt(reserved.book, id);
    invariant(stored, "the receipt has just been reserved");
    addRequest(tx, { id, order_id: book.id, fingerprint: fingerprintOf(asked), receipt: JSON.stringify(receipt) });
    recordAction(tx, by, action, id, book.id, null, { after: { money } });
    this.deps.worker.enqueue(tx, closingJobOf(stored));
    await open.save();
    return { ok: true, receipt: stored, created: true };
  }

  /** The source that issues the order's closing receipts: one that has taken some of its money. */
  private issuerOf(book: Book, named: string | undefined): { source: string; receipts: ClosingReceipts } | Refused {
    const paidAt = [...new Set(prepaymentsOf(book).map(({ source }) => source))];
    const meant = paidAt.filter((source) => source === (named ?? source));
    if (meant.length === 0) {
      const where = named === undefined ? "" : ` through ${named}`;
      return refuse("order_conflict", `No money has been taken for the order${where}, so there is nothing to set off.`);
    }
    const [issuer, rival] = meant.flatMap((source) => {
      const receipts = this.deps.sources.get(source)?.closingReceipts;
      return receipts ? { source, receipts } : [];
    });
    if (!issuer) {
      const detail = `The order was paid through ${meant.join(" and ")}, which issues no closing receipts.`;
      return refuse("unsupported", detail);
    }
    if (rival) throw new InvalidRequest(`source: must say whether ${issuer.source} or ${rival.source} issues it`);
    return issuer;
  }
}
