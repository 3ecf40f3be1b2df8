import { expect } from "vitest";
import { completeHost } from "../../../src/base/host.js";
import { DAY, HOUR, rfc3339 } from "../../../src/base/time.js";
import { NOTHING_KNOWN } from "../../../src/providers/capabilities.js";
import { paypal } from "../../../src/providers/paypal/index.js";
import { conformanceChecks, FakePayPal, paypalSubject } from "../../../src/testing/index.js";
import { paypalTestEnvironment } from "../../../src/testing/rehearsal/paypal/test-environment.js";
import type { Caller, Traffic } from "./traffic-recorder.js";

// Every fetch ends in a fake, in this process.

const ORIGIN = "http://127.0.0.1:9";
const PURCHASE = { shop: "acme", orderId: "A-1", amount: 4900, currency: "USD" };
const ORDERS = "/v2/checkout/orders";

function open(traffic: Traffic, caller: Caller) {
  traffic.caller = caller;
  const clock = { now: Date.parse("2027-01-01T00:00:00Z") };
  const now = () => clock.now;
  const fake = traffic.watch(new FakePayPal({ now }));
  return { clock, fake, options: fake.options(ORIGIN), host: completeHost({ now, fetch: fake.fetch }) };
}

/** A real till goes through all that the conformance suite knows. */
export async function conformanceTour(traffic: Traffic): Promise<void> {
  traffic.caller = "adapter";
  const watched = {
    ...paypalSubject,
    open: (...how: Parameters<typeof paypalSubject.open>) => traffic.watch(paypalSubject.open(...how)),
  };
  for (const check of conformanceChecks(watched)) await check.run();
}

/** What only PayPal has: each shape of a dispute, reversals, addresses, whole currencies and second pages. */
export async function adapterTour(traffic: Traffic): Promise<void> {
  const { clock, fake, options, host } = open(traffic, "adapter");
  const { account } = fake;
  const source = paypal(options)({ mode: "test", shop: "acme", host });
  const from = clock.now;
  await source.checkup?.("/webhooks/paypal");

  const urls = { successUrl: "https://shop.example/paid", cancelUrl: "https://shop.example/cart" };
  const page = { ...PURCHASE, ...urls, pageId: "page_1", description: null, adjustable: false };
  const shipping = {
    name: "Ann Lee",
    line1: "1 Main St",
    line2: "Flat 2",
    city: "San Jose",
    state: "CA",
    postalCode: "95131",
    country: "US",
  };
  const basket = {
    items: [{ name: "чай ".repeat(60), quantity: 7, unitAmount: 700 }],
    customerEmail: "ann@example.com",
  };
  const [long, hold] = [{ description: "чай ".repeat(100) }, { capture: "manual" } as const];
  for (const changes of [long, { currency: "JPY" }, { ...basket, currency: "HUF" }, { shipping }, basket, hold]) {
    const made = await source.checkout?.({ ...page, ...changes });
    if (made?.kind !== "made" || !made.id) throw new Error(`No page for ${JSON.stringify(changes)}`);
    await fake.payAt(made.url);
    await source.capture?.(made.id, { hold: changes === hold });
    await source.capture?.(made.id, { hold: changes === hold });
    await source.pages?.check?.(made.id, page);
  }

  const [captured, released] = [fake.hold(PURCHASE), fake.hold(PURCHASE)];
  await source.read?.(account.reauthorize(fake.authorization(captured)));
  await source.holds?.capture({ ...PURCHASE, id: "op_1", paymentId: captured, amount: 3000 });
  await source.holds?.release({ ...PURCHASE, id: "op_2", paymentId: released });
  for (const id of [captured, released]) await source.read?.(id);

  account.settings.disputeHolds = { pendingCapture: true, pendingRefund: true };
  for (const movements of ["money_movements", "fund_movements"] as const) {
    account.settings.movements = [movements];
    for (const stage of ["INQUIRY", "CHARGEBACK"] as const) {
      for (const outcome of ["RESOLVED_BUYER_FAVOUR", "RESOLVED_SELLER_FAVOUR"] as const) {
        const id = fake.pay(PURCHASE);
        const dispute = account.openDispute(fake.capture(id), stage);
        await source.read?.(id);
        for (const status of ["WAITING_FOR_BUYER_RESPONSE", "UNDER_REVIEW"] as const)
          account.updateDispute(dispute, { status });
        account.resolveDispute(dispute, outcome);
        await source.read?.(id);
      }
    }
  }

  const reversed = fake.pay(PURCHASE);
  account.reverse(fake.capture(reversed));
  for (let count = 0; count < 51; count++) fake.openChargeback(fake.pay(PURCHASE));
  fake.hideRefunds(true);
  for (const wait of [0, 4 * HOUR]) {
    clock.now += wait;
    await source.read?.(reversed, NOTHING_KNOWN);
    for (const list of source.lists ?? []) {
      let cursor: string | null = null;
      do cursor = (await list.page({ from, to: null }, cursor)).next;
      while (cursor !== null);
    }
  }
}

export async function rehearsalTour(traffic: Traffic): Promise<void> {
  const { fake, options, host } = open(traffic, "rehearsal");
  const account = await paypalTestEnvironment(options, host).open();
  for (const card of ["succeeds", "declined", "charged_back", "held"] as const) {
    const id = await account.pay({ ...PURCHASE, orderId: card, card });
    await account.readPayment(id);
    if (card === "held") await account.readPayment(await account.capture(id, 3000));
  }
  await account.release(await account.pay({ ...PURCHASE, card: "held" }));

  // Only a card's payment can be charged back.
  const id = await account.pay({ ...PURCHASE, orderId: "wallet", card: "succeeds" });
  fake.capture(id).order.card = undefined;
  await expect(account.pay({ ...PURCHASE, orderId: "wallet", card: "charged_back" })).rejects.toThrow("NOT_ELIGIBLE");
}

/** Draws each refusal from the fake, and the short replies that tillbook never asks for. */
export async function strayTour(traffic: Traffic): Promise<void> {
  const { clock, fake } = open(traffic, "stray");
  const { account } = fake;
  fake.api.tokens.set("token", Infinity);
  const ask = async (answer: string | number, path: string, body?: object | string, headers: object = {}) => {
    const response = await fake.fetch(ORIGIN + path, {
      method: body === undefined ? "GET" : "POST",
      headers: { authorization: "Bearer token", "content-type": "application/json", ...headers },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    if (typeof answer === "number") expect(response.status, path).toBe(answer);
    else expect(await response.text(), path).toContain(`"${answer}"`);
  };
  const money = (value: string, currency_code = "USD") => ({ amount: { currency_code, value } });
  const key = (id: string) => ({ "paypal-request-id": id });
  const badMoney = [
    ["CANNOT_BE_ZERO_OR_NEGATIVE", money("0.00")],
    ["DECIMAL_PRECISION", money("1.001")],
    ["DECIMALS_NOT_SUPPORTED", money("1.5", "JPY")],
  ] as const;

  const urls = { return_url: "https://shop.example/paid", cancel_url: "https://shop.example/cart" };
  const order = (unit: object, payment_source: object = { paypal: { experience_context: urls } }) => ({
    intent: "CAPTURE",
    purchase_units: [unit],
    payment_source,
  });
  const byCard = (expiry: string) => order(money("1.00"), { card: { number: "4012888888881881", expiry } });
  const withAddress = { paypal: { experience_context: { ...urls, shipping_preference: "SET_PROVIDED_ADDRESS" } } };
  await ask(201, ORDERS, order(money("1.00")));
  await ask(415, ORDERS, {}, { "content-type": "text/plain" });
  await ask("MALFORMED_REQUEST_JSON", ORDERS, "{");
  await ask("INVALID_PARAMETER_SYNTAX", ORDERS, {});
  await ask(422, ORDERS, order(money("1.00", "RUB")));
  for (const [issue, unit] of badMoney) await ask(422, ORDERS, order(unit), key(issue));
  await ask(422, ORDERS, order(money("1.00"), withAddress));
  const one = money("1.00").amount;
  const items = [{ name: "Tea", quantity: "2", unit_amount: one }];
  const inParts = (item_total: object) => ({ amount: { ...one, breakdown: { item_total } }, items });
  await ask("ITEM_TOTAL_REQUIRED", ORDERS, order({ amount: one, items }));
  await ask("ITEM_TOTAL_MISMATCH", ORDERS, order(inParts(one)));
  await ask("AMOUNT_MISMATCH", ORDERS, order(inParts(money("2.00").amount)));
  await ask("MULTI_CURRENCY_ORDER", ORDERS, order(inParts(money("1.00", "EUR").amount)));
  await ask("PAYPAL_REQUEST_ID_REQUIRED", ORDERS, byCard("2030-01"));
  await ask("CARD_EXPIRED", ORDERS, byCard("2020-01"), key("expired"));
  account.settings.takesCards = false;
  await ask(422, ORDERS, byCard("2030-01"), key("no cards"));

  const approved = (intent: "CAPTURE" | "AUTHORIZE" = "CAPTURE", action = "capture") => {
    const made = account.createOrder({ ...PURCHASE, intent });
    account.approve(made);
    return `${ORDERS}/${made.id}/${action}`;
  };
  await ask("ORDER_NOT_APPROVED", `${ORDERS}/${account.createOrder(PURCHASE).id}/capture`, {});
  await ask("ACTION_DOES_NOT_MATCH_INTENT", approved("AUTHORIZE"), {});
  const twice = approved();
  await ask(201, twice, {});
  await ask("ORDER_ALREADY_CAPTURED", twice, {});
  await ask("ACTION_DOES_NOT_MATCH_INTENT", approved("CAPTURE", "authorize"), {});
  const heldTwice = approved("AUTHORIZE", "authorize");
  await ask(201, heldTwice, {});
  await ask("ORDER_ALREADY_AUTHORIZED", heldTwice, {});
  for (const outcome of ["INSTRUMENT_DECLINED", "DUPLICATE_INVOICE_ID", "PENDING", "DECLINED"] as const) {
    account.settings.captureOutcome = outcome;
    await ask(outcome, approved(), {}, { prefer: "return=representation" });
    const status = outcome.includes("_") ? 422 : 201;
    await ask(status, approved("AUTHORIZE", "authorize"), {}, { prefer: "return=representation" });
    await ask(status, `/v2/payments/authorizations/${fake.hold(PURCHASE)}/capture`, {});
  }
  account.settings.captureOutcome = "COMPLETED";

  const hold = (status: "CREATED" | "DENIED" = "CREATED") =>
    `/v2/payments/authorizations/${account.authorize(account.createOrder(PURCHASE), status).id}`;
  const [denied, voided, partial, whole] = [hold("DENIED"), hold(), hold(), hold()];
  await ask(204, `${voided}/void`, "");
  await ask(200, `${hold()}/void`, "", { prefer: "return=representation" });
  await ask(422, `${whole}/capture`, money("1.00", "RUB"));
  for (const [issue, body] of badMoney) await ask(issue, `${whole}/capture`, body);
  await ask("AUTH_CAPTURE_CURRENCY_MISMATCH", `${whole}/capture`, money("1.00", "EUR"));
  await ask("MAX_CAPTURE_AMOUNT_EXCEEDED", `${whole}/capture`, money("99.00"));
  for (const status of [201, 200]) await ask(status, `${whole}/capture`, {}, key("whole"));
  await ask(201, `${partial}/capture`, money("1.00"));
  for (const path of [denied, voided, partial, whole]) await ask(200, path);
  for (const path of [denied, voided, whole]) await ask(422, `${path}/capture`, {});
  for (const path of [denied, voided, whole]) await ask(422, `${path}/void`, "");
  await ask(201, `${partial}/capture`, {});
  const lapsed = fake.hold(PURCHASE);
  const renewed = account.reauthorize(fake.authorization(lapsed));
  await ask("CANNOT_BE_VOIDED", `/v2/payments/authorizations/${renewed}/void`, "");
  fake.lapseHold(lapsed);
  await ask("AUTHORIZATION_EXPIRED", `/v2/payments/authorizations/${renewed}/capture`, {});

  const refundOf = (id: string) => `/v2/payments/captures/${id}/refund`;
  const [paid, disputed] = [fake.pay(PURCHASE), fake.pay(PURCHASE)];
  fake.openChargeback(disputed);
  await ask("REFUND_NOT_PERMITTED_DUE_TO_CHARGEBACK", refundOf(disputed), {});
  await ask("PENDING_CAPTURE", refundOf(fake.pay({ ...PURCHASE, outcome: "pending" })), {});
  await ask("REFUND_NOT_ALLOWED", refundOf(fake.pay({ ...PURCHASE, outcome: "declined" })), {});
  await ask(400, refundOf(paid), "{");
  await ask(400, refundOf(paid), { amount: 1 });
  await ask(422, refundOf(paid), money("1.00", "RUB"));
  for (const [issue, body] of badMoney) await ask(issue, refundOf(paid), body);
  await ask(422, refundOf(paid), money("1.00", "EUR"));
  await ask("REFUND_AMOUNT_EXCEEDED", refundOf(paid), money("99.00"));
  const gate = fake.faults.hold({ inside: true });
  const first = ask(201, refundOf(paid), {}, key("whole"));
  await gate.reached;
  await ask(409, refundOf(paid), {}, key("whole"));
  gate.open();
  await first;
  await ask(200, refundOf(paid), {}, key("whole"));
  await ask("CAPTURE_FULLY_REFUNDED", refundOf(paid), {});

  const report = (days: number, more = "") =>
    `/v1/reporting/transactions?start_date=${rfc3339(clock.now - days * DAY)}&end_date=${rfc3339(clock.now)}${more}`;
  await ask(404, report(0));
  await ask("INVALID_DATE_RANGE", report(40));
  await ask("INVALID_PARAMETER_VALUE", report(1, "&page_size=501"));
  await ask("INVALID_DATE_TIME_FORMAT", "/v1/reporting/transactions");
  await ask(400, "/v1/notifications/webhooks-events?start_time=today");
  await ask(400, "/v1/customer/disputes?update_time_after=today");
  await ask(400, "/v1/customer/disputes?page_size=51");
  await ask(400, `/v1/customer/disputes?update_time_after=${rfc3339(clock.now - 200 * DAY)}`);
  const line = { code: "T0006", of: fake.capture(paid), at: clock.now } as const;
  account.transactions.push(...Array.from({ length: 10_001 }, () => line));
  clock.now += DAY;
  await ask("RESULTSET_TOO_LARGE", report(2));

  const guarded = Object.keys(fake.api.routes).filter((route) => !/oauth2|certs|customer-support/.test(route));
  const askAll = async (status: number, routes: string[], headers?: object) => {
    for (const route of routes) {
      const [method, path = ""] = route.replace("*", "UNKNOWN").split(" ");
      await ask(status, path, method === "POST" ? {} : undefined, headers);
    }
  };
  await askAll(
    404,
    guarded.filter((route) => route.includes("*")),
  );
  for (const authorization of ["", "Bearer revoked"]) await askAll(401, guarded, { authorization });
  account.settings.features = { payments: false, refunds: false, disputes: false, transactionSearch: false };
  await askAll(
    403,
    guarded.filter((route) => !route.includes("notifications")),
  );
}
