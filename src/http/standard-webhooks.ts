import { Buffer } from "node:buffer";
import { SECOND } from "../base/time.js";
import { checkSignedTime, hmacSha256, type SignatureCheck, signedByAny } from "./signatures.js";

/** The key inside a Standard Webhooks secret, or null when the secret is not base64 of at least 16 bytes. */
export function standardKey(secret: string): Uint8Array | null {
  const encoded = secret.replace(/^whsec_/, "");
  const key = /^[A-Za-z0-9+/]+={0,2}$/.test(encoded) ? Buffer.from(encoded, "base64") : null;
  return key && key.length >= 16 ? key : null;
}

export function standardHeaders(
  key: Uint8Array,
  id: string,
  now: number,
  body: string | Uint8Array,
): Record<string, string> {
  const timestamp = String(Math.floor(now / SECOND));
  return {
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${hmacSha256(key, `${id}.${timestamp}.`, body, "base64")}`,
  };
}

export function checkStandardSignature(
  keys: readonly Uint8Array[],
  header: (name: string) => string | null,
  body: Uint8Array,
  now: number,
): SignatureCheck {
  const id = header("webhook-id");
  const timestamp = header("webhook-timestamp");
  if (!id || !timestamp) return "bad_signature";
  const offered = (header("webhook-signature") ?? "")
    .split(" ")
    .filter((item) => item.startsWith("v1,"))
    .map((item) => item.slice(3));
  return signedByAny(keys, offered, { prefix: `${id}.${timestamp}.`, body, encoding: "base64" })
    ? checkSignedTime(timestamp, now)
    : "bad_signature";
}
