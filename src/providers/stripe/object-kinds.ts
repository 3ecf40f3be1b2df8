/** The kinds of Stripe object that belong to a payment. */
export type ObjectKind = "payment_intent" | "session" | "charge" | "refund" | "dispute" | "review" | "warning";

const KIND_BY_EVENT_PREFIX = new Map<string, ObjectKind>([
  ["payment_intent", "payment_intent"],
  ["checkout.session", "session"],
  ["charge", "charge"],
  ["charge.refund", "refund"],
  ["refund", "refund"],
  ["charge.dispute", "dispute"],
  ["dispute", "dispute"],
  ["review", "review"],
  ["radar.early_fraud_warning", "warning"],
]);

/** A thin event's type is that of its snapshot, after `v1.`. */
export function snapshotTypeOf(type: string): string {
  return type.startsWith("v1.") ? type.slice(3) : type;
}

/** The kind of object in a snapshot event of this type, if it belongs to a payment. */
export function objectKindOf(type: string): ObjectKind | undefined {
  return KIND_BY_EVENT_PREFIX.get(type.slice(0, type.lastIndexOf(".")));
}

/** A PaymentIntent's reference is its id. The reference of any other object starts with its kind. */
export function referenceTo(objectKind: ObjectKind, id: string): string {
  return objectKind === "payment_intent" ? id : `${objectKind}:${id}`;
}

/** Returns the kinds of object to try. An id's prefix only saves calls, so an unknown prefix tries them all. */
export function parseReference(reference: string): { objectKinds: ObjectKind[]; id: string } {
  const [, objectKind, id] = /^(session|charge|refund|dispute|review|warning):(.+)$/.exec(reference) ?? [];
  if (objectKind && id) return { objectKinds: [objectKind as ObjectKind], id };
  if (reference.startsWith("pi_")) return { objectKinds: ["payment_intent"], id: reference };
  if (reference.startsWith("cs_")) return { objectKinds: ["session"], id: reference };
  if (isChargeId(reference)) return { objectKinds: ["charge"], id: reference };
  return { objectKinds: ["payment_intent", "session", "charge"], id: reference };
}

export function isChargeId(id: string): boolean {
  return /^(ch|py)_/.test(id);
}
