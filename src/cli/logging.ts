import { formatLine, logTo } from "../runtime/logging.js";
import { print } from "./output.js";

/** On standard error: standard output carries only the URL, for scripts to read. */
export function startLogging(): void {
  logTo((record) => print([formatLine(record).trimEnd()], process.stderr));
}
