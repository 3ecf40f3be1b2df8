import * as z from "zod";
import { checked } from "../../base/input.js";
import { captureSchema } from "../../holds/service.js";
import { model, type Route, replyWith, route } from "../define-route.js";
import { keyHeader, optionalKey, requiredKey } from "../idempotency-key.js";
import { order } from "./orders.js";

const REFUSALS = [
  "invalid_request",
  "forbidden",
  "not_found",
  "order_conflict",
  "payment_conflict",
  "idempotency_conflict",
  "currency_mismatch",
  "receipt_required",
  "provider_declined",
  "unsupported",
] as const;

const statuses = { 200: "Done, or still under way: the payment's `hold.operation.status` says which" };
const releaseSchema = z.strictObject({});

export const holdRoutes: Route[] = [
  route("POST", "/v1/payments/{source}/{id}/capture", {
    name: "payments.capture",
    summary: "Take all or a part of a hold, release the rest, and wait up to 10 seconds for the provider",
    access: "capture",
    headers: keyHeader("capture"),
    body: model("Capture", captureSchema),
    optionalBody: true,
    result: order,
    statuses,
    refusals: REFUSALS,
    async call({ till, params, body, caller, request }) {
      const idempotencyKey = requiredKey(request, "capture twice");
      const input = { ...checked(captureSchema, body), idempotencyKey };
      return replyWith("order", await till.payments.capture(params.source, params.id, input, caller.id));
    },
  }),
  route("POST", "/v1/payments/{source}/{id}/release", {
    name: "payments.release",
    summary: "Release a hold, and wait up to 10 seconds for the provider",
    access: "capture",
    body: model("Release", releaseSchema),
    optionalBody: true,
    result: order,
    statuses,
    refusals: REFUSALS,
    async call({ till, params, body, caller, request }) {
      // Whoever sends an amount expects a part to stay held.
      checked(releaseSchema, body);
      const input = { idempotencyKey: optionalKey(request) };
      return replyWith("order", await till.payments.release(params.source, params.id, input, caller.id));
    },
  }),
];
