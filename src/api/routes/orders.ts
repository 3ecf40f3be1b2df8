import * as z from "zod";
import { checked } from "../../base/input.js";
import { pageQuerySchema } from "../../base/pagination.js";
import { pastImportSchema } from "../../books/order-import/history.js";
import { importReportSchema } from "../../books/order-import/plan.js";
import { orderImportSchema } from "../../books/order-import/service.js";
import { undoOptionsSchema, undoReportSchema } from "../../books/order-import/undo.js";
import { orderQuerySchema } from "../../books/orders/search.js";
import { newOrderSchema, orderChangeSchema } from "../../books/orders/service.js";
import { orderSchema } from "../../books/orders/view.js";
import { noSuchOrder } from "../../books/rules/change-order.js";
import { checkoutInputSchema } from "../../checkout/page-request.js";
import { syncInputSchema } from "../../checkout/service.js";
import { timelineEntrySchema } from "../../read-models/timeline/entry-schema.js";
import { timelineQuerySchema } from "../../read-models/timeline/timeline.js";
import { model, pageModel, type Route, reply, replyOr, replyWith, route } from "../define-route.js";

export const order = model("Order", orderSchema);

export const orderRoutes: Route[] = [
  route("POST", "/v1/orders", {
    name: "orders.create",
    summary: "Create an order",
    access: "sell",
    body: model("NewOrder", newOrderSchema),
    result: order,
    statuses: { 201: "Created", 200: "It exists already, with this amount and currency" },
    refusals: ["order_conflict"],
    async call({ till, body, caller }) {
      const result = await till.orders.create(body, caller.id);
      return result.ok ? reply(result.order, result.created ? 201 : 200) : result;
    },
  }),
  // Not under /v1/orders/, where it would hide an order of that name.
  route("POST", "/v1/order-imports", {
    name: "orders.import",
    summary: "Create a batch of past orders, all or none",
    access: "sell",
    body: model("OrderImport", orderImportSchema),
    result: model("ImportReport", importReportSchema),
    refusals: ["not_found", "order_conflict"],
    async call({ till, body, caller }) {
      // The library checks the fields, but the body must be an object to be taken apart.
      checked(z.object({}), body);
      const { orders, ...options } = body;
      return replyWith("report", await till.orders.import(orders, options, caller.id));
    },
  }),
  route("GET", "/v1/order-imports", {
    name: "orders.imports",
    summary: "List the imports of orders, newest first",
    access: "follow",
    query: pageQuerySchema,
    result: pageModel(model("PastImport", pastImportSchema)),
    call: async ({ till, query }) => reply(await till.orders.imports(query)),
  }),
  route("POST", "/v1/order-imports/{id}/undo", {
    name: "orders.undoImport",
    summary: "Remove the orders that an import created, unless a payment refers to them",
    access: "sell",
    body: model("UndoOptions", undoOptionsSchema),
    optionalBody: true,
    result: model("UndoReport", undoReportSchema),
    refusals: ["not_found"],
    call: async ({ till, params, body, caller }) =>
      replyWith("report", await till.orders.undoImport(params.id, body, caller.id)),
  }),
  route("GET", "/v1/orders", {
    name: "orders.list",
    summary: "List and search orders, newest first",
    access: "follow",
    query: orderQuerySchema,
    result: pageModel(order),
    call: async ({ till, query }) => reply(await till.orders.list(query)),
  }),
  route("GET", "/v1/orders/{id}", {
    name: "orders.get",
    summary: "Read an order, with its payments, refunds and totals",
    access: "follow",
    result: order,
    refusals: ["not_found"],
    call: async ({ till, params }) => replyOr(await till.orders.get(params.id), noSuchOrder),
  }),
  route("GET", "/v1/orders/{id}/timeline", {
    name: "orders.timeline",
    summary: "List everything that happened to an order, oldest first",
    access: "read",
    query: timelineQuerySchema,
    result: pageModel(model("TimelineEntry", timelineEntrySchema)),
    refusals: ["not_found"],
    call: async ({ till, params, query }) => replyOr(await till.orders.timeline(params.id, query), noSuchOrder),
  }),
  route("PATCH", "/v1/orders/{id}", {
    name: "orders.update",
    summary: "Change an order's amount, until order.paid has been raised",
    access: "sell",
    body: model("OrderChange", orderChangeSchema),
    result: order,
    refusals: ["not_found", "order_conflict"],
    call: async ({ till, params, body, caller }) =>
      replyWith("order", await till.orders.update(params.id, body, caller.id)),
  }),
  route("POST", "/v1/orders/{id}/cancel", {
    name: "orders.cancel",
    summary: "Cancel an order, without moving any money",
    access: "sell",
    result: order,
    refusals: ["not_found"],
    call: async ({ till, params, caller }) => replyWith("order", await till.orders.cancel(params.id, caller.id)),
  }),
  route("POST", "/v1/orders/{id}/checkout", {
    name: "orders.checkout",
    summary: "Get the URL of the order's payment page, for what is still owed or a part of it",
    access: "sell",
    body: model("CheckoutInput", checkoutInputSchema),
    result: model("Checkout", z.object({ url: z.string() })),
    refusals: [
      "not_found",
      "order_conflict",
      "payment_in_progress",
      "unsupported",
      "provider_declined",
      "source_unreachable",
    ],
    async call({ till, params, body }) {
      const result = await till.orders.checkout(params.id, body);
      return result.ok ? reply({ url: result.url }) : result;
    },
  }),
  route("POST", "/v1/orders/{id}/sync", {
    name: "orders.sync",
    summary: "Read a payment from its provider now, and answer with the order",
    access: "sell",
    body: model("SyncInput", syncInputSchema),
    result: order,
    refusals: ["not_found", "unsupported", "source_unreachable"],
    call: async ({ till, params, body }) => replyWith("order", await till.orders.sync(params.id, body)),
  }),
];
