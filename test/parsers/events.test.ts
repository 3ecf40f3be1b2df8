import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { systemHost } from "../../src/base/host.js";
import type { ParsedEvent, Provider } from "../../src/providers/provider.js";
import { signed } from "../../src/providers/signed/index.js";
import { stripe } from "../../src/providers/stripe/index.js";
import { type Fields, markers, payment, paymentIntent, refund, stripeEvent } from "../support/events.js";
import { junk, MAX_SAFE, runs, textOf, whole } from "./support.js";

const NOW = 1_800_000_000_000;
const SIGNED = signed({ webhookSecret: "secret" });
const STRIPE = stripe({ webhookSecret: "secret", secretKey: "sk_test_x", apiUrl: "http://127.0.0.1:9" });

function parse(provider: Provider, body: string | Uint8Array): ParsedEvent | { problem: string } {
  return provider({ mode: "test", shop: "acme", host: systemHost }).parse(Buffer.from(body), NOW);
}

function fromStripe(object: Fields, type = "payment_intent.succeeded"): Fields {
  return stripeEvent(type, { ...object, created: NOW / 1000 }, { created: NOW / 1000 });
}

/** The amount goes in as digits, so that nothing has rounded it before the parser sees it. */
function withAmount(event: Fields, digits: string): string {
  return JSON.stringify(event).replaceAll('"<amount>"', digits);
}

function pathsIn(value: unknown): string[][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])]);
}

function replaced(object: Fields, [key = "", ...rest]: string[], value: unknown): Fields {
  return { ...object, [key]: rest.length > 0 ? replaced(object[key] as Fields, rest, value) : value };
}

describe.each([
  {
    name: "signed",
    provider: SIGNED,
    paying: (orderId: string, currency: string) => payment({ orderId, currency, amount: "<amount>" }),
    samples: [payment({ fee: 30 }), refund({ fee: 0 })],
    unbooked: { kind: "unreadable", problem: expect.stringMatching(/^amount: /) },
  },
  {
    name: "stripe",
    provider: STRIPE,
    paying: (orderId: string, currency: string) =>
      fromStripe(paymentIntent({ metadata: markers(orderId), currency, amount: "<amount>" })),
    samples: [
      fromStripe(paymentIntent()),
      fromStripe({ id: "re_1", payment_intent: { id: "pi_1" }, charge: "ch_1" }, "refund.updated"),
      fromStripe(
        { id: "cs_1", mode: "payment", status: "complete", metadata: markers() },
        "checkout.session.completed",
      ),
      { ...fromStripe({}, "v1.charge.refunded"), related_object: { id: "ch_1" } },
    ],
    unbooked: { kind: "hint", reference: "pi_1" },
  },
])("source $name", ({ provider, paying, samples, unbooked }) => {
  test("a payment is booked with its exact amount, or not from the event at all", () => {
    const amounts = fc.oneof(whole, fc.bigInt(-100n, -1n));
    const currencies = fc.mixedCase(fc.constantFrom("usd", "jpy", "kwd"));
    fc.assert(
      fc.property(amounts, currencies, textOf('aZ9-"\\ яé😀', 1, 20), (amount, currency, orderId) => {
        const booked = { amount: Number(amount), captured: Number(amount), currency: currency.toUpperCase() };
        const meaning =
          amount >= 0n && amount <= MAX_SAFE ? { kind: "snapshot", orderId, snapshot: { payment: booked } } : unbooked;
        expect(parse(provider, withAmount(paying(orderId, currency), `${amount}`))).toMatchObject({
          mode: "test",
          meaning,
        });
      }),
      runs(),
    );
  });

  test("with any field replaced, it is refused with a reason, or keeps its id and whole amounts", () => {
    const places = fc.constantFrom(...samples.flatMap((event) => pathsIn(event).map((path) => ({ event, path }))));
    const values = fc.oneof(fc.jsonValue({ maxDepth: 2 }), junk, fc.double(), fc.constant(undefined));
    fc.assert(
      fc.property(places, values, ({ event, path }, value) => {
        const sent = replaced(event, path, value);
        const parsed = parse(provider, JSON.stringify(sent));
        if ("problem" in parsed) return void expect(parsed.problem).toMatch(new RegExp(`^${path[0]}`));
        expect([parsed.id, parsed.type]).toEqual([sent.id, sent.type]);
        if (parsed.meaning.kind === "unreadable")
          expect(parsed.meaning.problem).toMatch(new RegExp(`^(${path[0]}|data.object)`));
        JSON.stringify(parsed.meaning, (key, inner) => {
          if (["amount", "captured", "held"].includes(key))
            expect(Number.isSafeInteger(inner) && inner >= 0).toBe(true);
          return inner;
        });
      }),
      runs(1000),
    );
  });

  test("stray bytes, other JSON and a cut-off event are no event", () => {
    const text = JSON.stringify(samples[0]);
    const cut = fc.nat(text.length - 1).map((length) => text.slice(0, length));
    fc.assert(
      fc.property(fc.oneof(fc.uint8Array(), fc.json(), cut), (body) => {
        expect(parse(provider, body)).toEqual({ problem: expect.stringMatching(/\w/) });
      }),
      runs(),
    );
  });
});
