import { get } from "node:http";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Sandbox, startSandbox } from "../../src/demo/sandbox/index.js";

const SOON = { timeout: 15_000 };

/** A visitor without JavaScript, and the API beside them. */
function visit({ url, apiKey }: Sandbox) {
  const post = (path: string, form: Record<string, string> = {}, origin = url) =>
    fetch(new URL(path, url), { method: "POST", headers: { origin }, body: new URLSearchParams(form) });
  const api = async (path: string) =>
    (await fetch(`${url}/v1/${path}`, { headers: { authorization: `Bearer ${apiKey}` } })).json();
  return {
    post,
    api,
    list: async (path: string) => (await api(path)).data,
    page: async (path: string) => (await fetch(url + path)).text(),
    turn: (fault: string, turn = "on") => post(`/shop/faults/${fault}`, { turn }),
    async buy(how: string) {
      const checkout = await post("/shop/buy/mug");
      const id = /S-\d+/.exec(await checkout.text())?.[0];
      const html = await (await post(checkout.url, { how })).text();
      return { id, html, checkoutUrl: checkout.url, order: () => api(`orders/${id}`) };
    },
  };
}

async function emptyShop() {
  const sandbox = await startSandbox({ empty: true });
  onTestFinished(() => sandbox.stop());
  return { ...sandbox, ...visit(sandbox) };
}

describe("the sample month", () => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await startSandbox();
  }, 60_000);
  afterAll(() => sandbox.stop());
  const valuesOf = async (path: string, key: string) =>
    [...new Set((await visit(sandbox).list(path)).map((item) => item[key]))].sort();

  test("has sound books, and 150 to 250 orders in three currencies", async () => {
    const { api, list } = visit(sandbox);
    expect(await api("audit")).toMatchObject({ ok: true, findings: [] });
    const { length } = await list("orders?limit=500");
    expect(length).toBeGreaterThanOrEqual(150);
    expect(length).toBeLessThanOrEqual(250);
    expect(await valuesOf("orders?limit=500", "currency")).toEqual(["EUR", "RUB", "USD"]);
  });

  test("leaves something of each kind to look at", async () => {
    expect(await valuesOf("refunds", "status")).toEqual(["awaiting_approval", "failed", "succeeded", "unknown"]);
    expect((await valuesOf("cases?state=open", "kind")).join(" ")).toBe(
      "dispute effect_failed overpaid refund_failed refund_unknown underpaid unmatched_payment",
    );
    for (const path of ["effects?state=failed", "journal?verdict=bad_signature", "journal?verdict=duplicate"]) {
      expect(await visit(sandbox).list(path), path).not.toEqual([]);
    }
  });

  test("has a subscriber who has paid after a trial, and a hold to capture", async () => {
    const { list } = visit(sandbox);
    const [subscription] = await list("subscriptions?customer=c-100");
    expect(subscription).toMatchObject({ status: "active" });
    expect(await list("orders?customer=c-100")).toContainEqual(
      expect.objectContaining({ status: "paid", subscriptionId: subscription.id }),
    );
    const [held] = await list("orders?status=authorized");
    const captured = await sandbox.till.payments.capture("stripe", held.payments[0].id, { idempotencyKey: "ship" });
    expect(captured).toMatchObject({ ok: true, order: { status: "paid" } });
  });

  test("a callback that is down opens a case of its own, and turning it off ships at once and closes the case", async () => {
    const { buy, turn, list, page } = visit(sandbox);
    const callbackCases = async () => (await list("cases?state=open")).filter(({ channel }) => channel === "callback");
    expect(await callbackCases()).toEqual([]);
    await turn("callback_down");
    const { id } = await buy("pay");
    // By hand, to spare the wait. After the seventh try the next is a minute away.
    const tries = async () => {
      const [effect] = await list(`effects?channel=callback&orderId=${id}`);
      if (effect.attempts < 7) await sandbox.till.effects.retry(effect.id);
      return effect.attempts;
    };
    await expect.poll(tries, SOON).toBeGreaterThanOrEqual(7);
    expect(await callbackCases()).toHaveLength(1);
    expect(await page("/shop")).not.toContain(id);

    await turn("callback_down", "off");
    expect(await page("/shop")).toContain(id);
    expect(await callbackCases()).toEqual([]);
  });

  test("shows markup in a description as text", async () => {
    const { list, page } = visit(sandbox);
    const { id } = (await list("orders?limit=500")).find(({ description }) => description.includes("<script>"));
    expect(await page(`/shop/orders/${id}`)).toContain("&lt;script&gt;");
  });
});

describe("the shop", () => {
  test("takes a payment once, and ships on the callback", async () => {
    const { buy, post, page } = await emptyShop();
    const { id, html, checkoutUrl, order } = await buy("pay");
    expect(html).toContain(`/console/orders/${id}`);
    await post(checkoutUrl, { how: "twice" });
    expect(await order()).toMatchObject({ status: "paid", totals: { paid: 2400 } });
    await expect.poll(() => page("/shop"), SOON).toContain(id);
  });

  test("lets a payment go wrong", async () => {
    const { buy } = await emptyShop();
    expect((await buy("decline")).html).toContain("Your card was declined");
    expect((await buy("cancel")).html).toContain("Unpaid");
    expect((await buy("short")).html).toContain("Pay the rest");
    expect((await buy("by barter")).html).toContain("Choose a way to pay");
    await expect.poll((await buy("twice")).order, SOON).toMatchObject({ totals: { paid: 4800 } });
  });

  test("says whether a subscriber is active through a renewal, a failed one and a cancellation", async () => {
    const { post, page, list, api, turn } = await emptyShop();
    const club = () => page("/shop/club");
    const versionIn = (html: string) => /name="version" value="([^"]*)"/.exec(html)?.[1] ?? "";
    const play = async (move: string) => post(`/shop/club/${move}`, { version: versionIn(await club()) });
    const paidThrough = async () => Date.parse((await list("subscriptions?customer=c-visitor"))[0].paidThrough);
    const shows = (text: RegExp) => expect.poll(club, SOON).toMatch(text);
    const no = /class="due">No</;
    await shows(no);

    const checkout = await post("/shop/club/join");
    expect((await post("/shop/club/join")).url).toBe(checkout.url);
    expect((await post(checkout.url, { how: "short" })).status).toBe(400);
    expect(await (await post(checkout.url, { how: "decline" })).text()).toContain("Your card was declined");
    const joined = await (await post(checkout.url, { how: "pay" })).text();
    expect(joined).toMatch(/class="due">Yes<.*Paid through/s);
    const first = await paidThrough();

    // The second click is on a page that is out of date.
    const click = () => post("/shop/club/next_month", { version: versionIn(joined) });
    expect(await (await click()).text()).not.toMatch(/Unpaid|has not heard/);
    expect(await (await click()).text()).toContain("nothing more was done");
    await expect.poll(paidThrough, SOON).toBeGreaterThan(first);
    const second = await paidThrough();

    await play("fail_renewal");
    await shows(/class="due">No<.*Payment overdue/s);
    expect(await paidThrough()).toBe(second);
    await play("pay_invoice");
    await expect.poll(paidThrough, SOON).toBeGreaterThan(second);
    await play("cancel_later");
    await shows(/class="due">Yes<.*Ends on/s);
    expect(await page("/shop/club?lang=ru")).toMatch(/class="due">Да<.*Оплачена до/s);

    await turn("delayed");
    expect(await (await play("next_month")).text()).toMatch(/has not heard.*class="due">Yes</s);
    await turn("delayed", "off");
    await shows(/class="due">No<.*Ended.*Subscribe/s);
    expect(await club()).not.toContain("has not heard");
    expect(await list("orders")).toMatchObject(Array(3).fill({ status: "paid", amount: 1500 }));
    expect(await list("cases?state=open")).toEqual([]);
    expect(await api("audit")).toMatchObject({ ok: true });
  });

  test("turns a buyer away from the page of a cancelled order", async () => {
    const { url, apiKey, buy, post } = await emptyShop();
    const { id, checkoutUrl, order } = await buy("cancel");
    await fetch(`${url}/v1/orders/${id}/cancel`, { method: "POST", headers: { authorization: `Bearer ${apiKey}` } });
    await expect.poll(async () => (await fetch(checkoutUrl)).text(), SOON).toContain("This payment page has expired");
    expect((await post(checkoutUrl, { how: "pay" })).status).toBe(409);
    expect(await order()).toMatchObject({ totals: { paid: 0 } });
  });

  test("is at the root, speaks Russian, and refuses other sites and names", async () => {
    const { url, post, page, list } = await emptyShop();
    expect((await fetch(url)).url).toBe(`${url}/shop`);
    expect(await page("/shop?lang=ru")).toContain("Купить");
    expect((await post("/shop/buy/mug", {}, "https://elsewhere.example")).status).toBe(403);
    const status = await new Promise((resolve) =>
      get(`${url}/shop`, { headers: { host: "elsewhere.example" } }, (answer) => resolve(answer.resume().statusCode)),
    );
    expect(status).toBe(421);
    for (const path of ["/shop/buy/yacht", "/shop/pay/cs_1", "/shop/faults/fire", "/shop/orders/S-1/pay"]) {
      expect((await post(path)).status, path).toBe(404);
    }
    expect(await list("orders")).toEqual([]);
  });
});

describe("the faults", () => {
  test("a sweep finds a payment whose webhooks were lost", async () => {
    const { buy, turn, post, list } = await emptyShop();
    await turn("dropped");
    const { order } = await buy("leave");
    await post("/shop/faults/sweep");
    await expect.poll(order, SOON).toMatchObject({ status: "paid" });
    expect(await list("journal")).toEqual([]);
  });

  test("late, reversed and repeated webhooks book once, and a forged one nothing", async () => {
    const { buy, turn, post, list, page } = await emptyShop();
    for (const fault of ["delayed", "reordered", "duplicated"]) await turn(fault);
    const { order } = await buy("leave");
    expect(await list("journal")).toEqual([]);
    await turn("delayed", "off");
    await expect.poll(() => page("/shop/journal"), SOON).toContain("Repeat");
    await expect.poll(order, SOON).toMatchObject({ totals: { paid: 2400 } });
    await post("/shop/faults/forged");
    expect(await page("/shop/journal")).toContain("Bad signature");
    expect((await list("orders"))[0].status).toBe("unpaid");
  });

  test("a lost reply shows as unknown and refunds once; a dashboard refund and a chargeback are followed", async () => {
    const { buy, turn, post, list } = await emptyShop();
    expect(await (await post("/shop/faults/chargeback")).text()).toContain("Buy something first");
    const { order } = await buy("pay");
    await turn("reply_lost");
    await post("/shop/faults/refund");
    // It is still unknown after tillbook's first try to find out.
    await expect.poll(() => list("reads?failing=true"), SOON).not.toEqual([]);
    expect(await order()).toMatchObject({ refunds: [{ status: "unknown" }] });
    await turn("reply_lost", "off");
    expect(await order()).toMatchObject({ refunds: [{ status: "succeeded" }] });
    for (const stunt of ["dashboard_refund", "chargeback"]) await post(`/shop/faults/${stunt}`);
    await expect.poll(order, SOON).toMatchObject({ status: "disputed", totals: { refunded: 1200, refundPending: 0 } });
  });

  test("while the provider is down no page opens and a refund waits, which goes the moment it is back", async () => {
    const { buy, turn, post, list } = await emptyShop();
    const { order } = await buy("pay");
    await turn("api_down");
    expect(await (await post("/shop/buy/mug")).text()).toContain("is not answering");
    await post("/shop/faults/refund");
    await expect.poll(() => list("reads?failing=true"), SOON).not.toEqual([]);
    expect(await order()).toMatchObject({ refunds: [{ status: "queued" }] });

    await turn("api_down", "off");
    expect(await order()).toMatchObject({ refunds: [{ status: "succeeded" }] });
    expect(await list("reads?failing=true")).toEqual([]);
  });
});
