import { Buffer, isUtf8 } from "node:buffer";
import type { Fetched } from "../base/host.js";
import { isTooDeep } from "./json-depth.js";

/** Reads a body whole, or gives up as soon as it passes `maxBytes` and answers null. */
export async function readLimited(message: Omit<Fetched, "status">, maxBytes: number): Promise<Uint8Array | null> {
  if (Number(message.headers.get("content-length")) > maxBytes) return null;
  const chunks: Uint8Array[] = [];
  let size = 0;
  // The sender still has to get its answer, which cancelling the stream would cut off.
  for await (const chunk of message.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.byteLength;
    if (size > maxBytes) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const utf8 = new TextDecoder();

export function decodeText(bytes: Uint8Array): string {
  return utf8.decode(bytes);
}

export const NOT_JSON = "the body is not JSON in UTF-8";

/** Undefined when the bytes are not JSON in UTF-8, or are nested too deep. */
export function parseJson(bytes: Uint8Array, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    // Lenient decoding could turn two different ids into one.
    if (!isUtf8(bytes)) return undefined;
    const text = decodeText(bytes);
    return isTooDeep(text) ? undefined : parse(text);
  } catch {
    return undefined;
  }
}
