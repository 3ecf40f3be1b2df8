import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import type { Host } from "../../base/host.js";
import { VERSION } from "../../base/version.js";

// To a request that names no encoding, a server may answer in any.
const HEADERS = { "user-agent": `tillbook/${VERSION}`, accept: "*/*", "accept-encoding": "identity" };

/**
 * The host's `fetch` on Node's own client and its keep-alive agents, at a fraction of the cost of web streams.
 * It never follows a redirect, and never sends a request again: one whose connection broke may have arrived.
 */
export const nodeFetch: Host["fetch"] = (url, { method, headers, body, signal }) =>
  new Promise((resolve, reject) => {
    const target = new URL(url);
    const send = target.protocol === "https:" ? secureRequest : plainRequest;
    const options = { method, headers: { ...HEADERS, ...headers } };
    const request = send(target, options, (answer) =>
      resolve({
        status: answer.statusCode ?? 0,
        headers: { get: (name) => answer.headers[name.toLowerCase()]?.toString() ?? null },
        body: { values: () => answer, cancel: async () => void answer.destroy() },
      }),
    );
    signal.addEventListener("abort", () => request.destroy());
    request.on("error", reject).end(body);
  });
