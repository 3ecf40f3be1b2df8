import { configureSync, getJsonLinesFormatter, type Sink, type TextFormatter } from "@logtape/logtape";

/** One JSON object a line. */
export const formatLine: TextFormatter = getJsonLinesFormatter({ properties: "flatten" });

export function logTo(sink: Sink): void {
  configureSync({
    sinks: { sink },
    loggers: [
      { category: "tillbook", lowestLevel: "info", sinks: ["sink"] },
      { category: ["logtape", "meta"], lowestLevel: "warning", sinks: ["sink"] },
    ],
  });
}
