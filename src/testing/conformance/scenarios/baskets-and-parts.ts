import assert from "node:assert/strict";
import type { Notice } from "../../../index.js";
import { totalsOf } from "../balances.js";
import { expectFields } from "../expect-fields.js";
import { AMOUNT, type FakeFixture, ORDER_ID } from "../fake-fixture.js";
import type { OrderFixture } from "../order-fixture.js";
import { listAll } from "../till-under-test.js";
import { Scenario } from "./scenario.js";

const PART = 1500;
const TEA = { name: "Tea <green> & чай", quantity: 3, unitAmount: 1300 };
const ITEMS = [TEA, { name: "Cup", quantity: 1, unitAmount: 1000 }];

const pageAt = ({ account }: FakeFixture, url: string) => account.pages?.().find((page) => page.url === url);

async function expectInvalid(fixture: FakeFixture, fields: object): Promise<void> {
  const calls = fixture.account.calls.length;
  const { status, body } = await fixture.checkout(fields);
  assert.deepEqual({ status, code: body.code }, { status: 400, code: "invalid_request" }, JSON.stringify(fields));
  assert.equal(fixture.account.calls.length, calls, "a bad request should call nobody");
}

/** Each `order.part_paid`, as its amount and what was then still owed. */
async function partsTold({ rig }: FakeFixture): Promise<unknown[]> {
  const notices = await listAll<Notice>(rig, "/v1/notices", { orderId: ORDER_ID });
  const parts = notices.filter(({ type }) => type === "order.part_paid");
  return parts.map(({ data }) => [data.amount, data.owed]);
}

export const BASKETS_AND_PARTS: Scenario[] = [
  new Scenario("a basket is paid for in full, and bad input leaves its page alone", async (fixture) => {
    await fixture.createOrder();
    const basket = { items: ITEMS, customerEmail: "buyer@example.com" };
    const url = await fixture.openPage(basket);
    assert.equal(pageAt(fixture, url)?.amount, AMOUNT);
    await expectInvalid(fixture, { items: [TEA] });
    await expectInvalid(fixture, { amount: AMOUNT + 1 });
    await expectInvalid(fixture, { items: ITEMS, amount: PART });
    await expectInvalid(fixture, { providerOptions: { metadata: { tillbook_order: "another" } } });
    assert.equal(await fixture.openPage(basket), url);
    await fixture.payAt(url);
    await fixture.expectPaidOnce();
  }).needing("pages"),
  new Scenario("equal parts get a page and a notice each, and the order ships after the last", async (fixture) => {
    await fixture.createOrder({ partPayments: true });
    const first = await fixture.openPage({ amount: PART });
    assert.equal(await fixture.openPage({ amount: PART }), first, "a second tab should get the same page");
    await fixture.payAt(first);
    const second = await fixture.openPage({ amount: PART });
    assert.notEqual(second, first);
    await fixture.payAt(second);
    await fixture.expectInStep();
    await fixture.expectNoticed("order.paid", 0);
    await fixture.expectOpenCases([]);

    const rest = AMOUNT - 2 * PART;
    await expectInvalid(fixture, { amount: rest + 1 });
    await fixture.payAt(await fixture.openPage());
    await fixture.sweep();
    assert.equal((await fixture.order()).totals.paid, AMOUNT);
    assert.deepEqual(await partsTold(fixture), [
      [PART, AMOUNT - PART],
      [PART, rest],
    ]);
    await fixture.expectPaidOnce();
    await fixture.expectNoticed("case.opened", 0);
  }).needing("pages"),
  new Scenario("a part that is paid another way withdraws the page for it", async (fixture) => {
    await fixture.createOrder({ partPayments: true });
    const url = await fixture.openPage({ amount: PART });
    fixture.pay({ amount: PART });
    await fixture.deliver();
    await fixture.payAt(url);
    const parts = fixture.subject.outdatedPages === "payable" ? 2 : 1;
    assert.equal((await fixture.order()).totals.paid, parts * PART);
    await fixture.expectNoticed("order.part_paid", parts);
    await fixture.expectOpenCases([]);
  }).needing("pages"),
];

/** The rehearsed scenario. The parts differ, since an account takes one payment for each order and amount. */
export async function payInParts(fixture: OrderFixture): Promise<void> {
  const { context, orderId, currency } = fixture;
  await fixture.createOrder({ partPayments: true });
  const ids: string[] = [];
  for (const amount of [PART, AMOUNT - PART]) {
    const purchase = { shop: context.shop, orderId, amount, currency, card: "succeeds" } as const;
    const id = await fixture.eventually(() => context.customer.pay(purchase));
    fixture.paymentId = id;
    ids.push(id);
    await fixture.expectAtProvider(id, { "totals.paid": fixture.money(amount) });
    await fixture.eventually(async () => {
      const records = await Promise.all(ids.map((each) => context.account.readPayment(each)));
      await context.deliverEvents(id);
      await fixture.rig.runJobs();
      const { totals, payments } = await fixture.order();
      const text = (paid: number, count: number): string => `paid ${fixture.money(paid)}, payments ${count}`;
      const books = text(totals.paid, payments.length);
      const provider = text(totalsOf(records).paid, records.length);
      fixture.seen = { books, provider };
      expectFields("books", { parts: books }, "provider", { parts: provider });
    });
    const told = ids.length === 1 ? { status: "underpaid", "order.paid": 0 } : { status: "paid", "order.paid": 1 };
    await fixture.expectShopState({ ...told, "order.part_paid": 1, cases: null });
  }
}
