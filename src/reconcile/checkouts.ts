import * as z from "zod";
import { type Explain, InvalidRequest, type Refusal, refuse } from "../base/errors.js";
import { newId } from "../base/host.js";
import { checked, idSchema, textSchema } from "../base/input.js";
import { noSuchOrder } from "../books/order-facts.js";
import type { OrderResult, Orders } from "../books/orders.js";
import { owedBy } from "../books/payability.js";
import { faultInReceipt, givenReceiptSchema, keepReceipt } from "../books/receipts.js";
import type { Source } from "../providers/provider.js";
import type { Database } from "../store/database.js";
import type { Rereads } from "./rereads.js";

// Kept as given: parsing it would escape a provider's placeholder, such as {CHECKOUT_SESSION_ID}.
const returnUrlSchema = textSchema.refine(
  (url) => /^https?:\/\//.test(url) && URL.canParse(url),
  "must be an http(s) URL",
);

export const checkoutInputSchema = z.strictObject({
  source: idSchema,
  successUrl: returnUrlSchema,
  cancelUrl: returnUrlSchema,
  receipt: givenReceiptSchema.optional(),
});
export type CheckoutInput = z.input<typeof checkoutInputSchema>;

export const syncInputSchema = z.strictObject({
  source: idSchema,
  // It comes from a customer's browser, and goes into the path of a call to the provider.
  paymentId: idSchema.regex(/^\w[\w.-]*$/, "must be the provider's id of a payment or a checkout"),
});
export type SyncInput = z.input<typeof syncInputSchema>;

export type CheckoutResult =
  | { ok: true; url: string }
  | Refusal<"not_found" | "order_conflict" | "unsupported" | "provider_declined" | "source_unreachable">;

/** The customer's round trip: to the provider's payment page, and back. */
export class Checkouts {
  constructor(
    private readonly database: Database,
    private readonly orders: Orders,
    private readonly sources: ReadonlyMap<string, Source>,
    private readonly rereads: ReadonlyMap<string, Rereads>,
    private readonly explain: Explain,
  ) {}

  async checkout(orderId: string, input: CheckoutInput): Promise<CheckoutResult> {
    const { source: name, ...page } = checked(checkoutInputSchema, input);
    const order = await this.orders.get(orderId);
    if (!order) return noSuchOrder();
    const source = this.sources.get(name);
    if (!source?.checkout) return refuse("unsupported", "No source of this name can make a payment page.");
    const adjustable = order.amountFrom === "checkout";
    const owed = owedBy(order);
    if (owed === null) {
      return refuse(
        "order_conflict",
        `The order is ${order.fulfilled ? "fulfilled" : order.status}, and takes no payment.`,
      );
    }
    const { currency, description } = order;
    const request = {
      pageId: newId(this.database.host, "page"),
      orderId,
      amount: owed,
      currency,
      description,
      adjustable,
      ...page,
    };
    const { receipts } = source;
    const { receipt } = page;
    const fault = receipts && receipt && faultInReceipt(receipts, receipt, request);
    if (fault) throw new InvalidRequest(fault);
    let url: string;
    try {
      const made = await source.checkout(request);
      if (made.kind !== "made") return refuse("provider_declined", this.explain(made.message));
      url = made.url;
    } catch (error) {
      return refuse("source_unreachable", this.explain(error));
    }
    // Before anybody learns the page's address, so that no payment made there can lack its receipt.
    if (receipts && receipt) {
      await this.database.transact(async (tx) => keepReceipt(tx, receipts, receipt, { ...request, source: name }));
    }
    return { ok: true, url };
  }

  /** The payment is booked to the order that the provider's metadata names, which need not be this one. */
  async sync(
    orderId: string,
    input: SyncInput,
  ): Promise<OrderResult<"not_found" | "unsupported" | "source_unreachable">> {
    const { source, paymentId } = checked(syncInputSchema, input);
    if (!(await this.orders.get(orderId))) return noSuchOrder();
    const rereads = this.rereads.get(source);
    if (!rereads) return refuse("unsupported", "No source of this name has an API to read.");
    const outcome = await rereads.readNow(paymentId);
    if (outcome.kind === "missing") return refuse("not_found", "The provider has no such payment.");
    if (outcome.kind === "failed") return refuse("source_unreachable", outcome.error);
    const order = await this.orders.get(orderId);
    return order ? { ok: true, order } : noSuchOrder();
  }
}
