import { type Refusal, refuse } from "../../base/errors.js";
import { type DecimalMark, readTypedAmount } from "../../money/typed.js";

export type Cell<Value> = { ok: true; value: Value } | Refusal<string>;

const YES = new Set(["true", "yes", "1", "истина", "да", "t", "y"]);
const NO = new Set(["false", "no", "0", "ложь", "нет", "f", "n"]);

/** Never false by default: that would ship an old order again. */
export function readFulfilled(text: string): Cell<boolean> {
  // A column of numbers may have been saved with decimals.
  const word = text.toLowerCase().replace(/(?<=^[01])[.,]0{1,2}$/, "");
  if (YES.has(word) || NO.has(word)) return { ok: true, value: YES.has(word) };
  return refuse("not_a_boolean", "Write true or false (or yes/no, 1/0, истина/ложь, да/нет).");
}

/** What a spreadsheet makes of an id that it takes for a number: 1.23E+11, 1001.0, 1,001, or one of its errors. */
const MANGLED =
  /^(\d[.,]\d+E\+?\d+|\dE\+\d+|\d+[.,]0+|[1-9]\d{0,2}([,\s]\d{3})+([.,]0+)?|#{2,}|#[\p{L}/0]+[!?]|#N\/A|#Н\/Д)$/iu;
/** The formula with which exports keep Excel from doing so. */
const AS_TEXT = /^="(.*)"$/;

export function readId(text: string): Cell<string> {
  if (!MANGLED.test(text)) return { ok: true, value: AS_TEXT.exec(text)?.[1] ?? text };
  return refuse(
    "mangled",
    `A spreadsheet seems to have changed it. Export it again with this column as text; if it is right, write ="${text}".`,
  );
}

/** Databases export a missing value as NULL or \N. */
export function isMissing(text: string): boolean {
  return text === "" || text === "NULL" || text === "\\N";
}

export function readAmount(text: string, currency: string, mark: DecimalMark | undefined): Cell<number> {
  const read = readTypedAmount(text, currency, mark);
  if (read.ok) return { ok: true, value: read.amount };
  if (read.code !== "ambiguous") return read;
  return refuse(read.code, `${read.detail} Say which mark is the decimal one: --decimal point or --decimal comma.`);
}

/** The decimal mark that the amounts show beyond doubt, if all that show one agree. */
export function decimalMarkOf(rows: readonly { amount: string }[]): DecimalMark | undefined {
  const shown = new Set<DecimalMark>();
  for (const { amount } of rows) {
    const number = /[\d.,][\d\s'’.,]*(?<=\d)/.exec(amount.replace(/\p{L}\./gu, ""))?.[0] ?? "";
    const marks: string[] = number.match(/[.,]/g) ?? [];
    const last = marks.at(-1);
    // Read in a currency with three decimals, so that only the way it is written can settle it.
    if (!last || !readTypedAmount(number, "KWD").ok) continue;
    const groupsThousands = marks.indexOf(last) < marks.length - 1;
    shown.add((last === ".") === groupsThousands ? "," : ".");
  }
  return shown.size === 1 ? [...shown][0] : undefined;
}
