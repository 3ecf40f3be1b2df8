import { writeFileSync } from "node:fs";
import { constants } from "node:os";
import { describeMachine } from "./harness/machine.js";
import { createScratch } from "./harness/scratch.js";
import { type Options, readOptions, usage } from "./options.js";

async function run(options: Options): Promise<void> {
  const { load, rounds, wide, soakEvents, json } = options;
  const contenders = options.contenders.filter(({ missing }) => !missing);
  const leftOut = options.contenders.flatMap(({ name, missing }) => (missing ? `LEFT OUT: ${name}. ${missing}` : []));
  if (contenders.length === 0) throw new Error(leftOut.join("\n"));
  const scratch = createScratch(options.dir);
  const kept: Record<string, unknown> = { machine: describeMachine(scratch), load };
  console.log(kept.machine);

  for (const scenario of options.scenarios) {
    const suited = contenders.filter(scenario.suits);
    const keep = (figures: unknown) => {
      kept[scenario.name] = figures;
      if (json) writeFileSync(json, `${JSON.stringify(kept, null, 2)}\n`);
    };
    if (suited.length === 0) leftOut.push(`LEFT OUT: ${scenario.name}. It runs on none of these contenders.`);
    else await scenario.run({ contenders: suited, load, rounds, scratch, wide, soakEvents, keep });
  }
  if (leftOut.length > 0) console.error(`\n${leftOut.join("\n")}`);
}

function fail(error: unknown, status: number, advice = ""): never {
  console.error(`\nBenchmark failed: ${error instanceof Error ? error.message : error}\n${advice}`);
  process.exit(status);
}

function optionsOrExit(): Options {
  try {
    return readOptions(process.argv.slice(2));
  } catch (error) {
    fail(error, 2, `\n${usage}`);
  }
}

// A signal's default action would skip the exit hooks that end the servers and remove the databases.
for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"] as const) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

const options = optionsOrExit();
if (options.help) console.log(usage);
else await run(options).catch((error: unknown) => fail(error, 1));
