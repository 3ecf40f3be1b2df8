import * as z from "zod";
import { DAY, MINUTE } from "./time.js";

/** Every time zone in use is a whole number of these from UTC, so every day begins on one. */
export const QUARTER_HOUR = 15 * MINUTE;

export const dateSchema = z.iso
  .date({ error: "must be a date such as 2026-01-31", abort: true })
  .refine((date) => date >= "1970" && date < "9999", "must be in the years 1970 to 9998");

export const ZONE_RULE = "must be an IANA time zone, such as Europe/Moscow";
export const zoneSchema = z.string().max(64).refine(isZone, ZONE_RULE);

/** The days of one IANA time zone. Dates are written `2026-01-31`. */
export class Calendar {
  private readonly format: Intl.DateTimeFormat | undefined;

  constructor(readonly zone: string) {
    // The first formatter loads the zone data, which UTC can do without.
    if (zone === "UTC") return;
    this.format = new Intl.DateTimeFormat("en-US", {
      timeZone: zone,
      year: "numeric",
      month: "2-digit",
      day: "2-digit",
    });
  }

  dateOf(at: number): string {
    if (!this.format) return utcDate(at);
    const parts = Object.fromEntries(this.format.formatToParts(at).map(({ type, value }) => [type, value]));
    return `${parts.year}-${parts.month}-${parts.day}`;
  }

  /** The date's first instant. It is searched for, because clocks can skip midnight or strike it twice. */
  startOf(date: string): number {
    let before = (Date.parse(date) - DAY) / QUARTER_HOUR;
    let within = (Date.parse(date) + DAY) / QUARTER_HOUR;
    while (within - before > 1) {
      const middle = Math.floor((before + within) / 2);
      if (this.dateOf(middle * QUARTER_HOUR) < date) before = middle;
      else within = middle;
    }
    return within * QUARTER_HOUR;
  }
}

export function addDays(date: string, days: number): string {
  return utcDate(Date.parse(date) + days * DAY);
}

export function daysBetween(from: string, to: string): number {
  return (Date.parse(to) - Date.parse(from)) / DAY;
}

/** The first day of the date's month, or of the month so many later. */
export function monthStart(date: string, later = 0): string {
  const day = new Date(date);
  return utcDate(Date.UTC(day.getUTCFullYear(), day.getUTCMonth() + later));
}

function utcDate(at: number): string {
  return new Date(at).toISOString().slice(0, 10);
}

function isZone(zone: string): boolean {
  try {
    // Some runtimes also take an offset, which need not be in quarter-hours.
    return /^[A-Za-z]/.test(new Calendar(zone).zone);
  } catch {
    return false;
  }
}
