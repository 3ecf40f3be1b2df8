import { type Context, CUSTOMER, ORDER_AMOUNT } from "../../actors/context.js";
import { createOrder, nextOrderId } from "../../actors/shop.js";
import { SHOP, type World } from "../../world/world.js";
import { stripeOf } from "./account.js";
import { moveInvoiceOn, shortWait, showInvoice } from "./invoices.js";

// A period ends when an actor says so, so months of a subscription fit into one storm.

const MARKERS = { tillbook_shop: SHOP, tillbook_customer: CUSTOMER };

type Step = (world: World, subscriptionId: string) => void;

function drawCollecting({ sales }: World) {
  const leave = sales.pick([undefined, undefined, undefined, undefined, "draft", "open"] as const);
  return { leave, decline: sales.chance(0.2), method: sales.pick(["card", "card", "card", "delayed"] as const) };
}

const endPeriod: Step = (world, id) => {
  const invoice = stripeOf(world).subscriptions.endPeriod(id, drawCollecting(world));
  world.history.record("provider", invoice ? "subscription renewed" : "subscription cancelled", invoice?.id ?? id);
};

const changePlan: Step = (world, id) => {
  const { currency, history, sales } = world;
  const proration = sales.pick(["create_prorations", "always_invoice", "none"] as const);
  const price = { amount: sales.pick([4000, 9000]), currency };
  stripeOf(world).subscriptions.changePlan(id, price, { proration, ...drawCollecting(world) });
  history.record("customer", "plan changed", `${id} to ${price.amount}, ${proration}`);
};

/** The next invoice asks for less, or for nothing. */
const creditCustomer: Step = (world, id) => {
  const { customers, subscriptions } = stripeOf(world);
  customers.credit(subscriptions.get(id).customer, world.sales.pick([2000, 10_000]));
  world.history.record("admin", "customer credited", id);
  endPeriod(world, id);
};

const cancel: Step = (world, id) => {
  const { subscriptions } = stripeOf(world);
  const { status, cancel_at } = subscriptions.get(id);
  if (cancel_at !== null) return void subscriptions.keep(id);
  const when = world.sales.pick(["now", "period_end", "portal"] as const);
  if (status === "past_due" && when !== "portal") subscriptions.giveUp(id, when === "now" ? "canceled" : "unpaid");
  else subscriptions.cancel(id, when);
  const point = subscriptions.get(id).status === "canceled" ? "subscription cancelled" : "subscription set to end";
  world.history.record("customer", point, `${id} is ${subscriptions.get(id).status}`);
};

const STEPS = [endPeriod, endPeriod, endPeriod, endPeriod, changePlan, creditCustomer, cancel, cancel];
const RUNNING = ["trialing", "active", "past_due", "unpaid"];

/** A customer subscribes, and a few things happen to the subscription and its invoices. */
export async function subscribe(context: Context): Promise<void> {
  const { world } = context;
  const { currency, history, sales } = world;
  const { subscriptions, invoices } = stripeOf(world);
  if (sales.chance(0.15)) {
    const metadata = sales.pick([{}, { ...MARKERS, tillbook_shop: "another" }]);
    const { id } = subscriptions.create({ price: { amount: ORDER_AMOUNT, currency }, metadata });
    history.record("customer", "subscription of somebody else", id);
  }
  const { id, orderId } = await (sales.chance(0.5) ? signUpAtSession(context) : signUpDirectly(world));
  show(context, id, orderId);
  for (let left = sales.between(2, 5); left > 0; left--) {
    await shortWait(world);
    const all = invoices.all(id);
    const unsettled = all.find(({ status }) => status !== "paid" && status !== "void");
    const isRunning = RUNNING.includes(subscriptions.get(id).status);
    const invoice = unsettled ?? sales.pick(all);
    if (isRunning && sales.chance(unsettled ? 0.25 : 0.85)) sales.pick(STEPS)?.(world, id);
    else if (invoice) moveInvoiceOn(world, invoice.id);
    show(context, id, orderId);
  }
}

/** @param orderId the shop's own order, which the first invoice pays */
function show(context: Context, id: string, orderId: string | undefined): void {
  const truth = stripeOf(context.world).subscriptions.truth(id);
  context.checker.billing.seeSubscription(truth);
  for (const invoice of truth.invoices) showInvoice(context, invoice.id, (invoice.first && orderId) || invoice.id);
}

function drawTerms({ currency, history, sales }: World, mayHaveTrial: boolean) {
  const trialDays = mayHaveTrial && sales.chance(0.3) ? 14 : undefined;
  if (trialDays) history.count("trial begun");
  return { price: { amount: ORDER_AMOUNT, currency }, trialDays };
}

function signUpDirectly(world: World): { id: string; orderId?: string } {
  const terms = { ...drawTerms(world, true), metadata: MARKERS, decline: world.sales.chance(0.2) };
  const { id, status } = stripeOf(world).subscriptions.create(terms);
  world.history.record("customer", "subscription made", `${id} is ${status}`);
  return { id };
}

/** The Session has the markers, and the subscription may have none. Its payment can come well before the rest. */
async function signUpAtSession(context: Context): Promise<{ id: string; orderId?: string }> {
  const { world } = context;
  const { history, sales } = world;
  const { checkout } = stripeOf(world);
  const orderId = sales.chance(0.5) ? nextOrderId(context) : undefined;
  if (orderId) await createOrder(context, orderId);
  const session = checkout.create({
    metadata: { ...MARKERS, ...(orderId && { tillbook_order: orderId }) },
    subscription: { ...drawTerms(world, !orderId), metadata: sales.pick([{}, MARKERS]) },
  });
  if (sales.chance(0.3)) {
    checkout.complete(session, { stopAfter: "payment" });
    history.record("provider", "Session caught halfway", session.id);
    await shortWait(world);
  }
  const id = checkout.complete(session).subscription ?? "";
  history.record("customer", "subscription made by a Session", `${id}${orderId ? ` for ${orderId}` : ""}`);
  return { id, orderId };
}
