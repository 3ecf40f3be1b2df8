import { expect, test } from "vitest";
import { openIdentity, SettingsError } from "../../src/index.js";
import { sqlite } from "../../src/store/sqlite.js";
import { openEndpoints } from "../behaviour/effects/support.js";
import { ORDER, payment } from "../support/events.js";
import { databaseFile, openLibrary, receive } from "../support/library.js";

test("a process that was started first learns of the channels and rates that a later one brings", async () => {
  const file = databaseFile();
  const bare = await openLibrary({}, file);
  const { settings, callback, loyalty } = await openEndpoints();
  const full = await openLibrary(settings, file);

  await bare.orders.create({ ...ORDER, customer: "c-17" });
  await receive(bare, payment());
  await bare.runJobs();
  expect(callback.tries).toEqual([]);

  await full.runJobs();
  expect(callback.taken).toMatchObject([{ type: "order.paid", orderId: ORDER.id }]);
  expect(loyalty.taken).toMatchObject([{ points: 49 }]);
});

test("a program whose start is refused makes the change without a till", async () => {
  const file = databaseFile();
  await (await openLibrary({}, file)).close();
  await expect(openLibrary({ shop: "Acme" }, file)).rejects.toBeInstanceOf(SettingsError);

  const identity = await openIdentity({ store: sqlite(file) });
  expect(await identity.renameShop({ from: "acme", to: "Acme" })).toMatchObject({ ok: true });
  await identity.close();

  await openLibrary({ shop: "Acme" }, file);
});

test("of two first starts with different names, one is refused", async () => {
  const file = databaseFile();
  await (await openIdentity({ store: sqlite(file) })).close();

  const starts = await Promise.allSettled(["acme", "Acme"].map((shop) => openLibrary({ shop }, file)));

  expect(starts.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});
