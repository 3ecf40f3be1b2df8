import * as z from "zod";
import { describeIssues, idSchema } from "../../base/input.js";
import { MINUTE, SECOND } from "../../base/time.js";
import { unlessUnreadable } from "../errors.js";
import { metadataSchema } from "../ownership.js";
import { type ParseResult, parseJsonEvent } from "../parse-webhook.js";
import type { Meaning } from "../provider.js";
import { billingKindOf } from "./billing/event-types.js";
import { billingHint, eventDataSchema, type Hint, sessionHint, thinHint } from "./billing/hints.js";
import type { StripeMarkers } from "./billing/ownership.js";
import { modeOf, paymentOf } from "./normalize.js";
import { type ObjectKind, objectKindOf, referenceTo, snapshotTypeOf } from "./object-kinds.js";
import { ownerOf } from "./ownership.js";
import { relatedIdOf } from "./radar-fraud-checks.js";
import { intentSchema, linkSchema } from "./schemas.js";

/** An older snapshot may describe a payment that has been refunded since. */
const FRESH_FOR = 5 * MINUTE;
const FINAL_TYPES = new Set(["payment_intent.succeeded", "payment_intent.canceled"]);
const SUCCESS_TYPES = new Set(["payment_intent.succeeded", "charge.succeeded"]);
const ADVERSE_KINDS = new Set<ObjectKind>(["refund", "dispute", "review"]);

const envelopeSchema = z.compile(
  z.object({
    id: idSchema,
    type: idSchema,
    livemode: z.boolean(),
    // A number, but text in a thin event.
    created: z.unknown().optional(),
    account: z.unknown().optional(),
    context: z.unknown().optional(),
    data: z.object({ object: z.unknown().optional(), previous_attributes: z.unknown().optional() }).nullish(),
    related_object: z.object({ id: idSchema }).nullish(),
  }),
);
type Envelope = z.infer<typeof envelopeSchema>;

const compiledIntentSchema = z.compile(intentSchema);

const eventObjectSchema = z.object({
  id: idSchema,
  metadata: metadataSchema,
  client_reference_id: z.string().nullish(),
  invoice: z.unknown().optional(),
  mode: z.string().nullish(),
  status: z.string().nullish(),
  payment_intent: linkSchema,
  charge: linkSchema,
  review: linkSchema,
  subscription: linkSchema,
});

export function parseWebhook(body: Uint8Array, markers: StripeMarkers, now: number): ParseResult {
  return parseJsonEvent(body, envelopeSchema, (event) => {
    return { id: event.id, type: event.type, mode: modeOf(event), meaning: actionOf(event, markers, now) };
  });
}

function actionOf(event: Envelope, markers: StripeMarkers, now: number): Meaning {
  const type = snapshotTypeOf(event.type);
  const objectKind = objectKindOf(type);
  if (!objectKind) return billingActionOf(event, type, markers);
  // Nothing has been tried yet, so there is nothing to read.
  if (type === "payment_intent.created") return { kind: "ignored" };
  if (isOfConnectedAccount(event)) return { kind: "foreign" };
  const meaning: Meaning = event.related_object
    ? { kind: "hint", reference: referenceTo(objectKind, event.related_object.id) }
    : (finalSnapshot(event, markers, now) ?? hintFrom(objectKind, event.data?.object, markers));
  if (meaning.kind !== "hint") return meaning;
  if (ADVERSE_KINDS.has(objectKind) || type === "charge.refunded") meaning.adverse = true;
  // An invoice's payment has no markers, and its invoice's event may have had it read already.
  if (meaning.orderId === null && !meaning.adverse && SUCCESS_TYPES.has(type))
    meaning.announces = { kind: "payment_succeeded" };
  return meaning;
}

function billingActionOf(event: Envelope, type: string, markers: StripeMarkers): Meaning {
  const kind = billingKindOf(type);
  if (!kind) return { kind: "ignored" };
  if (isOfConnectedAccount(event)) return { kind: "foreign" };
  if (event.related_object) return thinHint(kind, type, event.related_object.id);
  return billingHint(kind, type, eventDataSchema.parse(event.data ?? {}), markers);
}

/**
 * A connected account's money is not the shop's, and it can write any metadata. A thin event names that account only in
 * `context`. An organisation's snapshot events have `context` even for the shop's own account.
 */
function isOfConnectedAccount({ account, related_object, context }: Envelope): boolean {
  return Boolean(account || (related_object && context));
}

function finalSnapshot(
  { type, created, livemode, data }: Envelope,
  markers: StripeMarkers,
  now: number,
): Meaning | null {
  if (!FINAL_TYPES.has(type) || typeof created !== "number" || Math.abs(now - created * SECOND) >= FRESH_FOR)
    return null;
  const intent = compiledIntentSchema.safeParse(data?.object).data;
  if (!intent || type !== `payment_intent.${intent.status}` || intent.livemode === !livemode) return null;
  // Only a read can tell whether the review is still open.
  if (intent.review) return null;
  const owner = ownerOf(intent, markers);
  if (owner.kind !== "ours") return null;
  // An unreadable payment becomes a hint. The read that follows either succeeds or opens a case.
  const payment = unlessUnreadable(
    () => paymentOf(intent, Math.floor(created)),
    () => null,
  );
  return payment && { kind: "snapshot", orderId: owner.orderId, snapshot: { kind: "payment", payment } };
}

/** Finds the payment that a Stripe object belongs to, and the order that the object names. */
export function hintFrom(objectKind: ObjectKind, object: unknown, markers: StripeMarkers): Hint {
  const { data: fields, error } = eventObjectSchema.safeParse(object);
  if (!fields) return { kind: "unreadable", problem: `data.object: ${describeIssues(error)}` };
  if (objectKind !== "payment_intent" && objectKind !== "session" && objectKind !== "charge") {
    // These carry no metadata of their payment, so only a read can tell whose they are.
    const indirect = fields.charge ? referenceTo("charge", fields.charge) : referenceTo(objectKind, fields.id);
    const lead = objectKind === "review" || objectKind === "warning" ? relatedIdOf(objectKind, object) : undefined;
    return { kind: "hint", reference: fields.payment_intent ?? indirect, lead };
  }
  if (objectKind === "session" && fields.mode === "subscription") return sessionHint(fields, markers);
  const owner = ownerOf(fields, markers);
  if (owner.kind === "foreign") return { kind: "foreign" };
  if (objectKind === "session" && !fields.payment_intent && fields.status !== "complete") {
    return { kind: owner.kind === "ours" ? "ignored" : "foreign" };
  }
  return {
    kind: "hint",
    reference: fields.payment_intent ?? fields.id,
    orderId: owner.kind === "ours" ? owner.orderId : null,
    adverse: fields.review ? true : undefined,
  };
}
