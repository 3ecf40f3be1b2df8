import fc from "fast-check";
import {
  type Collecting,
  type FakeStripe,
  type Invoice,
  Refusal,
  type Subscription,
} from "../../../src/testing/index.js";
import { type StripeShop, stripeMarkers } from "../../support/stripe-shop.js";
import { DAY, HOUR, MINUTE } from "../../support/time.js";
import { PRICE, subscriberMarkers } from "./subscriber.js";

type Change = (fake: FakeStripe, subscription: Subscription, pick: number) => unknown;
type ValueOf<Arbitrary> = Arbitrary extends fc.Arbitrary<infer Value> ? Value : never;

function oneOf<const Item>(items: readonly Item[], pick: number): Item {
  if (items.length === 0) throw new Refusal("There is nothing to pick from.");
  return items[pick % items.length] as Item;
}

const OUTCOMES: Collecting[] = [
  {},
  {},
  { feeLate: true },
  { decline: true },
  { decline: true },
  { challenge: true },
  { method: "delayed" },
  { leave: "draft" },
  { leave: "open" },
];

/** A change to one of the subscription's invoices that has one of these statuses. */
function ofInvoice(
  statuses: Invoice["status"][],
  change: (fake: FakeStripe, invoice: Invoice, pick: number) => unknown,
): Change {
  return (fake, subscription, pick) => {
    const invoices = fake.invoices.all(subscription).filter(({ status }) => statuses.includes(status));
    return change(fake, oneOf(invoices, pick), pick);
  };
}

const renew: Change = (fake, subscription, pick) => fake.subscriptions.endPeriod(subscription, oneOf(OUTCOMES, pick));

/** What may happen next. The fake refuses what the state does not allow. */
const CHANGES = {
  renew,
  "renew again": renew,
  "finish a debit": ofInvoice(["open", "paid"], ({ payments, invoices }, invoice, pick) =>
    pick % 3 ? payments.succeed(invoices.intentOf(invoice)) : payments.fail(invoices.intentOf(invoice)),
  ),
  "give up": (fake, subscription, pick) => fake.subscriptions.giveUp(subscription, pick % 3 ? "unpaid" : "canceled"),
  void: ofInvoice(["open", "uncollectible"], (fake, invoice) => fake.invoices.void(invoice)),
  "write off": ofInvoice(["open"], (fake, invoice) => fake.invoices.markUncollectible(invoice)),
  "pay out of band": ofInvoice(["open"], (fake, invoice, pick) =>
    fake.invoices.payOutOfBand(invoice, pick % 2 ? {} : { recorded: false }),
  ),
  "pay a part": ofInvoice(["open"], (fake, invoice) => {
    if (invoice.amount_remaining <= 300) throw new Refusal("That would be no part.");
    fake.invoices.attach(invoice, fake.payments.pay({ amount: 300, customer: invoice.customer }));
  }),
  "credit an open invoice": ofInvoice(["open"], (fake, invoice, pick) =>
    fake.creditNotes.create(invoice, { amount: pick % 4 ? 200 : invoice.amount_remaining }),
  ),
  retry: ofInvoice(["draft", "open", "uncollectible"], (fake, invoice, pick) =>
    fake.invoices.pay(invoice, pick % 4 ? {} : { decline: true }),
  ),
  resume: (fake, subscription, pick) => fake.subscriptions.resume(subscription, oneOf(OUTCOMES, pick)),
  pause: (fake, subscription) => fake.subscriptions.pause(subscription),
  "renew and pay": (fake, subscription) => fake.subscriptions.endPeriod(subscription),
  "credit a paid invoice": ofInvoice(["paid"], (fake, invoice, pick) =>
    fake.creditNotes.create(invoice, { amount: 250, to: oneOf(["refund", "balance", "out_of_band"], pick) }),
  ),
  refund: ofInvoice(["paid"], (fake, invoice) => fake.refunds.create(fake.invoices.intentOf(invoice), { amount: 100 })),
  "charge back": ofInvoice(["paid"], (fake, invoice) => fake.disputes.chargeback(fake.invoices.intentOf(invoice))),
  "change plan": (fake, subscription, pick) =>
    fake.subscriptions.changePlan(
      subscription,
      oneOf(
        [{ amount: 3000 }, { amount: 900 }, { amount: 12_000, interval: "year" }, { amount: 0 }, { amount: 30 }],
        pick,
      ),
      {
        proration: oneOf(["always_invoice", "create_prorations", "always_invoice", "none"], pick),
        ...oneOf(OUTCOMES, pick),
      },
    ),
  "add items": (fake, subscription, pick) => {
    for (let count = 0; count < (pick % 2 ? 11 : 1); count++) fake.subscriptions.addItem(subscription, 60);
  },
  discount: (fake, subscription, pick) => fake.subscriptions.setDiscount(subscription, oneOf([100, 20, 0], pick)),
  "give credit": (fake, { customer }, pick) => fake.customers.credit(customer, oneOf([5000, 400, -700], pick)),
  "pause collection": (fake, subscription, pick) =>
    fake.subscriptions.pauseCollection(
      subscription,
      oneOf(["void", "keep_as_draft", "mark_uncollectible", null], pick),
    ),
  cancel: (fake, subscription, pick) =>
    fake.subscriptions.cancel(subscription, oneOf(["period_end", "portal", "now"], pick)),
  keep: (fake, subscription) => fake.subscriptions.keep(subscription),
} satisfies Record<string, Change>;

const NAMES = Object.keys(CHANGES) as (keyof typeof CHANGES)[];
const pick = fc.noBias(fc.nat(179));

const start = fc.record({
  /** Where the markers are. With `order`, the Session also names the order that the first invoice pays. */
  marked: fc.noBias(fc.constantFrom("subscription", "session", "order", "later", "never")),
  terms: fc.constantFrom({}, {}, {}, { trialDays: 14 }, { percentOff: 100 }),
  pick,
});
const step = fc.record({
  change: fc.noBias(fc.constantFrom(...NAMES)),
  which: fc.nat(2),
  pick,
  /** Positions counted back from the newest event: so they come in any order, some often, and the undrawn are lost. */
  deliveries: fc.array(fc.noBias(fc.nat(24)), { maxLength: 4 }),
  together: fc.boolean(),
  pause: fc.constantFrom(0, 0, 0, 0, 0, 6 * MINUTE, 3 * HOUR, 4 * DAY),
});
export const history = fc.record({
  starts: fc.array(start, { minLength: 1, maxLength: 3, size: "max" }),
  steps: fc.array(step, { maxLength: 16, size: "max" }),
  eventForm: fc.constantFrom("snapshot", "snapshot", "thin", "both"),
});

export interface Subscriber {
  subscription: Subscription;
  /** Null for a subscription that is not this shop's. */
  customer: string | null;
  /** The order that its first invoice pays, if the shop made one. */
  firstOrder?: string;
}

async function begin({ shop, fake }: StripeShop, how: ValueOf<typeof start>, customer: string): Promise<Subscriber> {
  const terms = { price: PRICE, ...how.terms };
  if (how.marked !== "session" && how.marked !== "order") {
    const metadata = how.marked === "subscription" ? subscriberMarkers(customer) : {};
    const subscription = fake.subscriptions.create({ ...terms, metadata, ...oneOf(OUTCOMES.slice(0, -2), how.pick) });
    return { subscription, customer: how.marked === "never" ? null : customer };
  }
  const firstOrder = how.marked === "order" && Object.keys(how.terms).length === 0 ? `first-${customer}` : undefined;
  if (firstOrder) await shop.createOrder({ id: firstOrder, amount: PRICE.amount, customer });
  const metadata = { ...subscriberMarkers(customer), ...(firstOrder && stripeMarkers(firstOrder)) };
  const session = fake.checkout.create({ subscription: terms, metadata });
  // The till may hear of the payment or the subscription, and read them, while the Session is still open.
  const since = fake.webhooks.pending.length;
  const early = oneOf([{ stopAfter: "payment" }, { stopAfter: "subscription" }, { decline: true }, null], how.pick);
  if (early && fake.checkout.complete(session, early).status === "open") {
    for (const event of fake.webhooks.pending.slice(since).slice(-3)) await fake.webhooks.send(event);
    await shop.runJobs();
  }
  if (session.status === "open") fake.checkout.complete(session);
  return { subscription: fake.subscriptions.get(session.subscription ?? ""), customer, firstOrder };
}

/** Makes the first change, from the drawn one on, that the subscription allows. */
function change(fake: FakeStripe, subscription: Subscription, drawn: ValueOf<typeof step>): void {
  const first = NAMES.indexOf(drawn.change);
  for (const name of [...NAMES.slice(first), ...NAMES.slice(0, first)]) {
    try {
      CHANGES[name](fake, subscription, drawn.pick);
      return;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
}

export async function play(rig: StripeShop, { starts, steps }: ValueOf<typeof history>): Promise<Subscriber[]> {
  const { shop, fake, send, settle } = rig;
  await settle();
  const subscribers: Subscriber[] = [];
  for (const [index, how] of starts.entries()) subscribers.push(await begin(rig, how, `customer-${index}`));
  const markLate = (): void => {
    for (const [index, { subscription, customer }] of subscribers.entries()) {
      const isDue = starts[index]?.marked === "later" && !subscription.metadata.tillbook_shop;
      if (isDue && customer) fake.editMetadata(subscription, subscriberMarkers(customer));
    }
  };
  for (const [index, drawn] of steps.entries()) {
    if (index === steps.length >> 1) markLate();
    change(fake, oneOf(subscribers, drawn.which).subscription, drawn);
    await shop.advance(drawn.pause);
    const events = fake.webhooks.pending.toReversed();
    const chosen = drawn.deliveries.map((position) => oneOf(events, position));
    if (drawn.together) await Promise.all(chosen.map(send));
    else for (const event of chosen) await send(event);
    if (drawn.pick % 3 > 0) await settle();
  }
  markLate();
  return subscribers;
}
