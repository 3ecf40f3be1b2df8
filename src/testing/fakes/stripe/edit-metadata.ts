import type { Account } from "./account.js";
import { missing } from "./errors.js";
import type { Events } from "./events.js";
import { idOf, type Metadata, type Ref } from "./objects.js";

/** An empty value removes its key. */
export function merged(metadata: Metadata, changes: Metadata): Metadata {
  return Object.fromEntries(Object.entries({ ...metadata, ...changes }).filter(([, value]) => value !== ""));
}

export function editMetadata(account: Account, events: Events, ref: Ref, changes: Metadata): void {
  const object = account.find(ref);
  if (!object || !("metadata" in object)) throw missing("object", idOf(ref));
  const previous = { metadata: object.metadata };
  object.metadata = merged(object.metadata, changes);
  // PaymentIntents and Sessions change without any event.
  if (object.object === "charge") events.emit("charge.updated", object, previous);
  if (object.object === "refund") events.emit("refund.updated", object, previous);
  if (object.object === "dispute") events.emit("charge.dispute.updated", object, previous);
  if (object.object === "customer") events.emit("customer.updated", object, previous);
  if (object.object === "subscription") events.emit("customer.subscription.updated", object, previous);
  if (object.object === "invoice") events.emit("invoice.updated", object, previous);
  if (object.object === "credit_note") events.emit("credit_note.updated", object, previous);
}
