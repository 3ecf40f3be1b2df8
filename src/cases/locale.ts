import { SettingsError } from "../base/errors.js";
import { formatMoney, type Money } from "../money/money.js";

export const LANGUAGES = ["en", "ru"] as const;
export type Language = (typeof LANGUAGES)[number];

/** How the shop's staff read. */
export interface Locale {
  lang: Language;
  timezone: string;
}

export function readLocale(given: { lang?: string; timezone?: string }): Locale {
  const lang = LANGUAGES.find((one) => one === (given.lang ?? "en"));
  if (!lang) throw new SettingsError("lang", 'must be "en" or "ru"');
  const locale = { lang, timezone: given.timezone ?? "UTC" };
  try {
    // Intl is slow to load, and the default needs no check.
    if (given.timezone !== undefined) timeIn(locale, 0);
  } catch {
    throw new SettingsError("timezone", "must be an IANA time zone, such as Europe/Moscow");
  }
  return locale;
}

export function moneyIn(lang: Language, money: Money): string {
  return lang === "ru" ? formatMoney(money).replace(".", ",") : formatMoney(money);
}

export function timeIn({ lang, timezone }: Locale, at: number | string): string {
  const style = { timeZone: timezone, dateStyle: "medium", timeStyle: "short" } as const;
  return `${new Date(at).toLocaleString(lang === "ru" ? "ru-RU" : "en-GB", style)} (${timezone})`;
}
