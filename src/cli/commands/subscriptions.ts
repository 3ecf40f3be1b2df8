import type { Subscription } from "../../billing/subscription-view.js";
import { type ApiFlags, callApi, type PageFlags, printList } from "../api-client.js";
import { columns, printData } from "../output.js";

const describeSubscriptions = columns<Subscription>({
  ID: ({ id }) => id,
  CUSTOMER: ({ customer }) => customer,
  STATUS: ({ status }) => status,
  "PAID THROUGH": ({ paidThrough }) => paidThrough,
  ENDS: ({ cancelAt }) => cancelAt,
  PRICES: ({ prices }) => prices.join(" "),
});

export function list(flags: PageFlags & { customer?: string }): Promise<void> {
  return printList(flags, "subscriptions", { customer: flags.customer }, describeSubscriptions);
}

export async function sync(flags: ApiFlags, source: string, id: string): Promise<void> {
  const found = await callApi<Subscription>(flags, {
    method: "POST",
    path: ["subscriptions", "sync"],
    body: { source, id },
  });
  printData(flags, found, (subscription) => describeSubscriptions([subscription]));
}
