import { scryptSync } from "node:crypto";
import { expect, test } from "vitest";
import { ORDER } from "../support/events.js";
import { openShop } from "../support/shop.js";
import { openStripeShop } from "../support/stripe-shop.js";
import { DAY } from "../support/time.js";
import { enrol, storeSignIn } from "./members.js";
import { problem } from "./problem.js";

const ANNA = { email: "anna@shop.example", password: "ｃorrect horse battery" };

test("a password is stored as the salted scrypt of its NFKC form, and is in no answer", async () => {
  const shop = await openShop();
  const anna = await enrol(shop, "users", "admin", ANNA);
  await enrol(shop, "users", "admin", { ...ANNA, email: "boris@shop.example" });
  const rows = await shop.sql<{ password_hash: string }>(
    "select password_hash from tillbook_principals where kind = 'user'",
  );
  const [first, second] = rows.map((row) => row.password_hash.split("$"));
  const salt = first?.[4] ?? "";
  const key = scryptSync("correct horse battery", salt, 32, { N: 16384, r: 8, p: 5 }).toString("hex");
  expect(first).toEqual(["scrypt", "16384", "8", "5", salt, key]);
  expect(second).not.toContain(salt);
  expect(anna.hasPassword).toBe(true);
  const answers = [anna, await shop.list("/v1/users"), await shop.list("/v1/actions")];
  expect(JSON.stringify(answers)).not.toMatch(/horse|scrypt/);
});

test("bad passwords and changes are refused by name, and never quoted", async () => {
  const shop = await openShop();
  const [plain, key] = [await enrol(shop, "users", "viewer"), await enrol(shop, "keys", "viewer")];
  const user = { name: "Anna", role: "viewer", ...ANNA };
  for (const [method, path, body, detail] of [
    ["POST", "/v1/users", { ...user, password: "horse horse" }, /12 to 1024/],
    ["POST", "/v1/users", { ...user, password: "horse".repeat(205) }, /12 to 1024/],
    ["POST", "/v1/users", { ...user, email: null }, /email/],
    ["POST", "/v1/keys", { ...user, email: undefined }, /password/],
    ["PATCH", `/v1/users/${plain.id}`, { password: ANNA.password }, /email/],
    ["PATCH", `/v1/users/${plain.id}`, {}, /role, refundLimit or password/],
  ] as const) {
    const answer = await shop.api(method, path, body);
    expect(answer).toEqual(problem(400, "invalid_request", detail));
    expect(JSON.stringify(answer)).not.toContain("horse");
  }
  await shop.api("DELETE", `/v1/users/${plain.id}`);
  for (const { id } of [plain, key]) {
    expect(await shop.api("PATCH", `/v1/users/${id}`, { role: "admin" })).toEqual(problem(404, "not_found"));
  }
});

test("sign-ins are listed until they are revoked, their password is replaced, or they expire", async () => {
  const shop = await openShop();
  const [anna, boris] = [await enrol(shop, "users", "viewer", ANNA), await enrol(shop, "users", "viewer")];
  for (const [id, user] of [
    ["a1", anna],
    ["a2", anna],
    ["b", boris],
  ] as const)
    await storeSignIn(shop, id, user.id);
  expect(await shop.list("/v1/sign-ins", { userId: anna.id })).toMatchObject([{ id: "a2" }, { id: "a1" }]);
  const revoked = await shop.api("DELETE", "/v1/sign-ins/a1");
  expect(await shop.api("DELETE", "/v1/sign-ins/a1")).toEqual(revoked);
  expect(await shop.api("DELETE", "/v1/sign-ins/absent")).toEqual(problem(404, "not_found"));
  expect(await shop.list("/v1/sign-ins")).toMatchObject([{ id: "b" }, { id: "a2" }]);
  await shop.api("PATCH", `/v1/users/${anna.id}`, { password: "another long password" });
  expect(await shop.list("/v1/sign-ins")).toMatchObject([{ id: "b" }]);
  const actions = (await shop.list<{ action: string }>("/v1/actions")).map(({ action }) => action);
  expect(actions).toEqual(["users.password", "signIns.revoke", "users.create", "users.create"]);
  await shop.advance(8 * DAY);
  expect(await shop.list("/v1/sign-ins")).toEqual([]);
});

test("a new limit or role counts at once, also for a refund that is not sent yet", async () => {
  const { shop, pay, deliver } = await openStripeShop();
  await shop.createOrder();
  pay();
  await deliver();
  const anna = await enrol(shop, "users", "finance");
  const change = async (body: object) => (await shop.api("PATCH", `/v1/users/${anna.id}`, body)).body;
  const refundLimit = { [ORDER.currency]: 100 };
  expect(await change({ refundLimit })).toMatchObject({ role: "finance", refundLimit });
  const asked = await anna.api("POST", "/v1/refunds", { orderId: ORDER.id, amount: 101 }, { "idempotency-key": "k" });
  expect(asked.body.status).toBe("awaiting_approval");
  expect(await change({ role: "viewer" })).toMatchObject({ role: "viewer", refundLimit });
  const approved = await shop.api("POST", `/v1/refunds/${asked.body.id}/approve`);
  expect(approved.body).toMatchObject({ status: "refused", code: "authority_revoked" });
  expect(await change({ refundLimit: null })).toMatchObject({ role: "viewer", refundLimit: null });
});
