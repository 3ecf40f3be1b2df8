import * as z from "zod";
import { checked } from "../../base/input.js";
import {
  confirmationSchema,
  correctedSchema,
  correctionSchema,
  manualPaymentSchema,
  notedSchema,
  paymentMoveSchema,
  previewSchema,
} from "../../corrections/schemas.js";
import { model, type Route, reply, replyWith, route } from "../define-route.js";
import { keyHeader, requiredKey } from "../idempotency-key.js";
import { order } from "./orders.js";

const REFUSALS = [
  "forbidden",
  "not_found",
  "order_conflict",
  "payment_conflict",
  "idempotency_conflict",
  "unsupported",
  "source_unreachable",
] as const;

const noted = model("Note", notedSchema);
const correction = model("Correction", correctionSchema).schema;

export const correctionRoutes: Route[] = [
  route("POST", "/v1/payments/{source}/{id}/move", {
    name: "payments.move",
    summary: "Move a payment to another order, with its refunds, disputes and fee",
    access: "correct",
    body: model("PaymentMove", paymentMoveSchema),
    result: order,
    refusals: REFUSALS,
    call: async ({ till, params, body, caller }) =>
      replyWith("order", await till.payments.move(params.source, params.id, body, caller.id)),
  }),
  route("POST", "/v1/orders/{id}/payments", {
    name: "payments.record",
    summary: "Record a payment that was made outside any provider",
    access: "correct",
    headers: keyHeader("payment"),
    body: model("ManualPayment", manualPaymentSchema),
    result: order,
    statuses: { 201: "Recorded", 200: "This key and body have been sent before" },
    refusals: ["invalid_request", ...REFUSALS],
    async call({ till, params, body, caller, request }) {
      const key = requiredKey(request, "record it twice");
      const result = await till.payments.record(params.id, body, key, caller.id);
      return result.ok ? reply(result.order, result.changed ? 201 : 200) : result;
    },
  }),
  route("POST", "/v1/payments/manual/{id}/void", {
    name: "payments.void",
    summary: "Reverse a payment that was recorded by mistake",
    access: "correct",
    body: noted,
    result: order,
    refusals: REFUSALS,
    call: async ({ till, params, body, caller }) =>
      replyWith("order", await till.payments.void(params.id, body, caller.id)),
  }),
  route("POST", "/v1/orders/{id}/accept", {
    name: "orders.accept",
    summary: "Take an order that is underpaid or in review as paid, and waive its shortfall",
    access: "correct",
    body: noted,
    result: order,
    refusals: REFUSALS,
    call: async ({ till, params, body, caller }) =>
      replyWith("order", await till.orders.accept(params.id, body, caller.id)),
  }),
  route("POST", "/v1/corrections/preview", {
    name: "corrections.preview",
    summary: "Show what a correction would do, and change nothing",
    access: "correct",
    body: model("CorrectionToPreview", z.strictObject({ correction })),
    result: model("CorrectionPreview", previewSchema),
    refusals: REFUSALS,
    async call({ till, body, caller }) {
      checked(z.strictObject({ correction: z.unknown() }), body);
      const result = await till.corrections.preview(body.correction, caller.id);
      return result.ok ? reply({ version: result.version, changed: result.changed, changes: result.changes }) : result;
    },
  }),
  route("POST", "/v1/corrections", {
    name: "corrections.apply",
    summary: "Make any correction, with a note, and only if the orders are still as a preview showed them",
    access: "correct",
    body: model("ConfirmedCorrection", confirmationSchema.extend({ correction })),
    result: model("Corrected", correctedSchema),
    refusals: REFUSALS,
    async call({ till, body, caller }) {
      // The library checks the fields, but the body must be an object to be taken apart.
      checked(z.object({}), body);
      const { correction, ...confirmation } = body;
      const result = await till.corrections.apply(correction, confirmation, caller.id);
      return result.ok ? reply({ order: result.order, changed: result.changed }) : result;
    },
  }),
];
