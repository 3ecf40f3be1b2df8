import { expect, test } from "vitest";
import { payment } from "../../support/events.js";
import { openShop } from "../../support/shop.js";
import { signIn } from "./support.js";

test("the statement includes its last day, counts unknown fees, and downloads the API's file", async () => {
  const shop = await openShop();
  await shop.createOrder({ description: "<b>Tea</b>" });
  await shop.send(payment());
  const viewer = await signIn(shop, "viewer");
  const day = (await shop.ledger())[0]?.at.slice(0, 10);

  const { text, html } = await viewer.get(`/statement?from=${day}&last=${day}`);
  expect(text).toMatch(/Totals in USD Payments 49.00.*1 fee is unknown/);
  expect(text).toContain("<b>Tea</b>");
  const links = [...html.matchAll(/href="\/console(\/statement\.csv[^"]*)"/g)].map(([, link = ""]) =>
    link.replaceAll("&amp;", "&"),
  );
  expect(links).toHaveLength(2);
  for (const [index, link] of links.entries()) {
    const file = await viewer.get(link);
    expect(file.headers.get("content-disposition")).toContain("attachment");
    expect(file.html).toContain(["49.00", "49,00"][index]);
    expect(file.html).toBe((await shop.api("GET", `/v1${link}`)).body);
  }
  expect((await viewer.get("/statement")).text).toContain("Totals in USD");
  expect((await viewer.get("/statement?last=2001-01-01")).text).toContain("No money moved");

  for (const [query, field] of [
    ["from=2027-02-30", "from"],
    ["from=2027-02-02&last=2027-02-01", "last"],
    ["last=9998-12-31", "last"],
    ["tz=Mars", "tz"],
  ]) {
    expect(await viewer.get(`/statement?${query}`)).toMatchObject({
      status: 400,
      html: expect.stringContaining(`id="${field}-error"`),
    });
  }
});
