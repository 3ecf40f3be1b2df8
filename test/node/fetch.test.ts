import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, globalAgent } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { systemHost } from "../../src/base/host.js";
import { callOut } from "../../src/http/outbound.js";
import { nodeFetch } from "../../src/runtime/node/fetch.js";
import { workspace } from "../cli/support.js";

const host = { ...systemHost, fetch: nodeFetch };
const GET = { method: "GET", headers: {} } as const;

test("calls share a connection, and carry their headers and body", async () => {
  const url = await workspace({ onTestFinished }).standIn(async (request, response) => {
    const { headers, socket } = request;
    const seen = { body: await text(request), length: headers["content-length"], mark: headers.mark };
    response.writeHead(201, { port: String(socket.remotePort) }).end(JSON.stringify(seen));
  });
  const post = () => callOut(host, url, { method: "POST", headers: { Mark: "m" }, body: "é" });
  const first = await post();
  expect([first.status, first.json()]).toEqual([201, { body: "é", length: "2", mark: "m" }]);
  await new Promise(setImmediate);
  expect((await post()).headers.get("Port")).toBe(String(Number(first.headers.get("port"))));
});

test("a redirect is not followed, and an answer that breaks off is none", async () => {
  const paths: unknown[] = [];
  const url = await workspace({ onTestFinished }).standIn(async (request, response) => {
    paths.push(request.url);
    if (request.url === "/moved") response.writeHead(307, { location: "/there" }).end();
    else response.writeHead(200, { "content-length": 9 }).write("{}", () => response.destroy());
  });
  await expect(callOut(host, `${url}/moved`, GET)).rejects.toThrow("a redirect");
  await expect(callOut(host, `${url}/cut`, GET)).rejects.toMatchObject({ name: "Unreachable" });
  expect(paths).toEqual(["/moved", "/cut"]);
});

test("an answer that never ends loses its connection at the time limit", async () => {
  let closed = false;
  const url = await workspace({ onTestFinished }).standIn(async (_request, response) => {
    response.on("close", () => (closed = true)).write("{");
  });
  await expect(callOut(host, url, { ...GET, timeLimitMs: 500 })).rejects.toThrow("no answer within");
  await vi.waitFor(() => expect(closed).toBe(true));
});

test("a POST whose kept connection breaks is not sent again, and the next one takes a new connection", async () => {
  const bodies: string[] = [];
  const url = await workspace({ onTestFinished }).standIn(async (request, response) => {
    bodies.push(await text(request));
    if (bodies.length === 2) response.destroy();
    else response.end("{}");
  });
  const post = (body: string) => callOut(host, url, { method: "POST", headers: {}, body });
  await post("first");
  await new Promise(setImmediate);
  await expect(post("second")).rejects.toMatchObject({ name: "Unreachable" });
  await post("third");
  expect(bodies).toEqual(["first", "second", "third"]);
});

test("TLS needs a trusted certificate for the host, and the answer is asked for uncompressed", async () => {
  const space = workspace({ onTestFinished });
  const selfSigned = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=shop";
  execFileSync("openssl", [...selfSigned.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
    cwd: space.folder,
    stdio: "ignore",
  });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(space.path(name)));
  const bodies: string[] = [];
  const server = createServer({ key, cert }, async (request, response) => {
    bodies.push(await text(request));
    response.end(JSON.stringify(request.headers["accept-encoding"]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    delete globalAgent.options.ca;
  });
  const { port } = server.address() as AddressInfo;
  const post = (name: string, body: string) =>
    callOut(host, `https://${name}:${port}`, { method: "POST", headers: {}, body });

  await expect(post("127.0.0.1", "untrusted")).rejects.toThrow(/self.signed certificate/);
  globalAgent.options.ca = cert;
  await expect(post("localhost", "another host")).rejects.toThrow("does not match certificate");
  expect((await post("127.0.0.1", "é")).json()).toBe("identity");
  expect(bodies).toEqual(["é"]);
});
