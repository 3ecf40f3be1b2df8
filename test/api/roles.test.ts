import { expect, test } from "vitest";
import type { Role } from "../../src/index.js";
import { ORDER } from "../support/events.js";
import { openShop, type Shop } from "../support/shop.js";
import { bearer, enrol } from "./members.js";
import { filled, readDocument } from "./openapi-document.js";
import { problem, readProblem } from "./problem.js";

const EVERY_ROLE: Role[] = ["shop", "viewer", "support", "finance", "admin"];
const SHOP: Role[] = ["shop", "admin"];
const SHOP_AND_FINANCE: Role[] = ["shop", "finance", "admin"];
const VIEWER_UP: Role[] = ["viewer", "support", "finance", "admin"];
const SUPPORT_UP: Role[] = ["support", "finance", "admin"];
const FINANCE_UP: Role[] = ["finance", "admin"];
const ADMIN: Role[] = ["admin"];

/** Not derived from the code, so that a new route fails here until somebody has decided who may call it. */
const WHO_MAY: Record<string, Role[] | "anyone"> = {
  "POST /webhooks/{source}": "anyone",
  "POST /webhooks/{source}/{kind}": "anyone",
  "GET /healthz": "anyone",
  "GET /readyz": "anyone",
  "GET /openapi.json": "anyone",
  "POST /v1/orders": SHOP,
  "POST /v1/order-imports": SHOP,
  "GET /v1/order-imports": EVERY_ROLE,
  "POST /v1/order-imports/{id}/undo": SHOP,
  "PATCH /v1/orders/{id}": SHOP,
  "POST /v1/orders/{id}/cancel": SHOP,
  "POST /v1/orders/{id}/checkout": SHOP,
  "POST /v1/orders/{id}/sync": SHOP,
  "POST /v1/subscriptions/sync": SHOP,
  "POST /v1/payments/{source}/{id}/capture": SHOP_AND_FINANCE,
  "POST /v1/payments/{source}/{id}/release": SHOP_AND_FINANCE,
  "POST /v1/orders/{id}/receipts": SHOP_AND_FINANCE,
  "POST /v1/orders/{id}/receipts/{receiptId}/retry": SHOP_AND_FINANCE,
  "GET /v1/subscriptions": EVERY_ROLE,
  "GET /v1/orders": EVERY_ROLE,
  "GET /v1/orders/{id}": EVERY_ROLE,
  "GET /v1/notices": EVERY_ROLE,
  "GET /v1/customers/{id}/points": EVERY_ROLE,
  "GET /v1/refunds": VIEWER_UP,
  "GET /v1/refunds/{id}": VIEWER_UP,
  "GET /v1/effects": VIEWER_UP,
  "GET /v1/journal": VIEWER_UP,
  "GET /v1/events": VIEWER_UP,
  "GET /v1/events/{source}/{id}": VIEWER_UP,
  "GET /v1/cases": VIEWER_UP,
  "GET /v1/cases/{id}": VIEWER_UP,
  "GET /v1/orders/{id}/timeline": VIEWER_UP,
  "GET /v1/search": VIEWER_UP,
  "GET /v1/overview": VIEWER_UP,
  "GET /v1/reconcile": VIEWER_UP,
  "GET /v1/ledger": VIEWER_UP,
  "GET /v1/balances": VIEWER_UP,
  "GET /v1/statement": VIEWER_UP,
  "GET /v1/statement.csv": VIEWER_UP,
  "GET /v1/statement/totals": VIEWER_UP,
  "GET /v1/statement/days": VIEWER_UP,
  "GET /v1/actions": VIEWER_UP,
  "GET /v1/identity": VIEWER_UP,
  "GET /v1/doctor": VIEWER_UP,
  "GET /v1/audit": VIEWER_UP,
  "GET /metrics": VIEWER_UP,
  "POST /v1/refunds": SUPPORT_UP,
  "POST /v1/refunds/{id}/approve": SUPPORT_UP,
  "POST /v1/refunds/{id}/cancel": SUPPORT_UP,
  "POST /v1/effects/{id}/retry": SUPPORT_UP,
  "POST /v1/effects/{id}/acknowledge": SUPPORT_UP,
  "POST /v1/cases/{id}/resolve": SUPPORT_UP,
  "POST /v1/refunds/{id}/abandon": FINANCE_UP,
  "POST /v1/events/{source}/{id}/replay": FINANCE_UP,
  "POST /v1/reconcile": FINANCE_UP,
  "POST /v1/effects/send-missed": FINANCE_UP,
  "GET /v1/reads": VIEWER_UP,
  "GET /v1/refund-batches": VIEWER_UP,
  "GET /v1/refund-batches/{name}": VIEWER_UP,
  "GET /v1/refund-batches/{name}/refunds": VIEWER_UP,
  "POST /v1/cases/resolve": SUPPORT_UP,
  "POST /v1/refund-batches/{name}/preview": SUPPORT_UP,
  "POST /v1/refund-batches/{name}/refunds": SUPPORT_UP,
  "POST /v1/refund-batches/{name}/approve": SUPPORT_UP,
  "POST /v1/refund-batches/{name}/cancel": SUPPORT_UP,
  "POST /v1/payments/{source}/{id}/move": FINANCE_UP,
  "POST /v1/orders/{id}/payments": FINANCE_UP,
  "POST /v1/payments/manual/{id}/void": FINANCE_UP,
  "POST /v1/orders/{id}/accept": FINANCE_UP,
  "POST /v1/corrections/preview": FINANCE_UP,
  "POST /v1/corrections": FINANCE_UP,
  "POST /v1/users/{id}/reset-second-factor": ADMIN,
  "POST /v1/pause": ADMIN,
  "GET /v1/pause": ADMIN,
  "POST /v1/resume": ADMIN,
  "POST /v1/customers/{id}/erase": ADMIN,
  "POST /v1/identity/rename-shop": ADMIN,
  "POST /v1/identity/rename-source": ADMIN,
  "POST /v1/identity/accept-source": ADMIN,
  "POST /v1/identity/forget-source": ADMIN,
  "POST /v1/identity/forget-channel": ADMIN,
  "POST /v1/keys": ADMIN,
  "GET /v1/keys": ADMIN,
  "DELETE /v1/keys/{id}": ADMIN,
  "POST /v1/users": ADMIN,
  "GET /v1/users": ADMIN,
  "DELETE /v1/users/{id}": ADMIN,
  "PATCH /v1/users/{id}": ADMIN,
  "GET /v1/sign-ins": ADMIN,
  "DELETE /v1/sign-ins/{id}": ADMIN,
  "GET /v1/backup": ADMIN,
  "POST /v1/restore": ADMIN,
};

// 422 is a route that this store does not support, which only a caller who was let in is told.
const LET_IN = [200, 202, 400, 404, 422];

/** Calls every documented route. Gives "in", or else the status. */
async function walk(shop: Shop, key?: string): Promise<Record<string, "in" | number>> {
  const outcomes: Record<string, "in" | number> = {};
  for (const { method, path } of (await readDocument(shop)).operations) {
    const response = await shop.fetch(filled(path), { method, headers: key ? bearer(key) : {} });
    await response.arrayBuffer();
    outcomes[`${method} ${path}`] = LET_IN.includes(response.status) ? "in" : response.status;
  }
  return outcomes;
}

function byRoute<Value>(open: Value, closed: (roles: Role[]) => Value): Record<string, Value> {
  return Object.fromEntries(
    Object.entries(WHO_MAY).map(([route, roles]) => [route, roles === "anyone" ? open : closed(roles)]),
  );
}

const openBareShop = (): Promise<Shop> => openShop({ sources: { stripe: null } });

for (const of of ["keys", "users"]) {
  test.each(EVERY_ROLE)(`among the ${of}, %s gets into its routes and no others`, async (role) => {
    const shop = await openBareShop();
    const { key } = await enrol(shop, of, role);
    expect(await walk(shop, key)).toEqual(byRoute<"in" | number>("in", (roles) => (roles.includes(role) ? "in" : 403)));
  });

  test(`among the ${of}, a revoked admin gets as far as a caller with no key`, async () => {
    const shop = await openBareShop();
    const { id, key } = await enrol(shop, of, "admin");
    await shop.api("DELETE", `/v1/${of}/${id}`);
    const shutOut = byRoute<"in" | number>("in", () => 401);
    expect(await walk(shop, key)).toEqual(shutOut);
    expect(await walk(shop)).toEqual(shutOut);
  });
}

test("the document gives each route's roles, and a 403 wherever a role is left out", async () => {
  const { operations } = await readDocument(await openShop());
  const documented = operations.map((one) => [
    `${one.method} ${one.path}`,
    { roles: one["x-roles"], forbids: "403" in one.responses },
  ]);
  expect(Object.fromEntries(documented)).toEqual(
    byRoute<object>({ forbids: false }, (roles) => ({ roles, forbids: roles !== EVERY_ROLE })),
  );
});

test("a wrong role is refused before its body is read, changes nothing, and gets no further by HEAD", async () => {
  const shop = await openShop();
  const headers = bearer((await enrol(shop, "keys", "viewer")).key);
  for (const body of ["{", JSON.stringify("x".repeat(70_000)), JSON.stringify(ORDER)]) {
    const response = await shop.fetch("/v1/orders", { method: "POST", headers, body });
    expect(await readProblem(response)).toEqual(problem(403, "forbidden", /viewer.*shop, admin/));
  }
  expect(await shop.list("/v1/orders")).toEqual([]);
  expect((await shop.fetch("/v1/keys", { method: "HEAD", headers })).status).toBe(403);
});
