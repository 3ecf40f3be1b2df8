import { once } from "node:events";
import { createServer, globalAgent } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import forge from "node-forge";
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

function selfSignedForLoopback() {
  const { publicKey, privateKey } = forge.pki.rsa.generateKeyPair(2048);
  const certificate = Object.assign(forge.pki.createCertificate(), { publicKey, serialNumber: "01" });
  const name = [{ name: "commonName", value: "shop" }];
  certificate.validity = { notBefore: new Date(0), notAfter: new Date(Date.now() + 3_600_000) };
  certificate.setSubject(name);
  certificate.setIssuer(name);
  certificate.setExtensions([{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }]);
  certificate.sign(privateKey, forge.md.sha256.create());
  return { key: forge.pki.privateKeyToPem(privateKey), cert: forge.pki.certificateToPem(certificate) };
}

test("TLS needs a trusted certificate for the host, and the answer is asked for uncompressed", async () => {
  const { key, cert } = selfSignedForLoopback();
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
