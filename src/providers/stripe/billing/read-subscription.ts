import { HOUR, MINUTE, SECOND } from "../../../base/time.js";
import type { Billing } from "../../billing.js";
import type { ReadContext, Reading } from "../../capabilities.js";
import type { StripeApi } from "../api-client.js";
import { modeOf } from "../normalize.js";
import { expand } from "../typed-expand.js";
import { findSession, placeFirstInvoice } from "./first-invoice.js";
import { invoiceOf, subscriptionOf } from "./normalize.js";
import { marksOf, parentOf, paysOtherShop, type StripeMarkers } from "./ownership.js";
import { type InvoiceHead, invoiceHeadSchema, subscriptionHeadSchema } from "./schemas.js";
import { isWholeInvoice, wholeInvoice, wholeSubscription } from "./whole-objects.js";

/** Each invoice comes with a copy of the subscription, so the page that every renewal reads is kept short. */
const NEWEST_INVOICES = 12;

const createdAt = ({ created }: InvoiceHead): number => (created ?? 0) * SECOND;

/** Reads a subscription with its invoices. For one that the books hold, that usually takes one call. */
export async function readSubscription(
  api: StripeApi,
  markers: StripeMarkers,
  id: string,
  { billing: known, leads }: ReadContext,
): Promise<Reading> {
  // Until a subscription is this shop's the books take only some of its invoices, so any of the others may be news.
  const from = known?.customer === undefined ? 0 : known.invoicesFrom;
  const heads = await listInvoices(
    api,
    id,
    from,
    leads.filter((lead) => !known?.storedInvoices.has(lead)),
  );
  const expanded = heads.map((head) => parentOf(head)?.object).findLast((object) => typeof object === "object");
  const found = expanded ?? (await api.find(subscriptionHeadSchema, id, (sdk) => sdk.subscriptions.retrieve(id)));
  if (!found) return { kind: "missing" };
  const subscription = await wholeSubscription(api, found);
  const marks = marksOf(subscription, markers);

  const isStored = (head: InvoiceHead): boolean => known?.storedInvoices.has(head.id) === true;
  // One that names an order can be stored before its Session is complete, and the order may need that Session's total.
  const mayLackSession = (head: InvoiceHead): boolean =>
    head === heads.at(-1) && Boolean(known?.namedOrders.has(head.id));
  const first = heads.find(
    (head) => head.billing_reason === "subscription_create" && (!isStored(head) || mayLackSession(head)),
  );
  // The books remember what the Session has said, so a renewal does not ask again.
  const needsSession = !marks.otherShop && (first || (marks.customer ?? known?.customer) === undefined);
  const session = needsSession ? await findSession(api, id) : undefined;
  const customer = marks.customer ?? (session && marksOf(session, markers).customer) ?? known?.customer;

  const billing: Billing = { kind: "billing", mode: modeOf(subscription), invoices: [] };
  if (customer !== undefined) billing.subscription = { ...subscriptionOf(subscription), customer };
  for (const head of heads) {
    if (head.status === "draft") continue;
    const named = marksOf(head, markers).orderId ?? known?.namedOrders.get(head.id) ?? null;
    if (named === null && !billing.subscription && head !== first) continue;
    // A settled invoice is passed on only if that costs no call.
    if (createdAt(head) < from && isStored(head) && !isWholeInvoice(head)) continue;
    const read = invoiceOf(await wholeInvoice(api, head), named, subscription);
    if (paysOtherShop(head, markers)) {
      if (billing.subscription || isStored(head)) billing.invoices.push({ ...read, orderId: null, ofOtherShop: true });
      continue;
    }
    const invoice =
      head === first ? await placeFirstInvoice(api, markers, { subscription, marks, session }, read) : read;
    // An unpaid one can wait for a day, and its payment has an event.
    if (invoice === "pending") billing.pending = { readAgainIn: read.status === "paid" ? MINUTE : HOUR };
    else if (invoice.orderId !== null || billing.subscription) billing.invoices.push(invoice);
  }
  return known || billing.subscription || billing.invoices.length > 0 ? billing : { kind: "foreign" };
}

/** Oldest first: those that were made from this time on, the wanted ones, and the rest of their last page. */
async function listInvoices(
  api: StripeApi,
  subscription: string,
  from: number,
  wanted: readonly string[],
): Promise<InvoiceHead[]> {
  const pages = api.pages(invoiceHeadSchema, (sdk, page) =>
    sdk.invoices.list({
      subscription,
      ...page,
      limit: from > 0 && !page.starting_after ? NEWEST_INVOICES : page.limit,
      ...expand(sdk.invoices.list, "data.payments", "data.parent.subscription_details.subscription"),
    }),
  );
  const invoices: InvoiceHead[] = [];
  for await (const page of pages) {
    invoices.push(...page);
    const hasWanted = wanted.every((id) => invoices.some((invoice) => invoice.id === id));
    if (hasWanted && page.some((invoice) => createdAt(invoice) < from)) break;
  }
  return invoices.reverse();
}
