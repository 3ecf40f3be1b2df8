import { expect, test } from "vitest";
import { SETTINGS, workspace } from "./support.js";

test("a key is shown once, and works until it is revoked", async (context) => {
  const space = workspace(context);
  const { url } = await space.serve();
  const run = (line: string, key = SETTINGS.TILLBOOK_API_KEY) =>
    space.run(line.split(" "), { TILLBOOK_URL: url, TILLBOOK_API_KEY: key });
  const { stdout } = await run("keys create desk --role support");
  const [, id, key] = /^(key_\S+).*^(tbk_\S+)$/ms.exec(stdout) ?? [];
  const listed = (await run("keys")).stdout;
  expect(listed).toMatch(/settings\) +admin +unlimited +-\n.* desk +support +0 +-\n$/);
  expect(listed).not.toContain(key);
  expect((await run("refunds", key)).stdout).toBe("Nothing found.\n");
  await run(`keys revoke ${id}`);
  expect((await run("refunds", key)).status).toBe(2);
});

test("a failing effect is listed with its error, retried and acknowledged", async (context) => {
  const space = workspace(context);
  const callback = await space.standIn((_request, response) => response.writeHead(500).end());
  const { url } = await space.serve({
    ...SETTINGS,
    TILLBOOK_CALLBACK_URL: callback,
    TILLBOOK_CALLBACK_SECRET: `whsec_${"c2VjcmV0".repeat(4)}`,
  });
  const run = async (line: string) => space.run(line.split(" "), { ...SETTINGS, TILLBOOK_URL: url });
  await run("orders create FREE --amount 0 --currency USD");
  const listed = async (): Promise<string> => (await run("effects --channel callback --order FREE")).stdout;
  await expect.poll(listed, { timeout: 20_000 }).toMatch(/^ID.*\n.*order\.paid +callback +queued +\d+ .*500\n$/);
  const [{ id }] = JSON.parse((await run("effects --state queued --json")).stdout).data;
  expect((await run(`effects retry ${id}`)).stdout).toContain("queued");
  expect((await run(`effects acknowledge ${id}`)).stdout).toContain("acknowledged");
  expect(await run(`effects retry ${id}`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("(effect_conflict)"),
  });
});
