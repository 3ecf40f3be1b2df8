import { readdirSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import type { Tillbook } from "../../src/index.js";
import type { FakeAccount, Subject } from "../../src/testing/conformance/provider-under-test.js";
import { worldOf } from "../../src/testing/fakes/clock-and-random.js";
import { cloudpaymentsSubject, FakeCloudPayments, yookassaSubject } from "../../src/testing/index.js";
import { openLibrary } from "../support/open-library.js";
import { type Block, blocksIn, PAGES, ROOT, read } from "./pages.js";

// Every receipt in the manual is sent as it is printed, to a fake that demands what its provider's docs demand.

const URLS = { successUrl: "https://shop.example/thanks", cancelUrl: "https://shop.example/cart" };
const TAX = /\b(vat_code|vat)"?: *(\w+)/gi;
/** A checkout's own `items` have a `unitAmount`, and are no receipt. */
const isReceipt = ({ code }: Block): boolean =>
  (/\bunitAmount\b/.test(code) ? /\breceipt"?:/ : /\b(receipt|items)"?:/i).test(code) && /\bquantity\b/i.test(code);
const isClosing = ({ code }: Block): boolean => /closeReceipt|advancePayment/.test(code);

/** A till whose buyers pay every page at once, at the strictest account that the fake can play. */
async function open({ code }: Block): Promise<{ till: Tillbook; source: string; account: FakeAccount }> {
  const yookassa = yookassaSubject.open(worldOf({}), "test");
  yookassa.shop.fiscalization = "yoo_receipt";
  const [{ name, provider }, account]: [Subject, FakeAccount] = /\blabel"?:/i.test(code)
    ? [cloudpaymentsSubject, cloudpaymentsSubject.open(worldOf({}), "test")]
    : [yookassaSubject, yookassa];
  const sources = { [name]: provider(account.options("http://127.0.0.1")) };
  const till = await openLibrary({ sources, host: { fetch: account.fetch } });
  account.webhooks.receiver = (request) => till.fetch(request);
  const checkout: Tillbook["orders"]["checkout"] = async (orderId, input) => {
    const page = await till.orders.checkout(orderId, input);
    expect(page).toMatchObject({ ok: true });
    expect(page.ok && (await account.payAt(page.url))).toBe(true);
    const synced = await till.orders.sync(orderId, { source: name, paymentId: account.payments().at(-1)?.id ?? "" });
    expect(synced).toMatchObject({ order: { status: "paid" } });
    return page;
  };
  return { till: { ...till, orders: { ...till.orders, checkout } }, source: name, account };
}

const files = blocksIn("json").filter(isReceipt);
const programs = blocksIn("ts").filter(isReceipt);

test.each(files.filter((block) => !isClosing(block)))(
  "the receipt at $page:$line is taken with a payment and with a refund",
  async (block) => {
    const { till, source, account } = await open(block);
    const receipt = JSON.parse(block.code);
    const lines: { amount: number | { value: string }; quantity: number }[] = receipt.items ?? receipt.Items;
    const sums = lines.map(({ amount, quantity }) => (typeof amount === "number" ? amount : +amount.value * quantity));
    const amount = Math.round(100 * sums.reduce((total, sum) => total + sum));
    await till.orders.create({ id: "A-1", amount, currency: "RUB" });
    await till.orders.checkout("A-1", { source, ...URLS, receipt });
    expect(await till.refunds.create({ orderId: "A-1", amount, receipt }, "key")).toMatchObject({
      refund: { status: "succeeded" },
    });
    // YooKassa refuses the call for a bad receipt. CloudPayments takes it, and then issues nothing.
    if (!(account instanceof FakeCloudPayments)) return;
    for (const { id, refunds } of account.payments()) {
      for (const transactionId of [id, ...refunds.map((refund) => refund.id)]) account.issueReceipt(transactionId);
    }
    expect(account.webhooks.pending.filter(({ type }) => type === "receipt")).toHaveLength(2);
  },
);

async function run(block: Block, till: Tillbook): Promise<void> {
  const { code } = transformSync(`async ({ till, successUrl, cancelUrl }) => {${block.code}}`, {
    loader: "ts",
    treeShaking: false,
  });
  await new Function(`return ${code}`)()({ till, ...URLS });
}

test.each(programs.filter((block) => !isClosing(block)))(
  "the program at $page:$line is paid and refunds",
  async (block) => {
    const { till, account } = await open(block);
    await run(block, till);
    expect(account.payments()).toMatchObject([{ refunds: [{ status: "succeeded" }] }]);
  },
);

test.each([...files, ...programs].filter(isClosing))("the closing receipt at $page:$line is taken", async (block) => {
  const { till, source, account } = await open(block);
  const money = { amount: 500_000, currency: "RUB" };
  await till.orders.create({ id: "A-1001", ...money });
  await till.orders.checkout("A-1001", { source, ...URLS, receipt: account.receiptFor?.(money) });
  if (programs.includes(block)) await run(block, till);
  else await till.orders.closeReceipt("A-1001", { receipt: JSON.parse(block.code), idempotencyKey: "key" });
  expect(account.closing?.made()).toMatchObject([{ orderId: "A-1001", status: "pending" }]);
});

test("every example has VAT of 22%, and none is left untried", () => {
  const taxesIn = (text: string): string[] =>
    [...text.matchAll(TAX)].map(([, key, value]) => `${key} ${value}`.toLowerCase());
  const tried = [...files, ...programs].flatMap(({ code }) => taxesIn(code));
  expect(new Set(tried)).toEqual(new Set(["vat_code 11", "vat 22"]));
  const printed = PAGES.flatMap((page) => taxesIn(read(page).replace(/(?<!`)`[^`\n]+`/g, "")));
  expect(printed.sort()).toEqual(tried.sort());
  expect(programs).not.toEqual([]);
});

test("no example, help text or console page has a receipt of its own, which would go untried", () => {
  const sources = ["examples", "src/api", "src/cli", "src/console"]
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((path) => /\.(tsx?|m?js|php|jsonc?|html)$/.test(path) && !path.includes("node_modules"));
  expect(sources).toContain("src/cli/command-definitions/refunds.ts");
  expect(sources.filter((path) => read(path).match(TAX))).toEqual([]);
});
