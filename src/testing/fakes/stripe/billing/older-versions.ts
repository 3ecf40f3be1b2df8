import type { Account } from "../account.js";
import type { Linkable } from "../objects.js";
import type { Invoice, InvoiceLine, Subscription } from "./objects.js";

// Billing's objects as versions before basil show them.

export function beforeBasil(account: Account, object: Linkable | InvoiceLine): object {
  const { billing } = account;
  switch (object.object) {
    case "payment_intent":
    case "charge": {
      const intent = object.object === "charge" ? object.payment_intent : object.id;
      return { ...object, invoice: billing.payments.all(intent).find((one) => one.is_default)?.invoice ?? null };
    }
    case "subscription":
      return oldSubscription(object);
    case "invoice":
      return oldInvoice(account, object);
    case "line_item":
      return "parent" in object ? oldLine(account, object) : object;
    case "credit_note": {
      const { refunds, pre_payment_amount: _before, post_payment_amount: _after, ...rest } = object;
      return { ...rest, refund: refunds[0]?.refund ?? null };
    }
    default:
      return object;
  }
}

function oldSubscription({ items, ...rest }: Subscription): object {
  const { current_period_start, current_period_end } = items.data[0] ?? {};
  const data = items.data.map(({ current_period_start: _start, current_period_end: _end, ...item }) => item);
  return { ...rest, current_period_start, current_period_end, items: { ...items, data } };
}

function oldInvoice(account: Account, { parent, amount_overpaid: _, lines, ...rest }: Invoice): object {
  const intent = rest.status === "draft" ? undefined : account.billing.defaultPaymentOf(rest)?.payment.payment_intent;
  const paid = rest.status === "paid";
  return {
    ...rest,
    charge: intent ? account.intents.get(intent).latest_charge : null,
    lines: { ...lines, data: lines.data.map((line) => oldLine(account, line)) },
    paid,
    paid_out_of_band: paid && account.billing.factsOf(rest).paidOutside > 0,
    payment_intent: intent ?? null,
    subscription: parent?.subscription_details.subscription ?? null,
    subscription_details: { metadata: parent?.subscription_details.metadata ?? null },
  };
}

function oldLine(account: Account, { parent, pricing, subtotal: _, ...rest }: InvoiceLine): object {
  const source = parent.subscription_item_details ?? parent.invoice_item_details;
  return {
    ...rest,
    ...source,
    price: pricing && account.billing.prices.get(pricing.price_details.price),
    type: source?.invoice_item ? "invoiceitem" : "subscription",
  };
}
