import type { Notice } from "../../../src/index.js";
import type { ClockOffset, ShopSettings } from "../settings.js";

// What the test process and the test Worker say to each other.

/** Names the Durable Object that a request is for. */
export const OBJECT_HEADER = "x-test-object";
/** Marks a request as a `Command`. Any other request goes to the till as it is. */
export const COMMAND_HEADER = "x-test-command";

/** What stands in the Worker for each handler. Anything that is no handler is passed on for the till to judge. */
export type HandlerStubs = Record<string, "plain" | "inTransaction" | { value: unknown }>;

export interface Statement {
  sql: string;
  parameters: readonly unknown[];
}

/** A statement for a handler's transaction, and which half of the handle it was given to. */
export interface Query extends Statement {
  through: "query" | "kysely";
}

export type Command =
  | { name: "start"; settings: ShopSettings; clockOffset: ClockOffset; stubs: HandlerStubs; handlersUrl: string }
  | { name: "setClockOffset"; offset: ClockOffset }
  | { name: "sql"; statement: Statement }
  | { name: "lateQuery"; run: string; query: Query }
  | { name: "runJobs" | "stop" | "destroy" };

/**
 * From the Worker to the handlers. No request gets into a Durable Object during a transaction, so a handler's
 * queries travel as the replies to these.
 */
export type Call =
  | { name: "run"; run: string; notice: Notice }
  | { name: "answer"; run: string; outcome: Outcome }
  | { name: "abort"; run: string; reason: string };
export type Step = { query: Query } | { ended: Outcome };

export type Outcome = { value: unknown } | { error: { name: string; message: string } } | { thrown: unknown };

export async function outcomeOf(work: () => unknown): Promise<Outcome> {
  try {
    return { value: (await work()) ?? null };
  } catch (thrown) {
    return thrown instanceof Error ? { error: { name: thrown.name, message: thrown.message } } : { thrown };
  }
}

export function unwrap<Value>(outcome: Outcome): Value {
  if ("value" in outcome) return outcome.value as Value;
  throw "error" in outcome ? Object.assign(new Error(outcome.error.message), outcome.error) : outcome.thrown;
}

/** JSON that also carries bytes and `undefined`, with which a test turns a default setting off. */
export function encode(message: unknown): string {
  return JSON.stringify(message, function (this: Record<string, unknown>, key, value: unknown) {
    const original = this[key];
    if (original instanceof Uint8Array) return { $bytes: [...original] };
    return value === undefined ? { $undefined: true } : value;
  });
}

export function decode<Message>(text: string): Message {
  return revive(JSON.parse(text)) as Message;
}

// Not a reviver of `JSON.parse`, which would drop the keys whose value is `undefined`.
function revive(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(revive);
  if ("$undefined" in value) return undefined;
  if ("$bytes" in value) return Uint8Array.from(value.$bytes as number[]);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, revive(item)]));
}
