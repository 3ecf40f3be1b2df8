import fc from "fast-check";
import { expect, test } from "vitest";
import { fromDecimal, toDecimal } from "../../src/money/money.js";
import { fromStripeAmount, toStripeAmount } from "../../src/providers/stripe/amounts.js";
import { isDigits, junk, MAX_SAFE, near, runs, textOf, whole } from "./support.js";

/** A currency, its decimals in ISO 4217, and its decimals at Stripe. */
const currencies = fc.constantFrom<[string, bigint, bigint]>(
  ["USD", 2n, 2n],
  ["JPY", 0n, 0n],
  ["KWD", 3n, 3n],
  ["CLF", 4n, 4n],
  ["HUF", 2n, 2n],
  ["MGA", 2n, 0n],
  ["ISK", 0n, 2n],
  ["UGX", 0n, 2n],
);
const amounts = whole.filter((amount) => amount <= MAX_SAFE);

function exactly(numerator: bigint, denominator: bigint): number | null {
  return numerator % denominator === 0n && numerator / denominator <= MAX_SAFE ? Number(numerator / denominator) : null;
}

test("decimal text is read exactly, or not at all", () => {
  const decimals = fc.tuple(whole, textOf("000159", 0, 5)).map(([units, part]) => `${units}${part && "."}${part}`);
  fc.assert(
    fc.property(near(decimals), currencies, (text, [currency, exponent]) => {
      const parts = text.split(".");
      const plain = parts.length <= 2 && parts.every((part) => isDigits(part) && part.length <= 20);
      const scale = 10n ** BigInt(parts[1]?.length ?? 0);
      expect(fromDecimal(text, currency)).toBe(plain ? exactly(BigInt(parts.join("")) * 10n ** exponent, scale) : null);
    }),
    runs(3000),
  );
});

test("every amount is written exactly, and read back", () => {
  fc.assert(
    fc.property(amounts, currencies, (minor, [currency, exponent]) => {
      const unit = 10n ** exponent;
      const text = exponent === 0n ? `${minor}` : `${minor / unit}.${String(unit + (minor % unit)).slice(1)}`;
      expect(toDecimal({ amount: Number(minor), currency })).toBe(text);
      expect(toDecimal({ amount: -Number(minor), currency })).toBe(minor === 0n ? text : `-${text}`);
      expect(fromDecimal(text, currency)).toBe(Number(minor));
    }),
    runs(1000),
  );
});

test("Stripe's scale is converted exactly, or not at all", () => {
  const round = amounts.map((amount) => amount - (amount % 100n));
  fc.assert(
    fc.property(fc.oneof(amounts, round), currencies, (amount, [currency, iso, stripe]) => {
      expect(fromStripeAmount(Number(amount), currency)).toBe(exactly(amount * 10n ** iso, 10n ** stripe));
      expect(toStripeAmount(Number(amount), currency)).toBe(exactly(amount * 10n ** stripe, 10n ** iso));
    }),
    runs(3000),
  );
});

test("an unknown currency has no amounts", () => {
  fc.assert(
    fc.property(
      junk.filter((code) => !/^[A-Z]{3}$/.test(code)),
      (code) => {
        expect([fromDecimal("1", code), fromStripeAmount(1, code), toStripeAmount(1, code)]).toEqual([
          null,
          null,
          null,
        ]);
      },
    ),
    runs(),
  );
});
