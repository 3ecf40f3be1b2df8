import { randomUUID } from "node:crypto";
import axe from "axe-core";
import type { Page } from "playwright-core";
import { SENDING } from "../behaviour/refunding/client.js";
import type { Site } from "./site.js";

const AWKWARD = `<img src=x onerror=alert(1)> ${"W".repeat(80)}`;

/** Fills the site with records that are hard to lay out. Gives an address for each GET page but the sign-in. */
export async function stock(site: Site, page: Page, userId: string): Promise<Record<string, string>> {
  const id = `order-${"0123456789".repeat(6)}`;
  const payment = await site.sell({ id, amount: 123_456_789, description: AWKWARD, customer: AWKWARD });
  await site.pay(id, 700);
  await site.sell({ id: "A-2", amount: 4900 }, 4000);
  const hold = `/orders/H-1/holds/stripe/${(await site.hold({ id: "H-1", amount: 4900, description: AWKWARD })).id}`;
  const ask = (headers = {}) =>
    site.post(
      "/v1/refunds",
      { orderId: id, paymentId: payment.id, amount: 1000, reason: AWKWARD },
      { "idempotency-key": randomUUID(), ...headers },
    );
  await ask();
  const key = (await site.post("/v1/keys", { name: AWKWARD, role: "support" })) as { id: string; key: string };
  await ask({ authorization: `Bearer ${key.key}` });
  site.fake.faults.fail({ ...SENDING, times: Infinity });
  const unknown = await ask();
  const batchPath = `/refund-batches/${"W".repeat(40)}`;
  const batch = { rows: [{ orderId: "A-2", amount: 100, reason: AWKWARD }] };
  await page.request.post(`/v1${batchPath}/refunds`, {
    data: batch,
    headers: { authorization: `Bearer ${key.key}` },
    failOnStatusCode: true,
  });

  // A confirmation shows what was typed into its form.
  const keyed = `key=${randomUUID()}`;
  const form = `/orders/${id}/refund`;
  await page.goto(`/console${form}?${keyed}`);
  await page.locator(`input[value="stripe:${payment.id}"]`).check();
  await page.getByLabel("Amount").fill("1 234,50");
  await page.getByLabel("Reason").fill(AWKWARD);
  await page.getByRole("button", { name: "Review the refund" }).click();
  await page.waitForURL(/confirm/);

  const plain = [
    ...["/", "/orders", "/refunds", "/approvals", "/cases", "/statement", "/journal", "/effects", "/actions"],
    ...["/users", "/users/new", "/users/sign-ins", "/keys", "/keys/new", "/account", "/pause"],
    ...["/account/second-factor", "/reads", "/first-steps", "/refund-batches"],
  ];
  return {
    ...Object.fromEntries(plain.map((path) => [path, path])),
    "/search": "/search?q=order",
    "/customer": `/customer?${new URLSearchParams({ id: AWKWARD })}`,
    "/orders/:id": `/orders/${id}`,
    "/orders/:id/refund": `${form}?${keyed}`,
    "/orders/:id/refund/confirm": `${form}/confirm?${keyed}`,
    "/orders/:order/holds/:source/:id/capture": `${hold}/capture`,
    "/orders/:order/holds/:source/:id/capture/confirm": `${hold}/capture/confirm?amount=3000`,
    "/orders/:order/holds/:source/:id/release": `${hold}/release`,
    "/corrections/:kind": `/corrections/create?${keyed}`,
    "/corrections/:kind/confirm": `/corrections/cancel/confirm?${keyed}&orderId=${id}`,
    "/refund-batches/:name": batchPath,
    "/refund-batches/:name/approve": `${batchPath}/approve`,
    "/refund-batches/:name/cancel": `${batchPath}/cancel`,
    "/cases/settle": "/cases/settle?kind=underpaid&remedy=resolve&all=on",
    "/refunds/:id": `/refunds/${unknown.id}`,
    "/refunds/:id/abandon": `/refunds/${unknown.id}/abandon`,
    "/cases/:id": `/cases/${await site.firstOf("/v1/cases")}`,
    "/event": `/event?source=stripe&id=${await site.firstOf("/v1/events")}`,
    "/users/:id": `/users/${userId}`,
    "/users/:id/revoke": `/users/${userId}/revoke`,
    "/keys/:id": `/keys/${key.id}`,
    "/keys/:id/revoke": `/keys/${key.id}/revoke`,
  };
}

export interface Look {
  colorScheme: "light" | "dark";
  width: number;
}

/** Opens a page, and names each serious violation and any sideways scrolling. */
export async function flawsOf(page: Page, address: string, { colorScheme, width }: Look): Promise<string[]> {
  await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize({ width, height: 900 })]);
  const path = `/console${address === "/" ? "" : address}`;
  const response = await page.goto(path);
  if (response?.status() !== 200 || !page.url().endsWith(path))
    return [`${address}: ${response?.status()} at ${page.url()}`];
  await page.evaluate(axe.source);
  const violations = await page.evaluate<axe.Result[]>(
    'axe.run({ resultTypes: ["violations"], preload: false }).then(({ violations }) => violations)',
  );
  const flaws = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${address}: ${id} at ${nodes[0]?.html}`);
  const scrolled = await page.evaluate<number>("document.documentElement.scrollWidth");
  return scrolled > width ? [...flaws, `${address}: ${scrolled} px wide`] : flaws;
}
