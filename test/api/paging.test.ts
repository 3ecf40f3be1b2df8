import { describe, expect, test } from "vitest";
import type { Notice, Page } from "../../src/index.js";
import { ORDER, payment } from "../support/events.js";
import { openShop, type Shop } from "../support/shop.js";
import { readDocument } from "./openapi-document.js";
import { problem } from "./problem.js";

const IDS = ["o1", "o2", "o3", "o4", "o5"];
const NEWEST_FIRST = IDS.toReversed();

/** Each payment in another currency adds one item to every list. */
async function shopWithFiveOfEach(): Promise<Shop> {
  const shop = await openShop();
  for (const id of IDS) {
    await shop.createOrder({ id });
    await shop.send(payment({ id, orderId: id, amount: 1, currency: "EUR" }));
  }
  return shop;
}

describe.each([
  ["/v1/orders", "id", NEWEST_FIRST, "q"],
  ["/v1/journal", "eventId", NEWEST_FIRST, "eventId"],
  ["/v1/events", "id", NEWEST_FIRST, "orderId"],
  ["/v1/cases", "orderId", NEWEST_FIRST, "orderId"],
  ["/v1/ledger", "orderId", IDS, "orderId"],
  ["/v1/notices", "orderId", IDS, "orderId"],
])("%s", (path, field, expected, filter) => {
  const read = async (shop: Shop, query: string): Promise<{ ids: unknown[]; next: string | null }> => {
    const { body } = await shop.api<Page<Record<string, unknown>>>("GET", `${path}?${query}`);
    return { ids: body.data.map((item) => item[field]), next: body.next };
  };

  test("following next gives each item once, in order", async () => {
    const shop = await shopWithFiveOfEach();
    const first = await read(shop, "limit=1");
    const second = await read(shop, `limit=2&after=${first.next}`);
    const last = await read(shop, `limit=2&after=${second.next}`);
    expect([first.ids, second.ids, last.ids]).toEqual([expected.slice(0, 1), expected.slice(1, 3), expected.slice(3)]);
    expect(last.next).toEqual(path === "/v1/notices" ? expect.any(String) : null);
  });

  test("a filter narrows it, and an empty value is no filter", async () => {
    const shop = await shopWithFiveOfEach();
    expect((await read(shop, `${filter}=o3&limit=500`)).ids).toEqual(["o3"]);
    const operation = (await readDocument(shop)).paths[path]?.get;
    const blanks = operation?.parameters.map(({ name }) => `${name}=`) ?? [];
    expect(blanks).toEqual(expect.arrayContaining(["limit=", "after=", `${filter}=`]));
    expect((await read(shop, blanks.join("&"))).ids).toEqual(expected);
  });

  test("a bad limit or cursor is refused by name", async () => {
    const shop = await openShop();
    const bad = { limit: ["0", "501", "-1", "1.5", "ten"], after: ["abc", "-1", "1.5", "null", "9".repeat(16)] };
    for (const [name, values] of Object.entries(bad)) {
      for (const value of values) {
        const answer = await shop.api("GET", `${path}?${name}=${value}`);
        expect(answer, value).toEqual(problem(400, "invalid_request", new RegExp(`^${name}`)));
      }
    }
  });
});

test("a page holds 100 unless told otherwise", async () => {
  const shop = await openShop();
  await Promise.all(Array.from({ length: 101 }, (_, index) => shop.createOrder({ id: `o${index}` })));
  const { body } = await shop.api<Page<unknown>>("GET", "/v1/orders");
  expect([body.data.length, body.next]).toEqual([100, expect.any(String)]);
});

test("the cursor of an empty feed picks up what comes later, and then stays put", async () => {
  const shop = await openShop();
  const poll = async (after: string | null) => (await shop.api<Page<Notice>>("GET", `/v1/notices?after=${after}`)).body;
  const empty = await poll("");
  await shop.createOrder();
  await shop.send(payment());
  const later = await poll(empty.next);
  expect(later.data).toMatchObject([{ type: "order.paid", orderId: ORDER.id }]);
  expect(await poll(later.next)).toEqual({ data: [], next: later.next });
});
