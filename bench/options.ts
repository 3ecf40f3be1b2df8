import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { contenders } from "./contenders/index.js";
import { scenarios } from "./scenarios/index.js";

const defaults = { events: 8_000, warmup: 2_000, connections: 64, backlog: 10_000, rounds: 3 };

export const usage = `Usage: npm run bench -- [options]

  --events N         timed events per contender and round (${defaults.events})
  --warmup N         untimed events sent before those (${defaults.warmup})
  --connections N    connections, each with one request in flight (${defaults.connections})
  --backlog N        effects that wait for a dead callback (${defaults.backlog})
  --rounds N         rounds, each on fresh databases (${defaults.rounds})
  --contenders A,B   some of: ${names(contenders)}
  --scenarios A,B    some of: ${names(scenarios)}
  --dir FOLDER       where the temporary databases go (bench/dist); PostgreSQL's go to TMPDIR`;

export type Options = ReturnType<typeof readOptions>;

export function readOptions(args: string[]) {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    args,
    options: {
      events: text,
      warmup: text,
      connections: text,
      backlog: text,
      rounds: text,
      contenders: text,
      scenarios: text,
      dir: text,
      help: { type: "boolean" },
    },
  });

  function count(name: keyof typeof defaults, least: number): number {
    const given = values[name];
    if (given === undefined) return defaults[name];
    if (/^\d+$/.test(given) && Number(given) >= least) return Number(given);
    throw new Error(`--${name} must be a whole number of ${least} or more, not "${given}"`);
  }

  return {
    help: values.help === true,
    load: {
      events: count("events", 1),
      warmup: count("warmup", 0),
      connections: count("connections", 1),
      backlog: count("backlog", 1),
    },
    rounds: count("rounds", 1),
    contenders: choose(contenders, values.contenders),
    scenarios: choose(scenarios, values.scenarios),
    // Beside the compiled code, which git ignores. The system's temporary folder is often in memory.
    dir: values.dir ?? fileURLToPath(new URL(".", import.meta.url)),
  };
}

function choose<T extends { name: string }>(all: T[], list: string | undefined): T[] {
  if (list === undefined) return all;
  return [...new Set(list.split(","))].map((name) => {
    const found = all.find((item) => item.name === name);
    if (!found) throw new Error(`"${name}" is not one of: ${names(all)}`);
    return found;
  });
}

function names(all: { name: string }[]): string {
  return all.map((item) => item.name).join(", ");
}
