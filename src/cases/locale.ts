import { ZONE_RULE, zoneSchema } from "../base/calendar.js";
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
  const timezone = given.timezone ?? "UTC";
  if (!zoneSchema.safeParse(timezone).success) throw new SettingsError("timezone", ZONE_RULE);
  return { lang, timezone };
}

export function moneyIn(lang: Language, money: Money): string {
  return lang === "ru" ? formatMoney(money).replace(".", ",") : formatMoney(money);
}

export function timeIn({ lang, timezone }: Locale, at: number | string): string {
  const style = { timeZone: timezone, dateStyle: "medium", timeStyle: "short" } as const;
  return `${new Date(at).toLocaleString(lang === "ru" ? "ru-RU" : "en-GB", style)} (${timezone})`;
}
