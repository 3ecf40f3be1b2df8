import type { Language } from "../../cases/locale.js";
import { exponentOf } from "../../money/money.js";
import { path, useVisit } from "../visit.js";

const LOCALES: Record<Language, string> = { en: "en-GB", ru: "ru-RU" };

// Making one of Intl's formats costs more than a page does.
const formats = new Map<string, unknown>();
function cached<Format>(key: string, make: () => Format): Format {
  if (!formats.has(key)) formats.set(key, make());
  return formats.get(key) as Format;
}

/** Money, or a total that may be too large for a number and is then decimal text. */
type Money = { amount: number | string; currency: string };

/** "1,234.50" or "1 234,50". Intl is given the digits as text, so nothing is rounded. */
export function amountText(lang: Language, money: Money): string {
  const digits = exponentOf(money.currency) ?? 0;
  const format = cached(
    `amount ${lang} ${digits}`,
    () => new Intl.NumberFormat(LOCALES[lang], { minimumFractionDigits: digits }),
  );
  return format.format(`${money.amount}e-${digits}` as `${number}`).replace("-", "−");
}

export function moneyText(lang: Language, money: Money): string {
  return `${amountText(lang, money)}\u00a0${money.currency}`;
}

/** "1.5k" or "1,5 тыс.", for a chart's axis. */
export function compactText(lang: Language, value: number): string {
  const options = { notation: "compact", maximumSignificantDigits: 3 } as const;
  const format = cached(`compact ${lang}`, () => new Intl.NumberFormat(LOCALES[lang], options));
  return format.format(value).replace("-", "−");
}

const TIME_STYLES = {
  day: { day: "numeric", month: "short" },
  date: { dateStyle: "medium" },
  minute: { dateStyle: "medium", timeStyle: "short" },
  second: { dateStyle: "medium", timeStyle: "medium" },
} as const;
type TimeStyle = keyof typeof TIME_STYLES;

export function timeText(lang: Language, timeZone: string, at: string | number, style: TimeStyle = "minute"): string {
  const make = (): Intl.DateTimeFormat => new Intl.DateTimeFormat(LOCALES[lang], { ...TIME_STYLES[style], timeZone });
  // A typed zone is valid in any letter case, and each spelling would otherwise be kept for good.
  return cached(`time ${lang} ${timeZone.toLowerCase()} ${style}`, make).format(new Date(at)).replace(/\sг\./, "");
}

/** "3 orders". English takes the forms for one and for several; Russian those for 1, 2 and 5. */
export function countText(
  lang: Language,
  count: number,
  english: [string, string],
  russian: [string, string, string],
): string {
  const rule = cached(`plural ${lang}`, () => new Intl.PluralRules(LOCALES[lang])).select(count);
  const index = rule === "one" ? 0 : rule === "many" ? 2 : 1;
  return `${amountText(lang, { amount: count, currency: "" })} ${(lang === "ru" ? russian : english)[index]}`;
}

export function Amount({ amount, currency }: Money) {
  return (
    <span class="amount">
      {amountText(useVisit().lang, { amount, currency })}&nbsp;<span class="muted">{currency}</span>
    </span>
  );
}

export function Time({ at, style }: { at: string; style?: TimeStyle }) {
  const { lang, settings } = useVisit();
  return <time datetime={at}>{timeText(lang, settings.locale.timezone, at, style)}</time>;
}

export function OrderLink({ id }: { id: string }) {
  return (
    <a class="id" href={useVisit().href(path`/orders/${id}`)}>
      {id}
    </a>
  );
}
