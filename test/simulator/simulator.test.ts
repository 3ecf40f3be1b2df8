import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { describe, expect, test } from "vitest";
import { FAULTS } from "../../simulator/planted/faults.js";
import { PROVIDER_NAMES } from "../../simulator/providers/index.js";
import { applyEdits, withBundle } from "../../simulator/run/bundle.js";
import { playSeeds } from "../../simulator/run/process-pool.js";
import { neverHappened } from "../../simulator/run/report.js";

const processes = availableParallelism();

function run(script: string, ...args: string[]) {
  return spawnSync("npm", ["run", "--silent", script, "--", ...args], { encoding: "utf8" });
}

describe("the simulator", { timeout: 300_000 }, () => {
  test.each(PROVIDER_NAMES)("passes a fixed set of seeds on %s", async (provider) => {
    const runs = { stripe: 36, yookassa: 20, cloudpayments: 20, paypal: 24 }[provider];
    const outcomes = await withBundle([], (bundle) => playSeeds(bundle, { provider, seed: 1, runs, processes }));
    expect(outcomes.at(-1)?.violation, outcomes.at(-1)?.trace).toBeUndefined();
    expect(outcomes).toHaveLength(runs);
    // The rarer actions and faults take more seeds, and a long run asks for them all.
    const core = ["order.paid", "refund sent", "refund sent again", "event lost", "crash", "blackout", "page given"];
    core.push("copy taken", "notice raised again", "feed read", "refunds paused");
    core.push("order.part_paid", "capture sent", "closing receipt made", "invoice paid", "subscription.started");
    expect(neverHappened(provider, outcomes).filter((name) => core.includes(name))).toEqual([]);
  });

  test.each(PROVIDER_NAMES)("gives one history for one seed on %s, whatever was played before", async (provider) => {
    const batch = { provider, processes: 1, trace: true };
    const [first, second] = await withBundle([], (bundle) =>
      Promise.all([
        playSeeds(bundle, { ...batch, seed: 1, runs: 3 }),
        playSeeds(bundle, { ...batch, seed: 2, runs: 2 }),
      ]),
    );
    expect(second).toEqual(first.slice(1));
    expect(new Set(first.map(({ trace }) => trace)).size).toBe(3);
  });

  // Playing them all takes minutes, and is `npm run simulate:planted`.
  test("can plant every fault", async () => {
    for (const { edits } of FAULTS) expect((await applyEdits(edits)).size).toBeGreaterThan(0);
  });

  test("catches planted faults", () => {
    const { status, stdout, stderr } = run("simulate:planted", "--first", "3");
    expect(stdout, stderr).toContain("3 of 3 planted faults were caught within 500 seeds.");
    expect(status).toBe(0);
  });

  test.each([
    ["shipped under review", 11],
    ["a new page beside the old", 12],
  ])("catches the fault %j by invariant %i", (name, rule) => {
    const { status, stdout, stderr } = run("simulate:planted", "--only", name);
    expect(stdout, stderr).toContain(`invariant ${rule}:`);
    expect(status).toBe(0);
  });

  test("refuses to plant a fault that no longer matches the source", async () => {
    const planting = withBundle([["src/jobs/queue.ts", "no such text", ""]], async () => {});
    await expect(planting).rejects.toThrow("has it 0 times");
  });

  test("refuses a number of runs that would pass without playing anything", () => {
    expect(run("simulate", "--runs", "0").status).toBe(2);
  });

  test("refuses a provider that it does not have", () => {
    const { status, stderr } = run("simulate", "--provider", "adyen");
    expect(stderr).toContain("stripe, yookassa, cloudpayments, paypal, all");
    expect(status).toBe(2);
  });
});
