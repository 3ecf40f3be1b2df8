import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../base/time.js";
import { isRefusal } from "../../providers/errors.js";

/** Repeats a step of cleaning up until it works or is refused. Unlike a scenario's waits, it goes on after Ctrl-C. */
export async function insist(cleanUp: () => Promise<void>, tries = 3): Promise<void> {
  try {
    await cleanUp();
  } catch (error) {
    if (tries === 1 || isRefusal(error)) throw error;
    await sleep(SECOND);
    await insist(cleanUp, tries - 1);
  }
}
