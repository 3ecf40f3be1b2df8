import { messageOf } from "../base/errors.js";
import { type Host, withCallSlot } from "../base/host.js";
import { MAX_OUTBOUND_ANSWER_BYTES, OUTBOUND_TIME_LIMIT_MS } from "../base/limits.js";
import type { CallKind } from "../base/priority-semaphore.js";
import { decodeText, parseJson, readLimited } from "./body.js";

/** The other side gave no usable answer. That says nothing about whether it did what was asked. */
export class Unreachable extends Error {
  override readonly name: string = "Unreachable";
}

export interface OutboundRequest {
  method: "GET" | "POST" | "DELETE";
  headers: Record<string, string>;
  body?: string;
  /** For the whole exchange, the answer's body included. Default 10 seconds. */
  timeLimitMs?: number;
  /** Its place among the calls that wait, on a runtime that limits them. Default `read`. */
  kind?: CallKind;
}

export interface OutboundAnswer {
  /** Never a redirect. The caller must check it before it believes the body. */
  status: number;
  headers: Pick<Headers, "get">;
  /** Throws `Unreachable` for anything but JSON, such as a proxy's error page. */
  json(parse?: (text: string) => unknown): unknown;
  text(): string;
}

function statusProblem(status: number): string | undefined {
  // Whatever its body says, this is never the other side's own refusal.
  if (status === 407) return "a proxy on the way answered 407: it wants credentials";
  const redirected = status < 200 || (status >= 300 && status < 400);
  return redirected ? `it answered ${status}, a redirect, which is never followed` : undefined;
}

/** Every outbound call goes through here. Errors name only the host, since a path can hold a secret. */
export async function callOut(
  host: Pick<Host, "fetch" | "after" | "callLimit">,
  url: string,
  { timeLimitMs = OUTBOUND_TIME_LIMIT_MS.default, kind = "read", ...request }: OutboundRequest,
): Promise<OutboundAnswer> {
  const peer = new URL(url).host;
  try {
    return await withCallSlot(host, kind, timeLimitMs, `no answer within ${timeLimitMs} ms`, async (signal) => {
      // Not "error", which Workers lacks. Following a redirect would send the credentials on.
      const response = await host.fetch(url, { ...request, redirect: "manual", signal });
      const { status, headers } = response;
      const problem = statusProblem(status);
      const body = problem ? null : await readLimited(response, MAX_OUTBOUND_ANSWER_BYTES);
      if (body === null) {
        response.body?.cancel().catch(() => {});
        throw new Error(problem ?? "its answer is too large");
      }
      const json: OutboundAnswer["json"] = (parse) => {
        const value = headers.get("content-type")?.includes("html") ? undefined : parseJson(body, parse);
        if (value === undefined) throw new Unreachable(`${peer}: it answered ${status} with something other than JSON`);
        return value;
      };
      return { status, headers, json, text: () => decodeText(body) };
    });
  } catch (error) {
    // Node's fetch keeps the real reason in the cause.
    throw new Unreachable(`${peer}: ${messageOf((error instanceof Error && error.cause) || error)}`);
  }
}
