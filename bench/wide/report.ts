import { megabytes, table, whole } from "../harness/report.js";
import type { Via } from "./features/feature.js";
import { MAIN_INTAKE } from "./features/intake.js";
import { BARE_NODE, HELP } from "./features/start-up.js";
import type { Figure } from "./measure.js";

const LIMITS = {
  p99Ms: 25,
  pageMs: 100,
  rssBytes: 200e6,
  intakeShare: 0.7,
  sourceShare: 0.5,
  helpTimes: 3,
  readyMs: 1000,
};
/** The time for each unit may rise by this factor from one size to the next before it counts as growth. */
const GROWTH = { whole: 1.5, rate: 1.5, latency: 2 };
/** A latency must also rise by this much, since short ones double by chance. */
const NOISE_MS = 1;

export interface Result extends Figure {
  store: string;
  ids: string;
  orders: number;
  feature: string;
  via: Via;
  name: string;
  /** The server's, since it last started. */
  peakRssBytes: number | null;
}

const digits = (value: number) => (value >= 100 ? whole(value) : value.toPrecision(3));
const duration = (ms: number) => (ms < 1 ? `${digits(ms * 1000)} µs` : `${digits(ms)} ms`);

export function titleOf({ feature, name, via }: Pick<Result, "feature" | "name" | "via">): string {
  return `${feature}, ${name} (${via})`;
}

export function formatResult(result: Result): string {
  const { kind, count, msPerUnit, p99Ms, peakRssBytes } = result;
  const figures = [
    kind === "latency" ? `median ${duration(msPerUnit)}` : `${whole(1000 / msPerUnit)}/s`,
    kind === "whole" && `${duration(count * msPerUnit)} in all`,
    p99Ms !== undefined && `p99 ${duration(p99Ms)}`,
    `n ${whole(count)}`,
    peakRssBytes !== null && `RSS ${megabytes(peakRssBytes)}`,
  ];
  return `  ${titleOf(result).padEnd(58)} ${figures.filter(Boolean).join(", ")}`;
}

/** The results of one store and one style of ids, smallest size first. */
export function formatGrowth(results: Result[]): string {
  const filled = results.filter(({ orders }) => orders > 0);
  const sizes = [...new Set(filled.map(({ orders }) => orders))];
  const rows = [...new Set(filled.map(titleOf))].map((title) => {
    const series = filled.filter((result) => titleOf(result) === title);
    const cells = sizes.map((size) => series.find(({ orders }) => orders === size));
    return [title, ...cells.map((cell) => (cell ? duration(cell.msPerUnit) : "")), flagsOf(series).join("; ")];
  });
  const flagged = rows.filter((row) => row.at(-1)).map((row) => `FLAG ${row[0]}: ${row.at(-1)}`);
  const header = ["time for each unit", ...sizes.map((size) => `${whole(size)} orders`), "flags"];
  return [
    table(header, rows),
    "",
    ...intakeShares(results),
    ...sourceShares(filled),
    ...helpTimes(filled),
    ...flagged,
  ].join("\n");
}

function flagsOf(series: Result[]): string[] {
  const flags: string[] = [];
  const [before, last] = [series.at(-2), series.at(-1)];
  if (before && last) {
    const factor = last.msPerUnit / before.msPerUnit;
    const isNoise = last.kind === "latency" && last.msPerUnit - before.msPerUnit < NOISE_MS;
    if (factor > GROWTH[last.kind] && !isNoise)
      flags.push(`grows ${factor.toFixed(1)} times from ${whole(before.orders)}`);
  }
  for (const { kind, via, feature, orders, msPerUnit, p99Ms = 0, peakRssBytes } of series) {
    const at = `at ${whole(orders)}`;
    const limitMs = via === "console" ? LIMITS.pageMs : LIMITS.p99Ms;
    // A command's time is mostly Node's start.
    if (via !== "cli" && p99Ms > limitMs)
      flags.push(`p99 ${duration(p99Ms)} ${at}${kind === "rate" ? ", under load" : ""}`);
    if (feature === "start-up" && msPerUnit > LIMITS.readyMs) flags.push(`over a second ${at}`);
    if (kind !== "latency" && (peakRssBytes ?? 0) > LIMITS.rssBytes) flags.push(`${megabytes(peakRssBytes)} ${at}`);
  }
  return flags;
}

function intakeShares(results: Result[]): string[] {
  const [empty, ...filled] = results.filter(
    ({ feature, name, via }) => feature === "intake" && name === MAIN_INTAKE && via === "http",
  );
  if (empty?.orders !== 0) return [];
  return filled.map(({ orders, msPerUnit }) => {
    const share = empty.msPerUnit / msPerUnit;
    const flag = share < LIMITS.intakeShare ? "FLAG " : "";
    return `${flag}Intake with ${whole(orders)} orders is ${whole(share * 100)}% of the ${whole(1000 / empty.msPerUnit)}/s on an empty database.`;
  });
}

function sourceShares(results: Result[]): string[] {
  const intakes = results.filter(({ feature, via }) => feature === "intake" && via === "http");
  return intakes.flatMap(({ name, orders, msPerUnit }) => {
    const main = intakes.find((one) => one.name === MAIN_INTAKE && one.orders === orders);
    if (!main || name === MAIN_INTAKE) return [];
    const share = main.msPerUnit / msPerUnit;
    const flag = share < LIMITS.sourceShare ? "FLAG " : "";
    return `${flag}Intake of ${name} with ${whole(orders)} orders is ${whole(share * 100)}% of ${MAIN_INTAKE}'s.`;
  });
}

function helpTimes(results: Result[]): string[] {
  const [bare, help] = [BARE_NODE, HELP].map((wanted) => results.find(({ name }) => name === wanted));
  if (!bare || !help) return [];
  const times = help.msPerUnit / bare.msPerUnit;
  return [`${times > LIMITS.helpTimes ? "FLAG " : ""}${HELP} takes ${times.toFixed(1)} times a ${BARE_NODE}.`];
}
