import { expect, test } from "vitest";
import type { Member } from "../../../src/index.js";
import { openShop } from "../../support/shop.js";
import { hiddenFields, PASSWORD, type Seen, signIn, Visitor } from "./support.js";

const secretIn = ({ html }: Seen) => /<pre class="secret">([^<]*)/.exec(html)?.[1] ?? "";

test("a key is made once from typed limits, shown once, and revoked after a question", async () => {
  const shop = await openShop();
  const admin = await signIn(shop, "admin");
  const form = { ...hiddenFields(await admin.get("/keys/new"), "/keys/new"), name: "<b>Desk</b>", role: "support" };
  for (const limits of ["50", "-5 USD", "1.2345 USD", "5 USD\n6 usd"]) {
    const refused = await admin.post("/keys/new", { ...form, limits });
    expect(refused).toMatchObject({ status: 400, html: expect.stringContaining('id="limits-error"') });
    expect(refused.html).toContain(`${limits}</textarea>`);
  }

  const fields = { ...form, limits: "1 234,50 rub\r\nUSD 50" };
  const made = await admin.post("/keys/new", fields);
  expect(made.headers.get("cache-control")).toBe("no-store");
  const reloaded = await admin.post("/keys/new", fields);
  expect([reloaded.status, secretIn(reloaded)]).toEqual([409, ""]);
  const keys = (await shop.list<Member>("/v1/keys")).filter((key) => !key.fromSettings);
  expect(keys).toMatchObject([{ role: "support", refundLimit: { RUB: 123450, USD: 5000 } }]);
  expect((await admin.get("/keys")).text).toContain("<b>Desk</b> Support 1,234.50 RUB; 50.00 USD");

  const call = async () =>
    (await shop.fetch("/v1/orders", { headers: { authorization: `Bearer ${secretIn(made)}` } })).status;
  expect((await admin.get(`/keys/${keys[0]?.id}/revoke`)).text).toContain("cannot be undone");
  expect(await call()).toBe(200);
  await admin.post(`/keys/${keys[0]?.id}/revoke`);
  expect(await call()).toBe(401);
  expect((await admin.get(`/keys/${keys[0]?.id}`)).text).toContain("<b>Desk</b>");
  for (const other of [`/users/${keys[0]?.id}`, `/keys/${admin.user.id}`, "/keys/%00"])
    expect((await admin.get(other)).status).toBe(404);
});

test("a new-key form that is posted several times at once makes one key", async () => {
  const shop = await openShop();
  const admin = await signIn(shop, "admin");
  const form = { ...hiddenFields(await admin.get("/keys/new"), "/keys/new"), name: "Desk", role: "shop" };
  const answers = await Promise.all([1, 2, 3].map(() => admin.post("/keys/new", form)));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
  expect(await shop.list<Member>("/v1/keys")).toHaveLength(2);

  const warned = answers.find(({ status }) => status === 409) as Seen;
  expect((await admin.post("/keys/new", { ...form, ...hiddenFields(warned, "/keys/new") })).status).toBe(200);
});

test("an admin adds a user, changes their rights and password, and cannot lock themselves out", async () => {
  const shop = await openShop();
  const admin = await signIn(shop, "admin");
  const email = "anna@example.com";
  const fields = { ticket: "first", name: "Anna", email, role: "viewer" };
  expect((await admin.post("/users/new", { ...fields, email: "anna" })).html).toContain('id="email-error"');
  expect((await admin.post("/users/new", { ...fields, email: admin.user.email })).text).toContain("Another user has");
  const anna = new Visitor(shop);
  await anna.post("/sign-in", { email, password: secretIn(await admin.post("/users/new", fields)) });
  const page = `/users/${(await shop.list<Member>("/v1/users"))[1]?.id}`;
  for (const path of ["/users", "/keys", "/users/sign-ins", page]) expect((await anna.get(path)).status).toBe(403);

  await admin.post(page, { role: "finance", limits: "0" });
  expect((await anna.get("/account")).text).toMatch(/Finance.*Every refund needs approval/);
  // Saved again as it is shown, this limit must not turn into none.
  expect((await admin.get(page)).html).toContain("\n0</textarea>");

  const password = secretIn(await admin.post(`${page}/password`, { mark: "" }));
  expect((await admin.post(`${page}/password`, { mark: "" })).status).toBe(409);
  expect((await anna.get("/account")).status).toBe(303);
  expect((await new Visitor(shop).post("/sign-in", { email, password })).status).toBe(303);

  expect((await admin.post(`/users/${admin.user.id}`, { role: "viewer" })).status).toBe(409);
  expect((await admin.post(`/users/${admin.user.id}/revoke`)).status).toBe(409);
  expect((await admin.get("/users")).status).toBe(200);
});

test("a user changes their own password, and ends only their own sign-ins", async () => {
  const shop = await openShop();
  const [admin, viewer] = [await signIn(shop, "admin"), await signIn(shop, "viewer")];
  const next = "quite another password";
  for (const [field, wrong] of Object.entries({ current: "wrong", next: "short", again: "different" })) {
    const refused = await viewer.post("/account", { current: PASSWORD, next, again: next, [field]: wrong });
    expect(refused).toMatchObject({ status: 400, html: expect.stringContaining(`id="${field}-error"`) });
  }
  await viewer.post("/account", { current: PASSWORD, next, again: next });
  const phone = new Visitor(shop);
  await phone.post("/sign-in", { email: viewer.user.email, password: next });
  const other = hiddenFields(await viewer.get("/account"), "/account/sign-ins").id ?? "";

  await admin.post("/account/sign-ins", { id: other });
  expect((await phone.get("/account")).status).toBe(200);
  await viewer.post("/account/sign-ins", { id: other });
  expect((await phone.get("/account")).status).toBe(303);

  const form = hiddenFields(await admin.get("/users/sign-ins"), "/users/sign-ins");
  expect((await admin.post("/users/sign-ins", form).then(admin.followed)).text).toContain("has been ended");
  expect((await viewer.get("/account")).status).toBe(303);
});
