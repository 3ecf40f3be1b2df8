import type { Measurement } from "../types.js";
import { median } from "./statistics.js";

export const whole = (value: number) => Math.round(value).toLocaleString("en-US");
const megabytes = (bytes: number | null) => (bytes === null ? "unknown" : `${whole(bytes / 1e6)} MB`);

export function formatRound(round: number, measurement: Measurement): string {
  const figures = [
    `${whole(measurement.perSecond)} events/s`,
    `p99 ${measurement.p99Ms.toFixed(1)} ms`,
    `RSS ${megabytes(measurement.peakRssBytes)}`,
    `generator ${whole(measurement.generatorCpu * 100)}% of a core`,
    measurement.contender.share && `${whole(measurement.contender.share * 100)}% of the events`,
    measurement.note,
  ];
  return `round ${round}  ${measurement.contender.name}: ${figures.filter(Boolean).join(", ")}`;
}

/** A Markdown table: median rate and p99, and the highest memory of any round. */
export function formatSummary(measurements: Measurement[]): string {
  const roundsOf = (name: string | undefined) => measurements.filter(({ contender }) => contender.name === name);
  const ratesOf = (name: string | undefined) => roundsOf(name).map((round) => round.perSecond);

  const rows = [...new Set(measurements.map(({ contender }) => contender))].map(({ name, baseline }) => {
    const rates = ratesOf(name);
    const baselineRates = ratesOf(baseline);
    const peaks = roundsOf(name).flatMap((round) => round.peakRssBytes ?? []);
    return [
      name,
      whole(median(rates)),
      `${whole(Math.min(...rates))} to ${whole(Math.max(...rates))}`,
      `${median(roundsOf(name).map((round) => round.p99Ms)).toFixed(1)} ms`,
      megabytes(peaks.length > 0 ? Math.max(...peaks) : null),
      baselineRates.length > 0 ? `${(median(rates) / median(baselineRates)).toFixed(2)} × ${baseline}` : "",
    ];
  });
  return table(["contender", "events/s", "range", "p99", "peak RSS", "ratio"], rows);
}

export function table(header: string[], rows: string[][]): string {
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)));
  return [header, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}
