import { getConfig, getConsoleSink } from "@logtape/logtape";
import { formatLine, logTo } from "../logging.js";

/** Unless the Worker has set up LogTape itself. */
export function logToConsole(): void {
  if (!getConfig()) logTo(getConsoleSink({ formatter: formatLine }));
}
