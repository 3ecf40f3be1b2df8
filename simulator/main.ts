import { seedCommand } from "./run/arguments.js";
import { withBundle } from "./run/bundle.js";
import { type Batch, playSeeds } from "./run/pool.js";
import { describeCounts, describeViolation, neverHappened } from "./run/report.js";

/** In this many seeds even the rarest happening is all but certain. */
const ENOUGH_FOR_EVERYTHING = 1000;

const batch = seedCommand("simulate").option("--trace", "print every history").parse().opts<Batch>();
const started = performance.now();
const outcomes = await withBundle([], (bundle) => playSeeds(bundle, batch));
const seconds = ((performance.now() - started) / 1000).toFixed(1);

for (const { seed, trace } of outcomes) if (trace) console.log(`Seed ${seed}\n${trace}\n`);
const last = outcomes.at(-1);
if (last?.violation) {
  console.log(`Seed ${last.seed} failed. ${describeViolation(last.violation)}`);
  console.log(`To see it again: npm run simulate -- --seed ${last.seed} --runs 1`);
  process.exitCode = 1;
} else {
  console.log(`${describeCounts(outcomes)}\n`);
  const missing = neverHappened(outcomes);
  if (missing.length > 0) console.log(`Never happened: ${missing.join("; ")}.`);
  const hollow = missing.length > 0 && batch.runs >= ENOUGH_FOR_EVERYTHING;
  const verdict = hollow ? "failed, since they left something out," : "passed";
  console.log(`Seeds ${batch.seed} to ${last?.seed} ${verdict} in ${seconds} s.`);
  process.exitCode = hollow ? 1 : 0;
}
