import { webcrypto } from "node:crypto";
import fc from "fast-check";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import { expect, test } from "vitest";
import { systemHost } from "../../src/base/host.js";
import type { Provider } from "../../src/providers/provider.js";
import { signed } from "../../src/providers/signed/index.js";
import { stripe } from "../../src/providers/stripe/index.js";
import { SIGNED_SECRET, STRIPE_SECRET } from "../support/settings.js";
import { standardHeaders, stripeHeaders } from "../support/signers.js";
import { junk, near, runs, textOf } from "./support.js";

const NOW = 1_800_000_000_000;
const BODY = '{"id":"evt_1"}';
const SIGNED = signed({ webhookSecret: SIGNED_SECRET });
const STRIPE = stripe({ webhookSecret: STRIPE_SECRET, secretKey: "sk_test_x", apiUrl: "http://127.0.0.1:9" });

function verify(provider: Provider, headers: Record<string, string>, body: string | Uint8Array) {
  const source = provider({ mode: "test", shop: "acme", host: systemHost });
  return source.verify({ header: (name) => headers[name] ?? null, body: Buffer.from(body) }, NOW);
}

const bodies = fc.string({ unit: "grapheme", minLength: 1 });
const skews = fc.oneof(fc.integer({ min: -900, max: 900 }), fc.constantFrom(-301, -300, 300, 301));
const decoys = fc.array(textOf("0123456789abcdef", 0, 70), { maxLength: 3 });

test("what Stripe's library signs holds for five minutes either way, among other signatures, for that body alone", () => {
  fc.assert(
    fc.property(bodies, skews, decoys, fc.nat(), (body, skew, others, place) => {
      const items = others.flatMap((one) => [`v1=${one}`, `v0=${one}`]);
      items.splice(place % (items.length + 1), 0, stripeHeaders(body, NOW + skew * 1000)["stripe-signature"]);
      const headers = { "stripe-signature": items.join(",") };
      expect(verify(STRIPE, headers, body)).toBe(Math.abs(skew) <= 300 ? "valid" : "stale");
      expect(verify(STRIPE, headers, `${body} `)).toBe("bad_signature");
    }),
    runs(),
  );
});

test("a damaged Stripe-Signature holds exactly when Stripe's library takes it, white space aside", () => {
  const takes = (header: string): boolean => {
    try {
      return Boolean(Stripe.webhooks.constructEvent(BODY, header, STRIPE_SECRET, 300, undefined, NOW));
    } catch {
      return false;
    }
  };
  const good = stripeHeaders(BODY, NOW)["stripe-signature"];
  fc.assert(
    fc.property(near(fc.constant(good)), (header) => {
      const items = header.split(",").map((item) => item.trim());
      // The library reads "t=0123x" as 123. Here the time is signed as it is written.
      const intact = good
        .split(",")
        .every((item) => items.some((one) => one.replace(/(?<=^v1=).*/, (hex) => hex.toLowerCase()) === item));
      const holds = intact && takes(items.join(",").toLowerCase());
      expect(verify(STRIPE, { "stripe-signature": header }, BODY)).toBe(holds ? "valid" : "bad_signature");
    }),
    runs(1000),
  );
});

test("what the Standard Webhooks library signs holds under any key, for that id and body alone", () => {
  const keys = fc.uint8Array({ minLength: 16, maxLength: 64 });
  fc.assert(
    fc.property(keys, bodies, fc.string({ minLength: 1 }), skews, decoys, (key, body, id, skew, others) => {
      const webhookSecret = `whsec_${Buffer.from(key).toString("base64")}`;
      const source = signed({ webhookSecret });
      const headers = standardHeaders(body, NOW + skew * 1000, webhookSecret, id);
      headers["webhook-signature"] = [...others.map((one) => `v1,${one}`), headers["webhook-signature"]].join(" ");
      expect(verify(source, headers, body)).toBe(Math.abs(skew) <= 300 ? "valid" : "stale");
      expect(verify(source, headers, `${body} `)).toBe("bad_signature");
      expect(verify(source, { ...headers, "webhook-id": `${id}x` }, body)).toBe("bad_signature");
    }),
    runs(),
  );
});

test("damaged Standard Webhooks headers hold only while the library's own signature is whole", () => {
  const time = String(NOW / 1000);
  const good = new Webhook(SIGNED_SECRET).sign("msg_1", new Date(NOW), BODY);
  fc.assert(
    fc.property(near(fc.constant(good)), near(fc.constant(time)), (signature, timestamp) => {
      const headers = { "webhook-id": "msg_1", "webhook-timestamp": timestamp, "webhook-signature": signature };
      const holds = timestamp === time && signature.split(" ").includes(good);
      expect(verify(SIGNED, headers, BODY)).toBe(holds ? "valid" : "bad_signature");
    }),
    runs(1000),
  );
});

test("X-Signature holds exactly when it is Web Crypto's HMAC of the bytes", async () => {
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await webcrypto.subtle.importKey("raw", Buffer.from(SIGNED_SECRET), algorithm, false, ["sign"]);
  const prefixes = fc.constantFrom("", "sha256=", "SHA256=");
  await fc.assert(
    fc.asyncProperty(fc.uint8Array(), prefixes, fc.gen(), junk, async (body, prefix, pick, noise) => {
      const hex = Buffer.from(await webcrypto.subtle.sign("HMAC", key, Buffer.from(body))).toString("hex");
      const header = pick(() => near(fc.constantFrom(prefix + hex, prefix + hex.toUpperCase(), hex + noise)));
      const holds = [hex, `sha256=${hex}`].includes(header.trim().toLowerCase());
      expect(verify(SIGNED, { "x-signature": header }, body)).toBe(holds ? "valid" : "bad_signature");
    }),
    runs(),
  );
});
