// PayPal's ids do not tell what they name, so a lead says it. So does a reference, unless it is an order or a capture.

type Kind = "order" | "refund" | "reversal" | "dispute";

export function leadTo(kind: Kind, id: string): string {
  return `${kind}:${id}`;
}

export function idsIn(leads: readonly string[], kind: Kind): string[] {
  return leads.flatMap((lead) => (lead.startsWith(`${kind}:`) ? lead.slice(kind.length + 1) : []));
}
