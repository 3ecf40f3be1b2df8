import type { Money } from "../money/money.js";
import type { Payability } from "../providers/provider.js";
import type { Order } from "./order-view.js";
import { keptOf } from "./totals.js";

/** What the order still asks for; null when it takes no payment. */
export function owedBy({ status, fulfilled, amountFrom, amount, totals }: Order): number | null {
  const open = status === "unpaid" || status === "processing" || (status === "underpaid" && amountFrom === null);
  return open && !fulfilled ? amount - keptOf(totals) : null;
}

export function payabilityOf(order: Order | null, { amount, currency }: Money): Payability {
  if (!order) return "no_such_order";
  const owed = owedBy(order);
  // Such a payment's amount may be the customer's own choice, so it cannot set the price and the order would stay unpaid.
  if (owed === null || order.amountFrom === "checkout") return "not_payable";
  if (currency !== order.currency) return "other_currency";
  return amount === owed ? "payable" : "other_amount";
}
