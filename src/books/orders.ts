import * as z from "zod";
import { recordAction } from "../access/actions.js";
import { LIBRARY } from "../access/rights.js";
import { invariant, type Refusal } from "../base/errors.js";
import { checked, idSchema, isId, textSchema } from "../base/input.js";
import { type Page, toPage } from "../base/page.js";
import { amountSchema, currencySchema } from "../money/schemas.js";
import type { Database } from "../store/database.js";
import { GroupCommit } from "../store/group-commit.js";
import { prepared } from "../store/prepared.js";
import type { Tx } from "../store/tx.js";
import type { Book } from "./book.js";
import type { Books } from "./books.js";
import type { Fact, RefusalOf } from "./decide.js";
import { noSuchOrder } from "./order-facts.js";
import { findOrders, type OrderQuery, orderQuerySchema } from "./order-search.js";
import { type Order, viewOrder } from "./order-view.js";
import { loadBooks, type StoredBook } from "./rows.js";

// Strict, because a misspelt `fulfilled` would ship an old order again.
export const newOrderSchema = z.strictObject({
  id: idSchema.refine((id) => id !== "." && id !== "..", "cannot be used in a URL"),
  amount: amountSchema,
  currency: currencySchema,
  customer: idSchema.nullish(),
  description: textSchema.nullish(),
  fulfilled: z.boolean().optional().describe("For history: no order.paid and no points, ever"),
  amountFrom: z.literal("checkout").nullish().describe("Lets the completed checkout's total replace the amount"),
});
export type NewOrder = z.input<typeof newOrderSchema>;

export const orderChangeSchema = z.strictObject({ amount: amountSchema });
export type OrderChange = z.input<typeof orderChangeSchema>;

export type OrderResult<Code extends string> = { ok: true; order: Order } | Refusal<Code>;
export type CreateOrderResult = { ok: true; order: Order; created: boolean } | Refusal<"order_conflict">;

const orderRow = prepared((db, id: string) => db.selectFrom("tillbook_orders").selectAll().where("id", "=", id));

export async function readBook(tx: Tx, orderId: string): Promise<StoredBook | undefined> {
  return isId(orderId) ? (await loadBooks(tx, await orderRow(tx, orderId)))[0] : undefined;
}

/** The shop's side of the books. */
export class Orders {
  private readonly creations: GroupCommit<z.output<typeof newOrderSchema>, CreateOrderResult>;

  constructor(
    private readonly database: Database,
    private readonly books: Books,
    private readonly shop: string,
  ) {
    this.creations = new GroupCommit(database, (tx, orders) => this.createAll(tx, orders));
  }

  async create(order: NewOrder): Promise<CreateOrderResult> {
    return this.creations.submit(checked(newOrderSchema, order));
  }

  async get(id: string): Promise<Order | null> {
    const stored = await this.database.read((tx) => readBook(tx, id));
    return stored ? viewOrder(stored.book, this.shop) : null;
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
      const result = open.apply<Kind>(id, fact);
      if (!("book" in result)) return result;
      recordAction(tx, by, action, id, id);
      await open.save();
      return { ok: true, order: this.view(result.book) };
    });
  }

  private async createAll(tx: Tx, orders: z.output<typeof newOrderSchema>[]): Promise<CreateOrderResult[]> {
    const open = await this.books.open(
      tx,
      orders.map(({ id }) => id),
      true,
    );
    const results = orders.map(
      ({ id, amount, currency, customer, description, amountFrom, fulfilled }): CreateOrderResult => {
        const created = !open.find(id)?.book.terms;
        const optional = {
          customer: customer ?? null,
          description: description ?? null,
          amountFrom: amountFrom ?? null,
        };
        const terms = { amount, currency, ...optional, fulfilled: fulfilled ?? false, createdAt: tx.now };
        const result = open.apply(id, { kind: "create", terms });
        return result.ok ? { ok: true, order: this.view(result.book), created } : result;
      },
    );
    await open.save();
    return results;
  }

  private view(book: Book): Order {
    const order = viewOrder(book, this.shop);
    invariant(order, "only a created order can be shown");
    return order;
  }
}
