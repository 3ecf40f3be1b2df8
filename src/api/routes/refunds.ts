import { refundQuerySchema, refundSchema } from "../../refunds/refund-view.js";
import { newRefundSchema, noSuchRefund } from "../../refunds/service.js";
import type { Access } from "../auth.js";
import { model, pageModel, type Route, reply, replyOr, replyWith, route } from "../define-route.js";
import { keyHeader, requiredKey } from "../idempotency-key.js";

const refund = model("Refund", refundSchema);
export const refundPage = pageModel(refund);

function actionRoute(verb: "approve" | "cancel" | "abandon", access: Access, summary: string): Route {
  return route("POST", `/v1/refunds/{id}/${verb}`, {
    name: `refunds.${verb}`,
    summary,
    access,
    result: refund,
    refusals: ["not_found", "forbidden", "refund_conflict"],
    call: async ({ till, params, caller }) => replyWith("refund", await till.refunds[verb](params.id, caller.id)),
  });
}

export const refundRoutes: Route[] = [
  route("POST", "/v1/refunds", {
    name: "refunds.create",
    summary: "Request a refund, and wait up to 10 seconds for the provider's answer",
    access: "refund",
    headers: keyHeader("refund"),
    body: model("NewRefund", newRefundSchema),
    result: refund,
    statuses: { 201: "Requested; `status` says how far it has come", 200: "This key and body have been sent before" },
    refusals: [
      "invalid_request",
      "forbidden",
      "not_found",
      "idempotency_conflict",
      "refund_conflict",
      "exceeds_refundable",
      "payment_required",
      "receipt_required",
      "currency_mismatch",
      "disputed",
      "unsupported",
    ],
    async call({ till, request, body, caller }) {
      const key = requiredKey(request, "refund twice");
      const result = await till.refunds.create(body, key, caller.id);
      return result.ok ? reply(result.refund, result.created ? 201 : 200) : result;
    },
  }),
  route("GET", "/v1/refunds", {
    name: "refunds.list",
    summary: "List refunds, newest first, with those that were made at the provider",
    access: "read",
    query: refundQuerySchema,
    result: refundPage,
    call: async ({ till, query }) => reply(await till.refunds.list(query)),
  }),
  route("GET", "/v1/refunds/{id}", {
    name: "refunds.get",
    summary: "Read a refund",
    access: "read",
    result: refund,
    refusals: ["not_found"],
    call: async ({ till, params }) => replyOr(await till.refunds.get(params.id), noSuchRefund),
  }),
  actionRoute("approve", "refund", "Approve somebody else's refund, within the approver's own limit"),
  actionRoute("cancel", "refund", "Cancel a refund that has not been sent"),
  actionRoute("abandon", "reconcile", "Release an unknown refund that the provider has not made, and no longer can"),
];
