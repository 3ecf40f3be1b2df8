import stableJson from "safe-stable-stringify";
import * as z from "zod";
import { sha256Hex } from "../base/derived-id.js";
import { invariant, type Refusal, refuse, StoreUnavailable } from "../base/errors.js";
import { newId } from "../base/host.js";
import { checked, idSchema, paymentReferenceSchema } from "../base/input.js";
import { createKeyedMutex } from "../base/mutex.js";
import { DAY, MINUTE } from "../base/time.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import { chargeableOf, owedBy, paidSoFar } from "../books/model/amount-owed.js";
import { isInProgress, type OrderTerms, type PaymentPage } from "../books/model/book.js";
import { statusOf } from "../books/model/order-status.js";
import { dueOf } from "../books/model/totals.js";
import type { CreateOrderResult, NewOrder, OrderResult, Orders } from "../books/orders/service.js";
import { noSuchOrder } from "../books/rules/change-order.js";
import { readBook } from "../books/storage/load.js";
import type { Declined, MadePage } from "../providers/capabilities.js";
import { saveReceipt } from "../receipts/stored-receipts.js";
import type { Rereads } from "../reconcile/reread-job.js";
import {
  type CheckoutInput,
  type CheckoutParams,
  checkoutInputSchema,
  checkPageRequest,
  checkWithSource,
  type PageRequest,
  refuseUnsupported,
} from "./page-request.js";
import { changePages, PageWithdrawals } from "./withdraw-payment-pages.js";

/** A page with less time left than this would lapse under the buyer's hands. */
const SHORTEST_LIFE = 15 * MINUTE;
/** A provider that gives no expiry may not tell that staff have cancelled a page, so it is replaced in time. */
const LONGEST_REUSE = DAY;
/** Each step closes pages or makes one, so only an order that keeps changing needs more than three. */
const MAX_STEPS = 8;

export type { CheckoutInput };

export const syncInputSchema = z.strictObject({
  source: idSchema,
  paymentId: paymentReferenceSchema,
});
export type SyncInput = z.input<typeof syncInputSchema>;

export type CheckoutResult =
  | { ok: true; url: string }
  | Refusal<
      | "not_found"
      | "order_conflict"
      | "payment_in_progress"
      | "unsupported"
      | "provider_declined"
      | "source_unreachable"
    >;

/** The customer's round trip: to the provider's payment page, and back. */
export class CheckoutService {
  private readonly withdrawals = new Map<string, PageWithdrawals>();
  /** The books settle a race between processes. This only spares the provider the loser's page. */
  private readonly oneAtATime = createKeyedMutex();

  constructor(
    private readonly deps: Dependencies,
    private readonly orders: Orders,
    private readonly rereads: ReadonlyMap<string, Rereads>,
  ) {
    for (const [name, source] of deps.sources) {
      if (!source.checkout) continue;
      const withdrawals = new PageWithdrawals(deps, name, source, rereads.get(name));
      this.withdrawals.set(name, withdrawals);
      deps.worker.add(withdrawals);
    }
  }

  /** Answers with the order's one payable page: the one that it has for this request, or else a new one. */
  async checkout(orderId: string, input: CheckoutInput): Promise<CheckoutResult> {
    const { source, ...params } = checked(checkoutInputSchema, input);
    return this.oneAtATime(orderId, async () => {
      for (let steps = 0; steps < MAX_STEPS; steps++) {
        const result = await this.step(orderId, source, params, steps === 0);
        if (result) return result;
      }
      return refuse("order_conflict", "The order or its page kept changing meanwhile. Ask again.");
    });
  }

  /** A page of a source that this process lacks is left to its job: the source may be gone for good. */
  private readonly blocksNewPage = ({ state, source }: PaymentPage): boolean =>
    state === "open" || (state === "withdrawing" && this.withdrawals.has(source));

  /** Undefined when something has changed, and the order must be looked at again. */
  private async step(
    orderId: string,
    name: string,
    params: CheckoutParams,
    isFirst: boolean,
  ): Promise<CheckoutResult | undefined> {
    const { database } = this.deps;
    const book = (await database.read((tx) => readBook(tx, orderId)))?.book;
    if (!book?.terms) return noSuchOrder();
    const source = this.deps.sources.get(name);
    if (!source?.checkout) return refuse("unsupported", `No source named ${name} can make a payment page.`);
    const unsupported = refuseUnsupported(name, source, params);
    if (unsupported) return unsupported;
    const { currency, description } = book.terms;
    const requestOf = (owed: number): PageRequest => {
      const amount = params.amount ?? owed;
      return { ...params, orderId, amount, currency, description, adjustable: dueOf(book) === null };
    };
    const owed = owedBy(book);
    // One that has ended unannounced would lock the buyer out.
    const inProgress = book.payments.filter(isInProgress);
    if (isFirst && owed !== null && inProgress.length > 0) {
      // What is wrong whatever the read shows is refused before it.
      if (params.amount === undefined) checkWithSource(source, requestOf(owed));
      else checkPageRequest(source, requestOf(owed), owed);
      return void (await this.read(inProgress));
    }
    const chargeable = chargeableOf(book);
    if (chargeable === "in_progress") {
      return refuse("payment_in_progress", "A hold or a pending payment already covers what the order owes.");
    }
    if (chargeable === "not_payable") {
      const status = book.terms.fulfilled ? "fulfilled" : statusOf(book);
      return refuse("order_conflict", `The order is ${status}, and takes no payment.`);
    }
    const request = requestOf(chargeable);
    checkPageRequest(source, request, chargeable);

    const fingerprint = sha256Hex(stableJson([name, request]));
    const payable = book.pages.filter(this.blocksNewPage);
    if (payable.length === 0) {
      const paidBefore = request.amount < chargeable ? paidSoFar(book) : undefined;
      return this.makePage(name, request, { fingerprint, paidBefore }, book.terms);
    }
    const now = this.withdrawals.get(name)?.providerNow() ?? database.host.now();
    const lastsUntil = ({ expiresAt, at }: PaymentPage): number =>
      expiresAt ?? (source.pages?.withdraw ? at + LONGEST_REUSE : Number.POSITIVE_INFINITY);
    const kept = payable.find(
      (page) => page.state === "open" && page.fingerprint === fingerprint && lastsUntil(page) >= now + SHORTEST_LIFE,
    );
    const others = payable.filter((page) => page !== kept);
    if (others.length === 0) return this.settle(orderId, payable);
    const ids = others.map(({ id }) => id);
    const { pages } = await changePages(this.deps, orderId, { kind: "withdrawPages", ids });
    const withdrawing = pages.filter(({ state }) => state === "withdrawing");
    return this.settle(orderId, withdrawing);
  }

  /** Answers with the address of one that is still open, or with why the provider cannot tell. */
  private async settle(orderId: string, pages: readonly PaymentPage[]): Promise<CheckoutResult | undefined> {
    for (const page of pages) {
      try {
        const isOpen = await this.withdrawals.get(page.source)?.settle(orderId, page);
        if (isOpen && page.url !== null) return { ok: true, url: page.url };
      } catch (error) {
        if (error instanceof StoreUnavailable) throw error;
        const cause = this.deps.explain(error);
        return refuse("source_unreachable", `The order's earlier page at ${page.source} may still be paid: ${cause}`);
      }
    }
    return undefined;
  }

  /** A page whose address nobody has learnt cannot be paid, so a crash before it is stored does no harm. */
  private async makePage(
    name: string,
    request: PageRequest,
    madeFor: Pick<PaymentPage, "fingerprint" | "paidBefore">,
    { repricedAt, amount: price }: OrderTerms,
  ): Promise<CheckoutResult | undefined> {
    const { database, books, explain } = this.deps;
    const source = this.deps.sources.get(name);
    invariant(source?.checkout, "the source can make a page");
    const { orderId, amount, receipt } = request;
    const id = newId(database.host, "page");
    let made: MadePage | Declined;
    try {
      made = await source.checkout({ ...request, pageId: id });
    } catch (error) {
      return refuse("source_unreachable", explain(error));
    }
    if (made.kind !== "made") return refuse("provider_declined", explain(made.message));
    const { url, id: providerId = null, expiresAt = null } = made;
    return database.transact(async (tx) => {
      const open = await books.open(tx, [orderId], false);
      const terms = open.find(orderId)?.book.terms;
      // A failover or an undone import has taken the order away meanwhile.
      if (!terms) return noSuchOrder();
      const outdated = terms.repricedAt !== repricedAt || terms.amount !== price;
      const page = { id, source: name, providerId, url, ...madeFor, amount, outdated, expiresAt, at: tx.now };
      const { book } = open.apply(orderId, { kind: "addPage", page, blocksNewPage: this.blocksNewPage });
      await open.save();
      if (book.pages.at(-1)?.state !== "open") return undefined;
      // Before anybody learns the page's address, so that no payment made there can lack its receipt.
      const partPageId = madeFor.paidBefore !== undefined || paidSoFar(book) > 0 ? id : undefined;
      if (source.receipts && receipt)
        saveReceipt(tx, source.receipts, receipt, { ...request, source: name }, partPageId);
      return { ok: true, url };
    });
  }

  /** Creates the order. Where money that had waited for it must be read again, the answer waits for that read. */
  async create(order: NewOrder, by?: string): Promise<CreateOrderResult> {
    const result = await this.orders.create(order, by);
    if (!result.ok || !result.created || result.order.status !== "in_review") return result;
    await this.read(result.order.payments);
    return { ...result, order: (await this.orders.get(result.order.id)) ?? result.order };
  }

  /** A read that fails leaves the books as they are, and its job tries again. */
  private async read(payments: readonly { source: string; id: string }[]): Promise<void> {
    await Promise.all(payments.map(({ source, id }) => this.rereads.get(source)?.readNow(id)));
  }

  /** The payment is booked to the order that the provider's metadata names, which need not be this one. */
  async sync(
    orderId: string,
    input: SyncInput,
  ): Promise<OrderResult<"not_found" | "unsupported" | "source_unreachable">> {
    const { source, paymentId } = checked(syncInputSchema, input);
    if (!(await this.orders.get(orderId))) return noSuchOrder();
    const rereads = this.rereads.get(source);
    if (!rereads) return refuse("unsupported", `No source named ${source} has an API to read.`);
    const outcome = await rereads.readNow(paymentId);
    if (outcome.kind === "missing") return refuse("not_found", "The provider has no such payment.");
    if (outcome.kind === "failed") return refuse("source_unreachable", outcome.error);
    const order = await this.orders.get(orderId);
    return order ? { ok: true, order } : noSuchOrder();
  }
}
