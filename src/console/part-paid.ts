import type { Order } from "../books/orders/view.js";
import type { Catalogue } from "../text/catalogue.js";

/** It is short by agreement, so the console does not call it underpaid. */
export function isPartPaid({ status, partPayments }: Order): boolean {
  return partPayments && status === "underpaid";
}

/** The filter's name for such orders. It is no status of the books. */
const PART_PAID = "part_paid";

export function statusChoices(t: Catalogue): [value: string, label: string][] {
  const statuses = Object.entries(t.orderStatus);
  const after = statuses.findIndex(([status]) => status === "underpaid") + 1;
  return statuses.toSpliced(after, 0, [PART_PAID, t.partPayments.status]);
}

/** What the books are asked for one of `statusChoices`. */
export function statusQuery(choice: string | undefined): { status?: string; partPayments?: boolean } {
  if (choice !== PART_PAID && choice !== "underpaid") return { status: choice };
  return { status: "underpaid", partPayments: choice === PART_PAID };
}

export function statusText(t: Catalogue, order: Order): string {
  return isPartPaid(order) ? t.partPayments.status : t.orderStatus[order.status];
}
