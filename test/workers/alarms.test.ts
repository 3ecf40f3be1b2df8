import { expect, test } from "vitest";
import { markers, payment } from "../support/events.js";
import {
  type Client,
  eventually,
  sendWebhooksTo,
  startProbe,
  startStripe,
  temporaryFolder,
  untilIdle,
} from "./support.js";

const metadata = (orderId: string): Record<string, string> => markers(orderId) as Record<string, string>;

/** Probes do not open the till or touch its alarm, so waiting on one cannot be what runs the jobs. */
async function untilRows(client: Client, from: string, count: number): Promise<void> {
  await eventually(async () =>
    expect(await client.probe("sql", `select count(*) as n from ${from}`)).toMatchObject({ rows: [{ n: count }] }),
  );
}

test("an alarm drives a re-read, and its retry, with no call from outside", async () => {
  const { fake, settings } = await startStripe();
  const { client } = await startProbe(settings);
  sendWebhooksTo(fake, client);
  await untilIdle(client);
  await client.create("A-1");
  const intent = fake.payments.pay({ amount: 4900, metadata: metadata("A-1") });
  fake.refunds.create(intent, { amount: 1000 });
  fake.faults.redirect();
  await fake.webhooks.deliver();
  await untilRows(client, "tillbook_refunds", 1);
  expect((await client.order("A-1")).totals).toMatchObject({ paid: 4900, refunded: 1000 });
});

test("a backlog is spread over alarms that each stay under 50 subrequests", async () => {
  const { fake, settings } = await startStripe();
  const { client, log } = await startProbe(settings);
  await untilIdle(client);
  for (let index = 0; index < 60; index++) fake.payments.pay({ amount: 4900, metadata: metadata(`A-${index}`) });
  await client.send("/v1/reconcile", { body: "{}" });
  await untilRows(client, "tillbook_payments", 60);
  const calls = await client.probe<number[]>("calls");
  expect(calls.reduce((sum, count) => sum + count)).toBeGreaterThan(60);
  expect(Math.max(...calls)).toBeLessThan(50);
  expect(log()).not.toMatch(/WARN|ERROR/);
});

test("a provider that hangs does not hold up another queue's retry", async () => {
  const { fake, settings } = await startStripe();
  const gate = fake.faults.hold();
  const { client, log } = await startProbe({ ...settings, HANDLERS: "transaction" });
  await client.send("/v1/reconcile", { body: "{}" });
  await gate.reached;
  await client.sell("throws");
  await eventually(() => expect(log().match(/did not get through/g)?.length).toBeGreaterThan(1));
  expect(log()).not.toContain("Cannot list");
});

test("later work leaves an earlier alarm alone", async () => {
  const { client } = await startProbe();
  await untilIdle(client);
  const idle = await client.probe<number>("alarm");
  // A payment for an unknown order is looked at again in ten minutes.
  await client.deliver(payment({ orderId: "unknown-1" }));
  const first = await client.probe<number>("alarm");
  expect(first).toBeLessThan(idle);
  await client.deliver(payment({ orderId: "unknown-2" }));
  expect(await client.probe("alarm")).toBe(first);
});

test("the cron trigger sets a lost alarm again", async () => {
  const { client, cron } = await startProbe();
  await untilIdle(client);
  await client.probe("lose-alarm");
  expect(await client.probe("alarm")).toBeNull();
  expect(await cron()).toBe("ok");
  await eventually(async () => expect(await client.probe("alarm")).toBeGreaterThan(Date.now()));
});

test("a re-read that was waiting at a restart is done after it", async () => {
  const { fake, settings } = await startStripe();
  const folder = temporaryFolder();
  const before = await startProbe(settings, folder);
  sendWebhooksTo(fake, before.client);
  await untilIdle(before.client);
  fake.faults.fail({ times: 1000 });
  fake.refunds.create(fake.payments.pay({ amount: 4900, metadata: metadata("A-1") }), { amount: 1000 });
  await fake.webhooks.deliver();
  await untilRows(before.client, "tillbook_jobs where error is not null and lease is null", 1);
  await before.stop();
  fake.faults.clear();
  const after = await startProbe(settings, folder);
  await after.cron();
  await untilRows(after.client, "tillbook_refunds", 1);
});
