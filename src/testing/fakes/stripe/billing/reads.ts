import type Stripe from "stripe";
import { z } from "zod";
import type { Account } from "../account.js";
import { listOf } from "../api/expand.js";
import { type Accepted, paging, text } from "../api/params.js";
import { addResource } from "../api/reads.js";
import type { Router } from "../api/router.js";
import type { PageQuery } from "../collection.js";
import { missing } from "../errors.js";
import type { List } from "../objects.js";
import type { Subscription } from "./objects.js";

const filter = text.optional();

const { created: _, ...CURSORS } = paging;

/** A page of a list that has an order of its own. */
function pageOf<Item extends { id: string }>(items: Item[], query: PageQuery, url: string): List<Item> {
  const { limit = 10, starting_after, ending_before } = query;
  const placeOf = (id: string, param: string): number => {
    const place = items.findIndex((one) => one.id === id);
    if (place < 0) throw missing("object", id, param);
    return place;
  };
  const from = starting_after ? placeOf(starting_after, "starting_after") + 1 : 0;
  const rest = items.slice(from, ending_before ? placeOf(ending_before, "ending_before") : undefined);
  const data = ending_before ? rest.slice(-limit) : rest.slice(0, limit);
  return { object: "list", data, has_more: rest.length > limit, url };
}

export function addBillingReads(router: Router, account: Account): void {
  const { customers, products, prices, creditNotes, clocks } = account.billing;
  addResource(router, customers, {}, { email: filter });
  addResource(router, products, {}, {});
  addResource(router, prices, {}, { product: filter });
  addResource(router, creditNotes, { invoice: filter, customer: filter }, {});
  addResource(router, clocks, {}, {});
  addSubscriptions(router, account);
  addInvoices(router, account);
  addInvoicePayments(router, account);
}

const STATUSES = [
  "active",
  "canceled",
  "incomplete",
  "incomplete_expired",
  "past_due",
  "paused",
  "trialing",
  "unpaid",
] as const;

function hasStatus({ status }: Subscription, wanted: string | undefined): boolean {
  if (wanted === undefined) return status !== "canceled";
  if (wanted === "ended") return status === "canceled" || status === "incomplete_expired";
  return wanted === "all" || wanted === status;
}

function addSubscriptions(router: Router, { billing: { subscriptions } }: Account): void {
  const { url, kind } = subscriptions;
  const filters = {
    customer: filter,
    price: filter,
    status: z.enum([...STATUSES, "all", "ended"]).optional(),
    test_clock: filter,
  } satisfies Accepted<Stripe.SubscriptionListParams>;
  router.on("GET", `${url}/:id`, kind, {}, (_, id) => subscriptions.get(id));
  router.on(
    "GET",
    "/v1/subscription_items",
    listOf("subscription_item"),
    { ...CURSORS, subscription: text },
    (query) => {
      const { items } = subscriptions.get(query.subscription, "subscription");
      return pageOf(items.data, query, "/v1/subscription_items");
    },
  );
  router.on("GET", url, listOf(kind), { ...paging, ...filters }, ({ customer, test_clock, price, status, ...query }) =>
    subscriptions.page(
      query,
      customer ?? test_clock,
      (one) =>
        hasStatus(one, status) &&
        // What lives on a test clock is listed only for those who ask by its clock or its owner.
        (test_clock ? one.test_clock === test_clock : customer !== undefined || one.test_clock === null) &&
        (!price || one.items.data.some((item) => item.price.id === price)),
    ),
  );
}

function addInvoices(router: Router, { billing }: Account): void {
  const { invoices } = billing;
  const { url, kind } = invoices;
  const filters = {
    customer: filter,
    status: z.enum(["draft", "open", "paid", "uncollectible", "void"]).optional(),
    subscription: filter,
  } satisfies Accepted<Stripe.InvoiceListParams>;
  router.on("GET", `${url}/:id`, kind, {}, (_, id) => invoices.get(id));
  router.on("GET", url, listOf(kind), { ...paging, ...filters }, ({ customer, subscription, status, ...query }) => {
    const owner = subscription ?? customer;
    return invoices.page(
      query,
      owner,
      (one) =>
        (!status || one.status === status) &&
        (!customer || one.customer === customer) &&
        (owner !== undefined || one.test_clock === null),
    );
  });
  router.on("GET", `${url}/:id/lines`, listOf("line_item"), CURSORS, (query, id) =>
    pageOf(billing.factsOf(id).lines, query, `${url}/${id}/lines`),
  );
}

function addInvoicePayments(router: Router, { billing: { payments } }: Account): void {
  const { url, kind } = payments;
  const filters = {
    invoice: filter,
    payment: z
      .strictObject({
        type: z.enum(["payment_intent", "payment_record"]),
        payment_intent: filter,
        payment_record: filter,
      })
      .optional(),
    status: z.enum(["canceled", "open", "paid"]).optional(),
  } satisfies Accepted<Stripe.InvoicePaymentListParams>;
  router.on("GET", `${url}/:id`, kind, {}, (_, id) => payments.get(id));
  router.on("GET", url, listOf(kind), { ...paging, ...filters }, ({ invoice, payment, status, ...query }) =>
    payments.page(
      query,
      payment?.[payment.type] ?? invoice,
      (one) =>
        (!status || one.status === status) &&
        (!invoice || one.invoice === invoice) &&
        (!payment || one.payment.type === payment.type),
    ),
  );
}
