import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import type { TillbookOptions } from "../../src/index.js";
import { type ListenOptions, listen } from "../../src/runtime/node/server.js";
import { ORDER } from "../support/events.js";
import { HOUR } from "../support/time.js";
import { eventOf, openTill, post, verdicts, Wire } from "./harness.js";

const ANYWHERE = { host: "127.0.0.1", port: 0 };

// With an hour's limit, a stop that had to wait for it fails the test.
async function start(limits: Partial<ListenOptions> = {}, options: Partial<TillbookOptions> = {}) {
  const till = await openTill(options);
  const server = await listen(till, { ...ANYWHERE, stopLimitMs: HOUR, ...limits });
  onTestFinished(server.stop);
  return { till, server, url: `${server.url}/webhooks/signed` };
}

test("keeps connections alive for longer than a proxy does", async () => {
  const { url } = await start();
  expect((await fetch(url, { method: "POST" })).headers.get("keep-alive")).toBe("timeout=65");
});

test("names the port or the host that it cannot use", async () => {
  const { till, server } = await start();
  const refusals: [Partial<ListenOptions>, string][] = [
    [{ port: Number(new URL(server.url).port) }, "port"],
    [{ port: 65_536 }, "port"],
    [{ host: "" }, "host"],
    // Too long to be a name, so it is refused before any look-up.
    [{ host: "x".repeat(300) }, "host"],
  ];
  for (const [bad, option] of refusals) {
    await expect(listen(till, { ...ANYWHERE, ...bad })).rejects.toMatchObject({ name: "SettingsError", option });
  }
});

test.each([
  ["headers", () => "POST /webhooks/signed HTTP/1.1\r\nx-slow: "],
  ["body", (wire: Wire) => wire.head({ "content-length": 100_000 })],
])("cuts off a sender that trickles its %s", async (_name, opening) => {
  const wire = new Wire((await start({ requestLimitMs: 200 })).url);
  await wire.write(opening(wire));
  const trickle = setInterval(() => wire.socket.write("x"), 20);
  onTestFinished(() => clearInterval(trickle));
  await wire.closed;
  expect(wire.received).toContain("HTTP/1.1 408 ");
});

test("stop refuses new connections, finishes the request under way, and leaves the till open", async () => {
  let finish: (() => void) | undefined;
  const on = { "order.paid": () => new Promise<void>((resolve) => (finish = resolve)) };
  const { till, server, url } = await start({}, { on });
  const underWay = post(url, eventOf());
  await vi.waitUntil(() => finish, 10_000);
  const stopped = server.stop();
  await expect(post(url, eventOf())).rejects.toThrow("fetch failed");
  finish?.();
  expect(await underWay).toEqual({ status: 200, verdict: "applied" });
  await stopped;
  expect((await till.orders.get(ORDER.id))?.status).toBe("paid");
});

test("stop closes idle, unused and busy connections, and every delivery taken is answered", async () => {
  const { till, server, url } = await start();
  const [unused, idle, ...busy] = Array.from({ length: 6 }, () => new Wire(url)) as [Wire, Wire, ...Wire[]];
  await idle.write(idle.signed(eventOf()));
  await once(idle.socket, "data");
  const MOST = 5000;
  let answered = 1;
  let stopped: Promise<void> | undefined;
  for (const wire of busy) {
    const send = () => wire.socket.write(wire.signed(eventOf()));
    wire.socket.on("data", () => {
      answered += 1;
      if (answered === 40) stopped = server.stop();
      if (answered < MOST && !wire.received.includes("connection: close")) send();
    });
    send();
  }
  await Promise.all([unused, idle, ...busy].map(({ closed }) => closed));
  await stopped;
  expect(answered).toBeLessThan(60);
  expect(await verdicts(till)).toHaveLength(answered);
});

test("stop cuts off a request that outlasts its limit", async () => {
  const { server, url } = await start({ stopLimitMs: 100, requestLimitMs: HOUR });
  const wire = new Wire(url);
  await wire.write(wire.head({ "content-length": 10, expect: "100-continue" }));
  await once(wire.socket, "data");
  await Promise.all([server.stop(), wire.closed]);
  expect(wire.received).toBe("HTTP/1.1 100 Continue\r\n\r\n");
});
