import { subscriptionSchema } from "../../billing/subscription-view.js";
import { subscriptionQuerySchema, subscriptionSyncSchema } from "../../subscriptions/service.js";
import { model, pageModel, type Route, reply, replyWith, route } from "../define-route.js";

const subscription = model("Subscription", subscriptionSchema);

export const subscriptionRoutes: Route[] = [
  route("GET", "/v1/subscriptions", {
    name: "subscriptions.list",
    summary: "List subscriptions, newest first, to learn whether a customer is active and until when",
    access: "follow",
    query: subscriptionQuerySchema,
    result: pageModel(subscription),
    call: async ({ till, query }) => reply(await till.subscriptions.list(query)),
  }),
  route("POST", "/v1/subscriptions/sync", {
    name: "subscriptions.sync",
    summary: "Read a subscription from its provider now",
    access: "sell",
    body: model("SubscriptionSync", subscriptionSyncSchema),
    result: subscription,
    refusals: ["not_found", "unsupported", "source_unreachable"],
    call: async ({ till, body }) => replyWith("subscription", await till.subscriptions.sync(body)),
  }),
];
