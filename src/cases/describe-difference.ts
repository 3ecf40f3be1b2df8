import { fromDecimal } from "../money/money.js";
import { CATALOGUES, type Catalogue, lookUp } from "../text/catalogue.js";
import { plainMoneyText } from "../text/format.js";
import type { Language } from "../text/locale.js";
import { type Difference, SHARED_PAYMENT } from "./details.js";

type Value = Difference["stored"];

/** Stored cases hold a difference's `field` as English, so it is recognised here and never shown. */
const FIELDS: [RegExp, keyof Catalogue["differenceIn"]][] = [
  [/^the amount$/, "amount"],
  [/^the fee$/, "fee"],
  [/^the currency$/, "currency"],
  [/^the status$/, "status"],
  [/^the mode$/, "mode"],
  [/^the order$/, "order"],
  [/^the checkout's order$/, "checkoutOrder"],
  [/^the sum refunded$/, "refunded"],
  [/^the (?:amount|sum under the key) of refund (.+)$/, "refundAmount"],
  [/^the currency of (?:a refund|refund (.+))$/, "refundCurrency"],
  [/^the payment (?:under the key )?of refund (.+)$/, "refundPayment"],
  [/^the order of refund (.+)$/, "refundOrder"],
  [/^the provider's id of refund (.+)$/, "refundNumber"],
  [/^the request of refund (.+)$/, "refundRequest"],
  [/^the currency of dispute (.+)$/, "disputeCurrency"],
];

/** Undefined for an amount that was stored without its currency. */
function valueText(lang: Language, value: Value, currency: string | undefined): string | undefined {
  if (value === null) return CATALOGUES[lang].difference.nothing;
  const amount = typeof value === "number" ? value : /^a payment of (\d+)$/.exec(value)?.[1];
  if (amount !== undefined) return currency && plainMoneyText(lang, { amount: Number(amount), currency });
  const [, decimal = "", code = ""] = /^([\d.]+) ([A-Z]{3})$/.exec(String(value)) ?? [];
  const written = code ? fromDecimal(decimal, code) : null;
  return written === null ? String(value) : plainMoneyText(lang, { amount: written, currency: code });
}

/** The differences that are not one value against another. */
function oddityText({ difference: say }: Catalogue, source: string, field: string, stored: Value, seen = "") {
  if (field.endsWith("past 2^53")) return say.tooLarge(source);
  if (field === SHARED_PAYMENT) return say.sharedPayment(seen);
  if (field === "a refund")
    return stored === "no such payment"
      ? say.refundWithoutPayment(source, seen)
      : say.refundMissing(source, `${stored}`);
  const [, twice, givenUp] = /^(?:a second refund for (.+)|refund (.+))$/.exec(field) ?? [];
  if (twice) return say.refundedTwice(source, twice);
  return givenUp && say.madeAfterAll(source, givenUp);
}

/** A sentence that begins in lower case. What it cannot say in the reader's language is left in `detail`. */
export function describeDifference(
  lang: Language,
  source: string,
  difference: Difference,
): { text: string; detail?: string } {
  const t = CATALOGUES[lang];
  const { field, currency } = difference;
  const [pattern, name = "other"] = FIELDS.find(([one]) => one.test(field)) ?? [];
  const names = name === "status" ? t.paymentStatus : name === "mode" ? t.modeName : {};
  const [seen, stored] = [difference.seen, difference.stored].map(
    (value) => lookUp(names, String(value)) ?? valueText(lang, value, currency),
  );
  const oddity = oddityText(t, source, field, difference.stored, seen);
  if (oddity) return { text: oddity };
  const phrase: (id: string) => string = t.differenceIn[name];
  const what = phrase(pattern?.exec(field)?.[1] ?? "");
  if (!pattern || seen === undefined || stored === undefined)
    return { text: t.difference.differsSomehow(what, source), detail: JSON.stringify(difference) };
  if (name === "refunded") return { text: t.difference.overRefunded(source, seen, stored) };
  return { text: t.difference.differs(what, source, seen, stored) };
}
