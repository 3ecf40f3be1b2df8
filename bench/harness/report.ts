import type { Measurement } from "../types.js";
import { median } from "./statistics.js";

export const whole = (value: number) => Math.round(value).toLocaleString("en-US");
export const megabytes = (bytes: number | null) => (bytes === null ? "unknown" : `${whole(bytes / 1e6)} MB`);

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

/** Markdown tables: median rate and p99 and the highest memory of any round, then tillbook against each peer. */
export function formatSummary(measurements: Measurement[]): string {
  const results = [...new Set(measurements.map(({ contender }) => contender))].map((contender) => {
    const rounds = measurements.filter((round) => round.contender === contender);
    const rates = rounds.map((round) => round.perSecond);
    const peaks = rounds.flatMap((round) => round.peakRssBytes ?? []);
    return {
      ...contender,
      rate: median(rates),
      range: `${whole(Math.min(...rates))} to ${whole(Math.max(...rates))}`,
      p99: `${median(rounds.map((round) => round.p99Ms)).toFixed(1)} ms`,
      peak: megabytes(peaks.length > 0 ? Math.max(...peaks) : null),
    };
  });
  const figures = table(
    ["contender", "events/s", "range", "p99", "peak RSS"],
    results.map(({ name, rate, range, p99, peak }) => [name, whole(rate), range, p99, peak]),
  );
  const own = results.filter(({ peer }) => !peer);
  const peers = results.filter(({ peer }) => peer);
  if (own.length === 0 || peers.length === 0) return figures;
  const ratios = table(
    ["times the rate of", ...own.map(({ name, p99 }) => `${name} (p99 ${p99})`)],
    peers.map((peer) => [`${peer.name} (p99 ${peer.p99})`, ...own.map(({ rate }) => (rate / peer.rate).toFixed(2))]),
  );
  return `${figures}\n\n${ratios}`;
}

export function table(header: string[], rows: string[][]): string {
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)));
  return [header, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}
