import { type Refusal, refuse } from "../../base/errors.js";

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
