import * as z from "zod";
import { type Changes, recordAction } from "../../access/action-log.js";
import { LIBRARY } from "../../access/rights.js";
import { invariant, type Refusal, refuse } from "../../base/errors.js";
import { checked, idSchema, isId, textSchema } from "../../base/input.js";
import { type Page, toPage } from "../../base/pagination.js";
import type { Money } from "../../money/money.js";
import { amountSchema, currencySchema } from "../../money/schemas.js";
import type { Payability } from "../../providers/provider.js";
import type { Database } from "../../store/database-transactions.js";
import { GroupCommit } from "../../store/group-commit.js";
import type { Tx } from "../../store/tx.js";
import type { Fact, RefusalOf } from "../decide.js";
import { payabilityOf } from "../model/amount-owed.js";
import type { Book, OrderTerms } from "../model/book.js";
import { dueOf } from "../model/totals.js";
import { confirmFulfilled, confirmOrders } from "../order-import/history.js";
import { noSuchOrder } from "../rules/change-order.js";
import { loadBooks, readBook } from "../storage/load.js";
import type { Books } from "../unit-of-work.js";
import { findOrders, type OrderQuery, orderQuerySchema } from "./search.js";
import { type Order, viewOrder } from "./view.js";

// Strict, because a misspelt `fulfilled` would ship an old order again.
export const newOrderSchema = z
  .strictObject({
    id: idSchema.refine((id) => id !== "." && id !== "..", "cannot be used in a URL"),
    amount: amountSchema,
    currency: currencySchema,
    customer: idSchema.nullish(),
    description: textSchema.nullish(),
    fulfilled: z.boolean().optional().describe("For history: no order.paid and no points, ever"),
    amountFrom: z.literal("checkout").nullish().describe("Lets the completed checkout's total replace the amount"),
    partPayments: z.boolean().optional().describe("It is paid in agreed parts, so being short opens no case"),
  })
  .refine(({ partPayments, amountFrom }) => !(partPayments && amountFrom), {
    path: ["partPayments"],
    error: "needs a fixed amount, so it cannot go with amountFrom",
  });
export type NewOrder = z.input<typeof newOrderSchema>;

type CheckedOrder = z.output<typeof newOrderSchema>;
type Creation = { order: CheckedOrder; by: string };

export const orderChangeSchema = z.strictObject({ amount: amountSchema });
export type OrderChange = z.input<typeof orderChangeSchema>;

export type OrderResult<Code extends string> = { ok: true; order: Order } | Refusal<Code>;
export type CreateOrderResult = { ok: true; order: Order; created: boolean } | Refusal<"order_conflict">;

const TAKES_NO_PARTS = refuse(
  "order_conflict",
  "This order already exists and takes its amount from the checkout, so it cannot be paid in parts.",
);

export function termsOf(order: CheckedOrder, createdAt: number): OrderTerms {
  const { amount, currency, customer = null, description = null, amountFrom = null, fulfilled = false } = order;
  return {
    amount,
    currency,
    customer,
    description,
    amountFrom,
    fulfilled,
    partPayments: order.partPayments,
    createdAt,
  };
}

/** For the action log. */
export function changeOfPrice(old: Book, next: Book): Changes | undefined {
  const [before, after] = [old, next].map(
    (book) => book.terms && { amount: dueOf(book) ?? book.terms.amount, currency: book.terms.currency },
  );
  return before && after && before.amount !== after.amount
    ? { before: { money: before }, after: { money: after } }
    : undefined;
}

/** Creates, reads, reprices and cancels orders. */
export class Orders {
  private readonly creations: GroupCommit<Creation, CreateOrderResult>;

  constructor(
    private readonly database: Database,
    private readonly books: Books,
    private readonly shop: string,
  ) {
    this.creations = new GroupCommit(database, (tx, orders) => this.createAll(tx, orders));
  }

  /** Creating a stored order again with `fulfilled` marks it as fulfilled, and with `partPayments` allows parts. */
  async create(order: NewOrder, by: string = LIBRARY.id): Promise<CreateOrderResult> {
    return this.creations.submit({ order: checked(newOrderSchema, order), by });
  }

  async get(id: string): Promise<Order | null> {
    const stored = await this.database.read((tx) => readBook(tx, id));
    return stored ? viewOrder(stored.book, this.shop) : null;
  }

  /** Whether the order accepts this payment now, on this page. */
  async payability(id: string, money: Money, pageId?: string): Promise<Payability> {
    return payabilityOf((await this.database.read((tx) => readBook(tx, id)))?.book, money, pageId);
  }

  async list(input: OrderQuery = {}): Promise<Page<Order>> {
    const query = checked(orderQuerySchema, input);
    const stored = await this.database.read(async (tx) => loadBooks(tx, await findOrders(tx, query)));
    return toPage(stored, query.limit, ({ book }) => this.view(book));
  }

  async update(
    id: string,
    change: OrderChange,
    by: string = LIBRARY.id,
  ): Promise<OrderResult<"not_found" | "order_conflict">> {
    return this.change(id, { kind: "reprice", ...checked(orderChangeSchema, change) }, by, "orders.update");
  }

  cancel(id: string, by: string = LIBRARY.id): Promise<OrderResult<"not_found">> {
    return this.change(id, { kind: "cancel" }, by, "orders.cancel");
  }

  private async change<Kind extends "reprice" | "cancel">(
    id: string,
    fact: { kind: Kind } & Fact<Kind>,
    by: string,
    action: string,
  ): Promise<OrderResult<"not_found"> | RefusalOf<Kind>> {
    if (!isId(id)) return noSuchOrder();
    return this.database.transact(async (tx) => {
      const open = await this.books.open(tx, [id], false);
      if (!open.find(id)) return noSuchOrder();
      const before = open.find(id)?.book;
      const result = open.apply<Kind>(id, fact);
      if (!("book" in result)) return result;
      recordAction(tx, by, action, id, id, null, before && changeOfPrice(before, result.book));
      await open.save();
      return { ok: true, order: this.view(result.book) };
    });
  }

  private async createAll(tx: Tx, orders: Creation[]): Promise<CreateOrderResult[]> {
    const ids = orders.map(({ order }) => order.id);
    const open = await this.books.open(tx, ids, true);
    const repeated: number[] = [];
    const fulfilledAgain: number[] = [];
    const results = orders.map(({ order, by }): CreateOrderResult => {
      const { seq = 0, book } = open.find(order.id) ?? {};
      const stored = book?.terms;
      // Refused first, so that a refusal changes nothing.
      if (order.partPayments && stored?.amountFrom) return TAKES_NO_PARTS;
      let result = open.apply(order.id, { kind: "create", terms: termsOf(order, tx.now) });
      if (!result.ok) return result;
      if (stored) repeated.push(seq);
      if (stored?.fulfilled && order.fulfilled) fulfilledAgain.push(seq);
      if (stored && stored !== result.book.terms) recordAction(tx, by, "orders.fulfil", order.id, order.id);
      if (order.partPayments && !result.book.terms?.partPayments) {
        result = open.apply(order.id, { kind: "allowParts" });
        recordAction(tx, by, "orders.allowParts", order.id, order.id);
      }
      return { ok: true, order: this.view(result.book), created: !stored };
    });
    await open.save();
    await Promise.all([confirmOrders(tx, repeated), confirmFulfilled(tx, fulfilledAgain)]);
    return results;
  }

  private view(book: Book): Order {
    const order = viewOrder(book, this.shop);
    invariant(order, "only a created order can be shown");
    return order;
  }
}
