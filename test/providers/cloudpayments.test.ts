import { createHmac } from "node:crypto";
import { describe, expect, test } from "vitest";
import { type Host, systemHost } from "../../src/base/host.js";
import { DAY } from "../../src/base/time.js";
import { diagnose } from "../../src/cli/diagnose-signature/diagnose.js";
import { type CloudPaymentsOptions, cloudpayments } from "../../src/providers/cloudpayments/index.js";
import { worldOf } from "../../src/testing/fakes/clock-and-random.js";
import { FakeCloudPayments } from "../../src/testing/index.js";
import { readProviderText } from "../support/provider-sample-data.js";

const purchase = { shop: "acme", orderId: "A", amount: 4900, currency: "RUB" };

function open(changes: Partial<CloudPaymentsOptions> = {}, fetch?: Host["fetch"]) {
  const account = new FakeCloudPayments(worldOf({}), "test");
  const options = { ...account.options("http://127.0.0.1"), readsPerSecond: 1e6, ...changes };
  const host = { ...systemHost, fetch: fetch ?? account.fetch };
  return { account, source: cloudpayments(options)({ mode: "test", shop: "acme", host }) };
}

test.each([
  [{ publicId: undefined }, "publicId is missing"],
  [{ publicId: "pk:1" }, "publicId must be"],
  [{ apiSecret: " " }, "apiSecret is empty"],
  [{ inn: "77088" }, "inn must be the seller's INN"],
  [{ apiUrl: "http://relay.example" }, "apiUrl must use https:"],
])("%j stops the start", (changes, message) => {
  expect(() => open(changes)).toThrow(message);
});

test.each([
  ["pay", "hello", { problem: expect.stringContaining("no TransactionId") }],
  ["pay", "TransactionId=9223372036854775808", { problem: expect.stringContaining("TransactionId") }],
  ["pay", '{"TransactionId":9223372036854775807}', { meaning: { reference: "9223372036854775807", orderId: null } }],
  ["pay", "TransactionId=1&OperationType=CardPayout", { meaning: { kind: "ignored" } }],
  ["pay", "TransactionId=1&InvoiceId=A&SubscriptionId=sc_1", { meaning: { kind: "foreign" } }],
  ["pay", "TransactionId=2&PaymentTransactionId=1", { meaning: { reference: "1", lead: "refund:2" } }],
  ["receipt", "TransactionId=&FiscalSign=123", { meaning: { kind: "ignored" } }],
  ["check", "TransactionId=1&InvoiceId=A&Amount=1.005&Currency=RUB", { meaning: { kind: "unreadable" } }],
  [
    "check",
    '{"TransactionId":1,"Amount":90071992547409.91,"Currency":"RUB","Data":{"tillbook_shop":"acme","tillbook_order":7}}',
    { meaning: { kind: "question", orderId: "7", money: { amount: Number.MAX_SAFE_INTEGER } } },
  ],
])("%s with %s", (kind, body, expected) => {
  expect(open({ orderKey: "InvoiceId" }).source.parse(Buffer.from(body), 0, kind)).toMatchObject(expected);
});

test("an order with no fixed amount gets no invoice", async () => {
  const page = { description: null, successUrl: "https://shop.invalid", cancelUrl: "https://shop.invalid" };
  const answer = await open().source.checkout?.({ ...purchase, ...page, adjustable: true });
  expect(answer).toMatchObject({ code: "amount_not_fixed" });
});

test("a test site never gets more reads at once than it takes", async () => {
  const { account, source } = open();
  account.faults.slow(5, { inside: true, times: Infinity });
  await Promise.all(Array.from({ length: 8 }, () => source.read?.(account.pay(purchase))));
  expect(new Set(account.calls.map(({ status }) => status))).toEqual(new Set([200]));
});

test("a refund leaves at once, however many others wait for their answers", async () => {
  const { account, source } = open();
  const gate = account.faults.hold({ times: Infinity });
  const sent = Array.from({ length: 8 }, (_, index) =>
    source.refunds?.send({ ...purchase, id: `rf_${index}`, paymentId: account.pay(purchase) }),
  );
  await expect.poll(() => account.calls.filter((call) => account.isRefundCall(call)).length).toBe(8);
  gate.open();
  await Promise.allSettled(sent);
});

test("a transaction with only its Iso dates is read in UTC", async () => {
  const { account, source } = open({ orderKey: "InvoiceId" });
  const payment = { TransactionId: 7, Type: 0, InvoiceId: "A", Amount: 49, Currency: "RUB", TestMode: true };
  const Model = { ...payment, Status: "Authorized", CreatedDateIso: "2021-10-30T04:00:06" };
  account.faults.nonsense({ body: { Success: true, Model } });
  expect(await source.read?.("7")).toMatchObject({ payment: { at: 1635566406000 } });
});

test.each([
  [70.89, 12.78, 7089],
  [58.11, 12.78, 7089],
  [39, 8.58, 4758],
  [70.89, null, 7089],
  [70.89, 3.5, 7089],
  [0.06, 0.01, 6],
])("TotalFee %d with VatAboveTotalFee %s is a fee of %i", async (TotalFee, VatAboveTotalFee, amount) => {
  const { account, source } = open({ orderKey: "InvoiceId" });
  const payment = { TransactionId: 7, Type: 0, InvoiceId: "A", Amount: 1490, Currency: "RUB", TestMode: true };
  const Model = { ...payment, Status: "Completed", CreatedDate: `/Date(${Date.now()})/`, TotalFee, VatAboveTotalFee };
  account.faults.nonsense({ body: { Success: true, Model } });
  expect(await source.read?.("7")).toMatchObject({ payment: { fee: { amount } } });
});

describe("before a refund, a chargeback list", () => {
  const refunding = { unconfirmed: false, refundIds: [], leads: [], unanswered: [], refunding: true };
  const list = { path: "/chargebacks/list", times: Infinity };

  test.each([
    [404, ""],
    [403, { Success: false, Message: null }],
    [200, { Success: false, Message: "Access denied" }],
  ])("that is withheld with %i %j holds up only a payment known to have one", async (status, body) => {
    const { account, source } = open();
    const id = account.pay(purchase);
    account.faults.nonsense({ ...list, status, body });
    expect(await source.read?.(id, refunding)).toMatchObject({ kind: "payment", disputes: [] });
    await expect(source.read?.(id, { ...refunding, disputeIds: ["1"] })).rejects.toThrow();
  });

  test.each([
    [500, { Success: false, Message: "An error has occurred." }],
    [200, { Success: false, Message: "Timeout" }],
  ])("that fails with %i %j fails the read", async (status, body) => {
    const { account, source } = open();
    account.faults.nonsense({ ...list, status, body });
    await expect(source.read?.(account.pay(purchase), refunding)).rejects.toThrow(body.Message);
  });
});

test("a sweep of more than a year asks for chargebacks a year at a time", async () => {
  const { account, source } = open();
  const id = account.pay(purchase);
  account.openChargeback(id);
  const list = source.lists?.find(({ name }) => name === "chargebacks");
  const window = { from: Date.now() - 400 * DAY, to: null };
  const first = await list?.page(window, null);
  expect(first?.sightings).toEqual([]);
  expect(await list?.page(window, first?.next ?? null)).toMatchObject({ sightings: [{ reference: id }], next: null });
});

test.each([
  [{ pay: { HttpMethod: "GET" } }, "webhook_endpoint", "error", "pay is set to GET"],
  [{ fail: { Address: "https://a:secret@shop.invalid/x" } }, "webhook_endpoint", "warning", "address of fail"],
  [{ refund: { IsEnabled: false } }, "webhook_events", "error", "off: refund"],
  [{ check: { IsEnabled: false } }, "webhook_events", "warning", "off: check"],
] as const)("doctor finds fault with %j", async (notifications, check, level, words) => {
  const { account, source } = open();
  account.settings.notifications = notifications;
  const { remarks } = (await source.checkup?.("/webhooks/cloudpayments")) ?? {};
  expect(remarks?.[check]).toMatchObject({ level, summary: expect.stringContaining(words) });
  expect(JSON.stringify(remarks)).not.toContain("secret");
});

describe("receipts", () => {
  const { receipts } = open().source;
  const tea = { Label: "Чай", Price: 490, Quantity: 3, Amount: 1400, Vat: 22 };
  const money = { amount: 140000, currency: "RUB" };

  test.each([
    [{ Items: [{ ...tea, Amount: 1399.99 }] }, "add up to 1399.99 RUB"],
    [{ Items: [{ ...tea, Price: 400 }] }, "items.0.amount: must not be more"],
    [{ Items: [{ ...tea, Price: 490.001 }] }, "items.0.price: must be a whole number"],
    [{ Items: [tea], amounts: { electronic: 1000 } }, "amounts.electronic: must be 1400.00"],
    [{ Items: [tea], amounts: { electronic: 1400, credit: 1 } }, "amounts.credit: must be 0"],
    [{ Items: [{ ...tea, Vat: undefined }] }, "items.0.vat: must be a VAT rate"],
    [{ Items: [{ ...tea, Vat: "22%" }] }, "items.0.vat: must be a VAT rate"],
    [{ Items: [{ ...tea, Vat: 0.22 }] }, "items.0.vat: must be a VAT rate"],
    [{ Items: [{ ...tea, Quantity: 3.001 }] }, "items.0.quantity: must have at most 2 decimals"],
    [{ Items: [], items: [tea] }, "two spellings"],
  ])("%j is refused", (receipt, fault) => {
    expect(receipts?.check(receipt, money)).toContain(fault);
  });

  test.each([{ Vat: null }, { Vat: 0 }, { Vat: "122" }, { Quantity: 2.86 }, { Quantity: "3.000" }])(
    "%j is taken",
    (change) => {
      expect(receipts?.check({ Items: [{ ...tea, ...change }] }, money)).toBeNull();
    },
  );

  test("a weight is returned in hundredths, and a finer one is not rounded", () => {
    const faultOf = (quantity: string) => {
      const { receipt = {}, amount = 0 } = receipts?.returning({ Items: [tea] }, [quantity], "RUB") ?? {};
      return receipts?.check(receipt, { ...money, amount });
    };
    expect(faultOf("0.12")).toBeNull();
    expect(faultOf("0.125")).toContain("at most 2 decimals");
  });

  test.each([
    ["0.1", 0.1, 300],
    ["0.333333", 0.34, 1000],
    ["0.003333", 0.01, 10],
  ])("%s of an item that an earlier release stored unchecked can be returned", (part, quantity, amount) => {
    const item = { label: "Чай", price: 3000, quantity: 0.333333, amount: 1000 };
    expect(receipts?.check({ Items: [item] }, { ...money, amount: 100000 })).toMatch(/quantity.*vat/);
    expect(receipts?.items({ Items: [item] }, "RUB")).toMatchObject([{ quantity: "0.333333" }]);
    const receipt = { Items: [{ ...item, quantity, amount, vat: null }] };
    expect(receipts?.returning({ Items: [item] }, [part], "RUB")).toEqual({ receipt, amount: amount * 100 });
    expect(receipts?.check(receipt, { ...money, amount: amount * 100 })).toBeNull();
  });

  test("a returned item takes its share of the discount, in the shop's own spelling", () => {
    const returning = receipts?.returning(
      { Items: [tea], Amounts: { Electronic: 1400 }, email: "a@b.c" },
      ["1"],
      "RUB",
    );
    expect(returning).toEqual({
      amount: 46667,
      receipt: { Items: [{ ...tea, Quantity: 1, Amount: 466.67 }], Amounts: { Electronic: 466.67 }, email: "a@b.c" },
    });
    expect(receipts?.check(returning?.receipt ?? {}, { ...money, amount: 46667 })).toBeNull();
  });
});

const sample = (file: string) => readProviderText("samples/cloudpayments", file);

describe.skipIf(sample("api-refund.json") === null)("published samples", () => {
  const answering = (files: Record<string, string>) =>
    open(
      { orderKey: "InvoiceId" },
      async (url) => new Response(sample(files[new URL(url).pathname] ?? "api-not-found.json")),
    ).source;

  test("a Pay verifies only as the bytes that were sent", async () => {
    const body = sample("notification-pay.form.txt") ?? "";
    const headers = new Headers({ "Content-HMAC": createHmac("sha256", "key").update(body).digest("base64") });
    const verdictOf = async (text: string) => {
      const capture = { source: "cloudpayments", headers, body: Buffer.from(text), at: 0 } as const;
      return (await diagnose(capture, { CLOUDPAYMENTS_API_SECRET: "newer,key" })).verdict;
    };
    expect(await verdictOf(body)).toBe("valid");
    expect(await verdictOf(String(new URLSearchParams(body)))).toBe("bad_signature");
    expect(answering({}).parse(Buffer.from(body), 0, "pay")).toMatchObject({
      mode: "test",
      meaning: { kind: "hint", reference: "666", orderId: "1234567" },
    });
  });

  test("a payment is read", async () => {
    expect(await answering({ "/payments/get": "api-payments-get.json" }).read?.("897749645")).toMatchObject({
      orderId: "12345",
      mode: "test",
      payment: { status: "succeeded", captured: 15900, currency: "RUB", at: 1635566406382 },
    });
  });

  test("a refund that cannot be read yet is pending", async () => {
    const source = answering({ "/payments/refund": "api-refund.json", "/payments/get": "api-not-found.json" });
    expect(await source.read?.("568")).toEqual({ kind: "missing" });
    expect(await source.refunds?.send({ ...purchase, id: "rf_1", paymentId: "455" })).toMatchObject({
      refund: { id: "568", requestId: "rf_1", status: "pending", amount: 4900 },
    });
  });
});
