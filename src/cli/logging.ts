import { configureSync, getJsonLinesFormatter, type LogRecord } from "@logtape/logtape";
import { print } from "./output.js";

/** One JSON object a line, on standard error: standard output carries only the URL, for scripts to read. */
export function startLogging(): void {
  const format = getJsonLinesFormatter({ properties: "flatten" });
  configureSync({
    sinks: { stderr: (record: LogRecord) => print([format(record).trimEnd()], process.stderr) },
    loggers: [
      { category: "tillbook", lowestLevel: "info", sinks: ["stderr"] },
      { category: ["logtape", "meta"], lowestLevel: "warning", sinks: ["stderr"] },
    ],
  });
}
