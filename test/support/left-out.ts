import { readdirSync, readFileSync } from "node:fs";
import { HAS_CHROMIUM } from "./chromium-available.js";
import { HAS_PHP } from "./php-available.js";
import { CAN_START_POSTGRES, HAS_POSTGRES } from "./postgres-available.js";

const TESTS = new URL("../", import.meta.url);

/** A program that suites need, and those that skip themselves for want of it. */
interface Lack {
  cause: string;
  suites: string[];
  remedy: string;
}

function suitesNaming(flag: RegExp): string[] {
  return readdirSync(TESTS, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".test.ts") && flag.test(readFileSync(new URL(file, TESTS), "utf8")))
    .map((file) => `test/${file}`);
}

function postgres(): Lack {
  const flag = HAS_POSTGRES ? /\bCAN_START_POSTGRES\b/ : /\b(CAN_START|HAS)_POSTGRES\b/;
  const own = CAN_START_POSTGRES ? [] : suitesNaming(flag).map((suite) => `the PostgreSQL tests in ${suite}`);
  return {
    cause: "PostgreSQL's initdb and postgres were not found",
    suites: HAS_POSTGRES ? own : ["test/behaviour and test/api on PostgreSQL", ...own],
    remedy: "Install PostgreSQL. For the suites that never stop the server, TILLBOOK_TEST_POSTGRES_URL will also do.",
  };
}

function chromium(): Lack {
  return {
    cause: "Chromium was not found",
    suites: HAS_CHROMIUM ? [] : suitesNaming(/\bHAS_CHROMIUM\b/),
    remedy: "Install Chromium, or set TILLBOOK_TEST_CHROMIUM to the path of Chromium or Chrome.",
  };
}

function php(): Lack {
  return {
    cause: "PHP was not found",
    suites: HAS_PHP ? [] : suitesNaming(/\bHAS_PHP\b/).map((suite) => `the PHP shop in ${suite}`),
    remedy: "Install PHP 8's command line (php-cli on Debian).",
  };
}

/** Without a program that it needs, a run ends by naming the suites that it left out. In CI it fails at once. */
export default function setup(): (() => void) | undefined {
  const lines = [postgres(), chromium(), php()]
    .filter(({ suites }) => suites.length > 0)
    .flatMap(({ cause, suites, remedy }) => [
      `NOT RUN, because ${cause}:`,
      ...suites.map((suite) => `  - ${suite}`),
      remedy,
    ]);
  if (lines.length === 0) return undefined;
  if (/^(true|1)$/i.test(process.env.CI ?? "")) throw new Error(lines.join("\n"));
  return () => void process.stderr.write(`\n${lines.map((line) => `*** ${line}\n`).join("")}\n`);
}
