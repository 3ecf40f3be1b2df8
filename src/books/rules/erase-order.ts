import { blamesDispute } from "../../cases/details.js";
import type { JobRef } from "../../jobs/queue.js";
import { ERASED } from "../../store/erased.js";
import type { Book, Payment } from "../model/book.js";
import { withdrawPages } from "./payment-pages.js";

export const ERASURE_QUEUE = "erasure";

/** The job that removes the personal data that other tables have gained since the order was erased. */
export function erasureJobOf(orderId: string): JobRef {
  return { queue: ERASURE_QUEUE, key: orderId };
}

export function isErased(book: Book | undefined): boolean {
  return book?.terms?.erasedAt !== undefined;
}

/** An open payment page shows the buyer's details to whoever has its URL, so it is withdrawn. */
export function eraseOrder(book: Book, now: number): Book {
  if (!book.terms || isErased(book)) return book;
  const terms = { ...book.terms, customer: null, description: null, erasedAt: now };
  const pageIds = book.pages.map(({ id }) => id);
  return withdrawPages({ ...book, terms }, pageIds);
}

/** A provider without error codes gives a sentence instead, which may quote personal data from the request. */
export function erasedCode(code: string | null): string | null {
  if (code === null || /^\w+$/.test(code)) return code;
  return blamesDispute(code) ? "disputed" : ERASED;
}

function erasedPayment(payment: Payment): Payment {
  const { manual, hold } = payment;
  if (manual?.reference) return { ...payment, manual: { ...manual, reference: null } };
  if (!hold?.operations?.some(({ code = null }) => erasedCode(code) !== code)) return payment;
  const operations = hold.operations.map((one) => ({ ...one, code: erasedCode(one.code ?? null) ?? undefined }));
  return { ...payment, hold: { ...hold, operations } };
}

/** Runs after every fact on an erased order, since a later fact can bring personal data back. */
export function withoutPersonalData(book: Book): Book {
  const { payments, refunds, pages, captureFailure } = book;
  return {
    ...book,
    payments: payments.map(erasedPayment),
    refunds: refunds.map((refund) => {
      const code = erasedCode(refund.code);
      return refund.reason === null && code === refund.code ? refund : { ...refund, reason: null, code };
    }),
    // A fingerprint would confirm a guess at the email address or the description.
    pages: pages.map((page) =>
      page.state === "open" || page.fingerprint === ERASED ? page : { ...page, fingerprint: ERASED },
    ),
    closingReceipts: book.closingReceipts?.map((receipt) =>
      receipt.error === undefined
        ? receipt
        : { ...receipt, code: erasedCode(receipt.code ?? null) ?? undefined, error: ERASED },
    ),
    captureFailure: captureFailure && { ...captureFailure, error: ERASED },
  };
}
