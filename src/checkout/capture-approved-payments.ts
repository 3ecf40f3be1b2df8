import { invariant } from "../base/errors.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import { amountInProgress, isPageClosed, payabilityOf } from "../books/model/amount-owed.js";
import { type Book, findPayment } from "../books/model/book.js";
import { readBook } from "../books/storage/load.js";
import { enqueueJob, fence, findJobs, type Lease } from "../jobs/queue.js";
import type { Payability, Source } from "../providers/provider.js";
import type { ApprovedCheckout, FinishedRead, ReadHooks, Uncaptured } from "../reconcile/apply-reads.js";
import { rereadQueue } from "../reconcile/reread-queues.js";
import { upserting } from "../store/bulk-writes.js";
import type { Row } from "../store/schema.js";
import type { Tx } from "../store/tx.js";

/** The sole right to capture for an order. */
interface CaptureClaim {
  kind: "claimed";
  /** As it now stands. */
  lease: Lease;
  orderSeq: number;
}

const REASONS: Record<Exclude<Payability, "payable">, string> = {
  no_such_order: "the shop has not created the order",
  not_payable: "the order takes no such payment",
  other_currency: "it is not in the order's currency",
  other_amount: "it is not for the amount that the order asks for",
};

function uncaptured(reason: string, wait: boolean, orderSeq: number | undefined): Uncaptured {
  return { kind: "uncaptured", reason, wait, orderSeq };
}

const claiming = upserting("tillbook_captures", ["order_seq"], ["source", "reference"]);

/** Captures a source's approved checkouts, one at a time for each order. */
export function captureHook(deps: Dependencies, name: string, source: Source): ReadHooks["onApproved"] {
  return async (lease, approved, failure) => {
    invariant(source.capture, "a source that reads approvals can capture them");
    const claim = await deps.database.transact((tx) => claimCapture(tx, deps, name, lease, approved));
    if (claim.kind === "uncaptured") return { lease, reading: claim };
    // After a lost reply the job's next run reads first, and finds the payment if it was made.
    const reading = await source.capture(lease.key, approved).then((answer): FinishedRead["reading"] => {
      if (answer.kind === "made") return { kind: "alias", paymentId: answer.paymentId };
      const refused = { ...approved, buyersFault: answer.buyersFault };
      return { ...uncaptured(deps.explain(answer.message), false, claim.orderSeq), refused };
    }, failure);
    return { lease: claim.lease, reading };
  };
}

/** Gives an approved checkout the sole right to be captured for its order, or says why not. */
async function claimCapture(
  tx: Tx,
  { books }: Dependencies,
  source: string,
  lease: Lease,
  { orderId, money, pageId }: ApprovedCheckout,
): Promise<CaptureClaim | Uncaptured> {
  const stored = (await books.open(tx, [orderId], false)).find(orderId);
  if (!stored) return uncaptured(REASONS.no_such_order, true, undefined);
  const orderSeq = stored.seq;
  const payability = payabilityOf(stored.book, money, pageId);
  if (payability !== "payable") {
    const closed = isPageClosed(stored.book, pageId);
    const wait = !closed && (payability === "no_such_order" || amountInProgress(stored.book) > 0);
    return uncaptured(closed ? "its page is out of date" : REASONS[payability], wait, orderSeq);
  }
  const claim = await claimOn(tx, orderSeq);
  const isRival = claim && (claim.source !== source || claim.reference !== lease.key);
  if (isRival && (await isUndecided(tx, stored.book, claim))) {
    return uncaptured("another capture for the order is under way", true, orderSeq);
  }
  await fence(tx, [lease]);
  tx.write(claiming, { order_seq: orderSeq, source, reference: lease.key });
  if (lease.enqueues > 0) return { kind: "claimed", lease, orderSeq };
  // Money is about to move, so the job must be seen through even if only a return page asked for it.
  enqueueJob(tx, lease, tx.now);
  return { kind: "claimed", lease: { ...lease, enqueues: 1 }, orderSeq };
}

function claimOn({ db }: Tx, orderSeq: number): Promise<Row<"tillbook_captures"> | undefined> {
  return db.selectFrom("tillbook_captures").selectAll().where("order_seq", "=", orderSeq).executeTakeFirst();
}

/** Whether a capture for the order may have taken money that the books do not show yet. */
export async function isCapturing(tx: Tx, orderId: string): Promise<boolean> {
  const stored = await readBook(tx, orderId);
  const claim = stored && (await claimOn(tx, stored.seq));
  return stored !== undefined && claim !== undefined && isUndecided(tx, stored.book, claim);
}

/** A claim needs no release: it holds while its checkout or payment is still to be read, or is pending. */
async function isUndecided(tx: Tx, book: Book, { source, reference }: Row<"tillbook_captures">): Promise<boolean> {
  if (findPayment(book, source, reference)?.status === "pending") return true;
  if ((await findJobs(tx, [rereadQueue(source)], [reference])).length > 0) return true;
  // The checkout's job may have handed over to its payment's since the claim was read.
  const { db } = tx;
  const same = db
    .selectFrom("tillbook_captures")
    .select("source")
    .where("reference", "=", reference)
    .where("source", "=", source);
  return (await same.execute()).length === 0;
}

/** The claim of a checkout passes to its payment. */
export async function followCapture({ db }: Tx, source: string, alias: string, paymentId: string): Promise<void> {
  await db
    .updateTable("tillbook_captures")
    .set({ reference: paymentId })
    .where("reference", "=", alias)
    .where("source", "=", source)
    .execute();
}
