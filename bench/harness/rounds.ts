import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Contender, Load, Measurement, Plan, Workload } from "../types.js";

/**
 * Interleaves the contenders, so that a slow spell of the machine falls on all of them alike.
 * `prepare` is called once a round, so that those with a full share get the same data.
 */
export async function runRounds(
  plan: Plan,
  prepare: (load: Load) => Workload,
  onMeasured: (round: number, measurement: Measurement) => void,
): Promise<Measurement[]> {
  const measurements: Measurement[] = [];
  for (let round = 1; round <= plan.rounds; round++) {
    const whole = prepare(plan.load);
    // Every other round runs backwards, so that nobody always inherits the same rival's dirty pages.
    for (const contender of round % 2 === 1 ? plan.contenders : plan.contenders.toReversed()) {
      const workload = contender.share ? prepare(partOf(plan.load, contender.share)) : whole;
      const measurement = await measure(contender, workload, plan.scratch).catch((cause: unknown) => {
        throw new Error(`${contender.name}, round ${round}: ${cause instanceof Error ? cause.message : cause}`);
      });
      measurements.push(measurement);
      onMeasured(round, measurement);
    }
  }
  return measurements;
}

export function partOf(load: Load, share: number): Load {
  return { ...load, events: Math.ceil(load.events * share), warmup: Math.ceil(load.warmup * share) };
}

async function measure(contender: Contender, workload: Workload, scratch: string): Promise<Measurement> {
  const folder = mkdtempSync(join(scratch, "round-"));
  const receiver = await contender.start(folder);
  const timing = await workload.run(receiver.server.url, contender).catch(async (cause: unknown) => {
    await receiver.stop();
    await receiver.close();
    throw new Error(`${cause instanceof Error ? cause.message : cause}\n${receiver.server.logTail()}`);
  });
  const peakRssBytes = receiver.server.peakRssBytes();
  const note = await receiver.stop();
  workload.check(await receiver.stored().finally(receiver.close));
  rmSync(folder, { recursive: true });
  return { contender, ...timing, peakRssBytes, note };
}
