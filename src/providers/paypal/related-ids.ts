// An id does not show its type, so related ids have a prefix. So do references, except to an order or a payment.

/** A `hold` is a dispute's hold that PayPal shows as a refund. `held` names a dispute that has held money. */
type Kind = "order" | "authorization" | "refund" | "reversal" | "dispute" | "hold" | "held";

export function relatedId(kind: Kind, id: string): string {
  return `${kind}:${id}`;
}

export function idsIn(leads: readonly string[], kind: Kind): string[] {
  return leads.flatMap((lead) => (lead.startsWith(`${kind}:`) ? lead.slice(kind.length + 1) : []));
}
