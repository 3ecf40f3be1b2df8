import { configureSync, getConfig, getConsoleSink, getJsonLinesFormatter } from "@logtape/logtape";

/** One JSON object a line, on the console, unless the Worker has set up LogTape itself. */
export function logToConsole(): void {
  if (getConfig()) return;
  configureSync({
    sinks: { console: getConsoleSink({ formatter: getJsonLinesFormatter({ properties: "flatten" }) }) },
    loggers: [
      { category: "tillbook", lowestLevel: "info", sinks: ["console"] },
      { category: ["logtape", "meta"], lowestLevel: "warning", sinks: ["console"] },
    ],
  });
}
