import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { PASSWORD } from "../api/console/support.js";
import { CHROMIUM } from "../support/chromium-available.js";

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"];

export function launch(): Promise<Browser> {
  // Should a page ever name another host, the name does not resolve.
  const args = [...QUIET, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  return chromium.launch({ executablePath: CHROMIUM, args });
}

/** A tab with cookies of its own. The test fails if it asks another origin for anything, or breaks the CSP. */
export async function openTab(browser: Browser, origin: string, options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext({ baseURL: origin, ...options });
  context.setDefaultTimeout(20_000);
  const strays: string[] = [];
  context.on("request", (request) => {
    if (new URL(request.url()).origin !== origin) strays.push(request.url());
  });
  context.on("console", (message) => {
    if (/Content.Security.Policy/i.test(message.text())) strays.push(message.text());
  });
  onTestFinished(async () => {
    await context.close();
    expect(strays).toEqual([]);
  });
  return context.newPage();
}

export async function signIn(page: Page, { email }: { email: string }): Promise<void> {
  await page.goto("/console");
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.waitForURL("/console");
}

/** Waits for the page's content to say this. */
export async function sees(page: Page, text: string | RegExp): Promise<void> {
  await page.locator("main").filter({ hasText: text }).waitFor();
}

/** Presses Tab until the focus is on a control with this label or text. */
export async function tabTo(page: Page, name: string): Promise<void> {
  const target = page.getByLabel(name).or(page.getByText(name)).and(page.locator(":focus"));
  for (let presses = 0; presses < 60; presses++) {
    await page.keyboard.press("Tab");
    if ((await target.count()) > 0) return;
  }
  throw new Error(`Tab never reaches "${name}" on ${page.url()}`);
}
