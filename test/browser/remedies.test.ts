import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { CASE_KINDS, type CaseKind } from "../../src/cases/details.js";
import type { Case } from "../../src/index.js";
import { listen } from "../../src/runtime/node/server.js";
import { settle } from "../../src/testing/conformance/till-under-test.js";
import { paypalSubject } from "../../src/testing/index.js";
import { signIn } from "../api/console/support.js";
import { ALL_READS, DECLINE, openPaidShop, SENDING } from "../behaviour/refunding/support.js";
import { HAS_CHROMIUM } from "../support/chromium-available.js";
import { payment } from "../support/events.js";
import { openProviderShop } from "../support/provider-shop.js";
import { BASKET, openReceiptShop } from "../support/receipts.js";
import { openShop, type Shop } from "../support/shop.js";
import { openStripeShop, type StripeShop, stripeMarkers } from "../support/stripe-shop.js";
import { DAY, HOUR, MINUTE } from "../support/time.js";
import { launch, openTab, sees } from "./chromium.js";

/** Somebody from finance, on the page of a case. */
class Clerk {
  constructor(
    readonly page: Page,
    readonly address: string,
  ) {}

  async press(name: string): Promise<void> {
    const main = this.page.locator("main");
    const named = { name, exact: true };
    await main.getByRole("link", named).or(main.getByRole("button", named)).click();
    await this.page.waitForLoadState();
  }

  /** From a correction's preview, back to the case. */
  async confirm(): Promise<void> {
    await this.page.getByLabel("Note").fill("Agreed with the customer");
    await this.press("Confirm");
    await this.page.waitForURL(({ pathname }) => pathname === this.address);
  }

  async check(): Promise<void> {
    await this.press("Check with the provider");
    await this.confirm();
  }

  /** The form must already hold the amount. */
  async refund(amount: string, currency = "USD"): Promise<void> {
    await this.press(`Refund ${amount} ${currency}`);
    expect(await this.page.getByLabel("Amount").inputValue()).toBe(amount);
    await this.page.getByRole("button", { name: "Review" }).click();
    await this.page.locator('form[action*="/confirm"] button').click();
    await sees(this.page, "has sent the money back");
  }
}

/** Makes a case, has `open` show it, and follows what the page offers. */
type Scenario = (open: (shop: Shop) => Promise<Clerk>) => Promise<void>;

/** A Stripe shop with one order, and whatever `pay` does about it. Its provider is slow from then on. */
async function stripeShop(pay: (stripe: StripeShop) => unknown): Promise<StripeShop> {
  const stripe = await openStripeShop();
  await stripe.shop.createOrder();
  await pay(stripe);
  await stripe.deliver();
  stripe.fake.faults.slow(800, { ...SENDING, times: Infinity });
  return stripe;
}

const SCENARIOS: Record<CaseKind, Scenario> = {
  async underpaid(open) {
    const { shop } = await stripeShop(({ pay }) => pay({ amount: 4000 }));
    const clerk = await open(shop);
    await sees(clerk.page, "Resolving does not ship the order.");
    await clerk.press("Record a payment of 9.00 USD");
    expect(await clerk.page.getByLabel("Amount").inputValue()).toBe("9.00");
    await clerk.page.goBack();
    await clerk.press("Accept and ship instead");
    await clerk.confirm();
    await sees(clerk.page, /Resolved by\s*finance.*Accepted the order.*Agreed with the customer/);
    expect(await shop.order()).toMatchObject({ status: "paid", totals: { waived: 900 } });
  },

  async overpaid(open) {
    const { shop } = await stripeShop(({ pay }) => pay({ amount: 5300 }));
    await (await open(shop)).refund("4.00");
  },

  async currency_mismatch(open) {
    const { shop } = await stripeShop(({ pay }) => [pay({ amount: 4500, currency: "eur" }), pay()]);
    await (await open(shop)).refund("45.00", "EUR");
  },

  async paid_after_cancel(open) {
    const { shop } = await stripeShop(({ shop, pay }) => shop.cancelOrder().then(() => pay()));
    await (await open(shop)).refund("49.00");
  },

  async unmatched_payment(open) {
    const { shop, settle } = await stripeShop(({ pay }) => pay({ orderId: "A-1010" }));
    await settle(11 * MINUTE);
    const clerk = await open(shop);
    await clerk.press("Move 49.00 USD to another order");
    await clerk.page.locator("main").getByLabel("Order").fill("A-1001");
    await clerk.press("Review");
    await clerk.confirm();
    expect((await shop.order()).status).toBe("paid");
  },

  async invoice_unpaid(open) {
    const { shop } = await stripeShop(({ fake: { invoices } }) => {
      const invoice = invoices.create({ amount: 4900, metadata: stripeMarkers() });
      invoices.finalize(invoice);
      invoices.payOutOfBand(invoice);
    });
    const clerk = await open(shop);
    await sees(clerk.page, "was marked as paid outside stripe");
    await clerk.press("Record a payment of 49.00 USD");
    await clerk.press("Review");
    await clerk.confirm();
    expect((await shop.order()).status).toBe("paid");
  },

  async wrong_mode(open) {
    const shop = await openShop();
    await shop.send(payment({ mode: "live", id: "evt_live" }));
    const clerk = await open(shop);
    await clerk.press("See the provider's messages");
    await sees(clerk.page, "evt_live");
    await clerk.page.goBack();
    await clerk.page.getByLabel("What was done").fill("The address is corrected");
    await clerk.press("Resolve the case");
  },

  async bad_signature(open) {
    const { shop, pay, deliver } = await openStripeShop({ stripe: { webhookSecret: "whsec_lastYearsSecret" } });
    await shop.createOrder();
    pay();
    for (let round = 0; round < 10; round++) await deliver();
    const clerk = await open(shop);
    await clerk.press("See the provider's messages");
    await sees(clerk.page, /signature/i);
    await shop.restart({ sources: { stripe: {} } });
    await deliver();
  },

  async refund_unknown(open) {
    const { shop, fake, admin, settle } = await openPaidShop();
    fake.faults.fail({ ...SENDING, times: Infinity });
    await admin.refund();
    await settle(MINUTE);
    await shop.advance(DAY);
    fake.faults.clear();
    const clerk = await open(shop);
    await clerk.press("Abandon the refund");
    await clerk.page.locator('form[action$="/abandon"] button').click();
    await sees(clerk.page, "never made it");
  },

  async refund_failed(open) {
    const { shop, fake, admin } = await openPaidShop();
    fake.faults.fail({ ...SENDING, ...DECLINE });
    await admin.refund();
    await (await open(shop)).refund("10.00");
  },

  async refund_returned(open) {
    const { shop, fake, payment, deliver } = await openPaidShop();
    const refund = fake.refunds.create(payment);
    await deliver();
    fake.refunds.setStatus(refund, "requires_action");
    await deliver();
    const clerk = await open(shop);
    await clerk.check();
    await sees(clerk.page, "The case is still open.");
    fake.refunds.setStatus(refund, "pending");
    fake.refunds.setStatus(refund, "succeeded");
    await clerk.check();
  },

  async receipt_failed(open) {
    const { shop, account, paymentId, skip } = await openReceiptShop(BASKET);
    account.finishReceipt?.(paymentId, "failed");
    await skip(2 * HOUR);
    const clerk = await open(shop);
    account.finishReceipt?.(paymentId, "succeeded");
    await clerk.check();
  },

  async provider_mismatch(open) {
    const { shop, fake, payment, sync } = await openPaidShop();
    fake.faults.edit((intent) => ({ ...intent, amount_received: 1000 }), { path: /^\/v1\/payment_intents\// });
    await sync(payment);
    const clerk = await open(shop);
    await sees(clerk.page, "gives the amount as 10.00 USD, but the books have 49.00 USD");
    fake.faults.slow(800);
    await clerk.check();
  },

  async fraud_review(open) {
    const { shop } = await stripeShop(({ pay }) => pay({ review: true }));
    const clerk = await open(shop);
    await sees(clerk.page, "Resolving does not ship the order.");
    await clerk.press("Accept the order");
    await clerk.confirm();
    expect(await shop.noticeTypes()).toContain("order.paid");
  },

  async fraud_warning(open) {
    const { shop } = await stripeShop(({ fake, pay }) => fake.radar.warn(pay()));
    await (await open(shop)).refund("49.00");
  },

  async capture_failed(open) {
    const { shop, account, checkout, deliver, createOrder } = await openProviderShop(paypalSubject);
    await createOrder();
    await account.payAt((await checkout()).body.url);
    account.account.settings.captureOutcome = "DUPLICATE_INVOICE_ID";
    await deliver();
    const clerk = await open(shop);
    await clerk.press("Cancel the order");
    await clerk.confirm();
  },

  async dispute(open) {
    const { shop, fake, payment, deliver } = await openPaidShop();
    const dispute = fake.disputes.chargeback(payment);
    await deliver();
    const clerk = await open(shop);
    await sees(clerk.page, /Answer by \d.*Reason\s*The customer/);
    const link = clerk.page.getByRole("link", { name: "Open the dispute at the provider" });
    expect(await link.getAttribute("href")).toMatch(/^https:\/\/dashboard\.stripe\.com\//);
    fake.disputes.win(fake.disputes.respond(dispute));
    await clerk.check();
  },

  async effect_failed(open) {
    let isDown = true;
    const shop = await openShop({ on: { "order.paid": () => (isDown ? Promise.reject(new Error("down")) : null) } });
    await shop.createOrder();
    await shop.send(payment());
    await settle(shop, MINUTE);
    const clerk = await open(shop);
    isDown = false;
    await clerk.press("Send the notices again");
    await shop.runJobs();
  },

  async event_failed(open) {
    const { shop, fake, payment, deliver, settle } = await openPaidShop();
    fake.faults.nonsense({ times: Infinity });
    fake.refunds.create(payment);
    await deliver();
    await settle(MINUTE);
    const clerk = await open(shop);
    fake.faults.clear();
    await clerk.check();
  },

  async missed_webhooks(open) {
    const { shop, pay, sweep, deliver, settle } = await openStripeShop();
    await shop.createOrder();
    pay();
    await shop.advance(2 * HOUR);
    await sweep();
    const clerk = await open(shop);
    await deliver();
    await clerk.press("Check all recent payments");
    await settle();
  },

  async source_unreachable(open) {
    const { shop, fake, payment, deliver, settle } = await openPaidShop();
    fake.faults.fail(ALL_READS);
    fake.refunds.create(payment);
    await deliver();
    await settle(MINUTE);
    const clerk = await open(shop);
    fake.faults.clear();
    await clerk.press("Check all recent payments");
    await shop.runJobs();
  },
};

test("every kind of case has a scenario", () => {
  expect(Object.keys(SCENARIOS).sort()).toEqual([...CASE_KINDS].sort());
});

describe.skipIf(!HAS_CHROMIUM)("in Chromium", { timeout: 120_000 }, () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser.close());

  /** Serves the shop's console on loopback, with the shop's own clock. */
  async function clerkAt(shop: Shop, { id }: Case): Promise<Clerk> {
    const fetch = async (request: Request) => {
      const { pathname, search } = new URL(request.url);
      const body = request.method === "POST" ? await request.text() : undefined;
      return shop.fetch(pathname + search, { method: request.method, headers: request.headers, body });
    };
    const deliver = () => Promise.reject(new Error("webhooks go straight to the shop"));
    const server = await listen({ basePath: "", fetch, deliver }, { host: "127.0.0.1", port: 0, stopLimitMs: 1 });
    onTestFinished(() => server.stop());
    const page = await openTab(browser, server.url);
    const { cookies } = await signIn(shop, "finance");
    await page.context().addCookies([...cookies].map(([name, value]) => ({ name, value, url: server.url })));
    const clerk = new Clerk(page, `/console/cases/${id}`);
    await page.goto(clerk.address);
    return clerk;
  }

  test.each(CASE_KINDS)("a case of the kind %s is closed from its own page", async (kind) => {
    let clerk: Clerk | undefined;
    await SCENARIOS[kind](async (shop) => {
      const cases = await shop.openCases();
      expect(cases).toMatchObject([{ kind }]);
      clerk = await clerkAt(shop, cases[0] as Case);
      return clerk;
    });
    await clerk?.page.goto(clerk.address);
    expect(await clerk?.page.locator("main .title .badge").innerText()).toBe("Resolved");
  });
});
