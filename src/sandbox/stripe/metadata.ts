import type { Account } from "./account.js";
import { missing } from "./errors.js";
import type { Events } from "./events.js";
import { idOf, type Metadata, type Ref, type Subject } from "./objects.js";

// PaymentIntents and Sessions change without any event.
const UPDATED: Record<string, string> = {
  charge: "charge.updated",
  refund: "refund.updated",
  dispute: "charge.dispute.updated",
};

/** An empty value removes its key. */
export function merged(metadata: Metadata, changes: Metadata): Metadata {
  return Object.fromEntries(Object.entries({ ...metadata, ...changes }).filter(([, value]) => value !== ""));
}

export function editMetadata(account: Account, events: Events, ref: Ref, changes: Metadata): void {
  const object = account.find(ref);
  if (!object || !("metadata" in object)) throw missing("object", idOf(ref));
  const subject = object as Extract<Subject, { metadata: Metadata }>;
  const { metadata } = subject;
  subject.metadata = merged(metadata, changes);
  const type = UPDATED[subject.object];
  if (type) events.emit(type, subject, { metadata });
}
