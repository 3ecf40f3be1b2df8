import { expect, test } from "vitest";
import { payment, refund } from "../../support/events.js";
import { openShop } from "../../support/shop.js";
import { fileOf, goTo, totalsOf } from "./support.js";

test("a payment at 23:30 on a month's last day is in that month only, by the stated zone", async () => {
  const shop = await openShop({ timezone: "America/New_York" });
  await goTo(shop, "2031-01-31T23:30:00-05:00");
  await shop.send(payment());
  const january = { from: "2031-01-01", to: "2031-02-01" };
  const february = { from: "2031-02-01", to: "2031-03-01" };

  for (const read of [fileOf, totalsOf]) {
    const periods = [january, february, { ...january, tz: "UTC" }, { ...february, tz: "UTC" }];
    expect(await Promise.all(periods.map(async (period) => (await read(shop, period)).length))).toEqual([1, 0, 0, 1]);
  }
});

test.each([
  ["a day of 23 hours", "Europe/Berlin", "2024-03-31", "2024-04-01", "2024-03-30T23:00Z", "2024-03-31T22:00Z"],
  ["a skipped midnight", "America/Santiago", "2024-09-08", "2024-09-09", "2024-09-08T04:00Z", "2024-09-09T03:00Z"],
  ["a double midnight", "America/Havana", "2024-11-03", "2024-11-04", "2024-11-03T04:00Z", "2024-11-04T05:00Z"],
  ["a zone at :45", "Asia/Kathmandu", "2024-06-01", "2024-06-02", "2024-05-31T18:15Z", "2024-06-01T18:15Z"],
])("%s has its true borders", async (_, tz, from, to, start, end) => {
  const shop = await openShop();
  const times = [start, end].flatMap((time) => [Date.parse(time) - 60_000, Date.parse(time)]);
  for (const [index, at] of times.entries()) {
    await goTo(shop, new Date(at + 1000).toISOString());
    await shop.send(payment({ orderId: `o${index}`, amount: 10 ** index }));
  }
  expect(await fileOf(shop, { tz, from, to })).toMatchObject([{ order: "o1" }, { order: "o2" }]);
  expect(await totalsOf(shop, { tz, from, to })).toMatchObject([{ payments: 110 }]);
  expect(await shop.list("/v1/statement/days", { tz, from, to })).toMatchObject([{ date: from, moneyIn: 110 }]);
});

test("days show money in and out, quiet ones included", async () => {
  const shop = await openShop();
  await goTo(shop, "2031-05-01T12:00Z");
  await shop.send(payment({ fee: 172 }));
  await goTo(shop, "2031-05-03T12:00Z");
  await shop.send(refund({ amount: 900 }));
  expect(await shop.list("/v1/statement/days", { from: "2031-05-01", to: "2031-05-04" })).toEqual([
    { date: "2031-05-01", currency: "USD", moneyIn: 4900, moneyOut: 172 },
    { date: "2031-05-02", currency: "USD", moneyIn: 0, moneyOut: 0 },
    { date: "2031-05-03", currency: "USD", moneyIn: 0, moneyOut: 900 },
  ]);
});
