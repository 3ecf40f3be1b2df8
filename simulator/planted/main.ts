import { seedCommand } from "../run/arguments.js";
import { withBundle } from "../run/bundle.js";
import { type Batch, playSeeds } from "../run/pool.js";
import { describeViolation } from "../run/report.js";
import { FAULTS } from "./faults.js";

const { first, ...batch } = seedCommand("simulate:planted")
  .option("--first <count>", "plant only the first so many faults", Number)
  .parse()
  .opts<Omit<Batch, "provider"> & { first?: number }>();
const waiting = FAULTS.slice(0, first || undefined);
const count = waiting.length;
let caught = 0;

async function work(): Promise<void> {
  for (let fault = waiting.shift(); fault; fault = waiting.shift()) {
    const { name, provider, edits } = fault;
    const outcomes = await withBundle(edits, (bundle) => playSeeds(bundle, { ...batch, provider, processes: 1 }));
    const { seed, violation } = outcomes.at(-1) ?? {};
    // An edit that merely makes the code throw proves nothing about the judge, and nor does the product's own audit.
    const judged = violation && violation.rule !== "exception" && violation.rule !== "audit";
    if (judged) caught += 1;
    const result = violation ? `seed ${String(seed).padEnd(4)} ${describeViolation(violation)}` : "";
    console.log(`${provider.padEnd(14)}${name.padEnd(38)} ${judged ? result : `NOT CAUGHT ${result}`}`);
  }
}

await Promise.all(Array.from({ length: batch.processes }, work));
console.log(`\n${caught} of ${count} planted faults were caught within ${batch.runs} seeds.`);
process.exitCode = caught === count ? 0 : 1;
