import { readdirSync, readFileSync } from "node:fs";
import { CAN_START_POSTGRES, HAS_POSTGRES } from "./postgres-available.js";

const TESTS = new URL("../", import.meta.url);

/** Without PostgreSQL's binaries, a run ends by naming the suites that it left out. In CI it fails at once. */
export default function setup(): (() => void) | undefined {
  if (CAN_START_POSTGRES) return undefined;
  const skipsItself = HAS_POSTGRES ? /\bCAN_START_POSTGRES\b/ : /\b(CAN_START|HAS)_POSTGRES\b/;
  const suites = readdirSync(TESTS, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".test.ts") && skipsItself.test(readFileSync(new URL(file, TESTS), "utf8")))
    .map((file) => `the PostgreSQL tests in test/${file}`);
  if (!HAS_POSTGRES) suites.unshift("test/behaviour and test/api on PostgreSQL");
  if (suites.length === 0) return undefined;
  const lines = [
    "NOT RUN, because PostgreSQL's initdb and postgres were not found:",
    ...suites.map((suite) => `  - ${suite}`),
    "Install PostgreSQL. For the suites that never stop the server, TILLBOOK_TEST_POSTGRES_URL will also do.",
  ];
  if (/^(true|1)$/i.test(process.env.CI ?? "")) throw new Error(lines.join("\n"));
  return () => void process.stderr.write(`\n${lines.map((line) => `*** ${line}\n`).join("")}\n`);
}
