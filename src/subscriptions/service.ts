import * as z from "zod";
import { type Refusal, refuse } from "../base/errors.js";
import { checked, idSchema, paymentReferenceSchema } from "../base/input.js";
import { type Page, pageQuerySchema, toPage } from "../base/pagination.js";
import { type Subscription, viewSubscription } from "../billing/subscription-view.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import type { Rereads } from "../reconcile/reread-job.js";
import { selectPageRows } from "../store/paging.js";

export const subscriptionQuerySchema = pageQuerySchema.extend({
  customer: idSchema.optional(),
  id: idSchema.optional().describe("The provider's id of one subscription"),
});
export type SubscriptionQuery = z.input<typeof subscriptionQuerySchema>;

export const subscriptionSyncSchema = z.strictObject({
  source: idSchema,
  id: paymentReferenceSchema.describe("The provider's id of the subscription, or of the checkout that made it"),
});
export type SubscriptionSyncInput = z.input<typeof subscriptionSyncSchema>;
export type SubscriptionResult =
  { ok: true; subscription: Subscription } | Refusal<"not_found" | "unsupported" | "source_unreachable">;

export interface SubscriptionMethods {
  /** Newest first, from the books alone. */
  list(query?: SubscriptionQuery): Promise<Page<Subscription>>;
  /** Reads it from the provider now, for a return page that the buyer may reach before any webhook has come. */
  sync(input: SubscriptionSyncInput): Promise<SubscriptionResult>;
}

export function assembleSubscriptions(
  { database, names, track }: Dependencies,
  rereadsOf: ReadonlyMap<string, Rereads>,
): SubscriptionMethods {
  async function list(input: SubscriptionQuery = {}): Promise<Page<Subscription>> {
    const query = checked(subscriptionQuerySchema, input);
    const rows = await database.read(({ db }) => {
      let wanted = db.selectFrom("tillbook_subscriptions as s").selectAll();
      if (query.customer !== undefined) wanted = wanted.where("customer", "=", query.customer);
      if (query.id !== undefined) wanted = wanted.where("id", "=", query.id);
      return selectPageRows(wanted, "s.seq", "desc", query);
    });
    return toPage(rows, query.limit, viewSubscription);
  }

  async function sync(input: SubscriptionSyncInput): Promise<SubscriptionResult> {
    const { source, id } = checked(subscriptionSyncSchema, names.within(input));
    const rereads = rereadsOf.get(source);
    if (!rereads) return refuse("unsupported", `No source named ${source} has an API to read.`);
    const outcome = await rereads.readNow(id);
    if (outcome.kind === "failed") return refuse("source_unreachable", outcome.error);
    const found =
      outcome.kind === "billing" && outcome.subscriptionId ? await list({ id: outcome.subscriptionId }) : null;
    const subscription = found?.data[0];
    return subscription
      ? { ok: true, subscription }
      : refuse(
          "not_found",
          "The provider has no such subscription, its checkout is not complete, or it lacks this shop's markers.",
        );
  }

  return { list, sync: track(sync) };
}
