import fc from "fast-check";
import { SettingsError } from "../../src/base/errors.js";

/** The seed is fixed, so that a run is repeatable. TILLBOOK_TEST_SEED tries another. */
export function runs(numRuns = 400): { seed: number; numRuns: number } {
  return { seed: Number(process.env.TILLBOOK_TEST_SEED ?? 1), numRuns };
}

export const MAX_SAFE = 2n ** 53n - 1n;

export function isDigits(text: string): boolean {
  return text !== "" && [...text].every((one) => "0123456789".includes(one));
}

export function textOf(alphabet: string, minLength: number, maxLength: number): fc.Arbitrary<string> {
  return fc.string({ unit: fc.constantFrom(...alphabet), minLength, maxLength });
}

export const junk = fc.oneof(
  fc.string(),
  fc.string({ unit: "binary" }),
  fc.constantFrom("__proto__", "constructor", "NaN", "Infinity", "1e3", "0x10", "-0", "١٢", "\ud800", "%", "\0"),
);

/** Of every size, and crowded round the largest that a double holds exactly. */
export const whole = fc.oneof(
  fc.bigInt(0n, 100_000n),
  fc.bigInt(0n, MAX_SAFE),
  fc.bigInt(MAX_SAFE - 3n, MAX_SAFE + 3n),
  fc.bigInt(0n, 10n ** 19n),
);

/** Good text, good text one edit away, and junk. Junk alone would hardly ever pass a parser's first check. */
export function near(good: fc.Arbitrary<string>): fc.Arbitrary<string> {
  const edited = fc
    .tuple(good, fc.nat(), fc.nat(1), textOf("019.,=-+ \n\teEx_:/@%#٣", 0, 1))
    .map(([text, place, cut, put]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + put + text.slice(at + cut);
    });
  return fc.oneof({ arbitrary: good, weight: 2 }, { arbitrary: edited, weight: 2 }, junk);
}

/** The value, or the name of the setting that was refused. Any other error is a crash, and is thrown. */
export function settle<Value>(read: () => Value): Value | { refused: string } {
  try {
    return read();
  } catch (error) {
    if (error instanceof SettingsError) return { refused: error.option };
    throw error;
  }
}
