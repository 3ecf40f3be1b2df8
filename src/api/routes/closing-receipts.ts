import * as z from "zod";
import { checked } from "../../base/input.js";
import { closingReceiptSchema } from "../../books/orders/closing-receipt-view.js";
import { newClosingReceiptSchema } from "../../closing-receipts/service.js";
import { model, type Route, reply, route } from "../define-route.js";
import { keyHeader, requiredKey } from "../idempotency-key.js";

const REFUSALS = [
  "invalid_request",
  "forbidden",
  "not_found",
  "order_conflict",
  "idempotency_conflict",
  "body_dropped",
  "unsupported",
  "exceeds_prepaid",
] as const;

const closingReceipt = model("ClosingReceipt", closingReceiptSchema);

export const closingReceiptRoutes: Route[] = [
  route("POST", "/v1/orders/{id}/receipts", {
    name: "orders.closeReceipt",
    summary: "Have the closing fiscal receipt issued, which sets the order's prepayment off against the goods",
    access: "closeReceipts",
    headers: keyHeader("receipt"),
    body: model("NewClosingReceipt", newClosingReceiptSchema),
    result: closingReceipt,
    statuses: { 201: "Stored. Its `status` says how far it has come", 200: "This key and body have been sent before" },
    refusals: REFUSALS,
    async call({ till, params, body, caller, request }) {
      const idempotencyKey = requiredKey(request, "issue it twice");
      // The library checks the fields, but the key must come from the header alone.
      checked(z.object({ idempotencyKey: z.never("belongs in the header").optional() }), body);
      const result = await till.orders.closeReceipt(params.id, { ...body, idempotencyKey }, caller.id);
      return result.ok ? reply(result.receipt, result.created ? 201 : 200) : result;
    },
  }),
  route("POST", "/v1/orders/{id}/receipts/{receiptId}/retry", {
    name: "orders.retryReceipt",
    summary: "Send the contents of a failed or unconfirmed closing receipt again, as a new receipt",
    access: "closeReceipts",
    result: closingReceipt,
    statuses: { 201: "The new receipt", 200: "It has been retried before, and this is the receipt that came of it" },
    refusals: REFUSALS,
    async call({ till, params, caller }) {
      const result = await till.orders.retryReceipt(params.id, params.receiptId, caller.id);
      return result.ok ? reply(result.receipt, result.created ? 201 : 200) : result;
    },
  }),
];
