import * as z from "zod";
import { DAY, MINUTE, SECOND } from "../../../base/time.js";
import type { InvoiceState } from "../../billing.js";
import { listSchema, PAGE_SIZE, type StripeApi } from "../api-client.js";
import { checkoutOf } from "../normalize.js";
import { linkSchema, type Session, sessionSchema } from "../schemas.js";
import { type BillingMarks, marksOf, type StripeMarkers } from "./ownership.js";
import type { Subscription } from "./schemas.js";

/** A Session completes moments after its payment. Past this, an open one is another buyer's, or was abandoned. */
const COMPLETES_WITHIN = 15 * MINUTE;
const SESSION_LIFETIME = DAY;

const openSessionSchema = sessionSchema.extend({ customer: linkSchema });
const openSessionsSchema = listSchema.extend({ data: z.array(openSessionSchema) });

/** What is known of how a subscription began. */
interface Origin {
  subscription: Subscription;
  /** The subscription's own. */
  marks: BillingMarks;
  session: Session | undefined;
}

/** The Session that made a subscription. It may not name the subscription until it is complete. */
export async function findSession(api: StripeApi, subscription: string): Promise<Session | undefined> {
  const sessions = await api.all(sessionSchema, (sdk, page) => sdk.checkout.sessions.list({ subscription, ...page }));
  return sessions.find((session) => session.subscription === subscription);
}

/**
 * Gives a subscription's first invoice the order that it pays, if there is one. It is `pending` while a Session may yet
 * name one, since it would otherwise become an order of its own too, and the goods would go out twice.
 */
export async function placeFirstInvoice(
  api: StripeApi,
  markers: StripeMarkers,
  origin: Origin,
  invoice: InvoiceState,
): Promise<InvoiceState | "pending"> {
  const { subscription, marks } = origin;
  let { session } = origin;
  const wouldBeOwnOrder = !session && marks.customer !== undefined && !invoice.orderId && !marks.orderId;
  if (wouldBeOwnOrder && isRecent(api.providerTime(), subscription, invoice)) {
    if (await mayHaveOpenSession(api, markers, origin)) return "pending";
    // A Session that completed between the two calls was in neither answer.
    session = await findSession(api, subscription.id);
  }
  const named = session && marksOf(session, markers).orderId;
  const orderId = invoice.orderId ?? named ?? marks.orderId ?? null;
  const checkout = session?.currency === invoice.currency ? checkoutOf(session, invoice.currency) : {};
  const { checkoutTotal = null } = checkout;
  return {
    ...invoice,
    orderId,
    checkout: orderId && checkoutTotal !== null ? { ...checkout, checkoutTotal } : undefined,
  };
}

function isRecent(now: number, { created }: Subscription, { paidAt }: InvoiceState): boolean {
  return now - created * SECOND < SESSION_LIFETIME && now - (paidAt ?? now) < COMPLETES_WITHIN;
}

/** Whether an open Session names an order, and could be this buyer's. */
async function mayHaveOpenSession(api: StripeApi, markers: StripeMarkers, origin: Origin): Promise<boolean> {
  const { subscription, marks } = origin;
  const created = { gte: Math.max(0, subscription.created - SESSION_LIFETIME / SECOND), lte: subscription.created };
  const { data, has_more } = await api.call(openSessionsSchema, (sdk) =>
    sdk.checkout.sessions.list({ status: "open", created, limit: PAGE_SIZE }),
  );
  const mayBeIt = (session: z.infer<typeof openSessionSchema>): boolean => {
    const { orderId, customer = marks.customer } = marksOf(session, markers);
    if (session.mode !== "subscription" || orderId === undefined || customer !== marks.customer) return false;
    const isOfOther = session.subscription && session.subscription !== subscription.id;
    return !isOfOther && (!session.customer || session.customer === subscription.customer);
  };
  // A busy shop has thousands of open Sessions, and a short wait costs less than listing them.
  return has_more || data.some(mayBeIt);
}
