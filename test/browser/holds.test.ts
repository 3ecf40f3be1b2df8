import { expect, onTestFinished, test } from "vitest";
import { HAS_CHROMIUM } from "../support/chromium-available.js";
import { launch, openTab, sees, signIn } from "./chromium.js";
import { openSite } from "./site.js";

test.skipIf(!HAS_CHROMIUM)("staff capture a part of one hold and release another", { timeout: 120_000 }, async () => {
  const browser = await launch();
  onTestFinished(() => browser.close());
  const site = await openSite("node");
  const [taken, freed] = [await site.hold({ id: "H-1", amount: 4900 }), await site.hold({ id: "H-2", amount: 900 })];
  const page = await openTab(browser, site.origin);
  await signIn(page, await site.hire("Fay", "finance"));

  await page.goto("/console/orders/H-1");
  await page.getByRole("link", { name: "Capture", exact: true }).click();
  await page.getByLabel("Amount to capture").fill("30");
  await page.getByRole("button", { name: "Review the capture" }).click();
  await sees(page, /amount falls from 49\.00\sUSD to 30\.00\sUSD/);
  await page.getByRole("button", { name: /^Capture 30/ }).dblclick();
  await sees(page, "The money has been captured.");
  await sees(page, /The customer paid 30\.00\sUSD: the shop has all of it/);

  await page.goto("/console/orders/H-2");
  await page.getByRole("link", { name: "Release", exact: true }).click();
  await page.getByRole("button", { name: /^Release 9/ }).click();
  await sees(page, "The hold has been released.");
  expect(site.fake.totals(taken)).toMatchObject({ captured: 3000, held: 0 });
  expect(site.fake.totals(freed)).toMatchObject({ captured: 0, held: 0 });
});
