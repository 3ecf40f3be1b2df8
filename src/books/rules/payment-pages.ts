import type { PaymentState } from "../../providers/payment-states.js";
import { chargeableOf, paidSoFar } from "../model/amount-owed.js";
import { type Book, isInProgress, type PaymentPage } from "../model/book.js";

// An order has at most one open page, and that page is for what the buyer may be asked for now, or for a part of it.

const CLOSES_AS = { open: "ended", withdrawing: "withdrawn", ended: false, withdrawn: false } as const;

/** Gives each page the state that `next` returns for it, if any. */
function changePages(book: Book, next: (page: PaymentPage) => PaymentPage["state"] | false): Book {
  const pages = book.pages.map((page) => {
    const state = next(page);
    return state ? { ...page, state, url: null } : page;
  });
  return pages.some((page, index) => page !== book.pages[index]) ? { ...book, pages } : book;
}

export function withdrawPages(book: Book, ids: readonly string[]): Book {
  return changePages(book, ({ id, state }) => state === "open" && ids.includes(id) && "withdrawing");
}

export interface NewPage {
  page: Omit<PaymentPage, "state">;
  /** Whether an earlier page must be closed before this one is given out. */
  blocksNewPage(earlier: PaymentPage): boolean;
}

/** If another page became payable while this one was being made, this one is withdrawn before anybody sees its URL. */
export function addPage(book: Book, { page: made, blocksNewPage }: NewPage): Book {
  const page: PaymentPage = book.pages.some(blocksNewPage)
    ? { ...made, state: "withdrawing", url: null }
    : { ...made, state: "open" };
  return { ...book, pages: [...book.pages, page] };
}

/** The provider has confirmed that the page takes no more money, or it cannot be withdrawn. */
export function closePage(book: Book, id: string): Book {
  return changePages(book, (page) => page.id === id && CLOSES_AS[page.state]);
}

/** Closes the page that was paid, so that it is neither reused nor withdrawn. After a decline it stays open. */
export function withPaidPage(book: Book, payment: PaymentState): Book {
  const isPaid = payment.status === "succeeded" || isInProgress(payment);
  return isPaid && payment.pageId !== undefined ? closePage(book, payment.pageId) : book;
}

/** Withdraws an open page that no longer asks for the right amount. Money that has come another way may be its part. */
export function withoutStalePages(book: Book): Book {
  if (!book.pages.some(({ state }) => state === "open")) return book;
  const chargeable = chargeableOf(book);
  const fits = ({ amount, paidBefore }: PaymentPage): boolean =>
    paidBefore === undefined
      ? amount === chargeable
      : typeof chargeable === "number" && amount <= chargeable && paidBefore === paidSoFar(book);
  return changePages(book, (page) => page.state === "open" && (page.outdated || !fits(page)) && "withdrawing");
}
