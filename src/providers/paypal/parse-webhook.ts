import * as z from "zod";
import { describeIssues, idSchema } from "../../base/input.js";
import type { Markers } from "../ownership.js";
import { type ParseResult, parseJsonEvent } from "../parse-webhook.js";
import type { Meaning } from "../provider.js";
import { ownerOf } from "./ownership.js";
import { relatedId } from "./related-ids.js";
import type { OwnershipFields } from "./schemas.js";
import { disputeLinksSchema, linksSchema, ownershipSchema, parentIn, paypalIdSchema } from "./schemas.js";

/** What the webhook must subscribe to. */
export const EVENT_TYPES = [
  "CHECKOUT.ORDER.APPROVED",
  "PAYMENT.CAPTURE.COMPLETED",
  "PAYMENT.CAPTURE.PENDING",
  "PAYMENT.CAPTURE.DECLINED",
  "PAYMENT.CAPTURE.DENIED",
  "PAYMENT.CAPTURE.REFUNDED",
  "PAYMENT.CAPTURE.REVERSED",
  "CUSTOMER.DISPUTE.CREATED",
  "CUSTOMER.DISPUTE.UPDATED",
  "CUSTOMER.DISPUTE.RESOLVED",
] as const;

/** Only a shop that takes holds needs these. */
export const HOLD_EVENT_TYPES = ["PAYMENT.AUTHORIZATION.CREATED", "PAYMENT.AUTHORIZATION.VOIDED"] as const;

export const envelopeSchema = z.object({
  id: idSchema,
  event_type: idSchema,
  resource_type: z.string().nullish(),
  resource: z.unknown().optional(),
});
type Envelope = z.infer<typeof envelopeSchema>;

const compiledEnvelopeSchema = z.compile(envelopeSchema);
const compiledPaymentSchema = z.compile(ownershipSchema.extend({ id: paypalIdSchema }));
const refundSchema = z.object({ id: paypalIdSchema, links: linksSchema });
const orderSchema = z.object({ id: paypalIdSchema, purchase_units: z.array(ownershipSchema).default([]) });

const REFUND_OR_REVERSAL = /\.(REFUNDED|REVERSED)$/;

type ObjectKind = "order" | "authorization" | "capture" | "refund" | "reversal" | "dispute";

export function objectKindOf({ event_type: type, resource_type: resource }: Envelope): ObjectKind | undefined {
  if (type === "CHECKOUT.ORDER.APPROVED") return "order";
  if (type.startsWith("PAYMENT.AUTHORIZATION.")) return resource === "authorization" ? resource : undefined;
  if (type.startsWith("CUSTOMER.DISPUTE.")) return "dispute";
  if (type.startsWith("PAYMENT.REFUND.")) return "refund";
  if (!type.startsWith("PAYMENT.CAPTURE.")) return undefined;
  // In these two events the resource is the refund, although the type names the capture.
  if (resource !== "capture" && type.endsWith(".REFUNDED")) return "refund";
  return resource !== "capture" && type.endsWith(".REVERSED") ? "reversal" : "capture";
}

export function parseWebhook(body: Uint8Array, markers: Markers): ParseResult {
  return parseJsonEvent(body, compiledEnvelopeSchema, (event) => {
    return { id: event.id, type: event.event_type, mode: null, meaning: actionOf(event, markers) };
  });
}

/** Every event is only a hint. The signature covers just a CRC-32 of the body, which a forged body can match. */
export function actionOf(event: Envelope, markers: Markers): Meaning {
  const objectKind = objectKindOf(event);
  const withResource = <Resource>(schema: z.ZodType<Resource>, hint: (resource: Resource) => Meaning): Meaning => {
    const { data, error } = schema.safeParse(event.resource);
    return error ? { kind: "unreadable", problem: `resource: ${describeIssues(error)}` } : hint(data);
  };
  const hintIfOurs = (reference: string, fields: OwnershipFields, lead?: string): Meaning => {
    const owner = ownerOf(fields, markers);
    if (owner.kind === "foreign") return owner;
    return { kind: "hint", reference, orderId: owner.kind === "ours" ? owner.orderId : null, lead };
  };
  switch (objectKind) {
    case undefined:
      return { kind: "ignored" };
    case "capture":
      return withResource(compiledPaymentSchema, (capture) => {
        const meaning = hintIfOurs(capture.id, capture);
        return meaning.kind === "hint" && REFUND_OR_REVERSAL.test(event.event_type)
          ? { ...meaning, adverse: true }
          : meaning;
      });
    case "authorization":
      return withResource(compiledPaymentSchema, (hold) => hintIfOurs(hold.id, hold, relatedId(objectKind, hold.id)));
    case "order":
      return withResource(orderSchema, ({ id, purchase_units }) =>
        hintIfOurs(id, purchase_units[0] ?? {}, relatedId("order", id)),
      );
    case "refund":
    case "reversal":
      return withResource(refundSchema, ({ id, links }) =>
        adverseHint(parentIn(links, "captures"), relatedId(objectKind, id)),
      );
    case "dispute":
      return withResource(disputeLinksSchema, ({ dispute_id, disputed_transactions: [first] }) =>
        adverseHint(first?.seller_transaction_id, relatedId("dispute", dispute_id)),
      );
  }
}

function adverseHint(captureId: string | null | undefined, lead: string): Meaning {
  return { kind: "hint", adverse: true, ...(captureId ? { reference: captureId, lead } : { reference: lead }) };
}
