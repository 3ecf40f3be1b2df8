import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { HAS_CHROMIUM } from "../support/chromium-available.js";
import { payment } from "../support/events.js";
import { API_KEY } from "../support/settings.js";
import { Client } from "../workers/support.js";
import { launch, openTab, sees, signIn } from "./chromium.js";
import { openSite, RUNTIMES } from "./site.js";

/** Up to its length, if it names one: workerd closes a connection only five seconds after its answer. */
async function readAnswer(socket: Socket): Promise<Buffer> {
  let answer = Buffer.alloc(0);
  for await (const chunk of socket) {
    answer = Buffer.concat([answer, chunk]);
    const split = answer.indexOf("\r\n\r\n");
    const length = split < 0 ? undefined : /^content-length: (\d+)/im.exec(answer.toString("latin1", 0, split))?.[1];
    if (length !== undefined && answer.length >= split + 4 + Number(length)) break;
  }
  return answer;
}

/**
 * A proxy that speaks HTTP/1.0 upstream, as nginx does by default: without a length, a closed connection is a whole
 * answer. While `cuts` is set, the upstream's connection ends before the last row of a statement.
 */
async function startOldProxy(upstream: string) {
  const state = { cuts: false, url: "" };
  const server = createServer(async (request, response) => {
    const socket = connect(Number(new URL(upstream).port), "127.0.0.1");
    const sent = Object.entries({ ...request.headers, connection: "close", "accept-encoding": "identity" });
    socket.write(`${request.method} ${request.url} HTTP/1.0\r\n`);
    socket.write(`${sent.map((header) => header.join(": ")).join("\r\n")}\r\n\r\n`);
    request.pipe(socket, { end: false });
    const answer = await readAnswer(socket);
    const split = answer.indexOf("\r\n\r\n");
    const [status = "", ...lines] = answer.subarray(0, split).toString().split("\r\n");
    const whole = answer.subarray(split + 4);
    const isCut = state.cuts && request.url?.includes("statement.csv");
    const body = isCut ? whole.subarray(0, whole.lastIndexOf("\n", -2) + 1) : whole;
    response.writeHead(
      Number(status.split(" ")[1]),
      lines.flatMap((line) => line.split(/: (.*)/, 2)),
    );
    if (isCut && lines.some((line) => /^content-length/i.test(line))) response.write(body, () => request.socket.end());
    else response.end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(state, { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
}

describe.skipIf(!HAS_CHROMIUM)("the statement in a browser", { timeout: 120_000 }, () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser.close());

  async function openStatement(runtime: (typeof RUNTIMES)[number], through?: typeof startOldProxy) {
    const site = await openSite(runtime);
    const client = new Client(site.origin);
    await client.create("old");
    const cash = { amount: 4900, method: "cash", at: "2025-03-31T22:30:00Z" };
    await site.post("/v1/orders/old/payments", cash, { "idempotency-key": "cash" });
    await client.deliver(payment({ orderId: "new" }));
    const proxy = await through?.(site.origin);
    const page = await openTab(browser, proxy?.url ?? site.origin);
    await signIn(page, await site.hire("Vera", "viewer"));
    await page.goto("/console/statement");
    const download = async () => {
      const [file] = await Promise.all([page.waitForEvent("download"), page.getByText("Download CSV").click()]);
      const failure = await file.failure();
      return { name: file.suggestedFilename(), text: failure ? null : await readFile(await file.path(), "utf8") };
    };
    return { page, proxy, download };
  }

  test("Download takes the dates and the zone as they are typed, and cleared dates mean everything", async () => {
    const { page, download } = await openStatement("node");
    const type = async (from: string, last: string) => {
      await page.getByLabel("First day").fill(from);
      await page.getByLabel("Last day").fill(last);
    };
    await type("2025-03-01", "2025-03-31");
    expect(await download()).toEqual({
      name: "statement-from-2025-03-01-before-2025-04-01.csv",
      text: expect.stringMatching(/^at,.*\r\n2025-03-31T22:30:00.000Z,.*,old,.*\r\n$/),
    });
    await type("2025-04-01", "2025-04-01");
    await page.getByLabel("Time zone").fill("Europe/Moscow");
    expect(await download()).toEqual({
      name: "statement-from-2025-04-01-before-2025-04-02-Europe_Moscow.csv",
      text: expect.stringContaining("2025-04-01T01:30:00.000+03:00"),
    });
    await type("", "");
    expect((await download()).text).toMatch(/,old,.*,new,/s);
    await page.getByLabel("Time zone").press("Enter");
    await sees(page, "Payments98.00");
    expect(await page.getByLabel("First day").inputValue()).toBe("");

    await type("2025-04-02", "2025-04-01");
    await page.getByText("Download CSV").click();
    await sees(page, /Nothing was downloaded.*The last day is before the first/);
  });

  test.each(RUNTIMES)(
    "on %s, a download that is cut behind an HTTP/1.0 proxy fails, for a program too",
    async (runtime) => {
      const { proxy, download } = await openStatement(runtime, startOldProxy);
      const headers = { authorization: `Bearer ${API_KEY}` };
      const fetchFile = async () => (await fetch(`${proxy?.url}/v1/statement.csv`, { headers })).text();
      expect((await download()).text).toContain(",new,");
      expect(await fetchFile()).toContain(",new,");

      if (proxy) proxy.cuts = true;
      expect((await download()).text).toBeNull();
      await expect(fetchFile()).rejects.toThrow();
    },
  );
});
