import { parentOf } from "./ownership.js";
import type { InvoiceHead } from "./schemas.js";

export type BillingKind = "invoice" | "subscription" | "credit_note" | "invoice_payment";

export interface BillingReference {
  kind: BillingKind;
  id: string;
  /** Only a thin event has named it, so nothing says that it is marked. */
  thin: boolean;
}

export const subscriptionReference = (id: string): string => `subscription:${id}`;
export const invoiceReference = (id: string): string => `invoice:${id}`;
export const thinReference = (kind: BillingKind, id: string): string => `thin:${kind}:${id}`;

/** A subscription's invoices are all read under its reference. */
export function referenceOfInvoice(invoice: InvoiceHead): string {
  const parent = parentOf(invoice);
  return parent ? subscriptionReference(parent.id) : invoiceReference(invoice.id);
}

/** Also takes the bare id that a person gives. Undefined for the reference of a payment. */
export function parseBillingReference(reference: string): BillingReference | undefined {
  const [, thin, kind, id] = /^(thin:)?(invoice|subscription|credit_note|invoice_payment):(.+)$/.exec(reference) ?? [];
  if (kind && id) return { kind: kind as BillingKind, id, thin: thin !== undefined };
  if (reference.startsWith("in_")) return { kind: "invoice", id: reference, thin: false };
  return reference.startsWith("sub_") ? { kind: "subscription", id: reference, thin: false } : undefined;
}
