import { readFileSync, statSync } from "node:fs";
import { parseEnv } from "node:util";
import { messageOf } from "../base/errors.js";
import type { Env } from "../runtime/variables.js";
import { Failure, USAGE } from "./failure.js";

export const DEFAULT_CONFIG = ".env";

export interface ConfigFlag {
  config?: string;
}

/** The environment, over the settings file. Only the default file may be absent. */
export function loadEnv({ config }: ConfigFlag): Env {
  const path = config ?? DEFAULT_CONFIG;
  try {
    // A folder called .env is somebody's Python environment.
    if (config === undefined && statSync(path, { throwIfNoEntry: false })?.isDirectory() !== false) return process.env;
    // Strict, because a wrongly decoded shop name or secret would fail much later, and silently.
    return { ...parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path))), ...process.env };
  } catch (error) {
    throw new Failure(USAGE, `Cannot read the settings in ${path}: ${messageOf(error)}`);
  }
}

// Node 20 glues indentation, and any line without "=", onto the next name, which would lose that setting silently.
function parse(text: string): Env {
  const lines = text.split("\n").map((line) => line.trim());
  const values = parseEnv(lines.join("\n"));
  const glued = Object.keys(values).find((name) => name.includes("\n"));
  const stray = glued?.slice(0, glued.indexOf("\n"));
  const bad = lines.findIndex((line) => line.startsWith("=") || (stray !== undefined && line.endsWith(stray)));
  if (bad >= 0 || glued) throw new Error(`line ${bad + 1} is neither NAME=value nor a # comment`);
  return values;
}
