import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { contenders, withBaseline } from "./contenders/index.js";
import { scenarios } from "./scenarios/index.js";
import { ID_STYLES } from "./stripe/events.js";
import { features } from "./wide/features/index.js";
import { stores } from "./wide/stores.js";

const ORDERS = "1000,100000,1000000";
const idStyles = ID_STYLES.map((name) => ({ name }));
const defaults = {
  events: 8_000,
  warmup: 2_000,
  connections: 64,
  backlog: 10_000,
  renewals: 10_000,
  rounds: 3,
  "soak-events": 1_000_000,
};
const quick = scenarios.filter(({ long }) => !long);

export const usage = `Usage: npm run bench -- [options]

  --events N         timed events per contender and round (${defaults.events})
  --warmup N         untimed events sent before those (${defaults.warmup})
  --connections N    connections, each with one request in flight (${defaults.connections})
  --backlog N        effects that wait for a dead callback (${defaults.backlog})
  --rounds N         rounds, each on fresh databases (${defaults.rounds})
  --contenders A,B   some of: ${names(contenders)}
  --baseline FOLDER  a built clone at another commit, which runs beside each tillbook contender on Node
  --scenarios A,B    some of: ${names(scenarios)} (${names(quick)})
  --json FILE        also write the figures there
  --dir FOLDER       where the temporary databases go (bench/dist); PostgreSQL's go to TMPDIR

For wide, which takes --events and --warmup as the measure of how much to send:
  --orders N,N       orders stored beforehand; above 1000, whole thousands (${ORDERS})
  --ids A,B          order ids, some of: ${names(idStyles)} (sequential)
  --stores A,B       some of: ${names(stores)} (sqlite)
  --features A,B     some of: ${names(features)}
  --renewals N       subscriptions that renew on one day (${defaults.renewals})

For soak, which also takes --stores and --ids:
  --soak-events N    orders, each paid by one event (${defaults["soak-events"]})`;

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
      renewals: text,
      baseline: text,
      rounds: text,
      contenders: text,
      scenarios: text,
      dir: text,
      json: text,
      orders: text,
      ids: text,
      stores: text,
      features: text,
      "soak-events": text,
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
      renewals: count("renewals", 1),
    },
    rounds: count("rounds", 1),
    contenders: withBaseline(choose(contenders, values.contenders), values.baseline),
    scenarios: values.scenarios === undefined ? quick : choose(scenarios, values.scenarios),
    json: values.json,
    soakEvents: count("soak-events", 10),
    wide: {
      orders: [...new Set((values.orders ?? ORDERS).split(",").map(orderCount))].sort((a, b) => a - b),
      ids: choose(idStyles, values.ids ?? "sequential").map(({ name }) => name),
      stores: choose(stores, values.stores ?? "sqlite"),
      // In the list's own order, because features that write must follow those that read.
      features: features.filter((feature) => choose(features, values.features).includes(feature)),
    },
    // Beside the compiled code, which git ignores. The system's temporary folder is often in memory.
    dir: values.dir ?? fileURLToPath(new URL(".", import.meta.url)),
  };
}

function orderCount(text: string): number {
  if (/^([1-9]\d\d|[1-9]\d{0,3}000)$/.test(text)) return Number(text);
  throw new Error(`--orders takes 100 to 999, or whole thousands below ten million, not "${text}"`);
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
