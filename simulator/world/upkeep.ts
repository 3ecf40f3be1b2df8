import type { Stage } from "../actors/stage.js";
import { changeSettings } from "./operators.js";
import { Random } from "./random.js";
import { upsetClocks } from "./wrong-clocks.js";

/** Far from every seed that is played, so that these draws are unrelated to a history's others. */
const OWN_SEEDS = 2 ** 50;

/**
 * What is done to the machines, from the start of the storm until all is put right. Of any five seeds in a row, one has
 * wrong clocks and one has an operator.
 */
export async function disturbMachines(stage: Stage): Promise<void> {
  const { seed } = stage.world;
  const random = new Random(OWN_SEEDS + seed);
  if (seed % 5 === 1) await upsetClocks(stage, random);
  if (seed % 5 === 2) await changeSettings(stage, random);
}
