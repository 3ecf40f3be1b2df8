import { existsSync, readFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { expect, onTestFinished } from "vitest";
import { API_KEY, type Env, SETTINGS, SIGNED_SECRET, workspace } from "../cli/support.js";
import { payment } from "../support/events.js";
import { type HeaderMap, plainHeaders } from "../support/signers.js";

export const MIB = 1024 * 1024;
export const HEAP_CAP = "--max-old-space-size=128";
const MAX_RSS_MIB = 450;

export interface Reply {
  status: number;
  retryAfter: string | null;
  json: Record<string, unknown>;
}

/** A real `serve` with a capped heap. */
export async function cappedServe(env: Env = {}) {
  const space = workspace({ onTestFinished });
  const { url, child } = await space.serve({ ...SETTINGS, NODE_OPTIONS: HEAP_CAP, ...env });
  const call = async (
    path: string,
    headers: HeaderMap,
    body?: string,
    method = body ? "POST" : "GET",
  ): Promise<Reply> => {
    const response = await fetch(url + path, { method, headers, body });
    const json = (await response.json()) as Reply["json"];
    return { status: response.status, retryAfter: response.headers.get("retry-after"), json };
  };
  return {
    url,
    space,
    call,
    api: (path: string, body?: string, method?: string) =>
      call(path, { ...bearer(API_KEY), "idempotency-key": "k" }, body, method),
    deliver: (body: string) => call("/webhooks/signed", signature(body), body),
    /** Answers with the peak in MiB, where the system tells it. Buffers lie outside the capped heap. */
    expectBoundedMemory(): number | undefined {
      const status = `/proc/${child.pid}/status`;
      expect([child.exitCode, child.signalCode]).toEqual([null, null]);
      if (!existsSync(status)) return undefined;
      const peak = Math.round(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, "utf8"))?.[1]) / 1024);
      expect(peak).toBeLessThan(MAX_RSS_MIB);
      return peak;
    },
  };
}

export const bearer = (key: string): HeaderMap => ({ authorization: `Bearer ${key}` });
export const signature = (body: string): HeaderMap => plainHeaders(body, SIGNED_SECRET);

export function event(id: string, bytes = 2048): string {
  return JSON.stringify(payment({ id, orderId: id.slice(0, 100) })).padEnd(bytes);
}

export function head(headers: Record<string, string | number>, path = "/webhooks/signed"): string {
  const lines = Object.entries({ host: "localhost", ...headers }).map((pair) => pair.join(": "));
  return `POST ${path} HTTP/1.1\r\n${lines.join("\r\n")}\r\n\r\n`;
}

/** A raw keep-alive connection that collects the verdicts that it is answered with. */
export class Line {
  readonly verdicts: string[] = [];
  readonly socket: Socket;
  readonly closed: Promise<unknown>;
  /** What has come since the last verdict. */
  rest = "";
  private wake = (): void => {};

  constructor(url: string) {
    this.socket = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
    this.closed = new Promise((resolve) => this.socket.once("close", resolve)).then(() => this.wake());
    this.socket.setEncoding("latin1").on("data", (text: string) => {
      const parts = (this.rest + text).split(/"verdict":"(\w+)"/);
      this.rest = parts.pop() ?? "";
      this.verdicts.push(...parts.filter((_, index) => index % 2 === 1));
      this.wake();
    });
    onTestFinished(() => void this.socket.destroy());
  }

  write(data: string | Buffer): Promise<unknown> {
    return new Promise((resolve) => this.socket.write(data, resolve));
  }

  /** Waits for this many verdicts in all, or for the connection's end. */
  async answered(count = 1): Promise<string[]> {
    while (this.verdicts.length < count && !this.socket.destroyed)
      await new Promise<void>((wake) => (this.wake = wake));
    return this.verdicts;
  }
}

export function count(values: readonly (string | number)[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}
