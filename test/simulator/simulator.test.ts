import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { describe, expect, test } from "vitest";
import { PLANTED } from "../../simulator/planted/faults.js";
import { withBundle } from "../../simulator/run/bundle.js";
import { playSeeds } from "../../simulator/run/pool.js";
import { neverHappened } from "../../simulator/run/report.js";

const processes = availableParallelism();

function run(script: string, ...args: string[]) {
  return spawnSync("npm", ["run", "--silent", script, "--", ...args], { encoding: "utf8" });
}

describe("the simulator", { timeout: 300_000 }, () => {
  test("passes a fixed set of seeds, in which every action and fault occurs", async () => {
    const outcomes = await withBundle([], (bundle) => playSeeds(bundle, { seed: 1, runs: 100, processes }));
    expect(outcomes.at(-1)?.violation, outcomes.at(-1)?.trace).toBeUndefined();
    expect(outcomes).toHaveLength(100);
    expect(neverHappened(outcomes)).toEqual([]);
  });

  test("gives one history for one seed, whatever its process played before", async () => {
    const [first, second] = await withBundle([], (bundle) =>
      Promise.all([
        playSeeds(bundle, { seed: 1, runs: 8, processes: 1, trace: true }),
        playSeeds(bundle, { seed: 4, runs: 5, processes: 1, trace: true }),
      ]),
    );
    expect(second).toEqual(first.slice(3));
    expect(new Set(first.map(({ trace }) => trace)).size).toBe(8);
  });

  test("catches every planted fault within 200 seeds", () => {
    const { status, stdout, stderr } = run("simulate:planted");
    const count = Object.keys(PLANTED).length;
    expect(stdout, stderr).toContain(`${count} of ${count} planted faults were caught within 200 seeds.`);
    expect(status).toBe(0);
  });

  test("refuses to plant a fault that no longer matches the source", async () => {
    const planting = withBundle([["src/outbox/jobs.ts", "no such text", ""]], async () => {});
    await expect(planting).rejects.toThrow("has it 0 times");
  });

  test("refuses a number of runs that would pass without playing anything", () => {
    expect(run("simulate", "--runs", "0").status).toBe(2);
  });
});
