import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { payment } from "../support/events.js";
import { readRecording } from "../support/schema-4/recording.js";
import { plainHeaders } from "../support/signers.js";
import { ANY_SECRET, listAll, SETTINGS, SIGNED_SECRET, workspace } from "./support.js";

/** The arguments of the first command that a message names. */
function commandIn(message: string): string[] {
  return /`tillbook ([^`]+)`/.exec(message)?.[1]?.split(" ") ?? [];
}

async function deliver(url: string, source: string, event: object): Promise<unknown> {
  const body = JSON.stringify(event);
  const headers = plainHeaders(body, SIGNED_SECRET);
  return (await fetch(`${url}/webhooks/${source}`, { method: "POST", body, headers })).json();
}

test("another shop's name exits 2, fails the doctor, and starts after the command that it names", async (context) => {
  const space = workspace(context);
  await (await space.serve()).stop();
  const renamed = { ...SETTINGS, TILLBOOK_SHOP: "Acme" };

  const { status, stderr } = await space.run(["serve"], renamed);
  expect([status, stderr]).toEqual([2, expect.stringContaining('TILLBOOK_SHOP is "Acme"')]);
  expect(await space.run(["doctor"], renamed)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/error +identity/),
  });

  expect(await space.run(commandIn(stderr))).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("formerly acme"),
  });
  await space.serve(renamed);
});

test("a renamed source exits 2, and after the command that it names books nothing again", async (context) => {
  const space = workspace(context);
  const event = payment();
  const first = await space.serve();
  await deliver(first.url, "signed", event);
  await first.stop();
  const renamed = { ...SETTINGS, SIGNED_WEBHOOK_SECRET: undefined, SIGNED_WEBHOOK_SECRET__EU: SIGNED_SECRET };

  const { status, stderr } = await space.run(["serve"], renamed);
  expect([status, commandIn(stderr)]).toEqual([2, ["identity", "rename-source", "signed", "signed-eu"]]);
  expect(stderr).not.toMatch(ANY_SECRET);
  expect((await space.run(commandIn(stderr))).status).toBe(0);

  const { url } = await space.serve(renamed);
  expect(await deliver(url, "signed-eu", event)).toEqual({ verdict: "duplicate" });
  expect(await listAll(url, "ledger")).toHaveLength(1);
  const remote = { ...renamed, TILLBOOK_URL: url };
  expect((await space.run(["identity"], remote)).stdout).toMatch(/signed-eu +active, booked as signed/);
  expect(await space.run(["identity", "forget-source", "signed-eu"], remote)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("still has signed-eu"),
  });
  expect(await space.run(["effects", "send-missed", "callback", "--since", "2026-01-01"], remote)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Turn it on first"),
  });
  expect(await space.run(["identity", "forget-channel", "fax"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("callback"),
  });
});

test("the commands work on books of 0.2.0, which only a change migrates", async (context) => {
  const space = workspace(context);
  const url = await space.standIn((_request, response) => response.end(readRecording("workerd").stream));
  const file = space.path("copy.db");
  await space.run(["backup", file], { ...SETTINGS, TILLBOOK_URL: url });
  const local = { ...SETTINGS, TILLBOOK_DATABASE: file };

  expect(
    await space.run(["serve"], {
      ...local,
      SIGNED_WEBHOOK_SECRET: undefined,
      SIGNED_WEBHOOK_SECRET__EU: SIGNED_SECRET,
    }),
  ).toMatchObject({ status: 2, stderr: expect.stringContaining("rename-source") });
  expect((await space.run(["identity"], local)).stdout).toMatch(/source +stripe/);
  expect((await space.run(["audit"], local)).stderr).toContain("has schema 4");

  expect((await space.run(["identity", "rename-source", "signed", "signed-eu"], local)).status).toBe(0);
  expect((await space.run(["audit"], local)).status).toBe(0);
});

test("a change creates no database", async (context) => {
  const space = workspace(context);

  expect((await space.run(["identity", "rename-shop", "a", "b"])).status).not.toBe(0);

  expect(existsSync(space.path("tillbook.db"))).toBe(false);
});
