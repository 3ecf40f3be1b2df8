import type { Explain } from "../../base/errors.js";
import { SECOND } from "../../base/time.js";
import type { Notice, Order, Subscription } from "../../index.js";
import { Disagreement, expectFields, type Fields } from "../conformance/expect-fields.js";
import type { OrderFixture } from "../conformance/order-fixture.js";
import { UnsupportedScenario } from "../conformance/test-account.js";
import { AMOUNT } from "../conformance/till-client.js";
import { callOrThrow, listAll } from "../conformance/till-under-test.js";
import { insist } from "./insist.js";
import { deliver } from "./sync-from-provider.js";
import type { SubscriptionRecord, TestClock } from "./test-clock.js";

const CUSTOMER = "rehearsal";

/** A subscription starts, and renews a month later. Each of its two invoices must be one paid order. */
export async function playRenewal(fixture: OrderFixture, clock: TestClock | undefined): Promise<void> {
  if (!clock)
    throw new UnsupportedScenario("tillbook follows no subscriptions here: each renewal is an ordinary order.");
  const { rig, sourceName: source, currency, context } = fixture;
  const terms = { shop: context.shop, customer: CUSTOMER, amount: AMOUNT, currency };
  const id = await fixture.eventually(() => clock.subscribe(terms));
  const sync = () => callOrThrow(rig, "POST", "/v1/subscriptions/sync", { source, id });
  const agree = (invoices: number, catchUp: (record: SubscriptionRecord) => Promise<unknown>) =>
    fixture.eventually(async () => {
      const record = await clock.read(id);
      await catchUp(record);
      await rig.runJobs();
      await compare(fixture, id, record, invoices);
      return record;
    });

  const { periodEnd } = await agree(1, sync);
  await fixture.eventually(() => clock.advancePast(periodEnd));
  await awaitClock(fixture, clock);
  let heard = 0;
  await agree(2, async ({ invoices: [, renewal] }) => {
    const deliveries = renewal ? await clock.deliveries(renewal.id) : [];
    heard += deliveries.length;
    await deliver(fixture, deliveries);
  }).catch((error: unknown) => {
    // A provider may leave what happens on a test clock out of its list of events.
    if (heard > 0 || !(error instanceof Disagreement)) throw error;
    return agree(2, sync);
  });
}

/** Answers with a sentence if something may be left. */
export async function removeTestClock(clock: TestClock | undefined, explain: Explain): Promise<string[]> {
  try {
    await insist(async () => clock?.remove());
    return [];
  } catch (error) {
    const advice = "Delete it at the provider, or let it lapse.";
    return [`A test clock with one subscription may be left (${explain(error)}). ${advice}`];
  }
}

async function awaitClock(fixture: OrderFixture, clock: TestClock): Promise<void> {
  const { slow } = fixture.context.timeouts;
  const check = async (): Promise<void> =>
    expectFields("provider", { advancing: await clock.isAdvancing() }, "scenario", { advancing: false });
  await fixture.eventually(check, slow).catch((error: unknown) => {
    if (!(error instanceof Disagreement)) throw error;
    throw new UnsupportedScenario(
      `The provider had not moved its test clock after ${slow / SECOND} s. A longer --wait may show it.`,
    );
  });
}

async function compare(fixture: OrderFixture, id: string, record: SubscriptionRecord, wanted: number): Promise<void> {
  const { rig } = fixture;
  const [booked] = await listAll<Subscription>(rig, "/v1/subscriptions", { customer: CUSTOMER });
  const orders = (await listAll<Order>(rig, "/v1/orders")).filter(({ subscriptionId }) => subscriptionId === id);
  const notices = (await listAll<Notice>(rig, "/v1/notices")).filter(({ data }) => data.subscriptionId === id);
  const count = (wantedType: string): number => notices.filter(({ type }) => type === wantedType).length;
  const sideOf = (status: string | null, paidThrough: string | null, paid: number[]): Fields => ({
    status,
    paid: paid.map((amount) => fixture.money(amount)).join(" + "),
    paidThrough,
  });
  const inBooks = record.invoices.map((invoice) => orders.find((order) => order.id === invoice.id)?.totals.paid ?? 0);
  const books = sideOf(booked?.status ?? null, booked?.paidThrough ?? null, inBooks);
  const atProvider = record.invoices.map(({ paid }) => paid);
  const provider = sideOf(record.status, new Date(record.periodEnd).toISOString(), atProvider);
  fixture.seen = { books: `${books.status}, ${books.paid}`, provider: `${provider.status}, ${provider.paid}` };
  fixture.paymentId = record.invoices.at(-1)?.paymentId ?? null;

  const paid = Array(wanted).fill(fixture.money(AMOUNT)).join(" + ");
  expectFields("provider", provider, "scenario", { status: "active", paid });
  expectFields("books", books, "provider", provider);
  const told = { "order.paid": count("order.paid"), "subscription.started": count("subscription.started") };
  expectFields("books", told, "scenario", { "order.paid": wanted, "subscription.started": 1 });
}
