import { expect } from "vitest";
import { API_KEY } from "../support/settings.js";

export const WITH_KEY = { authorization: `Bearer ${API_KEY}` };

/** Matches what `Shop.api` and `readProblem` give for a refusal. */
export function problem(status: number, code: string, detail = /./): object {
  return { status, body: { title: expect.any(String), status, code, detail: expect.stringMatching(detail) } };
}

export async function readProblem(response: Response): Promise<{ status: number; body: unknown }> {
  expect(response.headers.get("content-type")).toBe("application/problem+json");
  expect(response.headers.get("cache-control")).toBe("no-store");
  return { status: response.status, body: await response.json() };
}
