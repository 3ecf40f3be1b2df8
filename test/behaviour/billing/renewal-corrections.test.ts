import { expect, test } from "vitest";
import { signIn } from "../../api/console/support.js";
import { expectCleanAudit } from "../../support/audit.js";
import { ORDER } from "../../support/events.js";
import { stripeMarkers } from "../../support/stripe-shop.js";
import { MINUTE } from "../../support/time.js";
import { accept, move, record } from "../corrections/support.js";
import { openEndpoints } from "../effects/support.js";
import { rowsOf } from "../statement/support.js";
import { openBillingShop, PRICE } from "./stripe-shop.js";
import { countNotices } from "./subscriber.js";

test("a renewal that was paid outside Stripe ships once its money is recorded, or it is accepted", async () => {
  const { shop, fake, deliver, sweep, subscribe } = await openBillingShop();
  const subscription = await subscribe();
  const payOutside = () => fake.invoices.payOutOfBand(fake.subscriptions.renew(subscription, { leave: "open" })).id;
  const [recorded, accepted] = [payOutside(), payOutside()];
  await deliver();
  expect(await shop.openCaseKinds()).toEqual(["invoice_unpaid", "invoice_unpaid"]);

  await record(shop, "k1", { amount: PRICE.amount }, recorded);
  await accept(shop, accepted);
  await sweep();

  for (const id of [recorded, accepted]) {
    const paid = (await shop.notices(id)).filter(({ type }) => type === "order.paid");
    expect(paid).toMatchObject([{ data: { subscriptionId: subscription.id, customer: "c-17" } }]);
  }
  expect(await shop.openCases()).toEqual([]);
  await expectCleanAudit(shop);
});

test("a renewal's payment that a person has moved stays where it was put", async () => {
  const { shop, fake, deliver, sweep, subscribe, expectInStep } = await openBillingShop();
  const invoice = fake.subscriptions.latestInvoice(await subscribe());
  const intent = fake.invoices.intentOf(invoice);
  await shop.createOrder({ amount: PRICE.amount });
  expect((await move(shop, "stripe", intent.id, ORDER.id)).status).toBe(200);
  fake.creditNotes.create(invoice, { amount: 100 });
  await deliver();
  await sweep();

  await expectInStep(intent);
  expect(await shop.openCases(ORDER.id)).toEqual([]);
  await expectCleanAudit(shop);
});

test("both orders of a payment that covers two invoices ship once accepted, and neither counts as overpaid", async () => {
  const { shop, fake, deliver, settle, sweep } = await openBillingShop();
  const ids = [ORDER.id, "A-2"];
  const payment = fake.payments.pay({ amount: 2 * ORDER.amount });
  for (const id of ids) {
    await shop.createOrder({ id });
    const invoice = fake.invoices.create({ amount: ORDER.amount, metadata: stripeMarkers(id) });
    fake.invoices.attach(fake.invoices.finalize(invoice), payment);
  }
  await deliver();
  await settle(11 * MINUTE);
  // Nobody may be advised to refund what has paid the other invoice.
  expect((await shop.openCaseKinds()).sort()).toEqual(["invoice_unpaid", "provider_mismatch"]);

  for (const id of ids) await accept(shop, id);
  await sweep();
  for (const id of ids) expect(await countNotices(shop, "order.paid", id)).toBe(1);

  // Nor when the order then gets money that is an excess.
  const holder = (await shop.order()).totals.paid > 0 ? ORDER.id : "A-2";
  await record(shop, "more", { amount: 500 }, holder);
  const excess = (await shop.openCases(holder)).find(({ kind }) => kind === "overpaid");
  const { html } = await (await signIn(shop, "finance")).get(`/cases/${excess?.id}`);
  expect(html.match(/Refund [^<]*\d[^<]*/)?.[0]).toContain("5.00");
});

test("a renewal earns points, and is in the statement with its fee", async () => {
  const { settings } = await openEndpoints();
  const { shop, fake, subscribe } = await openBillingShop(settings);
  const invoice = fake.subscriptions.latestInvoice(await subscribe());

  expect(await shop.points("c-17")).toBe(15);
  const fee = { amount: fake.totals(fake.invoices.intentOf(invoice)).fee?.amount };
  expect(await rowsOf(shop)).toMatchObject([{ orderId: invoice.id, kind: "payment", gross: PRICE.amount, fee }]);
});
