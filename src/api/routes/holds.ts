import * as z from "zod";
import { refuse } from "../../base/errors.js";
import { checked } from "../../base/input.js";
import { captureSchema } from "../../holds/service.js";
import { model, type Route, replyWith, route } from "../define-route.js";
import { order } from "./orders.js";

const KEY_HEADER = "Idempotency-Key";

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
    headers: { [KEY_HEADER]: "Names this one capture, in up to 255 characters. Send the same on every retry" },
    body: model("Capture", captureSchema),
    optionalBody: true,
    result: order,
    statuses,
    refusals: REFUSALS,
    async call({ till, params, body, caller, request }) {
      const idempotencyKey = request.headers.get(KEY_HEADER);
      if (!idempotencyKey)
        return refuse("invalid_request", `Send the header ${KEY_HEADER}, so that a retry gets the same answer.`);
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
      const input = { idempotencyKey: request.headers.get(KEY_HEADER) || undefined };
      return replyWith("order", await till.payments.release(params.source, params.id, input, caller.id));
    },
  }),
];
