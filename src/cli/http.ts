import { messageOf, SettingsError } from "../base/errors.js";
import { SECOND } from "../base/time.js";
import { readHttpUrl } from "../http/url.js";
import { type Env, optional, originOf, portVariable, readAddress } from "../runtime/variables.js";
import { Failure, NO, USAGE } from "./failure.js";

export const TIME_LIMIT = 30 * SECOND;
/** A server that listens on every address is reached on loopback. */
const LOOPBACK_FOR: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** The running server's address, with its base path and no final slash. */
export function serverUrl(env: Env): string {
  const given = optional(env, "TILLBOOK_URL");
  if (given !== undefined) {
    const { origin, pathname } = readHttpUrl("TILLBOOK_URL", given);
    return origin + pathname.replace(/\/$/, "");
  }
  const { host, port } = readAddress(env);
  if (port === 0) {
    throw new SettingsError(portVariable(env), "is 0, so set TILLBOOK_URL to the URL that `tillbook serve` printed");
  }
  return originOf({ host: LOOPBACK_FOR[host] ?? host, port });
}

export interface Reply {
  status: number;
  ok: boolean;
  /** Undefined when the body is not a JSON object. */
  json: Record<string, unknown> | undefined;
}

/** One request to the running server. A redirect is never followed, since the key or signature would go with it. */
export async function request(url: URL, init: RequestInit): Promise<Response> {
  let response: Response;
  try {
    response = await fetch(url, {
      ...init,
      redirect: "manual",
      signal: init.signal ?? AbortSignal.timeout(TIME_LIMIT),
    });
  } catch (error) {
    const cause = (error as Error).cause as NodeJS.ErrnoException | undefined;
    throw new Failure(
      NO,
      `No answer from ${url.origin} (${cause?.code ?? messageOf(cause ?? error)}). ` +
        "Start the server with `tillbook serve`, or set TILLBOOK_URL to where it runs.",
    );
  }
  const { status } = response;
  if (status >= 300 && status < 400) {
    await response.body?.cancel();
    throw new Failure(USAGE, `${url.origin} answered with a redirect (${status}). Set TILLBOOK_URL to the final URL.`);
  }
  return response;
}

export async function readReply(response: Response): Promise<Reply> {
  const { status, ok } = response;
  const json: unknown = await response.json().catch(() => undefined);
  return { status, ok, json: typeof json === "object" && json !== null ? (json as Reply["json"]) : undefined };
}

export async function exchange(url: URL, init: RequestInit): Promise<Reply> {
  return readReply(await request(url, init));
}

export function notTillbook(url: URL, status: number): Failure {
  return new Failure(
    NO,
    `${url.origin} answered ${status}, but not as tillbook does. Check TILLBOOK_URL and the port.`,
  );
}
